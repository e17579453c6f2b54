"""Exercises for lesson 5: roles, raising by hand, and dependences."""

from __future__ import annotations

from typing import Any

from affine_lessons.checker.judge import check
from affine_lessons.course import Exercise, Wrong, answers, compare
from affine_lessons.history import accesses
from affine_lessons.history.uplift import divsi
from affine_lessons.ir.expr import Expr
from affine_lessons.ir.syntax.parser import parse
from affine_lessons.ir.syntax.verifier import verify
from affine_lessons.lessons.uplift.exercises import require_formula
from affine_lessons.semantics.evaluate import evaluate
from affine_lessons.semantics.interpreter import run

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


def _judge_roles(answer: object) -> str:
    asked = ["%first", "%a", "%b", "%c", "%d"]
    if not isinstance(answer, dict) or set(answer) != set(asked):
        raise Wrong(f"The answer should be a dictionary with the keys {', '.join(asked)}.")
    roles = verify(MIXED)
    for value in (value for op in MIXED.walk() for value in op.results):
        given = answer[value.name]
        if given not in ("dim", "symbol", "neither"):
            raise Wrong(f'The role of `{value}` should be "dim", "symbol" or "neither".')
        if given != roles[value].value:
            raise Wrong(f'"{given}" is not the role of `{value}`. It {roles.reason(value)}.')
    return "All five agree with the verifier."


naming_roles = Exercise(
    "my_roles",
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


def _judge_by_hand(answer: object) -> str:
    program = answers.program(answer)
    for op in program.walk():
        if op.name.startswith(("scf.", "memref.")):
            raise Wrong(f"It still uses `{op.name}`.")
    if not (verdict := check(BACKWARDS, program)):
        raise Wrong("It does not do what the original does.", verdict)
    return "It is all affine, and it does the same as the original on every input tried."


by_hand = Exercise(
    "raised_by_hand",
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
    why="Every `arith` op has moved into a map. The lower bound is what makes `floordiv` right.",
)


def _judge_remainder(answer: object) -> str:
    expr = parse(answer) if isinstance(answer, str) else answer
    if not isinstance(expr, Expr):
        raise Wrong('The answer should be an affine expression in `a`, such as `"a mod 4"`.')
    return compare(lambda a: evaluate(expr, a=a), lambda a: a - divsi(a, 4) * 4, a=range(-200, 1))


remainder = Exercise(
    "negative_remsi",
    judge=_judge_remainder,
    hints=[
        "For `a` = 0, -1, -2, -3, -4 you want 0, -1, -2, -3, 0.",
        "`remsi` is symmetric about zero, and `-a` is not negative.",
    ],
    solution='negative_remsi = "-((-a) mod 4)"',
    why="Either sign will do, as long as it is known. `a - (a ceildiv 4) * 4` is right too.",
)


def _judge_swap(answer: Any) -> str:
    def is_harmless(di: int, dj: int) -> bool:
        matrix = accesses.numbered(accesses.SHIFTED_SIZE)
        nests = [accesses.shifted_nest(di, dj, swapped=swapped) for swapped in (False, True)]
        before, after = (run(nest, None, matrix).memory for nest in nests)
        return before == after

    return compare(answer, is_harmless, di=range(-2, 3), dj=range(-2, 3))


swapping = Exercise(
    "may_swap",
    judge=_judge_swap,
    hints=[
        "After the swap, the picture is walked column by column, from left to right.",
        "For which shifts would that walk reach an arrow's head before its tail?",
    ],
    solution="""
        def may_swap(di, dj):
            return di * dj >= 0
    """,
    why="With shifts of opposite signs, the arrows point up and to the left. A walk by columns "
    "then meets each head before its tail.",
)


def _judge_mirror(answer: Any) -> str:
    def carries(ub: int, step: int, total: int) -> bool:
        counters = range(0, ub, step)
        return any(total - i != i and total - i in counters for i in counters)

    remark = compare(answer, carries, ub=range(-2, 14), step=range(1, 5), total=range(-3, 27))
    require_formula(answer)
    return remark


mirror_test = Exercise(
    "mirror_carries",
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
