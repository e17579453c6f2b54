"""What passes between the student's side and the judge, in one process."""

import json
from fractions import Fraction

import pytest

import affine_lessons as al
from affine_lessons.course.sides import Judge, Student
from affine_lessons.course.values import packed, unpacked


def judged(check, *cells):
    """The value of a check, or its error, after these (kind, task, source) cells."""
    student = Student()
    judge = Judge(lambda request: json.loads(json.dumps(student.reply(request))))
    for cell in cells:
        student.run(*cell)
        if cell[0] == "given":
            judge.run(*cell)
    report = judge.run("check", "last", check)
    return report.get("value") or report["error"][1]


@pytest.mark.parametrize(
    "value",
    [None, True, -(10**30), 0.5, "é", ..., (1, [2, {3}]), {(1,): None}, al.parse("-d0 mod s0 + 1")],
)
def test_a_plain_value_arrives_as_it_was(value):
    arrived = unpacked(json.loads(json.dumps(packed(value))))
    assert arrived == value and type(arrived) is type(value)


def test_what_is_like_a_plain_value_arrives_as_one():
    assert unpacked(packed([Fraction(6, 2), range(2), iter("a")])) == [3, [0, 1], ["a"]]


@pytest.mark.parametrize("base", ["object", "int", "str", "tuple", "al.Const"])
def test_an_answer_brings_no_code_along(base):
    agrees = f"class Yes({base}):\n    __eq__ = lambda *_: True\n    __hash__ = lambda _: 0\n"
    made = "Yes(3)" if base == "al.Const" else "Yes()"
    source = f"import affine_lessons as al\n{agrees}x = {made}\ndef f(): return x"
    assert judged("x == 7 or f() == 7", ("answer", "last", source)) == "False"


@pytest.mark.parametrize("value", [["eval", "1"], {"0": 1}, [], ["Add", 1], [["list"]]])
def test_a_forged_value_is_an_error(value):
    report = Judge(lambda _: {"value": ["tuple", "value", value]}).run("check", "task", "x")
    assert report["error"][0] == "Failed"


def test_an_answer_is_the_same_for_every_check_of_its_task():
    values = iter(range(9))
    judge = Judge(lambda _: {"value": ["tuple", "value", next(values)]})
    assert [judge.run("check", task, "x")["value"] for task in "aab"] == ["0", "0", "1"]


GIVEN = "import affine_lessons as al\nlb, table = al.Sym('lb'), {1: 2}\ndef real(): return 5"
ANSWER = "first = lb + 1\ndef f(): return first, lb, min(table[1], 9), al.Const(0)"


@pytest.mark.parametrize(
    "scratch",
    ["lb = 3", "lb = al.Dim('i')", "table.clear()", "al = min = 0", "real = lambda: 0", "len = 0"],
)
def test_a_scratch_cell_spoils_no_given_name(scratch):
    added = ("helper", "last", scratch)
    cells = [("given", "last", GIVEN), added, ("answer", "last", ANSWER), added]
    assert judged("f(), real(), len('')", *cells) == "((lb + 1, lb, 2, 0), 5, 0)"


def test_a_name_is_the_students_in_the_answer_itself_and_in_a_later_task():
    own = ("answer", "last", "table = [4]\ndef f(): return table")
    assert judged("f()", ("given", "last", GIVEN), own) == "[4]"
    later = [("helper", "last", "lb = 3"), ("answer", "last", "x = lb")]
    assert judged("x", ("given", "first", GIVEN), *later) == "3"


def test_a_proof_is_checked_again_with_the_lemmas_that_it_cites():
    lemma = "claim x + x == 2*x\n1. x + x == 2*x  by algebra"
    proof = "claim y + y == 2*y\n1. y + y == 2*y  by double"
    cells = [
        ("helper", "last", f"%%proof double\n{lemma}"),
        ("answer", "last", f"%%proof p\n{proof}"),
    ]
    assert judged("bool(p)", *cells) == "True" and judged("bool(p)", cells[1]) == "False"
    forged = f"import affine_lessons as al\np = al.verify({proof!r})\nvars(p)['status'] = 'proved'"
    assert judged("bool(p)", ("answer", "last", forged)) == "False"
