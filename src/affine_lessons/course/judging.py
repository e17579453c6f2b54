"""How a judge says that an answer is wrong, and where. Lessons and problem sets both use it."""

from __future__ import annotations

import reprlib
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import product
from operator import eq
from typing import Any

from affine_lessons.course.guard import Endless, TooSlow, Unanswered, is_learners
from affine_lessons.expr import Error, Expr, Undefined
from affine_lessons.views import table
from affine_lessons.views.view import preformatted

_brief = reprlib.Repr()
_brief.maxlist = _brief.maxtuple = 24
_brief.maxstring = _brief.maxother = 200


class Wrong(Exception):
    """Raised by a judge: a sentence, then any evidence to display, such as a verdict."""

    def __init__(self, message: str, *evidence: object) -> None:
        super().__init__(message)
        self.evidence = evidence


def require(holds: object, otherwise: str, *evidence: object) -> None:
    """Raise `Wrong` with this message unless something holds."""
    if not holds:
        raise Wrong(otherwise, *evidence)


def require_callable(answer: object, parameters: str) -> None:
    require(callable(answer), f"The answer should be a function of {parameters}. Pass it uncalled.")


@contextmanager
def explained(subject: str = "Your answer") -> Iterator[None]:
    """Turn whatever goes wrong in an answer into `Wrong`, or `Unanswered` if a blank caused it."""
    try:
        yield
    except Wrong:
        raise
    except (Exception, Endless, SystemExit) as error:
        if (
            isinstance(error, TypeError | AttributeError | Error)
            and "ellipsis" in str(error).lower()
        ):
            raise Unanswered from None
        # For a fault in MLIR text, its line with a caret under it.
        place = error.place if isinstance(error, Error) else None
        evidence = [preformatted(place.excerpt())] if place else []
        raise Wrong(f"{subject} {explain_failure(error)}", *evidence) from None


def compare(
    answer: Callable[..., object],
    reference: Callable[..., object],
    *,
    where: Callable[..., object] = lambda *_: True,
    same: Callable[[Any, Any], object] = eq,
    mistakes: Mapping[str, Callable[..., object]] | None = None,
    **inputs: Iterable[Any],
) -> str:
    """Raise `Wrong` at the smallest input on which two functions differ, or say what was tried.

    Each keyword gives the values of one parameter, in order. `where` picks the combinations to
    try, and `same(given, expected)` decides whether two results agree. `mistakes` maps a
    diagnosis to a function with that misconception: an answer that behaves like it is told so.
    """
    require_callable(answer, ", ".join(inputs))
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
            named = "".join(f"{each} " for each in _diagnoses(answer, mistakes or {}, cases, same))
            raise Wrong(f"{named}This is the smallest input, of those tried, that fails.", evidence)
    return f"It gives the right value on all {len(cases):,} inputs that were tried."


def _diagnoses(
    answer: Callable[..., object],
    mistakes: Mapping[str, Callable[..., object]],
    cases: list[tuple[Any, ...]],
    same: Callable[[Any, Any], object],
) -> Iterator[str]:
    for diagnosis, mistaken in mistakes.items():
        with suppress(Exception):  # An answer that raises does not behave like this mistake.
            if all(same(answer(*case), mistaken(*case)) for case in cases):
                yield diagnosis


def explain_failure(error: BaseException) -> str:
    """What went wrong in the learner's code, as the end of a sentence."""
    if isinstance(error, TooSlow):
        return "did not finish. It is too slow: it walks a very long range. Look for a formula."
    if isinstance(error, Endless):
        return "did not finish. Look for a loop that never ends, or that is too slow."
    if isinstance(error, RecursionError):
        return "calls itself without end. Look for a missing base case."
    if isinstance(error, Undefined):
        return f"did something undefined: {error.message}"
    if isinstance(error, Error):
        return f"was refused: {error.message}"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line for frame in frames if is_learners(frame.filename) and frame.line]
    return f"raised {type(error).__name__}: {error}" + (f"\nin `{lines[-1]}`" if lines else "")


def _call(answer: Callable[..., object], case: tuple[Any, ...], names: list[str]) -> object:
    try:
        with explained("your code"):
            given = answer(*case)
    except Wrong as wrong:
        at = ", ".join(f"{n} = {_brief.repr(v)}" for n, v in zip(names, case, strict=True))
        raise Wrong(f"At {at}, {wrong}", *wrong.evidence) from None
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
