"""What the test cells of an assignment call. It knows how to judge, and holds no answers.

nbgrader gives a cell its points unless it raises, so every check here passes or raises `Failed`.
Answers are read by `answers` and faults explained by `judging`, just as in the lessons.

A **trial** is a function that tries an answer on one case. It raises `Failed` if the answer is
wrong there. Otherwise it returns True if the answer fired, False if it did not, and None if there
was nothing to do. `sound` and `does_the_job` run a trial over many cases.
"""

from __future__ import annotations

import functools
import inspect
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from affine_lessons.course import answers
from affine_lessons.course.guard import Unanswered, is_learners, watched
from affine_lessons.course.judging import Wrong, explained, is_blank
from affine_lessons.expr import (
    Add,
    CeilDiv,
    Const,
    Dim,
    Error,
    Expr,
    FloorDiv,
    LimitReached,
    Mod,
    Mul,
    Sub,
    Sym,
    evaluate,
    nodes,
    with_children,
)
from affine_lessons.judge import ExpressionJudge, NeverDefined
from affine_lessons.mlir import Module
from affine_lessons.passes import Pattern, rewrite
from affine_lessons.program import Outcome, Visit, run
from affine_lessons.views.view import printable, show

Trial = Callable[..., bool | None]

MOST_OPS = 20_000  # For one run of a student's program.
UNANSWERED = "There is no answer yet."
# An answer that calls one of these has had the course do its work.
_OFF_LIMITS = re.compile(
    r"affine_lessons\.(prover|proofs|dependence|passes(?!\.rewriting)|judge|history|lessons"
    r"|simplifier\.(?!rules$|steps$))"
)

_UNWRITTEN_PART = re.compile(r"(\b(and|or)|,)\s*\.\.\.|\.\.\.\s*((and|or)\b|,)")
_program_in = functools.lru_cache(maxsize=64)(answers.program)


class Failed(Error, Wrong):
    """The answer does not earn this cell's points. A notebook shows only the message."""

    label = "✗ Not yet"


def require(holds: object, otherwise: str) -> None:
    """Fail with this message unless something holds."""
    if not holds:
        raise Failed(otherwise)


def sound(trial: Trial, cases: Iterable[Any], seen: Iterable[Any] = ()) -> None:
    """The answer is never wrong, and it fires on some case that the student has not `seen`."""
    tried, seen = dict(outcomes(trial, cases)), set(map(as_tuple, seen))
    fired = [case for case, outcome in tried.items() if outcome and case not in seen]
    kind = "unseen case" if seen else "case"
    require(fired, f"Your answer fires on no {kind}. That is safe, but it earns nothing.")
    say(f"✓ Sound on {len(tried):,} cases.")


def does_the_job(trial: Trial, cases: Iterable[Any]) -> None:
    """The answer is right on these cases, and it fires on each one where it should."""
    tried = dict(outcomes(trial, cases))
    for case, outcome in tried.items():
        if outcome is not None and not outcome:
            raise Failed(
                f"{at_case(trial, case)}:\nYour answer does no harm, but it misses this case."
            )
    say(f"✓ Does the job on {len(tried):,} cases.")


def number(answer: object) -> None:
    """The visible check of a prediction, which must not say whether it is right."""
    with located():
        answers.whole_number(answer)
    say("✓ That is a number. Whether it is the right one is checked after you hand in.")


def prediction(is_right: object) -> None:
    """The hidden check of a prediction. It does not show the right value."""
    require(is_right, "That is not the value. Work through it again, one step at a time.")
    say("✓ The prediction is right.")


def formula(answer: object, real: Callable[[int], int], values: Iterable[int]) -> None:
    """The text of an expression in the one parameter of `real` gives what `real` does."""
    (name,) = parameters(real)
    tried, trial = list(values), formula_trial(expression(answer), real)
    for value in tried:
        with located(at_case(real, [value])):
            trial(value)
    say(f"✓ Right for {len(tried):,} values of {name}.")


