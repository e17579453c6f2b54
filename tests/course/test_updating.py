"""`affine-lessons update`, on answered copies of the first release and of an edition made here."""

import errno
import json
import os
import shutil
from importlib.metadata import version
from pathlib import Path

import nbformat
import pytest
from nbformat import v4

from affine_lessons.cli import main
from affine_lessons.course import workspace
from affine_lessons.course.status import answer_cells, status_of
from support.notebooks import code_cells, fresh_shell, read, run_cell

FIRST_EDITION = sorted(Path(__file__).parents[1].glob("lessons/first_edition/*.ipynb"))
NAME = "01_topic.ipynb"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def sources(path):
    notebook = read(path)
    nbformat.validate(notebook)
    assert len({cell.id for cell in notebook.cells}) == len(notebook.cells)
    return [cell.source for cell in notebook.cells]


def task(name, answer="..."):
    source = f"{name} = {answer}\nexercises.{name}.check({name})"
    return v4.new_code_cell(source, id=f"answer-{name}", metadata={"tags": ["answer"]})


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """`publish(cells)` installs an edition of a course with one lesson."""
    lesson = tmp_path / NAME
    monkeypatch.setattr(workspace, "lessons", lambda: [lesson])
    return lambda *cells: nbformat.write(v4.new_notebook(cells=list(cells)), lesson)


@pytest.fixture
def mine(tmp_path, publish):
    """A folder whose learner answered `a` and `gone`, and left `b` blank."""
    publish(v4.new_markdown_cell("Old", id="text"), task("a"), task("b"), task("gone"))
    (copy,) = workspace.init(tmp_path / "my folder")
    notebook = read(copy)
    notebook.cells[1].source = "a = half('é')\nexercises.a.check(a)"
    notebook.cells[1].outputs = [v4.new_output("display_data", {"text/plain": "✓ Right"})]
    notebook.cells[3].source = task("gone", 3).source
    notebook.cells.insert(1, v4.new_code_cell("half = len"))
    notebook.cells[0].source = "Old, with my note"
    nbformat.write(notebook, copy)
    return copy.parent


def second_edition(publish):
    publish(v4.new_markdown_cell("New", id="text"), task("b", "[...]"), task("new"), task("a"))


def test_neither_answers_nor_outputs_nor_ids_make_an_edition(mine, publish, capsys):
    blank = task("b")
    blank.outputs = [v4.new_output("stream", text="stored again")]
    publish(v4.new_markdown_cell("Old", id="renamed"), task("a"), blank, task("gone"))
    before = contents(mine)
    assert main(["init", str(mine)]) == main(["update", str(mine)]) == 0
    printed = capsys.readouterr().out
    assert "newer" not in printed and "up to date" in printed
    assert contents(mine) == before


def test_init_and_lab_tell_of_a_newer_edition_and_change_nothing(
    mine, publish, capsys, monkeypatch
):
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", lambda options: None)
    monkeypatch.setenv("JUPYTER_PATH", "")  # So that what `lab` sets is undone.
    second_edition(publish)
    before = contents(mine)
    for command in ("init", "lab"):
        assert main([command, str(mine)]) == 0
        printed = capsys.readouterr().out
        assert "newer edition" in printed and NAME in printed and "affine-lessons update" in printed
    assert contents(mine) == before


def test_answers_and_their_helpers_move_and_the_old_file_stays(mine, publish, capsys):
    second_edition(publish)
    old = (mine / NAME).read_bytes()
    assert main(["update", str(mine)]) == 0
    assert sources(mine / NAME) == [
        "New",
        task("b", "[...]").source,  # The old blank does not replace the new one.
        task("new").source,
        "half = len",
        "a = half('é')\nexercises.a.check(a)",
    ]
    answer = read(mine / NAME).cells[-1]
    assert (answer.id, answer.metadata.tags, answer.outputs) == ("answer-a", ["answer"], [])
    assert (mine / "01_topic.old.ipynb").read_bytes() == old
    printed = capsys.readouterr().out
    assert "carried over: a\n" in printed and "has gone: gone\n" in printed and "1 other" in printed

    main(["init", str(mine)])
    main(["status", str(mine)])
    printed = capsys.readouterr().out
    assert "newer" not in printed and ".old" not in printed


def test_a_second_update_keeps_the_answers_and_both_old_files(mine, publish):
    second_edition(publish)
    first = (mine / NAME).read_bytes()
    main(["update", str(mine)])
    second = (mine / NAME).read_bytes()
    publish(task("a"))
    main(["update", str(mine)])
    assert sources(mine / NAME) == ["half = len", "a = half('é')\nexercises.a.check(a)"]
    assert (mine / "01_topic.old.ipynb").read_bytes() == first
    assert (mine / "01_topic.old2.ipynb").read_bytes() == second


