"""Cuts MLIR text into tokens, one at a time."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NoReturn, TypeVar

from affine_lessons.expr import advice, limits
from affine_lessons.expr.errors import QUOTED, Error, LimitReached, Place, Source

T = TypeVar("T")

STRING = r'"(?:[^"\\\n]|\\.)*+"'
SUFFIX = r"(?:\d+|[A-Za-z_$.\-][\w$.\-]*)"  # What may follow `%`, `#`, `!` or `^` in a name.
_TOKEN = re.compile(
    rf"""[ \t\n\r]*+ (?://[^\n]*+[ \t\n\r]*+)*+             # White space and comments, and then:
    ( [,:=()]                                               # the commonest signs, first for speed,
    | %{SUFFIX}(?:\#\d+)? | [A-Za-z_][\w$.]*                # a value or a word,
    | [\#!^]{SUFFIX}                                        # an alias or a block's label,
    | @[A-Za-z_][\w$.]* | @?{STRING}                        # a symbol or a string,
    | 0x[0-9a-fA-F]+ | \d+\.\d*(?:[eE][-+]?\d+)? | \d+      # a number,
    | -> | \{{-\# | . | \Z )                                # any other sign, or the end.""",
    re.VERBOSE | re.ASCII,
)
_INTEGER = re.compile(r"0x[0-9a-fA-F]+|\d+", re.ASCII)
_GAP = re.compile(rf"({STRING})|(?:\s|//[^\n]*)++")
# Strings are matched too, so that nothing in one is taken for an alias.
ALIAS_USE = re.compile(rf"({STRING}|[#!]{SUFFIX})", re.ASCII)
CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


class Scanner:
    """A cursor in a text. `token` is the next token, or "" at the end.

    It lies from `start` to `end` in the text, and the token before it ended at `passed_end`.
    """

    def __init__(self, source: Source, offset: int = 0, stop: int | None = None) -> None:
        self.source = source
        self.text = source.text
        self.stop = len(source.text) if stop is None else stop
        self.token = ""
        self.jump(offset)

    def jump(self, offset: int) -> None:
        self.end = offset
        self.advance()

    def advance(self) -> str:
        """Move on, and return the token that was passed."""
        passed = self.token
        self.passed_end = self.end
        match = _TOKEN.match(self.text, self.end, self.stop)
        assert match  # The pattern takes any character, and the end of the text.
        self.token = match[1]
        self.start, self.end = match.span(1)
        return passed

    def ahead(self) -> Scanner:
        """A second cursor, at the token after this one."""
        return Scanner(self.source, self.end, self.stop)

    @property
    def place(self) -> Place:
        return Place(self.source, self.start)

    @property
    def gap(self) -> str:
        """The white space and comments before this token."""
        return self.text[self.passed_end : self.start]

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.advance()
        return True

    def expect(self, token: str) -> None:
        if self.token != token:
            self.unexpected(f"'{token}'")
        self.advance()

    def fail(self, message: str, offset: int | None = None) -> NoReturn:
        place = Place(self.source, self.start if offset is None else offset)
        raise Error(advice.on_line(place) or message, place)

    def unexpected(self, wanted: str) -> NoReturn:
        if not self.token:
            self.fail(f"expected {wanted}, but the text ends here", self.passed_end)
        self.fail(
            advice.on_token(self.token, self.place)
            or f"expected {wanted}, found '{self.token[:QUOTED]}'"
        )

    def at_word(self) -> bool:
        return self.token[:1].isalpha() or self.token[:1] == "_"

    def at_value(self) -> bool:
        return self.token[:1] == "%" and len(self.token) > 1

    def word(self, wanted: str) -> str:
        if not self.at_word():
            self.unexpected(wanted)
        return self.advance()

    def one_of(self, words: str, what: str) -> str:
        if self.token not in words.split():
            self.unexpected(f"{what} ({words})")
        return self.advance()

    def integer(self, largest: int, signed: bool = False) -> int:
        sign = -1 if signed and self.accept("-") else 1
        if not _INTEGER.fullmatch(self.token):
            self.unexpected("an integer")
        base = 16 if self.token.startswith("0x") else 10
        if len(self.token) > limits.NUMBER_CHARACTERS or int(self.token, base) > largest:
            raise LimitReached(f"this number is too large; the limit is {largest}", self.place)
        return sign * int(self.advance(), base)

    def list_of(self, item: Callable[[], T], opener: str = "(") -> list[T]:
        """`(item, item, ...)`, perhaps empty."""
        self.expect(opener)
        items = [] if self.token == CLOSERS[opener] else self.one_or_more(item)
        self.expect(CLOSERS[opener])
        return items

    def one_or_more(self, item: Callable[[], T]) -> list[T]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def bracketed(self) -> str:
        """Pass a bracket and all that it encloses, and return that text."""
        start, waiting = self.start, [CLOSERS[self.advance()]]
        while waiting:
            if self.token == waiting[-1]:
                waiting.pop()
            elif self.token in CLOSERS and not self.text.startswith("<=", self.start):
                waiting.append(CLOSERS[self.token])
            elif self.token in ("", ")", "]", "}", '"'):
                self.unexpected(f"'{waiting[-1]}'")
            self.advance()
        return self.since(start)

    def skip(self) -> str:
        """Pass one token, or if that is a bracket, all up to its partner."""
        return self.bracketed() if self.token in CLOSERS else self.advance()

    def item(self) -> str:
        """Pass an attribute or a type in a list, and return its text."""
        start = self.start
        while self.token not in ("", ",", ")", "]", "}", ">", '"'):
            self.skip()
        if self.start == start:
            self.unexpected("an attribute or a type")
        return self.since(start)

    def entry(self) -> tuple[str, int, str]:
        """`name = value` in a dictionary: the name, and the value's offset and text, if any."""
        is_quoted = self.token[:1] == '"' and self.token not in ('"', '""')
        if "\\" in self.token:
            self.fail("spell out this attribute's name, with no escape")
        key = self.advance()[1:-1] if is_quoted else self.word("an attribute's name")
        return (key, self.start, self.item()) if self.accept("=") else (key, self.start, "")

    def since(self, start: int) -> str:
        """The text passed since `start`, on one line and without comments."""
        text = self.text[start : self.passed_end]
        if "\n" not in text:
            return text
        return _GAP.sub(lambda match: match[1] or " ", text)


def scan(text: str) -> Scanner:
    return Scanner(Source("<text>", text))
