"""The five reviews of lesson 6, each settled by a counterexample or a proof. This spoils them."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from textwrap import dedent

from affine_lessons.course import Exercise, ProofExercise, Wrong, answers, require
from affine_lessons.expr import read_conditions
from affine_lessons.history.submissions import PATCHES, Patch
from affine_lessons.judge import satisfied
from affine_lessons.lessons.proving.theorems import EARLIER
from affine_lessons.lessons.review import figures
from affine_lessons.proofs import Checked, settles, verify
from affine_lessons.views import stack

even_part = ProofExercise(
    "even_part",
    title="Warm up with a proof",
    moves=["divide", "quotient"],
    using=EARLIER,
    hints=[
        "`x + x mod 2` is `2*q + r + r`. What is half of that?",
        "Line 2 needs what is left of `x + 1` after `2*(q + r)`. Check that it is 0 or 1.",
    ],
    solution="""
        claim (x + x mod 2) floordiv 2 == (x + 1) floordiv 2
        let q, r = divide(x, 2)
        1. (x + x mod 2) floordiv 2 == q + r    by quotient
        2. x + 1 == 2*(q + r) + (1 - r)         by algebra
        3. (x + 1) floordiv 2 == q + r          by quotient from 2
    """,
)


def judge_rejection(patch: Patch, answer: object) -> str:
    shape = f"Give a dict with a whole number for each of: {', '.join(patch.inputs)}."
    point = answers.point(answer, patch.inputs, shape)
    if not satisfied(read_conditions(patch.assume), point):
        raise Wrong(f"The patch does not apply there: it needs `{patch.assume}`.")
    before, after = patch.at(**point)
    if before == "undefined":
        raise Wrong("The original is undefined there, so the rewrite may do anything.")
    if before == after:
        raise Wrong(f"Both sides give {before} there.")
    return f"The original gives {before}, and the rewrite gives {after}."


def _review(
    letter: str, hints: list[str], solution: str, moral: Callable[[], list[object]]
) -> Exercise:
    """All five look alike until they are settled, so that the form gives no verdict away."""
    patch, name = PATCHES[letter], f"review_{letter.lower()}"

    def judge(answer: object) -> object:
        if isinstance(answer, Mapping):
            return stack(f"Rejected. {judge_rejection(patch, answer)}", *moral())
        advice = "Give a dict of inputs to reject it, or the lines of a proof to approve it."
        require(isinstance(answer, str), advice)
        return stack("Approved.", _proof(patch.statement, answers.text(answer)), *moral())

    return Exercise(
        name, title=f"Review patch {letter}", judge=judge, hints=hints, solution=solution
    )


def _proof(statement: str, steps: str) -> Checked:
    """Only a real attempt gets the checker's numbers, or a bare approval would be a free search."""
    steps = dedent(steps)
    has_claim = re.search(r"^\s*claim\b", steps, re.MULTILINE)
    theorems = [each.theorem for each in EARLIER]
    proof = verify(steps if has_claim else f"{statement}\n{steps}", theorems)
    if proof:
        settled = settles(proof, statement)
        require(settled, settled.reason)
        return proof
    advice = "That does not prove it. Start with a `let`, which names a quotient and a remainder."
    require("divide" in steps, advice)
    has_step = re.search(r"[=<>]", re.sub(r"(?m)^ *(let|given|claim)\b.*", "", steps))
    require(has_step, "Go on: after the `let`, write a line that says something.")
    if proof.status != "unreadable" and all(line.is_right for line in proof.lines):
        raise Wrong("Each line is right, but the claim does not follow from them by algebra.")
    raise Wrong("That is not a proof yet.", proof)


patch_a = _review(
    "A",
    [
        "Try every `x` from -50 to 50 in a loop. Then decide which kind of evidence to look for.",
        "Write `x` as `12*q + r`, and then `r` as `4*p + s`. What is each side?",
        "Show that `x floordiv 4` is `3*q + p`. To take that `mod 3`, you need `0 <= p < 3`.",
    ],
    '''
    review_a = """
    let q, r = divide(x, 12)
    let p, s = divide(r, 4)
    1. x == 4*(3*q + p) + s          by algebra
    2. x floordiv 4 == 3*q + p       by quotient from 1
    3. p >= 0                        by round
    4. p < 3                         by round
    5. (x floordiv 4) mod 3 == p     by quotient from 2, 3, 4
    """
    ''',
    lambda: ["Think of `x` as eggs, 4 to a box and 3 boxes to a crate: both count loose boxes."],
)

