"""What a judge uses to say that an answer is wrong, and where."""

from __future__ import annotations

import reprlib
import traceback
from collections.abc import Callable, Iterable
from itertools import product
from operator import eq
from typing import Any

from affine_lessons.course.guard import Endless, Unanswered, is_learners
from affine_lessons.ir.errors import Error, Undefined
from affine_lessons.ir.expr import Expr
from affine_lessons.views import table

_brief = reprlib.Repr()
_brief.maxlist = _brief.maxtuple = 24
_brief.maxstring = _brief.maxother = 200


class Wrong(Exception):
    """Raised by a judge: a sentence, then any evidence to display, such as a verdict."""

    def __init__(self, message: str, *evidence: object) -> None:
        super().__init__(message)
        self.evidence = evidence


def compare(
    answer: Callable[..., object],
    reference: Callable[..., object],
    *,
    where: Callable[..., object] = lambda *_: True,
    same: Callable[[Any, Any], object] = eq,
    **inputs: Iterable[Any],
) -> str:
    """Raise `Wrong` at the smallest input on which two functions differ, or say what was tried.

    Each keyword gives the values of one parameter, in order. `where` picks the combinations to
    try, and `same(given, expected)` decides whether two results agree.
    """
    if not callable(answer):
        raise Wrong(f"The answer should be a function of {', '.join(inputs)}. Pass it uncalled.")
    cases = sorted((case for case in product(*inputs.values()) if where(*case)), key=_size)
    if not cases:
        raise ValueError("there is no input to compare the functions on")
    for case in cases:
        expected = reference(*case)
        given = _call(answer, case, list(inputs))
        if given is None and all(_call(answer, each, list(inputs)) is None for each in cases):
            raise Unanswered
        if (given is None and expected is not None) or not same(given, expected):
            row = map(_brief.repr, (*case, given, expected))
            evidence = table([*inputs, "yours gives", "should give"], [row])
            raise Wrong("This is the smallest input on which it fails.", evidence)
    return f"It gives the right value on all {len(cases):,} inputs that were tried."


def explain_failure(error: BaseException) -> str:
    """What went wrong in the learner's code, as the end of a sentence."""
    if isinstance(error, Endless):
        return "did not finish. Look for a loop that never ends."
    if isinstance(error, RecursionError):
        return "calls itself without end. Look for a missing base case."
    if isinstance(error, Undefined):
        return f"did something undefined: {error.message}"
    if isinstance(error, Error):
        return f"was refused: {error.message}"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line for frame in frames if is_learners(frame.filename) and frame.line]
    return f"raised {type(error).__name__}: {error}" + (f"\nin `{lines[-1]}`" if lines else "")


def met_a_blank(error: BaseException) -> bool:
    """Did this come from computing with a `...` that is still to be filled in?"""
    return isinstance(error, TypeError | AttributeError) and "ellipsis" in str(error).lower()


def _call(answer: Callable[..., object], case: tuple[Any, ...], names: list[str]) -> object:
    try:
        given = answer(*case)
    except (Exception, Endless) as error:
        if met_a_blank(error):
            raise Unanswered from None
        at = ", ".join(f"{n} = {_brief.repr(v)}" for n, v in zip(names, case, strict=True))
        raise Wrong(f"At {at}, your code {explain_failure(error)}") from None
    if is_blank(given) and given is not None:
        raise Unanswered
    return given


def is_blank(value: object) -> bool:
    """Is this `None` or `...`, or a collection with a `...` left in it?"""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set):
        return any(part is ... for part in value)
    return value is None or value is ...


def _size(case: tuple[Any, ...]) -> tuple[int, int]:
    """Near zero is small, and of two inputs equally near, the one with fewer negatives."""
    numbers = [value for value in case if isinstance(value, int)]
    nodes = sum(value.size for value in case if isinstance(value, Expr))
    lengths = sum(len(value) for value in case if isinstance(value, list | tuple | str))
    return sum(map(abs, numbers)) + nodes + lengths, sum(number < 0 for number in numbers)
