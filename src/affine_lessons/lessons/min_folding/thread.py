"""Lesson 1's questions on its review thread, and the pattern that the reader takes from it."""

from __future__ import annotations

from affine_lessons.course import Exercise, NumberQuestion, Question, Right, answers, require
from affine_lessons.passes import rewrite

missing_lb = NumberQuestion(
    "Check the first draft",
    "A loop has `lb = 5` and `step = 4`. What does the first draft's `lb + step * (iv floordiv "
    "step)` give when `iv` is 9?",
    13,
    why="It should give back 9. With `iv - lb` it does: `5 + 4 * (4 floordiv 4)`. A test whose "
    "loop starts at 0 cannot tell the two apart.",
    mistakes={9: "That is what it ought to give. Work out `9 floordiv 4` first."},
)

which_objection = Question(
    "Match your evidence to the thread",
    "Which comment comes closest to the fault that your loop shows?",
    {
        "The formula for the counter lacks `- lb`.": "That was mended before the revision that "
        "you reviewed. The rule fails on loops that start at 0 too.",
        "Why look for a divisor, and not for a minimum?": Right(
            "A divisor of a number need not be below it. The comment asked the right question, "
            "but it came with no example, and the rule stayed for some more revisions."
        ),
        "This belongs in the op's `fold` hook.": "That is about where the code lives. The rule "
        "would be just as wrong there.",
        "It should work on any kind of loop.": "That would make it fire more often, and not less.",
    },
)


def tiled(results: str, lb: int, ub: int, step: int) -> str:
    """A loop with a min of these results, which may use the counter `i` and a symbol `n`."""
    return f"""
        func.func private @work(index, index)
        func.func @tiles(%n: index) {{
          %lb = arith.constant {lb} : index
          %ub = arith.constant {ub} : index
          %step = arith.constant {step} : index
          scf.for %i = %lb to %ub step %step {{
            %size = affine.min affine_map<(i)[n] -> ({results})>(%i)[%n]
            func.call @work(%i, %size) : (index, index) -> ()
          }}
          return
        }}"""


_MULTIPLES = [tiled("4, 12 - i", 0, 12, 4), tiled("2, 7 - i", 1, 7, 2), tiled("4, 8 - i", 0, 16, 4)]
_OTHERS = [tiled("4, 10 - i", 0, 10, 4), tiled("4, 12 - i", 0, 12, 1), tiled("4, n - i", 0, 8, 4)]


def _judge_draft(answer: object) -> str:
    given = answers.pattern(answer)
    answers.fires(given, _MULTIPLES)
    for text in _OTHERS:
        result, why = rewrite(text, [given]), "`tile` does not always divide `other`"
        require(not result.steps, f"It folds this min, although {why}.", result.original)
    return "That is the patch, just as it was sent in."


draft = Exercise(
    "fold_if_divides",
    title="Write the patch as a pattern",
    judge=_judge_draft,
    hints=[
        "`tile` divides `other` if the remainder `other % tile` is 0.",
        "On expressions, write `a.equals(b)` in place of `a == b`.",
    ],
    solution="""
        import affine_lessons as al


        @al.pattern("affine.min")
        def fold_if_divides(op, at):
            if len(op.exprs) != 2:
                return None
            tile, other = op.exprs
            if at.proves((other % tile).equals(0)):
                return tile
    """,
)

fold = Exercise(
    "fold_min",
    title="Mend the pattern",
    judge=lambda answer: answers.sound_pattern(
        answer,
        [*_MULTIPLES[:2], tiled("2, 7 - i", 0, 6, 2), tiled("12 - i, 4", 0, 12, 4)],
        [_MULTIPLES[2], tiled("2, i", 0, 8, 2), tiled("2, i mod 4", 3, 6, 1), *_OTHERS],
    ),
    hints=[
        "The min is `a` if `a` is never above `b`, even if they may be equal. Ask `at.proves`.",
        "Then ask the same with `a` and `b` changed round.",
    ],
    solution="""
        import affine_lessons as al


        @al.pattern("affine.min")
        def fold_min(op, at):
            if len(op.exprs) != 2:
                return None
            a, b = op.exprs
            if at.proves(a <= b):
                return a
            if at.proves(b <= a):
                return b
    """,
    why="It asks the very question that matters, so it has no hidden assumption to go wrong.",
)
