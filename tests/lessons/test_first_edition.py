"""Learners keep their notebooks. `first_edition/` has the code cells of the first release."""

import re
from pathlib import Path

import pytest
from nbformat import v4

from affine_lessons.course.status import answer_cells, status_of
from support.notebooks import code_cells, fresh_shell, read, run_cell

NOTEBOOKS = sorted(Path(__file__).with_name("first_edition").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_blank_and_answered(path):
    notebook = read(path)
    with fresh_shell() as shell:
        for cell in code_cells(notebook):
            shown = run_cell(shell, cell)
            if call := re.search(r"(exercises\.\w+)\.check\((\w+)\)", cell.source):
                assert "Not answered yet" in shown
                cell.source = f"{call[2]} = {call[1]}.model_answer()\n{call[0]}"
                assert "✓ Right" in run_cell(shell, cell)
                asking = v4.new_code_cell(f"display({call[1]}.hint(), {call[1]}.solution())")
                assert "Hint 1" in run_cell(shell, asking)
    assert [status_of(cell) for cell in answer_cells(notebook).values()] == ["right"] * 5
