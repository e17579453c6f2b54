"""The two tests and the review comment that the reader of lesson 8 writes."""

from __future__ import annotations

import re
from operator import add

from affine_lessons.course import Exercise, Wrong, answers, require
from affine_lessons.course.guard import Unanswered
from affine_lessons.expr import Const, FloorDiv, evaluate, variables
from affine_lessons.lessons.patch_to_test.file_check import file_check
from affine_lessons.lessons.patch_to_test.guards import require_mended
from affine_lessons.lessons.patch_to_test.pattern import (
    MENDED,
    NAMES,
    SECOND,
    SUBMITTED,
    Replacement,
    run_pattern,
)
from affine_lessons.views import stack
from affine_lessons.views.listing import listing

FOLDS = """\
func.func @folds(%x: index) -> index {
  %size = arith.constant 8 : index
  %offset = arith.constant 3 : index
  %block = arith.constant 16 : index
  %start = arith.muli %x, %size : index
  %byte = arith.addi %start, %offset : index
  %result = arith.floordivsi %byte, %block : index
  return %result : index
}"""

_STAR = re.compile(r"(^|[<>=&|(] *)\*")  # That of C++'s `*offset`, which does not multiply.
# How a comment states each of the two values. Its other numbers are no claims.
_VALUE = r"\s+(-?\d+(?:\.\d+)?)"
_OF_ORIGINAL = re.compile(rf"\b(?:should\s+(?:give|be)|original\s+(?:gives|is)){_VALUE}")
_OF_REWRITE = re.compile(rf"\b(?:(?:give|get|return|yield|produce|become|compute)s?|got){_VALUE}")
_IN_CONTRAST = re.compile(rf"\b(?:is|not|instead of|rather than){_VALUE}")
_NEVER = "size < size"
_MUTANTS = {
    "never fires": (_NEVER, Replacement()),
    "keeps the old divisor": (MENDED, Replacement(count=lambda block, _: block)),
    "divides by `block + size`": (MENDED, Replacement(count=add)),
    "divides `x * size`, not `x`": (MENDED, Replacement(operands=lambda _, mul, n: (mul, n))),
    "swaps the operands": (MENDED, Replacement(operands=lambda x, _, n: (n, x))),
    "rounds towards zero": (MENDED, Replacement("arith.divsi")),
}


def _finished(answer: object) -> str:
    """Here a `...` in a comment is a gap too."""
    if "..." in (written := answers.text(answer)):
        raise Unanswered
    return written


def _require_well_spelt(checks: str) -> None:
    """FileCheck passes over these slips in silence, or reports only that it found nothing."""
    for line in map(str.strip, checks.splitlines()):
        require(
            not re.match(r"(//)? *CHECK[A-Z-]*( |$)", line),
            f"FileCheck skips `{line}`: a check needs a colon straight after its first word.",
        )
        require(
            not line.startswith("CHECK"),
            f"Put `//` before `{line}`, or `mlir-opt` would try to read it as IR.",
        )
        for name in re.findall(r"\[\[(\w+):", checks) if "CHECK" in line else []:
            require(
                not re.search(rf"%({name}\b|\[{name}\])", line),
                f"In `{line}`, write `%[[{name}]]` to use what `{name}` captured.",
            )


def _require_passes(checks: str, output: str) -> None:
    _require_well_spelt(checks)
    if not (outcome := file_check(checks, output)):
        raise Wrong(f"It should pass on the mended pattern. {outcome.failure}", listing(output))
    renamed = re.sub(r"%(arg|c)?(-?\d+)", lambda name: f"%v{name[1] or ''}{name[2]}", output)
    if not (outcome := file_check(checks, renamed)):
        advice = "It fails if the values get other names, which is no fault. Capture them."
        raise Wrong(f"{advice} {outcome.failure}", listing(renamed))


def _judge_checks(answer: object) -> str:
    checks = _finished(answer)
    _require_passes(checks, run_pattern(FOLDS, MENDED))
    outputs = {fault: run_pattern(FOLDS, *mutant) for fault, mutant in _MUTANTS.items()}
    if missed := [fault for fault, output in outputs.items() if file_check(checks, output)]:
        raise Wrong(
            f"It passes on the mended pattern, but also on {len(missed)} of the {len(_MUTANTS)} "
            f"mutants. Here is the output of one that {missed[0]}.",
            listing(outputs[missed[0]]),
        )
    remark = f"It passes on the mended pattern, and fails on all {len(_MUTANTS)} mutants."
    names = re.findall(r"\[\[(\w+):", checks)
    if twice := [name for name in names if names.count(name) > 1]:
        remark += (
            f" But you capture `{twice[0]}` twice, and the second capture takes any value at all. "
            f"To require the same value, write `%[[{twice[0]}]]`."
        )
    return remark


strong_test = Exercise(
    "checks",
    title="Write a test that can fail",
    judge=_judge_checks,
    hints=[
        "Capture the constant, then require a division of `X` by it, and then the `return`.",
        "`arith.constant 2` is also found in `arith.constant 24`. Go on to the `: index`.",
    ],
    solution='''
        checks = """
        // CHECK-LABEL: func.func @folds
        // CHECK-SAME: (%[[X:.*]]: index)
        // CHECK: %[[TWO:.*]] = arith.constant 2 : index
        // CHECK: %[[RESULT:.*]] = arith.floordivsi %[[X]], %[[TWO]] : index
        // CHECK: return %[[RESULT]] : index
        """
    ''',
)


