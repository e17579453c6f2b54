"""Exercises for lesson 5: roles, raising by hand, and dependences."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from affine_lessons.course import (
    Exercise,
    Wrong,
    answers,
    compare,
    require,
    require_callable,
)
from affine_lessons.expr import Error, Undefined, evaluate, variables
from affine_lessons.history.uplift import divsi
from affine_lessons.judge import check
from affine_lessons.lessons.uplift.tasks import require_formula
from affine_lessons.mlir import Module, verify
from affine_lessons.program import run
from affine_lessons.views import table

_LONG_RUN = 3001  # A size at which to try an answer that could not be proved.

MIXED = answers.program("""
    func.func @mixed(%n: index, %T: memref<?xindex>) {
      %first = affine.load %T[0] : memref<?xindex>
      affine.for %i = 0 to %n {
        %a = arith.addi %n, %first : index
        %b = arith.addi %i, %n : index
        %c = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%n]
        %d = affine.load %T[1] : memref<?xindex>
      }
      return
    }""")

BACKWARDS = answers.program("""
    func.func @backwards(%n: index, %A: memref<?xi32>, %B: memref<?xi32>) {
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %end = arith.addi %n, %c1 : index
      scf.for %i = %c1 to %end step %c3 {
        %from = arith.subi %n, %i : index
        %to = arith.divsi %i, %c3 : index
        %value = memref.load %A[%from] : memref<?xi32>
        memref.store %value, %B[%to] : memref<?xi32>
      }
      return
    }""")


_WHAT_DECIDES = {
    "%first": "It is loaded, but only once, at the top level. Can it change while the loop runs?",
    "%a": "It is inside the loop, but look at its operands. Does either of them change?",
    "%b": "One operand is a dim, so it changes. But is `arith.addi` an op that makes dims?",
    "%c": "It changes with `%i`. Which op makes it, and from what?",
    "%d": "It is loaded afresh on each trip, and the rules do not ask whether `%T` has changed.",
}


def _judge_roles(answer: object) -> str:
    if not isinstance(answer, dict) or set(answer) != set(_WHAT_DECIDES):
        raise Wrong(f"The answer should be a dictionary with the keys {', '.join(_WHAT_DECIDES)}.")
    roles, slips = verify(MIXED), []
    for value in (value for op in MIXED.walk() for value in op.results):
        given = str(answer[value.name]).strip().lower()
        if given not in ("dim", "symbol", "neither"):
            raise Wrong(f'The role of `{value}` should be "dim", "symbol" or "neither".')
        if given != roles[value].value:
            slips.append(f'`{value}` is not "{given}". {_WHAT_DECIDES[value.name]}')
    require(not slips, f"{5 - len(slips)} of the 5 are right.", *slips)
    return "All five are the roles that MLIR gives them."


naming_roles = Exercise(
    "my_roles",
    title="Name five roles",
    judge=_judge_roles,
    hints=[
        "Roles go by where a value is defined and by which op, not by what it is equal to.",
        "Only `affine.apply` passes on being a dim. A load is a symbol only at the top level.",
    ],
    solution="""
        my_roles = {
            "%first": "symbol",
            "%a": "symbol",
            "%b": "neither",
            "%c": "dim",
            "%d": "neither",
        }
    """,
    why="`%b` and `%c` are equal, yet only `%c` is a dim. Closing that gap is what raising does.",
)


# What beginners write, and the parser can only call unexpected.
_SLIPS = {
    r"\bto +\(?%\w+ *[-+*]": "A bound with arithmetic needs a map, as on the card.",
    r"\[[^]\n]*\bdivsi\b": "A subscript has no `divsi`. Would `floordiv` give the same here?",
}


def _judge_by_hand(answer: object) -> str:
    try:
        program = answers.program(answer)
    except Error as error:
        advice = next((said for slip, said in _SLIPS.items() if re.search(slip, str(answer))), "")
        if not advice:
            raise
        raise Wrong(f"Your answer was refused: {error.message}. {advice}") from None
    for op in program.walk():
        if op.name.startswith(("scf.", "memref.")):
            raise Wrong(f"It still uses `{op.name}`. Each such op has an `affine` twin.")
    for n in (7, 6):
        if (yours := _copied(program, n)) != (real := _copied(BACKWARDS, n)):
            rows = [["the original", str(real)], ["yours", str(yours)]]
            story = f"With `n = {n}` and `A = [10, 11, 12, ...]`, it leaves something else in `B`."
            raise Wrong(story, table(["", "`B`, which started as zeros"], rows))
    verdict = check(BACKWARDS, program)
    require(verdict, "It is right for `n = 7`, but not for every `n`.", verdict)
    if verdict.status == "proved":
        return "It is all affine, and it is proved to do the same as the original."
    same = _copied(program, _LONG_RUN) == _copied(BACKWARDS, _LONG_RUN)
    require(same, f"It is right for `n = 7`, but not for `n = {_LONG_RUN}`.")
    return "It is all affine, and it does the same as the original on every input tried."


def _copied(program: Module, n: int) -> object:
    try:
        memory = run(program, None, n, list(range(10, 11 + n)), [0] * (n + 1)).memory
    except Undefined as error:
        return f"undefined: {error.message}"
    return list(memory.values())[-1]


by_hand = Exercise(
    "raised_by_hand",
    title="Raise a loop by hand",
    judge=_judge_by_hand,
    hints=[
        "The header is `affine.for %i = 1 to BOUND step 3`. A bound that is a sum needs a map: "
        "`affine_map<()[s0] -> (s0 + 1)>()[%n]`.",
        "In a subscript, write `symbol(%n)`. `%i` is at least 1, so `floordiv` is safe here.",
    ],
    solution='''
        raised_by_hand = """
        func.func @backwards(%n: index, %A: memref<?xi32>, %B: memref<?xi32>) {
          affine.for %i = 1 to affine_map<()[s0] -> (s0 + 1)>()[%n] step 3 {
            %value = affine.load %A[symbol(%n) - %i] : memref<?xi32>
            affine.store %value, %B[%i floordiv 3] : memref<?xi32>
          }
          return
        }
        """
    ''',
    why="`floordiv` may stand for `divsi` here, because `%i` starts at 1 and is never negative.",
)


def _judge_remainder(answer: object) -> str:
    expr = answers.expression(answer)
    names = [var.name for var in variables(expr)]
    require(set(names) <= {"a"}, 'Use no name but `a`, as in `"a mod 4"`.')
    mistakes: dict[str, Callable[[int], int]] = {
        "`mod` is never negative, but `remsi` is here.": lambda a: a % 4,
        "At a multiple of 4, nothing is left over.": lambda a: a % 4 - 4,
        "The sign is right. But mirror `a` before the `mod` too.": lambda a: -(a % 4),
    }
    compare(
        lambda a: evaluate(expr, **dict.fromkeys(names, a)),
        lambda a: a - divsi(a, 4) * 4,
        mistakes=mistakes,
        a=range(-16, -4),
    )
    verdict = check(answers.expression("-((-a) mod 4)"), expr, assume="a <= 0")
    require(verdict, "It is right from -16 to -5, but not for every `a <= 0`.", verdict)
    return "It equals `a remsi 4` wherever `a <= 0`."


remainder = Exercise(
    "negative_remsi",
    title="Optional: `remsi` below zero",
    judge=_judge_remainder,
    hints=[
        "For `a` = 0, -1, -2, -3, -4 you want 0, -1, -2, -3, 0.",
        "`remsi` is symmetric about zero, and `-a` is not negative.",
    ],
    solution='negative_remsi = "-((-a) mod 4)"',
    why="Either sign will do, as long as it is known. `a - (a ceildiv 4) * 4` is right too.",
)


def _mirror_pairs(ub: int, step: int, total: int) -> list[tuple[int, int]]:
    """The pairs of counters, the earlier first, that read each other's cells."""
    counters = range(0, ub, step)
    return [(i, total - i) for i in counters if i < total - i and total - i in counters]


