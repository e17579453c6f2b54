import nbformat
from nbformat import v4

from affine_lessons.cli import main
from support.guide import skeleton
from support.notebooks import code_cells, fresh_shell, run_cell


def test_status_reads_what_was_saved_and_writes_nothing(tmp_path, capsys):
    lesson = skeleton()
    lesson.cells[2].source = 'exercises.missing.check("a")'
    lesson.cells[3].source = "exercises.eleven.check(2)"
    lesson.cells.insert(4, v4.new_code_cell("exercises.eleven.check(3)"))  # A pasted copy.
    with fresh_shell() as shell:
        for cell in code_cells(lesson):
            run_cell(shell, cell)
    nbformat.write(lesson, tmp_path / "tiles.ipynb")
    nbformat.write(v4.new_notebook(), tmp_path / "scratch.ipynb")
    assert main(["status", str(tmp_path)]) == 0
    listed = capsys.readouterr().out
    (tmp_path / "cut.ipynb").write_text('{"cells": [')
    assert main(["status", str(tmp_path)]) == 2
    assert capsys.readouterr() == (listed, "error: cut.ipynb: cannot be read as a notebook\n")
    assert listed.splitlines() == [
        "tiles.ipynb: 1 of 3 done",
        "  done: eleven",
        "  tried: missing",
        "  left: counting",
    ]
    assert len(list(tmp_path.iterdir())) == 3


def test_a_folder_with_no_lessons_gets_advice(tmp_path, capsys):
    assert main(["status", str(tmp_path)]) == main(["status", str(tmp_path / "none")]) == 2
    assert capsys.readouterr().err.count("affine-lessons init") == 2
