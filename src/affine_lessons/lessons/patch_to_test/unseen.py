"""The last six reviews of the course, each settled by a counterexample or a proof. Spoilers."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from textwrap import dedent

from affine_lessons.course import Exercise, Wrong, answers, require
from affine_lessons.expr import evaluate, read_conditions
from affine_lessons.judge import satisfied
from affine_lessons.lessons.proving.theorems import EARLIER
from affine_lessons.proofs import settles, verify
from affine_lessons.views import stack


def _rejection(given: str, claim: str, answer: Mapping[str, object], is_cpp: bool) -> str:
    guards, (claimed,) = read_conditions(given), read_conditions(claim)
    names = sorted({name for each in (*guards, claimed) for name in each.names})
    shape = f"Give a whole number for each of these, and for no other name: {', '.join(names)}."
    point = answers.point(answer, names, shape)
    for guard in guards:  # To read a guard out of C++ is the reader's task, so that is not shown.
        reason = "one of its `if`s declines" if is_cpp else f"it needs `{guard}`"
        require(satisfied([guard], point), f"The patch does not apply there: {reason}.")
    left, right = evaluate(claimed.lhs, **point), evaluate(claimed.rhs, **point)
    require(
        not satisfied([claimed], point), f"All is well there: the two sides are {left} and {right}."
    )
    return f"Rejected. The two sides are {left} and {right}."


def _approval(statement: str, steps: str) -> object:
    """A bare approval gets no numbers from the checker, or it would be a free search."""
    lines = re.sub(r"(?m)^ *(given|claim)\b.*\n?", "", dedent(steps))
    proof = verify(f"{statement}\n{lines}", [each.theorem for each in EARLIER])
    if proof and settles(proof, statement):
        return stack("Approved.", proof)
    require(re.search(r"\b(let|by)\b", lines), "To approve it, give the lines of a proof.")
    if proof.status != "unreadable" and all(line.is_right for line in proof.lines):
        raise Wrong(
            "No line is wrong, but the claim does not follow from them by algebra. You have "
            + " and ".join(f"`{line}`" for line in statement.splitlines())
            + "."
        )
    raise Wrong("That does not prove it yet.", proof)


def _review(
    number: int,
    *,
    given: str,
    claim: str,
    hints: Sequence[str],
    evidence: object,
    why: str,
    to_prove: str = "",
) -> Exercise:
    """All six look alike until they are settled. `to_prove` restates one with a name for a part."""

    def judge(answer: object) -> object:
        if isinstance(answer, Mapping):
            return _rejection(given, claim, answer, is_cpp=bool(to_prove))
        require(isinstance(answer, str), "Give a dict to reject it, or a proof to approve it.")
        return _approval(to_prove or f"given {given}\nclaim {claim}", answers.text(answer))

    written = f'"""{dedent(evidence)}"""' if isinstance(evidence, str) else evidence
    name, title = f"review_{number}", f"Settle patch {number}"
    solution = f"{name} = {written}"
    return Exercise(name, title=title, judge=judge, hints=hints, solution=solution, why=why)


_SEARCH = "Put both sides into Python, and try all small inputs that the patch applies to."

patch_1 = _review(
    1,
    given="n >= 1",
    claim="(-1 - x) mod n == n - 1 - x mod n",
    hints=[_SEARCH, "Write `x` as `n*q + r`. What is left of `-1 - x` after `n*(-q - 1)`?"],
    evidence="""
        let q, r = divide(x, n)
        1. -1 - x == n*(-q - 1) + (n - 1 - r)    by algebra
        2. (-1 - x) mod n == n - 1 - r           by quotient from 1
    """,
    why="Negative numbers are where to look, but they are not always where a fault is.",
)

patch_2 = _review(
    2,
    # C++'s `a % b` is at most 0 in just these cases, and in each its `a / b` rounds up.
    given="b >= 1, (a mod b == 0 or a < 0)",
    claim="(x*a) floordiv b == x*(a ceildiv b)",
    to_prove="given b >= 1, a <= b*count < a + b, (a == b*count or a < 0)\n"
    "claim (x*a) floordiv b == x*count",
    hints=[
        f"{_SEARCH} Take care to translate `%` and `/`.",
        "The author means `a % b != 0`. When is a remainder in C++ neither 0 nor above 0?",
    ],
    evidence={"x": 1, "a": -3, "b": 2},
    why="The rule is sound, and the C++ is not that rule: `-3 % 2` is -1, which passes the guard.",
)

patch_3 = _review(
    3,
    given="1 <= stride, n mod stride != 0, 0 <= i < k < n",
    claim="(i*stride) mod n != (k*stride) mod n",
    hints=[_SEARCH, "The author tried only an `n` that is prime. What if it shares a factor?"],
    evidence={"n": 6, "stride": 4, "i": 0, "k": 3},
    why="Two trips write one cell. It is not enough that `stride` does not divide `n`: they must "
    "have no factor in common.",
)

patch_4 = _review(
    4,
    given="a >= 1, b >= 1, b mod a == 0",
    claim="(x*a) ceildiv b == x ceildiv (b floordiv a)",
    to_prove="given a >= 1, count >= 1, b == a*count\nclaim (x*a) ceildiv b == x ceildiv count",
    hints=[
        _SEARCH,
        "Name `c = x ceildiv count`. By `divide`, `count*c - x` is from 0 to `count - 1`.",
        "Write `x*a` as `b*c - R`, and bound `R` by `multiply`.",
    ],
    evidence="""
        let c = x ceildiv count
        1. x <= count*c < x + count                 by divide
        2. 0 <= a*(count*c - x) <= a*(count - 1)    by multiply from 1
        3. x*a == b*c - a*(count*c - x)             by algebra
        4. (x*a) ceildiv b == c                     by quotient from 2, 3
    """,
    why="Here `%` and `/` see only positive numbers, so they mean what `mod` and `floordiv` do.",
)

patch_5 = _review(
    5,
    given="1 <= workers <= n, 0 <= w < workers - 1",
    claim="min(n ceildiv workers, n - w*(n ceildiv workers)) == n ceildiv workers",
    hints=[
        _SEARCH,
        "Each share is rounded up, and the excess adds up. Try many workers and little work.",
    ],
    evidence={"n": 5, "workers": 4, "w": 2},
    why="Five trips for four workers are shared as 2, 2, 1 and 0. More than the last can be short.",
)

patch_6 = _review(
    6,
    given="n >= 1, i < k",
    claim="i + i floordiv n != k + k floordiv n",
    hints=[_SEARCH, "Show more than is asked: the cell of trip `i` is before that of trip `k`."],
    evidence="""
        1. i floordiv n <= k floordiv n           by keeps_order
        2. i + i floordiv n < k + k floordiv n    by algebra from 1
    """,
    why="The cells only ever go up, so no two trips share one.",
)
