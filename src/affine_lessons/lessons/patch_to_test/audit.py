"""The audit that ends lesson 8: from a refuted function to a small program, a guard and a test."""

from __future__ import annotations

import re

from affine_lessons.course import Exercise, Question, Right, answers, require
from affine_lessons.course.guard import Unanswered
from affine_lessons.history.range_folding import fold_range
from affine_lessons.history.recorded import mlir_22
from affine_lessons.judge import check
from affine_lessons.lessons.patch_to_test.file_check import file_check
from affine_lessons.passes import rewrite

PASS = "--scf-for-loop-range-folding"
MOST_OPS = 4
SMALL = """\
func.func private @use(index)
func.func @backwards(%n: index) {
  %c1 = arith.constant 1 : index
  %k = arith.constant -1 : index
  scf.for %i = %c1 to %n step %c1 {
    %x = arith.muli %i, %k : index
    func.call @use(%x) : (index) -> ()
  }
  return
}"""

what_it_does = Question(
    "Read the pattern",
    "What does `FoldRange` make of `for i in range(1, 4): use(i * 10)`?",
    {
        "`for i in range(10, 40): use(i)`": "The step is multiplied too.",
        "`for i in range(10, 40, 10): use(i)`": Right("The calls are 10, 20 and 30, as before."),
        "`for i in range(10, 40, 10): use(i * 10)`": "The product is replaced by the counter.",
        "It declines.": "The counter has one use, which is a product, and 10 is made outside.",
    },
)


def _judge_smaller(answer: object) -> object:
    program = answers.program(answer)
    result = rewrite(program, [fold_range])
    require(result.steps, "The pass leaves that alone. The counter's one use must be a product.")
    verdict = check(program, result.program, assume="no-overflow")
    require(verdict.status == "refuted", "The pass changes that, but no fault shows.", verdict)
    size = sum(not re.search(r"func\.func|return|yield", op.name) for op in program.walk())
    require(size <= MOST_OPS, f"It still fails, with {size} ops. Get it down to {MOST_OPS}.")
    return verdict


cutting = Exercise(
    "smaller",
    title="Cut the failure down",
    judge=_judge_smaller,
    hints=[
        "The pass needs a loop and a product. To be seen, the product can go to `@use`.",
        "An argument takes no op, so use arguments in place of constants.",
    ],
    solution='''
        smaller = """
        func.func private @use(index)
        func.func @f(%lb: index, %ub: index, %step: index, %k: index) {
          scf.for %i = %lb to %ub step %step {
            %x = arith.muli %i, %k : index
            func.call @use(%x) : (index) -> ()
          }
          return
        }
        """
    ''',
    why="With so little left, the reader of your report sees the cause at once.",
)


def _judge_guard(answer: object) -> str:
    def fault(k: int) -> str:
        return "" if k > 0 else f", where the new step is {k} times the old, and so not positive."

    answers.exact_guard(answer, ["k"], [[k] for k in answers.telling_numbers(answer)], fault)
    return "That allows just the factors that keep the step positive."


range_guard = Exercise(
    "range_guard",
    title="Find the missing condition",
    judge=_judge_guard,
    hints=["What must be true of the step of every `scf.for`?"],
    solution='range_guard = "k > 0"',
)


def _judge_test(answer: object) -> str:
    test, right = answers.text(answer), mlir_22(SMALL).output
    if "..." in test:
        raise Unanswered
    outcome = file_check(test, right)
    require(outcome, f"It must pass once the pass leaves this loop alone. {outcome.failure}")
    renamed = file_check(test, re.sub(r"%(arg|c)?(-?\d)", r"%v\1\2", right))
    require(renamed, "It spells out the name of a value. Capture the name instead.")
    wrong = {
        "on what MLIR 22 gives today": mlir_22(SMALL, PASS).output,
        "if the product is kept, but the call gets the counter": right.replace("(%0)", "(%arg1)"),
        "if the product stands before the loop": re.sub(r"(.*scf.for.*\n)(.*\n)", r"\2\1", right),
    }
    for where, output in wrong.items():
        require(not file_check(test, output), f"It passes {where}, and it should fail there.")
    return "It fails on MLIR 22 today, and will pass once the pass is mended."


range_test = Exercise(
    "checks",
    title="Write the regression test",
    judge=_judge_test,
    hints=[
        "In the right output, the product comes after the `scf.for`, and the call uses it.",
        "Capture the product as `%[[X:.*]] = arith.muli`, and then require `@use(%[[X]])`.",
    ],
    solution='''
        checks = """
        // CHECK-LABEL: func.func @backwards
        // CHECK: scf.for
        // CHECK: %[[X:.*]] = arith.muli
        // CHECK: call @use(%[[X]])
        """
    ''',
)
