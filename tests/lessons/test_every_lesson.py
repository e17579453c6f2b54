"""What holds for every lesson that has a closing cell, and for the skeleton in the guide."""

from itertools import pairwise
from pathlib import Path

import pytest

from affine_lessons.course.status import answer_cells, status_of
from affine_lessons.course.workspace import lessons
from affine_lessons.expr.errors import Source
from affine_lessons.proofs.script import read_scripts
from support.guide import skeleton
from support.notebooks import code_cells, fresh_shell, read, run_cell, solved

CLOSING = "exercises.progress"
MOST_CELLS_APART = 10
LESSONS = [path for path in lessons() if CLOSING in path.read_text(encoding="utf-8")]


@pytest.fixture(params=["skeleton", *LESSONS], ids=lambda path: Path(path).stem)
def lesson(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A cell may save a figure.
    return skeleton() if request.param == "skeleton" else read(request.param)


def test_the_reader_answers_at_least_every_ten_cells(lesson):
    stops = [
        number
        for number, cell in enumerate(lesson.cells)
        if cell in answer_cells(lesson).values() or cell.source == CLOSING
    ]
    assert lesson.cells[stops[-1]].source == CLOSING
    assert [(a, b) for a, b in pairwise([-1, *stops]) if b - a > MOST_CELLS_APART] == []


def test_each_answer_cell_is_named_tagged_and_stored_blank(lesson):
    for name, cell in answer_cells(lesson).items():
        assert cell.id == f"answer-{name}" and "answer" in cell.metadata.tags
        assert status_of(cell) == "unanswered", name


@pytest.mark.parametrize("wanted", ["unanswered", "right"])
def test_it_runs_blank_and_solved(lesson, wanted):
    names = {cell.id: name for name, cell in answer_cells(lesson).items()}
    with fresh_shell() as shell:
        for cell in code_cells(lesson):
            name = names.get(cell.id)
            if name and cell.source.startswith("%%proof"):
                asked = read_scripts(Source(name, cell.source))[-1].statement
                assert asked == getattr(shell.user_ns["exercises"], name).theorem.statement
            if name and wanted == "right":
                cell.source = solved(cell.source, getattr(shell.user_ns["exercises"], name))
            shown = run_cell(shell, cell)
            assert not name or status_of(cell) == wanted, f"{name}: {shown}"
            if cell.source == CLOSING:
                assert f"{len(names) * (wanted == 'right')} of {len(names)} done" in shown
        exercises = shell.user_ns["exercises"]
    assert set(exercises.progress.exercises) == {getattr(exercises, n) for n in names.values()}
