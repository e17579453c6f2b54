"""What holds for every lesson and practice notebook, and for the skeleton in the guide."""

import re
from itertools import pairwise

import pytest

from affine_lessons.cli import main
from affine_lessons.course.status import answer_cells, status_of
from affine_lessons.course.workspace import lessons, notebooks
from affine_lessons.expr.errors import Source
from affine_lessons.lessons.scoreboard import KERNELS
from affine_lessons.proofs.script import read_scripts
from support.guide import skeleton
from support.notebooks import code_cells, fresh_shell, read, run_cell, solved

CLOSING = ("exercises.progress", "exercises.practice")
MOST_CELLS_APART = 10


@pytest.fixture(params=["skeleton", *notebooks()])
def lesson(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A cell may save a figure.
    return skeleton() if request.param == "skeleton" else read(notebooks()[request.param])


def test_the_reader_answers_at_least_every_ten_cells(lesson):
    stops = [
        number
        for number, cell in enumerate(lesson.cells)
        if cell in answer_cells(lesson).values() or cell.source in CLOSING
    ]
    assert lesson.cells[stops[-1]].source in CLOSING
    assert [(a, b) for a, b in pairwise([-1, *stops]) if b - a > MOST_CELLS_APART] == []


def test_each_answer_cell_is_named_tagged_and_stored_blank(lesson):
    for name, cell in answer_cells(lesson).items():
        assert cell.id == f"answer-{name}" and "answer" in cell.metadata.tags
        assert status_of(cell) == "unanswered", name


def run_through(lesson, wanted):
    """Run every cell, blank or solved. Returns what each cell showed, by its source."""
    names, shown = {cell.id: name for name, cell in answer_cells(lesson).items()}, {}
    with fresh_shell() as shell:
        for cell in code_cells(lesson):
            name = names.get(cell.id)
            exercise = name and getattr(shell.user_ns["exercises"], name)
            if name and cell.source.startswith("%%proof") and not exercise.theorem.loop:
                asked = read_scripts(Source(name, cell.source))[-1].statement
                assert asked == exercise.theorem.statement
            if name and wanted == "right":
                cell.source = solved(cell.source, exercise)
            shown[cell.source] = text = run_cell(shell, cell)
            assert not name or status_of(cell) == wanted, f"{name}: {text}"
            if cell.source in CLOSING:
                assert f"{len(names) * (wanted == 'right')} of {len(names)} done" in text
    return shown


def test_the_skeleton_runs_blank():
    """For the notebooks, nbval does this."""
    run_through(skeleton(), "unanswered")


@pytest.mark.slow
def test_it_runs_solved(lesson):
    run_through(lesson, "right")


@pytest.mark.slow
def test_the_readers_compiler_grows_until_it_wins_every_event(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for number in (1, 2, 3, 4, 5, 7):
        shown = run_through(read(lessons()[number]), "right")
    board = [re.split(r"  +", line) for line in shown["scoreboard()"].splitlines()[2:-1]]
    left = {row[0].strip("`"): row[2] for row in board}
    assert left == dict.fromkeys(KERNELS, "0, proved") | {
        "whole_rows": "1, proved",
        "skewed_layout": "2, proved",
    }
    (tmp_path / "dot.mlir").write_text(KERNELS["dot"])
    assert main(["opt", "dot.mlir", "--load", "my_compiler.py"]) == 0
    assert "affine.for" in capsys.readouterr().out


def test_the_nine_lessons_take_twelve_hours_and_fewer_than_25000_words():
    books = [read(path) for path in lessons()]
    minutes = [int(re.search(r"(\d+) minutes", book.cells[0].source)[1]) for book in books]
    prose = [cell.source for book in books for cell in book.cells if cell.cell_type == "markdown"]
    assert len(books) == 9 and sum(minutes) == 12 * 60
    assert len(" ".join(prose).split()) < 25_000