patch_b = _review(
    "B",
    [
        "The author tried a negative `x`. Which inputs did the author not vary in sign?",
        "What must be positive for the original to be defined? And for the rewrite?",
        "A product can be positive although its factors are not.",
    ],
    'review_b = {"x": 50, "a": -2, "b": -3}',
    lambda: [
        "This patch never gives a wrong number. It gives no number at all. Merging two divisions "
        "is sound, but a sound rewrite need not be sound backwards.",
        figures.two_stages(),
    ],
)

patch_c = _review(
    "C",
    [
        "Try every `x` from -50 to 50 in a loop. Then decide which kind of evidence to look for.",
        "Write `x` as `6*q + r`. Then divide `r` by 2, and also by 3, naming both quotients.",
        "The sum is `5*q` plus those two quotients. Bound each of them with `round`.",
    ],
    '''
    review_c = """
    let q, r = divide(x, 6)
    let a, s = divide(r, 2)
    let b, t = divide(r, 3)
    1. x == 2*(3*q + a) + s       by algebra
    2. x floordiv 2 == 3*q + a    by quotient from 1
    3. x == 3*(2*q + b) + t       by algebra
    4. x floordiv 3 == 2*q + b    by quotient from 3
    5. 0 <= a <= 2                by round
    6. 0 <= b <= 1                by round
    7. x floordiv 2 + x floordiv 3 == 5*q + (a + b)     by algebra from 2, 4
    8. (x floordiv 2 + x floordiv 3) floordiv 5 == q    by quotient from 5, 6, 7
    """
    ''',
    lambda: ["It may have looked the least likely. Turning down a good patch has a cost too."],
)

patch_d = _review(
    "D",
    [
        "How many inputs does this patch apply to? How many can Python try in a second?",
        "Is `9363 * 7` really 65536? What does the difference do as `x` grows?",
        "Loop over `range(65536)`, and stop where `x // 7` and `x * 9363 // 65536` differ.",
    ],
    'review_d = {"x": 13110}',
    lambda: [
        "Its fraction is a little more than a seventh, and the excess grows with `x`. Rounding "
        "down hides that for the first 13,110 inputs, and for many of the later ones too."
    ],
)

patch_e = _review(
    "E",
    [
        "Put both programs into Python, with `range`. What kinds of loop did lesson 4 warn of?",
        "The author tried one empty loop. Is there another way for a loop to be empty?",
        "Take `ub` a little under `lb`, and work out `%split`. `mod` is never negative.",
    ],
    'review_e = {"lb": 1, "ub": 0}',
    lambda: [
        "A loop with `ub` under `lb` is empty. But `%split` can still land under `ub`, and then "
        "the second loop runs. The patch is invented, but MLIR 22's own peeling has this slip.",
        figures.peeled_work(lb=0),
    ],
)

peel_fits = ProofExercise(
    "peel_fits",
    title="Prove a rescued patch",
    moves=["divide", "multiply", "cancel", "cases"],
    using=EARLIER,
    hints=[
        "Name the quotient `q` of `ub - lb`. The claim then says that `tile*q >= 0`.",
        "Get `q >= 0` first: `tile*(q + 1)` is more than `ub - lb`, so it is positive.",
        "`cancel` gives `q + 1 > 0`. Then `multiply`.",
    ],
    solution="""
        given tile >= 1, lb <= ub
        claim ub - (ub - lb) mod tile >= lb
        let q, r = divide(ub - lb, tile)
        1. tile*(q + 1) > 0    by algebra
        2. q + 1 > 0           by cancel from 1
        3. tile*q >= 0         by multiply from 2
    """,
    why="So the patch is sound wherever the pass can prove `lb <= ub`.",
)