def _judge_mirror(answer: Any) -> str:
    require_callable(answer, "ub, step, total")
    typical = [(12, 3, 9), (12, 3, 10), (12, 3, 21), (12, 3, 18), (12, 3, 0), (11, 3, 15)]
    for ub, step, total in typical:
        pairs, given = _mirror_pairs(ub, step, total), answer(ub, step, total)
        if given is not None and given != bool(pairs):
            reads = ", ".join(f"{i} reads {total - i}" for i in range(0, ub, step))
            why = "No trip reads a cell that another trip writes."
            if pairs:
                why = f"The trip at {pairs[0][0]} writes what the trip at {pairs[0][1]} reads."
            at = f"At `ub = {ub}`, `step = {step}`, `total = {total}`"
            raise Wrong(f"{at} you say {given}. The trip at {reads}. {why}")
    sizes: dict[str, Any] = {"ub": range(-2, 14), "step": range(1, 5), "total": range(-3, 27)}
    remark = compare(answer, lambda *loop: bool(_mirror_pairs(*loop)), **sizes)
    require_formula(answer)
    return remark


mirror_test = Exercise(
    "mirror_carries",
    title="Write a dependence test",
    judge=_judge_mirror,
    hints=[
        "Trips `p` and `q` meet when `p * step == total - q * step`. They must be different trips.",
        "So `total` is a multiple of the step, and `total // step` is `p + q`.",
        "What are the least and the greatest sums of two different trip numbers?",
    ],
    solution="""
        def mirror_carries(ub, step, total):
            trips = -(-ub // step)
            return total % step == 0 and 1 <= total // step <= 2 * trips - 3
    """,
    why="The sums run from 0 + 1 to (trips - 2) + (trips - 1). Real dependence tests have the same "
    "two parts: one about divisibility, and one about bounds.",
)