def _judge_regression(answer: object) -> object:
    test = _finished(answer)
    mended, submitted = run_pattern(test, MENDED), run_pattern(test, SUBMITTED)
    require(
        mended != submitted,
        "The submitted pattern and the mended one both print this, so no `CHECK` can tell them "
        "apart. Build your counterexample, with each constant as the right operand.",
        listing(mended),
    )
    _require_passes(test, mended)
    outcome = file_check(test, submitted)
    require(
        not outcome,
        "The input shows the fault, but the test also passes on the submitted pattern, which "
        "prints this. Look for something that the fold removes.",
        listing(submitted),
    )
    return stack(f"It passes with the mend, and fails without it: {outcome.failure}")


regression = Exercise(
    "regression_test",
    title="Write the regression test",
    judge=_judge_regression,
    hints=[
        "Copy the body of `@folds`, and put in the constants of your counterexample.",
        "The mended pattern leaves this input alone. Check that the `arith.addi` is still there, "
        "and that its result is what is divided.",
    ],
    solution='''
        regression_test = """
        // CHECK-LABEL: func.func @negative_offset
        // CHECK: %[[BYTE:.*]] = arith.addi
        // CHECK: arith.floordivsi %[[BYTE]],
        func.func @negative_offset(%x: index) -> index {
          %size = arith.constant 4 : index
          %offset = arith.constant -1 : index
          %block = arith.constant 16 : index
          %start = arith.muli %x, %size : index
          %byte = arith.addi %start, %offset : index
          %result = arith.floordivsi %byte, %block : index
          return %result : index
        }
        """
    ''',
)


def _constants_of(example: str) -> dict[str, int]:
    found = answers.expression(example)
    if isinstance(found, FloorDiv) and isinstance(found.rhs, Const):
        require([each.name for each in variables(found)] == ["x"], "Use numbers for all but `x`.")
        offset, *later = (evaluate(found.lhs, x=x) for x in range(9))
        size = later[0] - offset
        if later == [x * size + offset for x in range(1, 9)]:
            return {"size": size, "offset": offset, "block": found.rhs.value}
    raise Wrong(f"`{found}` does not have the pattern's shape, with numbers for its constants.")


def _judge_comment(answer: object) -> str:
    require(isinstance(answer, str), "The answer should be text, between quotation marks.")
    comment = _finished(re.sub(r"(?<=\w)\.\.\.", ".", str(answer))).replace("−", "-")
    quoted = [_STAR.sub(r"\1", each) for each in re.findall(r"`([^`]+)`", comment)]
    examples = [each for each in quoted if re.search(r"\bx\b.*\) *(floordiv|//) *\d", each)]
    require(
        examples,
        "The author cannot try it yet. Give an expression such as `(x * 2 + 1) floordiv 8`, "
        "between backticks.",
    )
    constants = _constants_of(examples[0])
    size, offset, block = constants.values()
    require(
        answers.condition(SECOND, NAMES)(constants),
        f"The second revision declines `{examples[0]}`, so the author would see no fault.",
    )
    if not (at := re.search(r"\bx *==? *(-?\d+)", comment)):
        raise Wrong("Say at which input it goes wrong: `x = 5`, say.")
    x = int(at[1])
    right, wrong = (x * size + offset) // block, x // (block // size)
    require(right != wrong, f"At `x = {x}`, both forms of `{examples[0]}` give {right}.")
    prose = re.sub(r"`(-?\d+)`|`[^`]*`", lambda code: code[1] or "", comment.replace(at[0], "x"))
    require(
        set(map(float, _OF_ORIGINAL.findall(prose))) == {right},
        f'Say what the original gives there, in the words "should give {right}".',
    )
    rest = _OF_ORIGINAL.sub("", prose)
    require(
        set(map(float, _OF_REWRITE.findall(rest) or _IN_CONTRAST.findall(rest))) == {wrong},
        'Say what the rewrite gives there too, in the words "the rewrite gives". '
        f"It is `x floordiv {block // size}`.",
    )
    mends = [each for each in quoted if re.search(r"[<>≤≥]|==", each) and "offset" in each]
    require(mends, "Suggest a way out: a condition on `offset`, between backticks.")
    require_mended(f"{SECOND} and ({mends[-1]})")
    return (
        "The revision fires on your example, both values are right, and your condition makes it "
        "sound. The tone is not checked: would you be glad to get this comment?"
    )


commenting = Exercise(
    "comment",
    title="Write the review comment",
    judge=_judge_comment,
    hints=[
        "Which offsets does the second revision allow that your mended guard does not?",
        "Take the last record of a block, and an offset that reaches into the next record.",
    ],
    solution='''
        comment = """
        Thanks for adding the test. I think that the wider guard lets in another case:
        `(x * 4 + 4) floordiv 16` at `x = 3` should give 1, but the rewrite gives 0.
        Could it require `offset < size` again, with this case as a test?
        """
    ''',
)
