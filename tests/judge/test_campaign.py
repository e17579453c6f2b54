"""A slice of the campaign of damage, and faults planted in the judge to show that it can fail."""

from collections import Counter

import pytest

import affine_lessons as al
from affine_lessons.judge import testing
from affine_lessons.judge.proving import lockstep
from affine_lessons.judge.verdict import Counterexample, Verdict
from campaign.judging import judge
from campaign.pairs import Pair, pairs

HEAD = """func.func private @stop()
func.func @f(%A: memref<8xi32>, %B: memref<8xi32>, %M: memref<8x8xi32>,
             %n: index, %m: index, %x: i32, %y: i8) -> (index, i32) {
%c1 = arith.constant 1 : index
%c8 = arith.constant 8 : index
"""
SUM = "%r = arith.addi %n, %c1 : index"
STORE = "memref.store %x, %A[%c1] : memref<8xi32>"
OTHER_STORE = "%z = arith.muli %x, %x : i32\nmemref.store %z, %B[%c1] : memref<8xi32>"
GUARD = "%t = arith.cmpi uge, %n, %c8 : index\nscf.if %t { func.call @stop() : () -> () }"
ACCESS = f"memref.store %x, %A[%n] : memref<8xi32>\n{SUM}"
ENDLESS = """%t = arith.cmpi eq, %n, %c1 : index
scf.while : () -> () { scf.condition(%t) } do { scf.yield }"""
WRAPS = "%s = arith.addi %n, %c8 FLAG : index\n%r = arith.minsi %s, %n : index"
PLAIN = "%r = arith.minsi %n, %n : index"
MAP = (
    "%s = affine.apply affine_map<(d0) -> (d0 * FACTOR)>(%n)\n%r = arith.floordivsi %s, %k : index"
)


def through_a_map(factor):
    return f"%k = arith.constant {factor} : index\n" + MAP.replace("FACTOR", str(factor))


# The original, the rewrite, what is assumed, and whether they differ.
KNOWN = {
    "crash": (PLAIN, "%q = arith.muli %n, %m : index\n%r = arith.divsi %q, %m : index", (), True),
    "hang": (SUM, f"{ENDLESS}\n{SUM}", (), True),
    "endless loop dropped": (f"{ENDLESS}\n{SUM}", SUM, (), True),
    "endless loop kept": (f"{ENDLESS}\n{SUM}", f"{SUM}\n{ENDLESS}", (), False),
    "guard dropped": (f"{GUARD}\n{ACCESS}", ACCESS, (), True),
    "guard added": (ACCESS, f"{GUARD}\n{ACCESS}", (), False),
    "alias": (f"{STORE}\n{OTHER_STORE}\n{SUM}", f"{OTHER_STORE}\n{STORE}\n{SUM}", (), True),
    "no alias": (
        f"{STORE}\n{OTHER_STORE}\n{SUM}",
        f"{OTHER_STORE}\n{STORE}\n{SUM}",
        ("no-alias",),
        False,
    ),
    "wraps": (WRAPS.replace("FLAG", ""), PLAIN, (), True),
    "no overflow": (WRAPS.replace("FLAG", ""), PLAIN, ("no-overflow",), False),
    "poison": (WRAPS.replace("FLAG", "overflow<nsw>"), PLAIN, (), False),
    "a map overflows on small inputs": (PLAIN, through_a_map(2**62), (), True),
    "a map overflows on large inputs": (PLAIN, through_a_map(4), (), False),
    "the original's map overflows": (through_a_map(2**62), PLAIN, (), False),
}


def pair(name, before, after, assume=()):
    sides = (al.parse(f"{HEAD}{body}\nreturn %r, %x : index, i32\n}}") for body in (before, after))
    return Pair(name, "by hand", "", *sides, assume)


def faults(outcomes):
    return {each.pair.name: each.fault for each in outcomes if each.fault}


@pytest.mark.slow
def test_verdicts_on_damaged_programs_agree_with_native_runs():
    outcomes = judge(pairs(range(10)), timeout=1)
    assert not faults(outcomes)
    counts = Counter((each.status, each.truth) for each in outcomes)
    assert counts["proved", "same"] >= 10 and counts["refuted", "differs"] >= 40


def test_a_fault_in_the_prover_is_found(monkeypatch):
    some = pairs(range(2))
    monkeypatch.setattr(lockstep, "refines", lambda old, new: True)
    assert "false proof by the prover alone" in faults(judge(some, timeout=1)).values()
    monkeypatch.setattr(testing.Tester, "search", lambda *_: None)
    assert "false proved" in faults(judge(some, timeout=1)).values()


def test_a_judge_that_proves_everything_is_wrong_on_just_the_pairs_that_differ(monkeypatch):
    monkeypatch.setattr(al, "check", lambda *_, **__: Verdict("proved", ""))
    outcomes = judge([pair(name, *case[:3]) for name, case in KNOWN.items()])
    assert len(outcomes) == len(KNOWN) and "not run" not in {each.truth for each in outcomes}
    assert faults(outcomes) == {name: "false proved" for name, case in KNOWN.items() if case[3]}


@pytest.mark.parametrize(("n", "wanted"), [(0, {"less": "false counterexample"}), (3, {})])
def test_a_counterexample_must_show_natively(monkeypatch, n, wanted):
    verdict = Verdict("refuted", "they differ", Counterexample({"%n": n}, 1, 2))
    monkeypatch.setattr(al, "check", lambda *_, **__: verdict)
    less = pair("less", PLAIN, "%r = arith.minsi %n, %c1 : index")
    assert faults(judge([less])) == wanted


def test_a_crash_of_the_judge_is_a_fault(monkeypatch):
    monkeypatch.setattr(al, "check", lambda *_, **__: 1 / 0)
    assert faults(judge([pair("same", SUM, SUM)])) == {"same": "the judge crashed"}
