"""Reading an answer as a number, an expression, a condition, a program or a rule.

Each reader takes any ordinary way of writing the thing, and raises `Wrong` or `Unanswered`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations, filterfalse
from numbers import Real
from typing import Any

from affine_lessons.course.guard import Unanswered
from affine_lessons.course.judging import Wrong, is_blank, require
from affine_lessons.expr import (
    Comparison,
    Expr,
    Formulas,
    Junction,
    Source,
    Undefined,
    as_expr,
    assignments,
    evaluate,
    variables,
)
from affine_lessons.judge import check
from affine_lessons.mlir import Module, parse
from affine_lessons.passes import Pattern, rewrite
from affine_lessons.simplifier import Rule

Test = Callable[[Mapping[str, int]], bool]

SECONDS_TO_HUNT = 3  # Among generated programs.
_MOST_NUMBERS = 4  # Of those in a condition, how many guide its testing.
_LONE_JOINT = re.compile(r"(^|\b(or|and)\b)\s*($|\b(or|and)\b)")  # As in `a > 0 or`.
_ONLY_CONST = "Only a name inside `al.Const(...)` is a plain integer"
_NEVER_FIRES = (
    " It fired on nothing that was tried. Check the shape that it looks for, and its conditions. "
    f"On trees, `==` compares how two are written, so `p % q == 0` is always false. {_ONLY_CONST}."
)
_IN_MLIR = {  # How other spellings of an operator are written in MLIR.
    r"//": " floordiv ",
    r"%(?=[\s\d(])|(?<=[\w)])%": " mod ",  # But `%i` is a name.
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


def whole_numbers(answer: object, count: int, advice: str) -> list[int]:
    """A tuple or a list of this many. Anything else gets the advice."""
    if not isinstance(answer, tuple | list) or len(answer) != count:
        raise Wrong(advice)
    return [whole_number(each) for each in answer]


def point(answer: object, names: Iterable[str], advice: str) -> dict[str, int]:
    """A dictionary with a whole number for just these names. Anything else gets the advice."""
    if not isinstance(answer, Mapping) or set(answer) != set(names):
        raise Wrong(advice)
    return {name: whole_number(value) for name, value in answer.items()}


def rejection(answer: object) -> object:
    """The evidence of a review that may also be the word "approve"."""
    is_approval = isinstance(answer, str) and answer.strip().lower() == "approve"
    require(not is_approval, "That would let a fault in. Try more inputs, and unusual ones.")
    return answer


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

    A comma means `and`. A comparison that is undefined does not hold, and nor does its opposite.
    """
    written, names = text(answer), list(names)
    advice = "There should be a comparison on each side of an `or` or an `and`."
    require(not _LONE_JOINT.search(written), advice)
    tree = _Conditions(Source("<answer>", written)).whole()
    for var in variables(tree):
        require(var.name in names, f"Use only {', '.join(names)}: there is no {var} here.")
    return lambda values: _holds(tree, values)


def exact_guard(
    answer: object, names: Sequence[str], cases: Sequence[Sequence[int]], fault: Callable[..., str]
) -> None:
    """The answer is a condition that holds in just those cases where a rewrite is right.

    There `fault(*case)` is empty. Elsewhere it ends the sentence that says what goes wrong.
    """
    holds = condition(answer, names)
    points = [dict(zip(names, case, strict=True)) for case in cases]
    for at in filter(holds, points):
        harm = fault(*at.values())
        require(not harm, f"That allows {assignments(at)}{harm}")
    for at in filterfalse(holds, points):
        missed = f"it leaves out {assignments(at)}, where the rewrite is right too"
        require(fault(*at.values()), f"That is safe, but {missed}.")


def telling_numbers(answer: object) -> list[int]:
    """Values at which to try a condition: near zero, near the numbers in it, and far away."""
    written = [int(each) for each in re.findall(r"\b\d+", text(answer))][:_MOST_NUMBERS]
    marks = {*written, *(a * b for a, b in combinations(written, 2))}
    sizes = {*range(8), 10**6, *(abs(mark + by) for mark in marks for by in (-1, 0, 1))}
    return [sign * size for size in sorted(sizes) for sign in (1, -1) if size or sign > 0]