def formula_trial(expr: Expr, real: Callable[[int], int]) -> Trial:
    """The trial of an expression in the one parameter of `real`."""
    (name,) = parameters(real)

    @functools.wraps(real)  # Messages use its parameter's name.
    def trial(value: int) -> bool:
        given, expected = evaluate(expr, **{name: value}), real(value)
        require(given == expected, f"Yours gives {given}, and it should give {expected}.")
        return True

    return trial


def counterexample(answer: Any, both: Callable[..., tuple[object, object]]) -> None:
    """`both(*answer)` gives the real value and the patch's, and they differ."""
    names, answer = parameters(both), answers.plain(answer)
    require(not is_blank(answer), UNANSWERED)
    fits = isinstance(answer, tuple | list) and [*map(type, answer)] == [int] * len(names)
    require(fits, f"The answer should be {len(names)} whole numbers: ({', '.join(names)}).")
    with located(at_case(both, answer)):
        real, claimed = both(*answer)
        require(real != claimed, f"The patch gives {claimed}, and that is right.")
    say(f"✓ The patch gives {claimed}, and it should give {real}.")


def condition(answer: object, is_right: Callable[..., bool]) -> Trial:
    """The trial of a condition on the parameters of `is_right`, which judges one case by force.

    The answer is text: comparisons, with `and`, `or`, `not` and brackets.
    """
    names = parameters(is_right)
    if isinstance(answer, str):
        answer = _UNWRITTEN_PART.sub("", answer)
    with located("In your condition"):
        allows = answers.condition(answer, names)

    @functools.wraps(is_right)
    def trial(*case: int) -> bool | None:
        if not allows(dict(zip(names, case, strict=True))):
            return False if is_right(*case) else None
        require(is_right(*case), "Your condition allows the rewrite, and it is wrong here.")
        return True

    return trial


def rule(answer: Any) -> Trial:
    """The trial of a rule, at the top of an expression. To fire, it must lower the cost."""
    with located():
        answers.rule(answer)

    def trial(expr: Expr) -> bool | None:
        result = call(answer, expr)
        if not isinstance(result, Expr):
            return False
        try:
            same_value(expr, result)
        except NeverDefined:
            return None
        return result.cost < expr.cost

    return trial


def same_value(original: Expr, result: Expr) -> None:
    """Wherever the original is defined, the result is defined and equal to it."""
    require(result.is_writable, f"Yours gives {result}, which MLIR would not accept in a map.")
    verdict = ExpressionJudge(original, result).verdict(use_z3=False)
    require(verdict, f"Yours gives {result}, but {verdict.counterexample}.")


def same_run(original: Module, answer: object, *arguments: int) -> Counter[str]:
    """The text of a program behaves as the original does. Returns how often each op of it ran."""
    ran = list[str]()
    given = run_answer(answer, arguments, lambda at: ran.append(at.op.name))
    real = run(original, None, *arguments)
    for what, yours, right in (
        ("calls are", given.effects, real.effects),
        ("results are", given.results, real.results),
    ):
        require(yours == right, f"Your {what} {list(yours)}.\nThe original's are {list(right)}.")
    return Counter(ran)


def run_answer(
    answer: object, arguments: tuple[object, ...], watch: Callable[[Visit], object] | None = None
) -> Outcome:
    """Run a student's program, which may be text or come from a `%%mlir` cell."""
    with located():
        program = answer if isinstance(answer, Module) else _program_in(answers.text(answer))
    try:
        return run(program, None, *arguments, max_steps=MOST_OPS, watch=watch)
    except LimitReached:
        raise Failed("Your program did not finish. Look for a loop that never ends.") from None