def test_every_attempt_at_one_exercise_comes_along(mine, publish):
    notebook = read(mine / NAME)
    notebook.cells.append(v4.new_code_cell("exercises.a.check(7)"))
    nbformat.write(notebook, mine / NAME)
    publish(task("a"))
    main(["update", str(mine)])
    assert sources(mine / NAME)[1:] == [notebook.cells[2].source, "exercises.a.check(7)"]


@pytest.mark.parametrize("text", ["", "{", "[]", '{"cells": []}', '{"cells": [], "metadata": 3}'])
def test_a_file_that_is_no_notebook_is_left_alone(mine, publish, capsys, text):
    second_edition(publish)
    (mine / NAME).write_text(text)
    assert main(["init", str(mine)]) == 0
    assert main(["update", str(mine)]) == 2
    assert "cannot be read as a notebook" in capsys.readouterr().err
    assert contents(mine) == {NAME: text.encode()}


def test_a_folder_without_lessons_is_not_filled(tmp_path, capsys):
    assert main(["update", str(tmp_path / "typo")]) == 2
    assert "holds no lessons" in capsys.readouterr().err and not (tmp_path / "typo").exists()


@pytest.fixture
def first_release(tmp_path):
    """Its lessons, with each exercise answered."""
    folder = tmp_path / "first"
    folder.mkdir()
    for path in FIRST_EDITION:
        notebook = read(path)
        for name, cell in answer_cells(notebook).items():
            given = cell.source.partition(f"exercises.{name}.check(")[0]  # It must still run.
            answer = f"mine = exercises.{name}.model_answer()\nexercises.{name}.check(mine)"
            cell.source = given + answer
        nbformat.write(notebook, folder / path.name)
    return folder


@pytest.mark.parametrize("name", [path.name for path in FIRST_EDITION])
def test_answers_from_the_first_release_are_still_right(first_release, name, monkeypatch):
    monkeypatch.chdir(first_release)
    old = contents(first_release)
    assert main(["update", "."]) == 0
    assert Path(name).with_suffix(".old.ipynb").read_bytes() == old[name]
    notebook = read(name)
    remaining = answer_cells(notebook).keys() & answer_cells(json.loads(old[name])).keys()
    answers = [answer_cells(notebook)[exercise] for exercise in remaining]
    assert all("mine = " in cell.source for cell in answers)
    with fresh_shell() as shell:
        for cell in code_cells(notebook):
            run_cell(shell, cell)
    assert [status_of(cell) for cell in answers] == ["right"] * len(answers)


def test_the_first_release_left_blank_becomes_the_new_edition(tmp_path):
    for path in FIRST_EDITION:
        shutil.copy(path, tmp_path)
    assert main(["update", str(tmp_path)]) == 0
    for lesson in workspace.lessons():
        assert sources(tmp_path / lesson.name) == sources(lesson)


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
@pytest.mark.parametrize(("step", "calls"), [("fsync", 6), ("fsync", 7), ("replace", 3)])
def test_a_failure_half_way_loses_nothing(first_release, tmp_path, failure, step, calls):
    workspace.init(first_release)
    old, smooth = contents(first_release), shutil.copytree(first_release, tmp_path / "smooth")
    main(["update", str(smooth)])
    real, allowed = getattr(os, step), iter(range(calls))

    def fail_from_now_on(*arguments):
        if next(allowed, None) is None:
            raise failure
        return real(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, step, fail_from_now_on)
        assert main(["update", str(first_release)]) == (2 if isinstance(failure, OSError) else 130)
    now, wanted = contents(first_release), contents(smooth)
    assert now != old and now != wanted
    assert set(old.values()) <= set(now.values())
    assert all(content in (old.get(name), wanted[name]) for name, content in now.items())

    assert main(["update", str(first_release)]) == 0
    assert contents(first_release) == wanted


def test_the_version_is_printed(capsys):
    with pytest.raises(SystemExit) as stop:
        main(["--version"])
    assert stop.value.code == 0
    assert capsys.readouterr().out == f"affine-lessons {version('affine-lessons')}\n"


def test_a_damaged_stamp_leaves_the_lesson_as_it_was(tmp_path, capsys):
    copy = tmp_path / "01_min_folding.ipynb"
    copy.write_text(text := '{"cells": [], "metadata": {"affine_lessons": {"edition": "old"}}}')
    assert main(["update", str(tmp_path)]) == 2
    assert "cannot be read as a notebook" in capsys.readouterr().err
    assert copy.read_text() == text
