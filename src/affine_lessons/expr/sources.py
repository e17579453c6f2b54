"""Takes what a user hands in, as text or as a file, and reads a map or an expression from it."""

from __future__ import annotations

import os
import re

from affine_lessons.expr import advice, limits, parse_affine
from affine_lessons.expr.errors import (
    Error,
    LimitReached,
    Source,
    WrongType,
    require_type,
    wrong_type,
)
from affine_lessons.expr.maps import AffineMap
from affine_lessons.expr.scanner import Scanner
from affine_lessons.expr.trees import Const, Expr

_FILE_NAME = re.compile(r"[\w./\\:~-]+\.mlir")
_MAP_WITHOUT_KEYWORD = re.compile(r"\([\w\s,]*\)\s*(\[[\w\s,]*\])?\s*->")


def parse_formula(source: Source) -> AffineMap | Expr:
    advice.reject_foreign_characters(source, 0, len(source.text))
    scanner = Scanner(source)
    found: AffineMap | Expr
    if scanner.token in ("affine_map", "affine_set"):
        found = parse_affine.map_or_set(scanner)
    elif _MAP_WITHOUT_KEYWORD.match(source.text, scanner.start):
        found = parse_affine.map_body(scanner)
    else:
        wanted = "a name or a number"
        found = parse_affine.expression(
            scanner, lambda: parse_affine.bare_variable(scanner.word(wanted))
        )
    if scanner.token:
        scanner.unexpected("an operator or the end of the text")
    return found


def as_formula(given: object) -> AffineMap | Expr:
    """A map or an expression. Text or a Path is read, and a result gives its program."""
    if isinstance(given, str | os.PathLike):
        if not starts_program(source := mlir_source(given, "<text>")):
            return parse_formula(source)
    else:
        found = Const(given) if isinstance(given, int) else getattr(given, "program", given)
        if isinstance(found, AffineMap | Expr):
            return found
        if not hasattr(found, "functions"):
            raise wrong_type("a map, an expression, or the text of one", given)
    raise WrongType("expected an expression or a map, not a program")


def mlir_source(text: str | os.PathLike[str], name: str) -> Source:
    """As `source_of`, for MLIR, in which a file's name would pass for an expression."""
    if isinstance(text, str) and _FILE_NAME.fullmatch(text):
        raise WrongType(f"a str is read as MLIR; to read that file, give Path({text!r})")
    return source_of(text, name)


def has_extreme(text: str) -> bool:
    """Is it an expression with `min(a, b)` or `max(a, b)`? MLIR has none, but `check` may."""
    return bool(re.search(r"\b(min|max)\s*\(", text)) and not re.search(r"[%{]|->", text)


def as_expression(given: object) -> Expr:
    found = as_formula(given)
    if not isinstance(found, Expr):
        raise WrongType("expected an expression, not a map; take one of its .results")
    return found


def source_of(text: str | os.PathLike[str], name: str) -> Source:
    require_type(text, str | os.PathLike, "text or a Path")
    require_type(name, str | os.PathLike, "text as the name")
    try:
        return load(text, name) if isinstance(text, str) else read_file(text, os.fspath(text))
    except OSError as error:
        raise Error(f"cannot read {error.filename}: {error.strerror}") from None


def read_file(file: int | str | os.PathLike[str], name: str) -> Source:
    """A path, or the number of an open file: 0 is standard input."""
    try:
        with open(file, encoding="utf-8", closefd=not isinstance(file, int)) as stream:
            return load(stream.read(limits.TEXT_CHARACTERS + 1), name)
    except UnicodeDecodeError as error:
        raise Error(f"{name} is not UTF-8 text ({error.reason}); save it as UTF-8") from None


def load(text: str, name: str) -> Source:
    if len(text) > limits.TEXT_CHARACTERS:
        raise LimitReached(f"{name} is past the limit of {limits.TEXT_CHARACTERS:,} characters")
    return Source(name, text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


def starts_program(source: Source) -> bool:
    """As opposed to a map, a set or an expression."""
    scanner = Scanner(source)
    if scanner.at_word():
        return "." in scanner.token or scanner.token in ("func", "module")
    if scanner.token in ("-", "+"):  # A sign, unless it marks a line of a diff.
        return "\n" in scanner.text.strip() or "=" in scanner.text
    return scanner.token != "(" and not scanner.token[:1].isdigit()