def rule(answer: object) -> Rule:
    if not isinstance(answer, Rule):
        raise Wrong("The answer should be a rule: a function under @al.rule(...). Keep that line.")
    return answer


def rewrites(answer: object, wanted: Sequence[Expr], others: Sequence[Expr]) -> dict[Expr, Expr]:
    """What a rule makes of these. Each rewrite must be right, and it must fire on all `wanted`."""
    given = rule(answer)
    try:
        made = {old: new for old in (*wanted, *others) if isinstance(new := given(old), Expr)}
    except TypeError as error:
        if "Python cannot tell whether" in str(error):
            raise Wrong(f"Your rule uses `<` or `>` on a tree. {_ONLY_CONST}.") from None
        raise
    for old, new in made.items():
        verdict = check(old, new)
        require(verdict, f"Your rule is not sound: it turns `{old}` into `{new}`.", verdict)
    for old in wanted:
        advice = " It is right wherever it does fire." if made else _NEVER_FIRES
        require(old in made, f"Your rule declines `{old}`, where it should fire.{advice}")
    return made


def sound_rule(answer: object, wanted: Sequence[str], near_misses: Sequence[str]) -> Rule:
    """The answer, if it fires on each of `wanted`, and nothing catches it out: neither the near
    misses, nor the expressions that `check` generates."""
    rewrites(answer, [*map(expression, wanted)], [*map(expression, near_misses)])
    verdict = check(answer, [*wanted, *near_misses])
    require(verdict, "The rule is not sound.", verdict)
    return rule(answer)


def pattern(answer: object) -> Pattern:
    if not isinstance(answer, Pattern):
        raise Wrong("The answer should be a function under @al.pattern(...). Keep that line.")
    return answer


def fires(given: Pattern, programs: Sequence[str]) -> list[Module]:
    """What a pattern makes of these programs, each of which it must change."""
    results = [rewrite(each, [given]) for each in programs]
    for result in results:
        why = "".join(f" It says: {each.reason}." for each in result.declined[:1])
        require(result.steps, f"It leaves this program as it is.{why}", result.original)
    return [result.program for result in results]


def sound_pattern(answer: object, wanted: Sequence[str], near_misses: Sequence[str]) -> str:
    """It must change each of `wanted`, and nothing may catch it out: neither these, nor the near
    misses, nor the programs that `check` generates."""
    given = pattern(answer)
    for text in (*near_misses, *wanted):
        if (result := rewrite(text, [given])).steps:
            verdict = check(result.original, result.program)
            require(verdict, "It breaks this program.", result.original, verdict)
    fires(given, wanted)
    verdict = check(given, wanted, timeout=SECONDS_TO_HUNT)
    require(verdict, "It is right on this lesson's programs, but not on all.", verdict)
    return "It fires where it should, and it broke none of the programs that were tried."


def _in_mlir(written: str) -> str:
    for ordinary, mlir in _IN_MLIR.items():
        written = re.sub(ordinary, mlir, written)
    return written


class _Conditions(Formulas):
    """Reads an answer as a proof's `given` line, except that `a or b, c` is `a or (b and c)`.

    Problem sets have been marked that way since the first release.
    """

    def whole(self) -> Expr:
        found = self.condition()
        if self.token:
            self.unexpected("an operator or the end of the text")
        return found

    def _comparison(self) -> Expr:
        found = super()._comparison()
        if self.token == "," and isinstance(found, Comparison | Junction):
            self.token = "and"
        return found


def _holds(tree: Expr, values: Mapping[str, int]) -> bool:
    if isinstance(tree, Junction):
        join = all if tree.word == "and" else any
        return join(_holds(part, values) for part in tree.joined())
    try:
        return bool(evaluate(tree, **values))
    except Undefined:
        return False
