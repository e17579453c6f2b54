"""A teacher changes a set: by a file in `tasks/`, or in the notebook under `source/`."""

import os
import re
import shutil

import nbformat
import pytest

from affine_lessons.cli import main
from support.assignments import ROOT
from support.classroom import Work, feedback, need_nbgrader, put, sheet

pytestmark = pytest.mark.slow
PAGE = (ROOT / "book" / "reference" / "teaching.md").read_text(encoding="utf-8")
(FILE,) = [code for code in re.findall(r"```python\n(.*?)```", PAGE, re.S) if "TASK =" in code]
MODEL = 'full = "ub <= lb or (ub - lb) mod tile == 0"'


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    need_nbgrader()
    from affine_lessons.classroom.engine import ProblemSet

    course, public = tmp_path_factory.mktemp("released"), ROOT / "notebooks" / "assignments"
    shutil.copytree(public / "source" / "ps1", course / "source" / "ps1")
    shutil.copy(public / "nbgrader_config.py", course)
    ProblemSet(course, "ps1").release()
    return course


@pytest.fixture
def course(released, tmp_path):
    return shutil.copytree(released, tmp_path / "course")


def contents(course):
    return {path: path.read_bytes() for path in course.rglob("*") if path.is_file()}


def test_the_manuals_task_is_added_marked_and_mended(course, tmp_path, capsys):
    put(course, {"tasks/ps1/full.py": FILE.encode()})
    for _ in range(2):
        assert main(["course", str(course)]) == 0
    work = Work(course, "ps1").answer(full=MODEL, review="It fails if i<n.")
    text = "\n".join(cell.source for cell in work.cells)
    assert text.count("## Task 8") == 1 and "for 23 points" in text and '"Task 8")' in text
    half = Work(course, "ps1").answer(full='full = "ub <= lb"')
    folder = put(tmp_path / "in", {"ada.ipynb": work, "bo.ipynb": half})
    assert main(["grade", str(course), "ps1", str(folder)]) == 0
    ada, bo = sheet(course, "ps1").values()
    assert (ada["full"], ada["review"], bo["full"], bo["review"]) == ("3", "", "1.5", "0")
    assert "Task 7: review that patch" in feedback(course, "ada", "ps1")

    put(course, {"tasks/ps1/full.py": re.sub(r'"[^"]*": "ub <= lb",?', "", FILE).encode()})
    assert main(["grade", str(course), "ps1", "--regrade"]) == 0
    assert [row["full"] for row in sheet(course, "ps1").values()] == ["3", "0"]

    put(course, {"tasks/ps1/late.py": FILE.replace('"full"', '"late"').encode()})
    before = contents(course)
    assert main(["course", str(course)]) == 2
    assert "there are submissions" in capsys.readouterr().err and contents(course) == before


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("mod tile == 0", "mod tile == 1", "full.py: the model answer does not earn every point"),
        ("task.condition", "task.guess", "full.py:3: AttributeError"),
        ("TASK =", "TASK ==:", "SyntaxError"),
        ("TASK =", "MINE =", "should set TASK"),
        ('"full"', '"in_line"', "has a task 'in_line' already"),
        ('judge="fits"', 'judge="fit"', "has no `def fit"),
    ],
)
def test_a_failing_task_is_named_and_changes_nothing(course, capsys, old, new, told):
    assert old in FILE
    before = contents(put(course, {"tasks/ps1/full.py": FILE.replace(old, new).encode()}))
    assert main(["course", str(course)]) == 2
    assert told in capsys.readouterr().err and contents(course) == before


def test_a_cell_left_unmarked_is_not_taken_for_the_students_review(course, tmp_path):
    from affine_lessons.classroom.engine import ProblemSet

    ps1 = ProblemSet(course, "ps1")
    source = nbformat.read(ps1.notebook("source"), 4)
    source.cells.insert(-2, nbformat.v4.new_markdown_cell("## Task 8"))
    nbformat.write(source, ps1.notebook("source"))
    ps1.release()
    folder = put(tmp_path / "in", {"ada.ipynb": Work(course, "ps1")})
    assert main(["grade", str(course), "ps1", str(folder), "--regrade"]) == 0
    ps1.release()
    assert [sheet(course, "ps1")["ada"][key] for key in ("review", "status")] == ["0", "graded"]


def test_nbgrader_keeps_the_old_handout_if_the_new_one_fails(course):
    from nbgrader.converters import GenerateAssignment
    from nbgrader.converters.base import NbGraderException

    from affine_lessons.classroom.engine import ProblemSet

    ps1 = ProblemSet(course, "ps1")
    source = nbformat.read(ps1.notebook("source"), 4)
    source.cells[-1].source += "\n### BEGIN HIDDEN TESTS"  # Found once the gradebook is written.
    nbformat.write(source, ps1.notebook("source"))
    before, ps1.folders.assignment_id = contents(course), "ps1"
    with pytest.raises(NbGraderException):
        GenerateAssignment(coursedir=ps1.folders, config=ps1.config, force=True).start()
    assert contents(course) == before


def test_the_validate_button_does_as_validate_does(course):
    from nbgrader.validator import Validator

    from affine_lessons.classroom import button

    button.install()
    work = Work(course, "ps1").answer(full_count='full_count = "(n - 39) // 8"')
    put(course, {"mine.ipynb": work.duplicate("full_count", marks={})})
    (failed,) = Validator().validate(str(course / "mine.ipynb"))["failed"]
    assert "✓ Task 1" in failed["error"] and "✗ Task 2" in failed["error"]
    assert "NBGRADER_EXECUTION" not in os.environ
