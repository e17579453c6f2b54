"""Lesson 4's questions on its review thread, and the pattern that the reader takes from it."""

from __future__ import annotations

from affine_lessons.course import Exercise, Question, Right, answers, require
from affine_lessons.judge import check
from affine_lessons.passes import PatternError, rewrite
from affine_lessons.program import run

load_bearing = Question(
    "Why the reviewer needed three loops",
    "Which of the reviewer's loops, as `(lb, ub, step)`, would still be wrong if the patch only "
    "dropped the `- 1`?",
    {
        "(0, 10, 3)": "That one makes 4 trips, so there is nothing to clamp.",
        "(5, 5, 1)": "Its quotient is 0 already.",
        "(5, 3, 1)": Right(
            "Its quotient is -2, which would walk the result back to 3. Without this loop the "
            "review could not have shown that the clamp is needed."
        ),
    },
)

blocking = Question(
    "Should the remark have blocked the patch",
    "The reviewer saw that a negative step may go wrong, and did not ask to hold the patch up. "
    "Why is that reasonable?",
    {
        "A step is never negative.": "Nothing in the pass checks that, and you found such a loop.",
        "Those loops were wrong before the patch too.": Right(
            "The old code gave them an `scf.for` with a negative step, which is undefined whatever "
            "the formula says. A fault that is already there deserves a report of its own, and "
            "this one got it."
        ),
        "The clamp deals with them.": "On your loop the clamp does not rescue the formula.",
    },
)


def counting(step: str, mark: str = "overflow<nsw>", work: str = "") -> str:
    """A loop that adds up its counters. The step is a number, or `%s`."""
    return f"""
        func.func private @work(index)
        func.func @count(%lb: index, %ub: index, %s: index) -> (index, index) {{
          {"" if step == "%s" else f"%c = arith.constant {step} : index"}
          %exit, %total = scf.while (%i = %lb, %t = %s) : (index, index) -> (index, index) {{
            %go = arith.cmpi slt, %i, %ub : index
            scf.condition(%go) %i, %t : index, index
          }} do {{
          ^bb0(%j: index, %sum: index):
            {work}
            %more = arith.addi %sum, %j : index
            %next = arith.addi %j, {step if step == "%s" else "%c"} {mark} : index
            scf.yield %next, %more : index, index
          }}
          return %exit, %total : index, index
        }}"""


def _judge_draft(answer: object) -> str:
    before = answers.program(counting("%s"))
    try:
        (after,) = answers.fires(answers.pattern(answer), [counting("%s")])
    except PatternError as error:
        require("abs()" not in error.message, "`divsi` takes numbers. On expressions, use `//`.")
        raise
    for loop in [(0, 10, 3), (5, 5, 1), (5, 3, 1), (2, 20, 5), (-7, -1, 2), (0, 8, 4), (9, 1, 3)]:
        real, given = (run(each, "count", *loop).results[0] for each in (before, after))
        require(real == given, f"For the loop {loop} it gives {given}, and should give {real}.")
    return "It gives the exit value of the reviewer's three loops, and of four more."


_BUILD = """
            def body(i, *carried):
                return at.inline(loop, i, *carried)

            new = at.loop(lb, ub, step, body, loop.initial)
            trips = al.Max((ub - lb + step - 1) // step, 0)
            return [lb + trips * step, *new.results]
    """

draft = Exercise(
    "as_proposed",
    title="Write the patch as a pattern",
    judge=_judge_draft,
    hints=[
        "Copy `proposed`, with `//` for `divsi` and `al.Max` for `max`. After the clamp it makes "
        "no difference which way a negative quotient was rounded."
    ],
    solution="""
        import affine_lessons as al


        @al.pattern("scf.while")
        def as_proposed(loop, at):
            lb, ub, step = loop.lower, loop.upper, loop.step
"""
    + _BUILD,
)


def _judge_uplift(answer: object) -> str:
    given = answers.pattern(answer)
    for text in (counting("3", mark=""), counting("3", work="func.call @work(%j) : (index) -> ()")):
        if rewrite(text, [given]).steps:  # It takes a loop near the end of `index` to show this.
            near_the_end = text.replace("constant 3", f"constant {2**62}")
            result = rewrite(near_the_end, [given])
            verdict = check(result.original, result.program)
            require(False, "It uplifts a loop whose counter may wrap.", result.original, verdict)
    wanted = [counting("1", mark=""), counting("1")]
    answers.fires(given, [counting("3")])
    return answers.sound_pattern(answer, wanted, [counting("%s"), counting("-2"), counting("0")])


uplift = Exercise(
    "uplift",
    title="Mend the pattern",
    judge=_judge_uplift,
    hints=[
        "Start from your `as_proposed`. Before it builds anything, it must decline twice.",
        'The first guard is `if not at.proves(step > 0): return al.Declined("...")`.',
    ],
    solution="""
        import affine_lessons as al


        def may_wrap(loop, at):
            if at.number(loop.step) == 1:
                return False
            may_stop_early = loop.walk("func.call") or loop.walk("scf.while")
            return "nsw" not in loop.update.flags or bool(may_stop_early)


        @al.pattern("scf.while")
        def uplift(loop, at):
            lb, ub, step = loop.lower, loop.upper, loop.step
            if not at.proves(step > 0):
                return al.Declined("the step may not be positive")
            if may_wrap(loop, at):
                return al.Declined("the counter may wrap")
"""
    + _BUILD,
    why="The `given` about the step has become a guard, and the clamp covers empty loops.",
)
