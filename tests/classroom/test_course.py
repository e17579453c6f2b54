"""`affine-lessons course`, and the way from its handouts to marks."""

import functools
import os
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from affine_lessons.cli import main
from affine_lessons.problem_sets import sets
from support.classroom import Work, feedback, need_nbgrader, put, sheet, words

pytestmark = pytest.mark.slow
SEED = "a phrase for the tests"


@functools.cache
def tasks(name):
    return {task.name: task for task in sets.tasks(name, SEED)}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    need_nbgrader()
    folder = put(tmp_path_factory.mktemp("own") / "my course", {"notes.txt": b"mine"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.defpath)  # As when the environment has not been activated.
        assert main(["course", str(folder), "--seed", SEED]) == 0
    return folder


def solved(course, name):
    models = {task.name: task.model for task in tasks(name).values()}
    return Work(course, name).answer(**models, review="It fails if i<n.")


def test_the_course_is_ready_and_nothing_is_overwritten(course, capsys):
    names = ["gradebook.db", "nbgrader_config.py", "notes.txt", "release", "source"]
    assert sorted(path.name for path in course.iterdir()) == names
    before = {path: path.read_bytes() for path in course.rglob("*") if path.is_file()}
    assert main(["course", str(course), "--seed", "another phrase"]) == 2
    assert "nothing is overwritten" in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in course.rglob("*") if path.is_file()}
    assert not any(SEED.encode() in content for content in before.values())


@pytest.mark.parametrize("name", sets.SETS)
def test_the_seed_settles_the_source_and_the_handout_holds_no_answer(course, name):
    drawn = list(tasks(name).values())
    again = sets.notebook(name, sets.SETS[name], drawn)
    assert nbformat.read(course / "source" / name / f"{name}.ipynb", 4) == again
    cells = {cell.id: cell.source.strip() for cell in Work(course, name).cells}
    assert cells.get("review") == (None if name == "ps7" else "YOUR ANSWER HERE")
    for task in drawn:
        assert cells[task.name] == task.starter
        assert "by_coverage" not in cells[f"{task.name}-checks"]


def test_run_all_reaches_the_end_of_an_unfinished_handout(course):
    work = Work(course, "ps1").answer(in_line=tasks("ps1")["in_line"].model, extreme="def (")
    NotebookClient(work.notebook, timeout=600).execute()
    printed = "".join(output.text for output in work.cells[-1].outputs)  # It may come in pieces.
    marks = [line.split()[2] for line in printed.splitlines()]
    assert marks == list("○✓✗✗○○")


def test_a_student_can_check_the_saved_notebook(course, tmp_path, capsys):
    done = solved(course, "ps3").duplicate("cancelling")
    put(tmp_path, {"done.ipynb": done, "begun.ipynb": Work(course, "ps3").answer(flat_form="1/0")})
    assert main(["validate", str(tmp_path / "done.ipynb")]) == 0
    assert capsys.readouterr().out.count("✓") == 7
    assert main(["validate", str(tmp_path / "begun.ipynb")]) == 1
    said = capsys.readouterr().out
    assert said.count("✗") == 7 and "ZeroDivisionError" in said and "not written yet" in said


def test_from_handouts_to_marks_with_a_written_review(course, tmp_path):
    from nbgrader.api import Gradebook

    course = shutil.copytree(course, tmp_path / "course")
    near = {task.name: task.near_miss for task in tasks("ps6").values() if task.near_miss}
    files = {
        "blank.ipynb": Work(course, "ps6"),
        "near.ipynb": solved(course, "ps6").answer(**near),
        "right.ipynb": solved(course, "ps6").split("order_proof", "let q").strip(),
    }
    command = ["grade", str(course), "ps6", str(put(tmp_path / "in", files))]
    assert main(command) == 0
    blank, near, right = sheet(course, "ps6").values()
    assert (blank["score"], blank["review"], blank["status"]) == ("0", "0", "graded")
    assert (right["score"], right["review"]) == ("17", "")
    assert "but for the written part" in right["status"]
    assert near["order_proof"] == "2" and 0 < float(near["may_swap"]) < 3
    report = words(course / "grades" / "ps6.html")
    assert "in an earlier row, or this one. At " in report and "no answer" not in report
    assert "not marked yet" in feedback(course, "right", "ps6")
    told = feedback(course, "blank", "ps6")
    for task in tasks("ps6").values():
        assert task.model not in told and "by_coverage" not in told

    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:  # As the formgrader does.
        mark = gradebook.find_grade("review", "ps6", "ps6", "right")
        mark.manual_score, mark.needs_manual_grade = 2, False
        gradebook.find_comment("review", "ps6", "ps6", "right").manual_comment = "Give a test."
        gradebook.db.commit()
    assert main(command) == 0
    right = sheet(course, "ps6")["right"]
    assert (right["score"], right["review"]) == ("19", "2") and "written" not in right["status"]
    assert "Give a test." in feedback(course, "right", "ps6")
