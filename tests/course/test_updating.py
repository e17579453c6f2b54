"""`affine-lessons update`, on answered copies of both releases and of an edition made here."""

import errno
import json
import os
import shutil
import sys
from importlib.metadata import version
from itertools import count
from pathlib import Path

import nbformat
import pytest
from nbformat import v4

from affine_lessons.cli import main
from affine_lessons.course import workspace
from affine_lessons.course.carrying import LEFT_OVER
from affine_lessons.course.status import answer_cells, status_of
from support.notebooks import code_cells, fresh_shell, read, run_cell

RELEASED = Path(__file__).with_name("released")  # A few cells of each, some of them answered.
FATES = {  # The answers that are right in their new places, and those whose exercise has gone.
    "00_reading_affine_ir.ipynb": ({"rounding", "breaking", "merging"}, []),
    "06_review_it_yourself.ipynb": ({"report"}, ["verdicts"]),
    "00_writing_proofs.ipynb": ({"odd_plus_odd", "wrong_line", "one_more"}, []),
}
NAME = "01_topic.ipynb"
HEADING = LEFT_OVER["source"]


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
        HEADING,
        task("gone", 3).source,
    ]
    answer = read(mine / NAME).cells[-3]
    assert (answer.id, answer.metadata.tags, answer.outputs) == ("answer-a", ["answer"], [])
    assert (mine / "01_topic.old.ipynb").read_bytes() == old
    printed = capsys.readouterr().out
    assert (
        "carried over: a\n" in printed
        and "no place for them: gone\n" in printed
        and "changes to 1 of" in printed
    )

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
    assert sources(mine / NAME) == [
        "half = len",
        "a = half('é')\nexercises.a.check(a)",
        HEADING,
        task("gone", 3).source,
    ]
    assert (mine / "01_topic.old.ipynb").read_bytes() == first
    assert (mine / "01_topic.old2.ipynb").read_bytes() == second


def test_every_attempt_at_one_exercise_comes_along(mine, publish):
    notebook = read(mine / NAME)
    notebook.cells.append(v4.new_code_cell("exercises.a.check(7)"))
    nbformat.write(notebook, mine / NAME)
    publish(task("a"))
    main(["update", str(mine)])
    assert sources(mine / NAME)[1:3] == [notebook.cells[2].source, "exercises.a.check(7)"]


@pytest.mark.parametrize(
    "text", ["", "{", "[]", "[" * 9999, '{"cells": [], "metadata": 3}'], ids=len
)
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


@pytest.mark.parametrize("name", sorted(path.name for path in RELEASED.glob("*.ipynb")))
def test_each_released_answer_goes_to_where_its_exercise_now_lives(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(RELEASED / name, tmp_path)
    assert main(["update", "."]) == 0
    assert Path(name).with_suffix(".old.ipynb").read_bytes() == (RELEASED / name).read_bytes()
    right, left_over = set(), []
    for place, lesson in workspace.notebooks().items():
        if sources(place) == sources(lesson):
            continue
        left_over += sources(place)[len(sources(lesson)) + 1 :]
        notebook = read(place)
        with fresh_shell() as shell:
            for cell in code_cells(notebook):
                run_cell(shell, cell)
        right |= {it for it, cell in answer_cells(notebook).items() if status_of(cell) == "right"}
    carried, gone = FATES[name]
    assert right == carried
    assert left_over == [answer_cells(read(RELEASED / name))[each].source for each in gone]


def test_a_cell_that_stands_beside_no_answer_goes_to_the_end(mine, publish, capsys):
    notebook = read(mine / NAME)
    notebook.cells[:0] = [v4.new_markdown_cell("My notes"), v4.new_code_cell("1 / 0")]
    nbformat.write(notebook, mine / NAME)
    second_edition(publish)
    main(["update", str(mine)])
    ending = [(cell.cell_type, cell.source) for cell in read(mine / NAME).cells[-3:-1]]
    assert ending == [("markdown", "My notes"), ("raw", "1 / 0")]


@pytest.mark.parametrize("key", ["metadata", "outputs", "execution_count", "id"])
def test_cells_that_lack_a_part_or_hold_half_a_character_are_read(mine, publish, key):
    notebook = json.loads((mine / NAME).read_bytes())
    notebook["cells"][1]["source"] = "half = len  # \ud83d"
    notebook["cells"].append(v4.new_code_cell("%%proof mine"))
    for cell in notebook["cells"]:
        cell.pop(key, None)
    (mine / NAME).write_text(json.dumps(notebook))
    second_edition(publish)
    assert main(["status", str(mine)]) == main(["update", str(mine)]) == 0
    assert {"half = len  # ?", "%%proof mine"} < set(sources(mine / NAME))


def test_a_private_lesson_stays_private(mine, publish):
    (mine / NAME).chmod(0o600)
    mode = (mine / NAME).stat().st_mode
    second_edition(publish)
    main(["update", str(mine)])
    assert [path.stat().st_mode for path in mine.iterdir()] == [mode, mode]


def test_a_full_disk_loses_nothing(mine, publish, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left")

    second_edition(publish)
    before = contents(mine)
    monkeypatch.setattr(os, "fsync", fail)
    assert main(["update", str(mine)]) == 2
    assert contents(mine) == before


def interrupting(calls):
    """A profile function that is Ctrl-C, after so many calls have returned while writing files."""
    left = iter(range(calls))

    def profile(frame, event, _):
        writer = frame if event == "c_return" else frame.f_back
        is_writing = writer and writer.f_code.co_name in ("write_whole", "_keep")
        if is_writing and event.endswith("return") and next(left, None) is None:
            raise KeyboardInterrupt

    return profile


def test_ctrl_c_at_any_moment_leaves_whole_files(mine, publish, tmp_path, monkeypatch):
    second_edition(publish)
    lessons = [shutil.copy(tmp_path / NAME, tmp_path / "00_new.ipynb"), tmp_path / NAME]
    monkeypatch.setattr(workspace, "lessons", lambda: lessons)
    old, smooth = contents(mine), shutil.copytree(mine, tmp_path / "smooth")
    main(["update", str(smooth)])
    wanted = contents(smooth)
    for calls in count():
        folder = shutil.copytree(mine, tmp_path / str(calls))
        sys.setprofile(interrupting(calls))
        status = main(["update", str(folder)])
        sys.setprofile(None)
        now = contents(folder)
        now.pop(workspace.UNFINISHED, None)
        assert old[NAME] in now.values()
        assert all(content in (old.get(name), wanted[name]) for name, content in now.items())
        assert main(["update", str(folder)]) == 0 and contents(folder) == wanted
        if status != 130:
            break
    assert calls > 20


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
