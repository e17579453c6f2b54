"""Lesson 5's questions on its thread, and the patterns with which the reader raises a loop."""

from __future__ import annotations

from affine_lessons.course import Exercise, Question, Right, answers, require
from affine_lessons.program import run

reuse = Question(
    "The main objection",
    "What was the reviewer's main objection to the proposal?",
    {
        "The pass gave wrong answers.": "Nobody in the thread showed a wrong answer.",
        "Raising brings no benefit.": "Another participant doubted the benefit. The reviewer's "
        "concern was with where the code should come from.",
        "It would make a second copy of something that LLVM already has.": Right(
            "A new copy meets the old faults again, and then the two drift apart. Your review "
            "adds the other side: old code brings its shortcuts with it, so it needs review too."
        ),
    },
)

mixture = Question(
    "Is a mixture a fault",
    "A loop's upper bound is loaded from memory inside an outer loop. What should a sound pass do?",
    {
        "Raise it, with the bound as a symbol.": "The bound may change on every trip of the outer "
        "loop, so it is no symbol, and MLIR would reject the result.",
        "Leave the whole function as it is.": "That is sound, but it gives up the outer loop and "
        "every other loop too.",
        "Raise the outer loop, and leave this one an `scf.for`.": Right(
            "So the mixture that a participant found inelegant cannot be avoided. It does no "
            "harm, since both dialects can stand in one function."
        ),
    },
)


def nest(step: str, inner_range: str = "%c1 to %i") -> str:
    return f"""
        func.func private @work(index, index)
        func.func @nest(%m: index, %n: index, %A: memref<?xindex>) {{
          %c1 = arith.constant 1 : index
          %c3 = arith.constant 3 : index
          scf.for %i = %m to %n step {step} {{
            %loaded = memref.load %A[%i] : memref<?xindex>
            scf.for %j = {inner_range} step %c1 {{
              func.call @work(%i, %j) : (index, index) -> ()
            }}
          }}
          return
        }}"""


def _judge_loop(answer: object) -> str:
    wanted = [nest("%c1"), nest("%c3"), nest("%c1", "%c1 to %loaded"), nest("%c1", "%loaded to %n")]
    for program, left in zip(
        answers.fires(answers.pattern(answer), wanted), (0, 0, 1, 1), strict=True
    ):
        has_left = len(program.walk("scf.for")) > left
        require(not has_left, "It leaves a loop here that could be raised.", program)
    return answers.sound_pattern(answer, wanted, [nest("%n")])


raise_loop = Exercise(
    "raise_loop",
    title="Raise a loop",
    judge=_judge_loop,
    hints=['Both bounds need a role. Compare `at.role(loop.lower)` with `"neither"`.'],
    solution="""
        import affine_lessons as al


        @al.pattern("scf.for")
        def raise_loop(loop, at):
            step = at.number(loop.step)
            if step is None or step < 1:
                return al.Declined("the step is not a positive number")
            if "neither" in (at.role(loop.lower), at.role(loop.upper)):
                return al.Declined("a bound is neither a dim nor a symbol")

            def body(i, *carried):
                return at.inline(loop, i, *carried)

            return at.loop(loop.lower, loop.upper, step, body, loop.initial, kind="affine.for")
    """,
)


def computing(op: str, lower: int = 0) -> str:
    """A loop that hands on the result of this op, which may use its counter and the constants."""
    return f"""
        func.func private @work(index)
        func.func @f(%n: index) {{
          %c3 = arith.constant 3 : index
          %minus_one = arith.constant -1 : index
          affine.for %i = {lower} to 8 {{
            %x = arith.{op} : index
            func.call @work(%x) : (index) -> ()
          }}
          return
        }}"""


_SAFE = [computing(f"{word} %i, %n overflow<nsw>") for word in ("addi", "subi", "muli")]
_SAFE += [computing(f"{word} %i, %c3") for word in ("divsi", "remsi")]
_WRAPS = f"%huge = arith.constant {2**62} : index\n%wraps = arith.muli %i, %huge : index"


def _judge_draft(answer: object) -> str:
    raised = answers.fires(answers.pattern(answer), _SAFE)
    for before, after in zip(map(answers.program, _SAFE), raised, strict=True):
        is_same = run(before, "f", 5).effects == run(after, "f", 5).effects
        require(is_same, "It changes what this program does, at `n = 5`.", before)
    return "It passes five tests, one for each op."


_TWIN = """
        import affine_lessons as al

        TWIN = {
            "arith.addi": al.Add,
            "arith.subi": al.Sub,
            "arith.muli": al.Mul,
            "arith.divsi": al.FloorDiv,
            "arith.remsi": al.Mod,
        }
"""

draft = Exercise(
    "to_twin",
    title="Write the key step as a pattern",
    judge=_judge_draft,
    hints=["`TWIN[op.name]` builds a node from two expressions, as in `al.Sub(x, y)`."],
    solution=_TWIN
    + """

        @al.pattern(*TWIN)
        def to_twin(op, at):
            a, b = op.operands
            if at.role(a) == "neither" or at.role(b) != "symbol":
                return None
            return TWIN[op.name](a, b)
    """,
)

raise_arith = Exercise(
    "raise_arith",
    title="Mend the pattern",
    judge=lambda answer: answers.sound_pattern(
        answer,
        _SAFE,
        [
            *(computing(f"{word} %i, %c3", lower=-1) for word in ("divsi", "remsi")),
            *(computing(f"{word} %i, %minus_one") for word in ("divsi", "remsi")),
            *(computing(f"{word} %i, %n") for word in ("divsi", "remsi")),
            computing("divsi %wraps, %c3").replace("%x =", f"{_WRAPS}\n%x ="),
        ],
    ),
    hints=[
        "`at.proves` takes several claims, and tells whether all of them hold.",
        "`a` must not be negative, and `floordiv` asks something of `b` too.",
    ],
    solution=_TWIN
    + """

        @al.pattern(*TWIN)
        def raise_arith(op, at):
            a, b = op.operands
            if at.role(a) == "neither" or at.role(b) != "symbol":
                return None
            if op.name in ("arith.divsi", "arith.remsi"):
                if not at.proves(a >= 0, b > 0):
                    return al.Declined("a sign is not known")
            elif "nsw" not in op.flags:
                return al.Declined("it may wrap")
            return TWIN[op.name](a, b)
    """,
)
