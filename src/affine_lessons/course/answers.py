"""Reading an answer as a number, an expression, a condition, a program or a rule.

Each reader takes any ordinary way of writing the thing, and raises `Wrong` or `Unanswered`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from numbers import Real
from typing import Any

from affine_lessons.checker.judge import check
from affine_lessons.course.guard import Unanswered
from affine_lessons.course.judging import Wrong, is_blank, require
from affine_lessons.ir.conditions import RELATIONS, Condition, read_conditions
from affine_lessons.ir.errors import Undefined
from affine_lessons.ir.expr import Expr, as_expr
from affine_lessons.ir.ops import Module
from affine_lessons.ir.syntax.parser import parse
from affine_lessons.passes.result import Declined
from affine_lessons.passes.rules import Rule
from affine_lessons.semantics.evaluate import evaluate

Test = Callable[[Mapping[str, int]], bool]

_MOST_NUMBERS = 4  # Of those in a condition, how many guide its testing.
_SPELLINGS = {
    r"//": " floordiv ",
    r"%(?=[\s\d(])|(?<=[\w)])%": " mod ",  # But `%i` is a name.
    r"&&": " and ",
    r"\|\|": " or ",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "−": "-",
}


def plain(answer: Any) -> Any:
    """The answer with `7.0`, NumPy's 7 and their like made `7`, also inside a collection."""
    if type(answer) in (tuple, list, set):
        return type(answer)(map(plain, answer))
    if type(answer) is dict:
        return {key: plain(value) for key, value in answer.items()}
    value: Any = answer
    is_whole = isinstance(answer, Real) and type(value) is not bool and value % 1 == 0
    return int(value) if is_whole else answer


def whole_number(answer: object) -> int:
    if is_blank(answer):
        raise Unanswered
    if isinstance(answer, str) and re.fullmatch(r"\s*[+-]?\d+\s*", answer):
        return int(answer)
    require(type(plain(answer)) is int, f"The answer should be a whole number, not {answer!r}.")
    return int(plain(answer))


def text(answer: object) -> str:
    """Text with no `...` left in it, other than in a comment."""
    if is_blank(answer) or not str(answer).strip():
        raise Unanswered
    require(isinstance(answer, str), "The answer should be text, between quotation marks.")
    if "..." in re.sub(r"//.*", "", str(answer)):
        raise Unanswered
    return str(answer)


def expression(answer: object, *, writable: bool = True) -> Expr:
    """An expression, from itself, a number or its text. `writable` asks that MLIR would take it."""
    answer = plain(answer)
    if is_blank(answer) or isinstance(answer, str):
        answer = parse(_in_mlir(text(answer)))
    if not isinstance(answer, Expr | int):
        raise Wrong('Give a bare expression, such as `(d0 * s0) // s0`, or its text: "d0 mod s0".')
    found = as_expr(answer)
    if writable and not found.is_writable:
        raise Wrong(f"MLIR would not accept `{found}`: it is neither affine nor semi-affine.")
    return found


def program(answer: object) -> Module:
    """A program, from itself or from its text."""
    found = parse(text(answer)) if is_blank(answer) or isinstance(answer, str) else answer
    if not isinstance(found, Module):
        raise Wrong("The answer should be the text of a whole program: a `func.func`.")
    return found


def condition(answer: object, names: Iterable[str]) -> Test:
    """Comparisons of these names, with `and`, `or`, `not` and brackets, as a test of their values.

    A comma means `and`. A comparison that is undefined does not hold.
    """
    return _test(_in_mlir(text(answer)), list(names))


def telling_numbers(answer: object) -> list[int]:
    """Values at which to try a condition: near zero, near the numbers in it, and far away."""
    written = [int(each) for each in re.findall(r"\b\d+", text(answer))][:_MOST_NUMBERS]
    marks = {*written, *(a * b for a, b in combinations(written, 2))}
    sizes = {*range(8), 10**6, *(abs(mark + by) for mark in marks for by in (-1, 0, 1))}
    return [sign * size for size in sorted(sizes) for sign in (1, -1) if size or sign > 0]


def sound_rule(answer: object, wanted: Sequence[str], near_misses: Sequence[str]) -> Rule:
    """The answer, if it is a rule that fires on each of `wanted` and is never caught out."""
    if not isinstance(answer, Rule):
        raise Wrong("The answer should be a function with `@al.rule(name, statement)` above it.")
    fired = [each for each in wanted if not isinstance(answer(expression(each)), Declined)]
    if fired and not (verdict := check(answer, [*wanted, *near_misses])):
        raise Wrong("The rule is not sound.", verdict)
    for each in wanted:
        require(each in fired, f"The rule should fire on `{each}`, but it does not.")
    return answer


def _in_mlir(written: str) -> str:
    for ordinary, mlir in _SPELLINGS.items():
        written = re.sub(ordinary, mlir, written)
    return written


def _test(written: str, names: list[str]) -> Test:
    written = written.strip()
    require(written, "There should be a comparison on each side of an `or` or an `and`.")
    outside = _outside_brackets(written)
    for word, join in ((r"\bor\b", any), (r"\band\b|,", all)):
        if cuts := [end for found in re.finditer(word, outside) for end in found.span()]:
            ends = [0, *cuts, len(written)]
            parts = [written[a:b] for a, b in zip(ends[::2], ends[1::2], strict=True)]
            return _joined(join, [_test(part, names) for part in parts])
    if re.match(r"not\b", written):
        inner = _test(written.removeprefix("not"), names)
        return lambda values: not inner(values)
    if re.fullmatch(r"\( *\)", outside):
        return _test(written[1:-1], names)
    chain = read_conditions(written)
    for name in (name for each in chain for name in each.names):
        require(name in names, f"Use only {', '.join(names)}: there is no {name} here.")
    return lambda values: all(_holds(each, values) for each in chain)


def _joined(join: Callable[[Iterable[bool]], bool], tests: list[Test]) -> Test:
    return lambda values: join(test(values) for test in tests)


def _outside_brackets(written: str) -> str:
    """The text with a space for each character that is inside brackets."""
    depth, kept = 0, ""
    for letter in written:
        depth -= letter == ")"
        kept += " " if depth > 0 else letter
        depth += letter == "("
    return kept


def _holds(comparison: Condition, values: Mapping[str, int]) -> bool:
    try:
        sides = evaluate(comparison.lhs, **values), evaluate(comparison.rhs, **values)
    except Undefined:
        return False
    return bool(RELATIONS[comparison.relation](*sides))
