# Every target sets up what it needs in .venv, from nothing but python3 and make.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LESSONS := $(sort $(wildcard notebooks/0*.ipynb notebooks/practice/*.ipynb))
NOTEBOOK ?= $(LESSONS)
# The cells of one notebook share a kernel, so each file goes to one worker.
PYTEST := $(BIN)/python -m pytest --numprocesses auto --dist loadfile

# Run notebooks on this environment's kernel, even if the user has another called python3.
export JUPYTER_PREFER_ENV_PATH := 1

.PHONY: help lab test test-all lint book live notebooks problem-sets bench

help:
	@echo "make lab        open your own copy of the lessons (DIR=folder, ARGS=Jupyter's options)"
	@echo "make test       run the tests, and compare the lessons with their stored outputs"
	@echo "make test-all   run the campaigns, whole classes and the browser tests (after make live)"
	@echo "make lint       check style, types and layering, and count the lines"
	@echo "make book       build the site into book/_build/html"
	@echo "make live       build the site, with the lessons running in the browser (needs npm)"
	@echo "make notebooks  run the lessons and store their outputs (NOTEBOOK=one file)"
	@echo "make problem-sets  draw notebooks/assignments/source again from its generators"
	@echo "make bench      measure speed and strength against other tools"

lab: $(VENV)/has-package
	$(BIN)/affine-lessons lab $(DIR) $(ARGS)

test: $(VENV)/has-extra-test $(VENV)/has-extra-course
	$(PYTEST) -m "not slow" --nbval --nbval-current-env $(LESSONS) tests $(ARGS)

test-all: $(VENV)/has-extra-test $(VENV)/has-extra-course
	$(PYTEST) -m slow tests $(ARGS)

lint: $(VENV)/has-extra-test $(VENV)/has-extra-course
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@$(BIN)/python tests/benchmarks/lines.py

# Sphinx cannot tell when the package has changed a lesson's output, so start afresh.
book: $(VENV)/has-extra-book
	rm -rf book/_build
	$(BIN)/jupyter-book build book --warningiserror --keep-going

live: book $(VENV)/has-extra-live
	$(BIN)/python book/live/build.py

notebooks: $(VENV)/has-package
	$(BIN)/python book/store_outputs.py $(NOTEBOOK)
	$(BIN)/python book/syllabus.py

problem-sets: $(VENV)/has-package
	cd notebooks/assignments && $(abspath $(BIN))/python -m affine_lessons.problem_sets

bench: $(VENV)/has-extra-bench
	$(BIN)/python tests/benchmarks/run.py $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-package: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/has-extra-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	touch $@ $(VENV)/has-package