def call(answer: Any, *arguments: object, **named: object) -> Any:
    """Call a student's function under watch, and keep what it prints out of the cell's output.

    nbgrader would read a warning there as a failure. A pattern is called on a whole program.
    """
    borrowed: list[str] = []

    def notice(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_back and is_learners(frame.f_back.f_code.co_filename):
            borrowed.extend(_OFF_LIMITS.findall(frame.f_globals.get("__name__", "")))

    inner = getattr(answer, "function", answer)  # A rule's, or a pattern's.
    borrowed += _OFF_LIMITS.findall(getattr(inner, "__module__", None) or "")
    previous = sys.getprofile()
    with watched():
        sys.setprofile(notice)
        try:
            if isinstance(answer, Pattern):
                result = rewrite(arguments[0], [answer]).program
            else:
                result = answer(*arguments, **named)
            borrowed += [] if sys.getprofile() is notice else ["unseen"]
        finally:
            sys.setprofile(previous)
            require(not borrowed, "An answer may not call the course's passes or its checker.")
    return answers.plain(result)


def expression(answer: object) -> Expr:
    """An answer as an expression. It may be one already, or a number, or text."""
    with located():
        return answers.expression(answer, writable=False)


def expressions(text: str) -> list[Expr]:
    """The expression on each line."""
    return [expression(line) for line in text.strip().splitlines()]


def near_misses(examples: Iterable[Expr]) -> list[Expr]:
    """The examples, and what one small change makes of each. A careless pattern matches these."""
    changed = [each for example in examples for each in (example, *_changes(example))]
    return list({part: None for each in changed for part in nodes(each) if part.is_writable})


def _changes(expr: Expr) -> Iterator[Expr]:
    yield from (-expr, expr + 1, expr // 2, expr % 3)
    match expr:
        case Const(value):
            yield from map(Const, (value - 1, value + 1, -value, 2 * value))
        case Dim() | Sym():
            yield type(expr)(expr.name[0] + ("1" if expr.name.endswith("0") else "0"))
        case _ if len(expr.children) == 2:
            yield with_children(expr, expr.children[::-1])
            yield from (kind(*expr.children) for kind in (Add, Sub, Mul, FloorDiv, CeilDiv, Mod))
    for at, child in enumerate(expr.children):
        for other in _changes(child):
            yield with_children(expr, [*expr.children[:at], other, *expr.children[at + 1 :]])


def outcomes(trial: Trial, cases: Iterable[Any]) -> Iterator[tuple[tuple[Any, ...], bool | None]]:
    """Each case with its outcome, shortest first so that a counterexample is easy to read."""
    ordered = sorted(map(as_tuple, cases), key=lambda case: len(repr(case)))
    if not ordered:
        raise ValueError("there is no case to try the answer on")
    blanks = 0
    for case in ordered:
        try:
            with located(at_case(trial, case)):
                outcome = trial(*case)
        except Failed as failed:
            if failed.message != UNANSWERED:
                raise
            outcome, blanks = False, blanks + 1  # Half an answer declines what it leaves blank.
        yield case, outcome
    require(blanks < len(ordered), UNANSWERED)


@contextmanager
def located(where: str = "") -> Iterator[None]:
    """Turn whatever goes wrong into a `Failed` that says where."""
    try:
        with explained():
            yield
    except Unanswered:
        raise Failed(UNANSWERED) from None
    except Wrong as wrong:
        message = wrong.message if isinstance(wrong, Failed) else str(wrong)
        place = [f"{where}:"] if where and message != UNANSWERED else []
        evidence = [show(each).text for each in wrong.evidence]
        raise Failed("\n".join([*place, message, *evidence])) from None


def say(text: str) -> None:
    print(printable(text))


def as_tuple(case: Any) -> tuple[Any, ...]:
    return case if isinstance(case, tuple) else (case,)


def at_case(function: Callable[..., object], case: Iterable[object]) -> str:
    pairs = zip(parameters(function), case, strict=True)
    # The first release's `try_prune` is told `most`, which is no input of the student's.
    return "At " + ", ".join(f"{name} = {value}" for name, value in pairs if name != "most")


@functools.lru_cache(maxsize=8)
def parameters(function: Callable[..., object]) -> list[str]:
    return list(inspect.signature(function).parameters)
