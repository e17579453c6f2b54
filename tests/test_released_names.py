"""Learners keep their notebooks, so each name that a release has used must go on working."""

import inspect
import json
import pkgutil
import re
from pathlib import Path

import pytest

import affine_lessons as al

ROOT = Path(__file__).parents[1]
RELEASED = Path(__file__).with_name("released_names.txt").read_text().splitlines()


def names_in(notebook):
    """What the notebook imports from the package, and each attribute that it takes of that."""
    cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    for module, imported in re.findall(r"from (affine_lessons\S*) import (.+)", code):
        for name, alias in re.findall(r"(\w+)(?: as (\w+))?", imported):
            yield f"{module}.{name}"
            for attribute in re.findall(rf"(?<![\w.]){alias or name}\.(\w+)", code):
                yield f"{module}.{name}.{attribute}"


def parameters(name):
    found = pkgutil.resolve_name(name)
    return list(inspect.signature(found).parameters) if inspect.isfunction(found) else []


def in_use():
    notebooks = [
        *ROOT.glob("notebooks/0*.ipynb"),
        *ROOT.glob("notebooks/assignments/source/*/*.ipynb"),
    ]
    used = {name for notebook in notebooks for name in names_in(notebook)}
    return sorted(used | {f"affine_lessons.{name}" for name in al.__all__})


@pytest.mark.parametrize("line", RELEASED)
def test_a_released_name_exists_with_its_parameters(line):
    name, *released = line.split()
    assert parameters(name)[: len(released)] == released


def test_every_name_in_use_is_listed():
    listed = {line.split()[0] for line in RELEASED}
    missing = [" ".join([name, *parameters(name)]) for name in in_use() if name not in listed]
    assert not missing, "add to released_names.txt:\n" + "\n".join(missing)
