"""Assumptions that a user states, such as `0 <= d0 < 8, s0 > 0` or `no-alias`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from affine_lessons.expr.conditions import RELATIONS as RELATIONS
from affine_lessons.expr.conditions import Comparison, Junction, operands, relate
from affine_lessons.expr.errors import LISTED, Error
from affine_lessons.expr.formulas import read_condition
from affine_lessons.expr.trees import Const, Expr, Var
from affine_lessons.expr.walks import substitute, variables

Assume = str | Iterable[str] | None
NO_OVERFLOW = "no-overflow"  # Each sum, product and left shift on `index` counts as marked `nsw`.
NO_ALIAS = "no-alias"  # Each memref argument counts as marked `llvm.noalias`.
_JOINT = r"(?:,|\band\b)"
# One of those two words, as a whole member of a list of assumptions.
_WORD = re.compile(rf"(?:^|(?<=,)|(?<=\band))\s*({NO_OVERFLOW}|{NO_ALIAS})\s*(?:{_JOINT}|$)")


class Condition(NamedTuple):
    """One assumption: `lhs relation rhs`.

    A condition's value is 1 where it holds, so `a < 0 or b < 0` is kept as `(a < 0 or b < 0) >= 1`.
    """

    lhs: Expr
    relation: str
    rhs: Expr

    @property
    def tree(self) -> Expr:
        """The condition as one expression."""
        return self.lhs if isinstance(self.lhs, Junction) else relate(*self)

    def __str__(self) -> str:
        return str(self.tree)

    @property
    def names(self) -> list[str]:
        return [var.name for var in variables(self.lhs, self.rhs)]


def assumption_texts(assume: Assume) -> list[str]:
    texts: list[Any] = [assume]
    if isinstance(assume, Iterable) and not isinstance(assume, str):
        texts = list(assume)
    if wrong := [text for text in texts if not isinstance(text, str | None)]:
        raise Error(f"a condition is text, such as 's0 > 0', not {wrong[0]!r}")
    for text in filter(None, texts):
        for word in _WORD.finditer(text):
            depth = sum((letter in "([") - (letter in ")]") for letter in text[: word.start()])
            if depth or re.search(r"\bor\b|\|\||\u2228", text):
                raise Error(f"{word[1]} holds in every case, so give it as an assumption by itself")
    return [text for text in texts if text]


def blanket_assumptions(assume: Assume) -> frozenset[str]:
    """Which of `NO_OVERFLOW` and `NO_ALIAS` are assumed. They speak of a whole program."""
    return frozenset(word for text in assumption_texts(assume) for word in _WORD.findall(text))


def _without_words(text: str) -> str:
    rest, count = _WORD.subn("", text)
    return re.sub(rf"{_JOINT}\s*$", "", rest) if count else text


def read_conditions(assume: Assume, name: str = "<assume>") -> list[Condition]:
    """Read one text or several. Commas and `and` join conditions, and comparisons may chain.

    The blanket assumptions are no conditions, and are passed over.
    """
    texts = map(_without_words, assumption_texts(assume))
    trees = [read_condition(text, name) for text in texts if text.strip()]
    return [
        Condition(c.lhs, c.word, c.rhs)
        if isinstance(c, Comparison)
        else Condition(c, ">=", Const(1))
        for tree in trees
        for c in operands(tree)
    ]


def conditions_on(inputs: Iterable[Var], assume: Assume) -> list[Condition]:
    """The conditions, with each name taken as the input that has that name.

    A name that is no input may help to speak of one, as `k` does in `n == 4*k`.
    """
    known = {var.name: var for var in inputs}
    conditions = read_conditions(assume)
    if not any(name in known for condition in conditions for name in condition.names):
        for condition in conditions:
            require_names(condition, known)
    bound = []
    for condition in conditions:
        swap = {var: known.get(var.name, var) for var in variables(condition.lhs, condition.rhs)}
        lhs, rhs = substitute(condition.lhs, swap), substitute(condition.rhs, swap)
        bound.append(Condition(lhs, condition.relation, rhs))
    return bound


def require_names(condition: Condition, known: Iterable[str]) -> None:
    names = list(known)
    for name in condition.names:
        if name not in names:
            listed = ", ".join(names[:LISTED]) or "none"
            raise Error(
                f"'{condition}' is assumed, but there is no {name} among the integers ({listed})"
            )
