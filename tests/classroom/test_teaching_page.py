"""The teaching page agrees with the lessons, the sets and the code."""

import re
import runpy

import pytest

from affine_lessons.classroom import handins, runner, sandbox
from affine_lessons.problem_sets import sets
from support.assignments import ROOT

SYLLABUS = runpy.run_path(str(ROOT / "book" / "syllabus.py"))
PAGE = SYLLABUS["PAGE"].read_text(encoding="utf-8")


def test_the_syllabus_says_what_the_lessons_say():
    assert SYLLABUS["page"]() == PAGE, "run `python book/syllabus.py`"


@pytest.mark.parametrize("name", sets.SETS)
def test_a_set_needs_only_the_lesson_before_it_and_what_that_needs(name):
    needs = {number: needed for _, number, _, needed, _ in SYLLABUS["lessons"]()}
    known = re.findall(rf"\| \[(\w+)\..*`{name}` \|", PAGE)
    for number in known:
        known += [each for each in needs[number] if each not in known]
    assert set(sets.SETS[name].NEEDS) <= set(known)


def test_the_limits_are_the_codes():
    text = " ".join(PAGE.split())
    assert f"{sandbox.Job.answer_seconds} seconds and {sandbox.Job.megabytes} MB" in text
    assert f"{handins.MOST_BYTES // 10**6} MB or {handins.MOST_FILES:,} files" in text
    assert f"{runner.MOST_TASKS} processes or threads" in text
    assert f"{runner.MOST_FILE_BYTES // 2**20} MB of files" in text
    assert f"above {handins.MOST_FILE_BYTES // 10**6} MB" in text
