"""A course of the first release, graded by plain nbgrader, then taken over by `grade`."""

import csv

import pytest

from affine_lessons.cli import main
from support.classroom import Work, feedback, nbgrader, put, released_course, sheet

pytestmark = pytest.mark.slow


def test_an_old_course_works_as_it_did_and_its_marks_are_kept(tmp_path, capsys):
    course = released_course(tmp_path / "course", "ps4")
    slip = Work(course, "ps4").solved().answer(meeting="exit()", one_more="one_more = 'step == 0'")
    put(course / "submitted", {"ada/ps4/ps4.ipynb": slip.delete("uplifted-job")})
    nbgrader(course, "autograde", "ps4")
    nbgrader(course, "export", "--to", "grades.csv")
    with (course / "grades.csv").open(newline="") as file:
        assert [row["score"] for row in csv.DictReader(file)] == ["13.0"]

    late = put(tmp_path / "late", {"bo.ipynb": Work(course, "ps4").solved()})
    assert main(["grade", str(course), "ps4", str(late)]) == 0
    assert "1 to grade, 1 graded already" in capsys.readouterr().err
    assert [row["score"] for row in sheet(course, "ps4").values()] == ["13", "20"]
    assert (course / "nbgrader_config.py").read_text().endswith("configure(c)\n")
    told = feedback(course, "ada", "ps4")
    assert "ps4: 13 of 20" in told and "it misses this case" in told and "Not yet" not in told
