"""Reads formulas as people write them by hand: in assumptions, guards and proofs.

MLIR's operators are read, and so are Python's, and what a formula pasted from a page is made of.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import reduce
from typing import NoReturn

from affine_lessons.expr import limits
from affine_lessons.expr.conditions import OPPOSITES, Comparison, Junction, Max, Min, relate
from affine_lessons.expr.errors import QUOTED, Error, Place, Source
from affine_lessons.expr.parse_affine import OPERATORS, bare_variable, too_large
from affine_lessons.expr.trees import Const, Expr, Mul, Neg

DEEPEST_BRACKET = 60
HIGHEST_POWER = 8
MOST_DIGITS = 400
_TOKEN = re.compile(
    r"""[\s\u200b\ufeff]*+                                  # White space, seen or not, and then:
    ( %(?:[\w$.]|-(?=[A-Za-z_]))+(?:\#\d+)?                 # a value of a program,
    | 0x[0-9a-fA-F]+ | [0-9]+ | [²³]                        # a number or a power,
    | [^\W\d](?:[^\W²³]|['$]|\.(?=\w))*                     # a word in any alphabet,
    | [<>=!:/]= | =< | <> | // | \*\* | && | \|\| | \.\.\.  # a sign of several characters,
    | . | \Z )                                              # any other sign, or the end.""",
    re.VERBOSE,
)
_SPELLINGS = {
    "==": "= :=",
    "!=": "≠ <> /=",
    "<=": "≤ ⩽ ≦ =<",
    ">=": "≥ ⩾ ≧",
    "-": "\u2212 \u2010 \u2011 \u2012 \u2013 \u2014",
    "*": "\u00d7 · ⋅ \u2217 •",
    "floordiv": "// div",
    "mod": "%",
    "and": "&& & ∧",
    "or": "|| \u2228",
    "not": "! ¬",
    "divides": "| \u2223",
    "^": "**",
    "(": "[",
    ")": "]",
}
_PLAIN = {other: plain for plain, others in _SPELLINGS.items() for other in others.split()}
# What opens a rounded quotient, with its operator and what closes it.
_ROUNDED = {"floor": ("floordiv", ")"), "ceil": ("ceildiv", ")")}
_ROUNDED |= {"⌊": ("floordiv", "⌋"), "⌈": ("ceildiv", "⌉")}
_OF_TWO: dict[str, Callable[[Expr, Expr], Expr]] = {"min": Min, "max": Max, **OPERATORS}
_FUNCTIONS = ("min", "max", "abs", "floor", "ceil", "floordiv", "ceildiv", "mod")
_RESERVED = {*OPERATORS, "and", "or", "not", "divides"}


class Formulas:
    """A cursor in a text. `token` is the next one in its plain spelling, and `raw` as written.

    Each level of the grammar is a method that calls the next: `or`, `and`, comparisons, sums,
    products, signs, powers, operands. A bracket may hold a number or a condition, so each level
    reads either, and `_number` and `_truth` complain where only one will do.
    """

    def __init__(self, source: Source, start: int = 0, stop: int | None = None) -> None:
        self.source, self.stop = source, len(source.text) if stop is None else stop
        self.raw, self.end, self.depth = "", start, 0
        self.advance()

    def advance(self) -> str:
        """Move on, and return the token that was passed, as it was written."""
        passed, self.passed_end = self.raw, self.end
        match = _TOKEN.match(self.source.text, self.end, self.stop)
        assert match  # The pattern takes any character, and the end of the text.
        self.raw = unicodedata.normalize("NFKC", match[1]) if match[1] not in "²³" else match[1]
        self.token = _PLAIN.get(self.raw.lower(), self.raw.lower())
        self.start, self.end = match.span(1)
        return passed

    def take(self) -> str:
        """Move on, and return the token that was passed, in its plain spelling."""
        token = self.token
        self.advance()
        return token

    def accept(self, *tokens: str) -> bool:
        return self.token in tokens and bool(self.advance())

    def expect(self, token: str) -> None:
        if not self.accept(token):
            self.unexpected(f"'{token}'")

    def fail(self, message: str, offset: int | None = None) -> NoReturn:
        raise Error(message, Place(self.source, self.start if offset is None else offset))

    def unexpected(self, wanted: str) -> NoReturn:
        if self.token in ("/", "÷"):
            self.fail(f"integers have no '{self.token}'; write floordiv or ceildiv")
        if re.fullmatch(r"\d\.\d", self.source.text[self.start - 1 : self.end + 1]):
            self.fail("every number here is an integer; round this one to a whole number")
        if not self.token:
            self.fail(f"expected {wanted}, but the text ends here", self.passed_end)
        self.fail(f"expected {wanted}, found {self.raw[:QUOTED]!r}")

    def at_name(self) -> bool:
        is_word = self.token[:1].isalpha() or self.token[:1] in ("_", "%")
        return is_word and self.token not in _RESERVED

    def variable(self) -> Expr:
        return bare_variable(self.advance())

    def condition(self) -> Expr:
        """Conditions with commas between them, all of which hold."""
        found = self._truth(self._joined_by("or"))
        while self.accept(",", ";") and self.token:
            self.accept("and")
            found = relate(found, "and", self._truth(self._joined_by("or")))
        return found

    def expression(self) -> Expr:
        found = self._product()
        while self.token in ("+", "-"):
            found = OPERATORS[self.take()](self._number(found), self._number(self._product()))
        if found.size > limits.EXPRESSION_NODES:
            raise too_large(Place(self.source, self.start))
        return found

    def number(self) -> Expr:
        return self._number(self.expression())

    def _truth(self, found: Expr) -> Expr:
        if not isinstance(found, Comparison | Junction):
            self.unexpected(f"a comparison: one of {', '.join(OPPOSITES)}")
        return found

    def _number(self, found: Expr) -> Expr:
        if isinstance(found, Comparison | Junction):
            self.fail(f"'{found}' is a condition, and a number is needed here")
        return found

    def _joined_by(self, word: str) -> Expr:
        read = self._comparison if word == "and" else lambda: self._joined_by("and")
        found = read()
        while self.token == word:
            found = relate(self._truth(found), self.take(), self._truth(read()))
        return found

    def _comparison(self) -> Expr:
        negations = 0
        while self.accept("not"):
            negations += 1
        found, chain = self.expression(), []
        if self.accept("divides"):
            found = relate(self.number() % self._number(found), "==", 0)
        while self.token in OPPOSITES:  # `a < b < c` is `a < b and b < c`.
            lhs, word, found = self._number(found), self.take(), self.number()
            chain.append(relate(lhs, word, found))
        found = reduce(lambda a, b: relate(a, "and", b), chain) if chain else found
        return opposite(self._truth(found)) if negations % 2 else found

    def _product(self) -> Expr:
        found = self._factor()
        while True:
            if self.token[:1] == "%":  # After an operand, `%n` is no SSA name.
                self.token, self.end = "mod", self.start + 1
            if self.token not in ("*", "floordiv", "ceildiv", "mod"):
                return found
            found = OPERATORS[self.take()](self._number(found), self._number(self._factor()))

    def _factor(self) -> Expr:
        """Signs, then operands that touch, as in `-2n(k + 1)`."""
        signs = []
        while self.token in ("-", "+"):
            signs.append(self.take())
        found = self._power()
        while self.token == "(" or (
            self.start == self.passed_end and self.at_name() and self.token[0] != "%"
        ):
            found = Mul(self._number(found), self._number(self._power()))
        if signs.count("-") % 2 == 0:
            return found
        return Const(-found.value) if isinstance(found, Const) else Neg(self._number(found))

    def _power(self) -> Expr:
        found = self._operand()
        if self.accept("^") or self.token in ("²", "³"):
            power = unicodedata.digit(self.token, 0) if len(self.token) == 1 else 0
            if not 1 <= power <= HIGHEST_POWER:
                self.unexpected(f"a power from 1 to {HIGHEST_POWER}")
            found = reduce(Mul, [self._number(found)] * power)
            self.advance()
        return found

    def _operand(self) -> Expr:
        word = self.token
        if word[:1].isdecimal() and word.isascii():
            if len(word) > MOST_DIGITS:
                self.fail("this number is too large")
            return Const(int(self.advance(), 16 if word.startswith("0x") else 10))
        is_call = word in _FUNCTIONS and Formulas(self.source, self.end, self.stop).token == "("
        if is_call or word in ("(", "⌊", "⌈"):
            self.depth += 1
            if self.depth > DEEPEST_BRACKET:
                self.fail(f"brackets may nest at most {DEEPEST_BRACKET} deep")
            self.advance()
            found = self._inside(word)
            self.depth -= 1
            return found
        if not self.at_name() and self.raw not in ("div", "divides"):
            self.unexpected("a name or a number")
        return self.variable()

    def _inside(self, opener: str) -> Expr:
        """What follows a bracket or a function's name, up to and with the closing bracket."""
        if opener in _FUNCTIONS:
            self.expect("(")
        if opener in _ROUNDED:
            (word, closer), dividend = _ROUNDED[opener], self._number(self._product())
            if self.token in ("+", "-"):
                self.fail("put the dividend in brackets, as in floor((a + b) / n)")
            self.expect("/")
            found: Expr = OPERATORS[word](dividend, self._number(self._factor()))
            self.expect(closer)
            return found
        found = self._joined_by("or")
        if opener == "abs":
            found = Max(self._number(found), Neg(found))
        elif opener != "(":
            self.expect(",")
            found = _OF_TWO[opener](self._number(found), self.number())
        while opener in ("min", "max", "(") and self.accept(","):
            if opener == "(":
                found = relate(self._truth(found), "and", self._truth(self._joined_by("or")))
            else:
                found = _OF_TWO[opener](found, self.number())
        self.expect(")")
        return found


def opposite(condition: Expr) -> Expr:
    """`not condition`, by De Morgan's laws."""
    if isinstance(condition, Junction):
        word = "or" if condition.word == "and" else "and"
        return reduce(lambda a, b: relate(a, word, b), map(opposite, condition.joined()))
    assert isinstance(condition, Comparison)
    return relate(condition.lhs, OPPOSITES[condition.word], condition.rhs)


def read_condition(text: str, name: str) -> Expr:
    return _whole(text, name, Formulas.condition)


def read_expression(text: str, name: str) -> Expr:
    return _whole(text, name, Formulas.number)


def _whole(text: str, name: str, read: Callable[[Formulas], Expr]) -> Expr:
    cursor = Formulas(Source(name, text))
    found = read(cursor)
    if cursor.token:
        cursor.unexpected("an operator or the end of the text")
    return found
