"""Proofs about loops, what an exercise may demand, and school phrasing."""

import random

import pytest

import affine_lessons as al
from affine_lessons.proofs import Demands, settles

COUNTING = "loop i = lb, k = 0 while i < ub: i = i + step, k = k + 1"
SUMMING = "given n >= 0\nloop i = 0, s = 0 while i < n: s = s + i, i = i + 1"
PROVED = {
    "the counter": f"{COUNTING}\ninvariant i == lb + step*k\nclaim i == lb + step*k",
    "no trips": f"given lb >= ub\n{COUNTING}\ninvariant i == lb\nclaim i == lb",
    "some trips": f"""
        given step >= 1, lb < ub
        {COUNTING}
        invariant i == lb + step*k, i < ub + step
        claim k == (ub - lb) ceildiv step
        1. ub - lb == step*k - (i - ub)    by algebra
        2. (ub - lb) ceildiv step == k     by quotient from 1
    """,
    "a sum": f"{SUMMING}\ninvariant 2*s == i*(i - 1), i <= n\nclaim 2*s == n*(n - 1)",
    "tiles": """
        given tile >= 1, n >= 0
        loop t = 0, count = 0 while t < n: count = count + min(tile, n - t), t = t + tile
        invariant count == min(t, n)
        at the start: min(0, n) == 0    by min
        each trip:
            1. count + min(tile, n - t) == min(t + tile, n)    by min
        claim count == n
        2. count == n    by min
    """,
    "in turn": "loop a = 0, b = 0 while a < 3: a = a + 1, b = a\ninvariant a == b\nclaim a == b",
}


@pytest.mark.parametrize("name", PROVED)
def test_these_are_proved(name):
    assert al.verify(PROVED[name]), al.verify(PROVED[name])


def test_a_wrong_invariant_gets_its_trip():
    proof = al.verify(f"{SUMMING}\ninvariant 2*s == i*(i + 1)\nclaim s >= 0")
    assert not proof and "after trip 1" in proof.message and proof.counterexample == {"n": 1}


def test_a_weak_invariant_gets_a_state_that_it_allows():
    proof = al.verify(f"{SUMMING}\ninvariant 2*s == i*(i - 1)\nclaim 2*s == n*(n - 1)")
    state = proof.counterexample
    assert "too weak" in proof.message and state["i"] > state["n"]
    assert 2 * state["s"] == state["i"] * (state["i"] - 1)


@pytest.mark.parametrize(
    "text",
    [
        f"given i == 3\n{COUNTING}\ninvariant i == 3\nclaim i == 3",
        "loop d = 0 - 1, x = 0 while x < 0: x = x\ninvariant x mod d == x mod d\nclaim d > 0",
        "given n > 1000\nloop i = 0 while i < n: i = i + 1\ninvariant i <= 500\nclaim i <= 500",
        "given n > 0, n < 0\nloop i = 0 while i < n: i = i + 1\ninvariant i >= 0\nclaim i == 7",
        f"{COUNTING}\nclaim i >= ub",
        f"{COUNTING}\ninvariant k >= 0\neach trip: ...\nclaim k >= 0",
    ],
)
def test_these_are_not(text):
    assert not al.verify(text)


def test_no_false_claim_about_a_random_loop_is_proved():
    rng, proved = random.Random(0), 0
    for _ in range(120):
        a, b, c, d = (rng.randint(0, 2) for _ in range(4))
        limit, claimed = rng.choice([3, 100]), rng.choice([-1, 0, 1])
        loop = f"loop i = 0, s = {a} while i < {limit}: i = i + 1, s = s + {b}"
        invariant = f"invariant s == {c} + {d}*i, i <= {limit}"
        if al.verify(f"{loop}\n{invariant}\nclaim s == {c + d * limit + claimed}"):
            assert a + b * limit == c + d * limit + claimed
            proved += 1
    assert proved


def test_a_proof_settles_only_the_task_with_its_loop():
    task = PROVED["a sum"]
    assert settles(task, task)
    other = "given n >= 0\nloop i = 0, s = n*(n - 1) while i < 0: i = i\ninvariant s == n*(n - 1)"
    assert not settles(f"{other}\nclaim s == n*(n - 1)", f"{SUMMING}\nclaim s == n*(n - 1)")
    assert not settles(task, "given n >= 0\nclaim 2*s == n*(n - 1)")


HALVES = "claim (2*x + 4) floordiv 6 == (x + 2) floordiv 3\nlet q, r = divide(x + 2, 3)\n"


def test_a_short_reach_needs_the_working():
    short = Demands(["quotient"], "short")
    leap = HALVES + "(2*x + 4) floordiv 6 == q by quotient"
    assert al.verify(leap) and "too far" in al.verify(leap, demands=short).message
    shown = HALVES + "2*x + 4 == 6*q + 2*r\n(2*x + 4) floordiv 6 == q by quotient"
    assert al.verify(shown, demands=short)
    rounded = HALVES + "let p, s = divide(2*x + 4, 6)\np == q by round"
    assert al.verify(rounded) and "not at hand" in al.verify(rounded, demands=short).message


@pytest.mark.parametrize(
    "line", ["let x = n*k", "let x = k*n for some integer k", "write x = n*k + r, 0 <= r < n"]
)
def test_school_phrasing_is_read(line):
    steps = "3*x == n*(3*k) + 0\n(3*x) mod n == 0 by quotient"
    assert al.verify(f"given x mod n == 0\nclaim (3*x) mod n == 0\n{line}\n{steps}")


def test_school_phrasing_assumes_nothing():
    proof = al.verify("given n > 0\nclaim x mod n == 0\nlet x = n*k\nx mod n == 0 by quotient")
    assert not proof and proof.counterexample["x"] % proof.counterexample["n"]


@pytest.mark.parametrize(
    ("split", "is_shown"),
    [("b*(q - 1) + (r + b)", True), ("r + b - b + b*q", True), ("b*q + r", False)],
)
def test_a_split_must_leave_a_remainder_that_is_in_range(split, is_shown):
    text = "given a == b*q + r, -b < r, r < 0\nclaim a floordiv b == q - 1\n"
    text += f"a == {split} by algebra\na floordiv b == q - 1 by quotient"
    assert al.verify(text)
    assert bool(al.verify(text, demands=Demands(["quotient"], "short"))) == is_shown
