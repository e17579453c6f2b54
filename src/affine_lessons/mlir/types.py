"""Types are kept as their text, with any aliases expanded. These helpers read that text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from affine_lessons.expr import (
    QUOTED,
    RECENT,
    Add,
    AffineMap,
    Const,
    Expr,
    Mul,
    Neg,
    Sub,
    T,
    fold,
    limits,
    parse_affine,
    scan,
)

INDEX = "index"
BOOL = "i1"
UNKNOWN = "?"  # The result of an op that we do not know, until a known op says how it uses it.

_FLOAT = r"bf16|tf32|f(?:16|32|64|80|128)|f[468]E\w+"
INTEGER = re.compile(r"[su]?i\d{1,8}")
BUILT_IN = re.compile(rf"index|none|{INTEGER.pattern}|{_FLOAT}")
CONTAINERS = ("memref", "tensor", "vector", "complex", "tuple")


class Strided(NamedTuple):
    """A subscript list names the cell `offset + sum(subscript * stride)`. None stands for '?'."""

    strides: tuple[int | None, ...]
    offset: int | None


class MemRef(NamedTuple):
    shape: tuple[int | None, ...]  # None stands for '?'.
    element: str
    layout: AffineMap | Strided | str | None = None  # None: the identity. Text: a kind not known.
    space: str = ""


def filled(entries: Iterable[int | None], given: Iterable[T]) -> list[int | T]:
    """A list such as a shape, with the next of `given` in place of each None."""
    rest = iter(given)
    return [next(rest) if entry is None else entry for entry in entries]


@lru_cache(RECENT)
def width(type_: str) -> int | None:
    """The bits of a signless integer or of `index`; None for any other type."""
    if type_ == INDEX:
        return 64
    bits = int(type_[1:]) if re.fullmatch(r"i[1-9]\d{0,7}", type_) else 0
    return bits if 0 < bits <= limits.INTEGER_BITS else None


@lru_cache(RECENT)
def is_float(type_: str) -> bool:
    return re.fullmatch(_FLOAT, type_) is not None


def float_width(type_: str) -> int:
    """The bits of a float: the first number in its name, except that a `tf32` has 19."""
    return 19 if type_ == "tf32" else int(re.findall(r"\d+", type_)[0])


@lru_cache(RECENT)
def is_scalar(type_: str) -> bool:
    return BUILT_IN.fullmatch(type_) is not None


@lru_cache(RECENT)
def memref(type_: str) -> MemRef | None:
    """The parts of a ranked memref; None for any other type."""
    shape = re.match(r"memref\s*<((?:\s*(?:\d{1,19}|\?)\s*x)*+)(?!\s*\*)", type_)
    if not shape:
        return None
    sizes = tuple(None if "?" in size else int(size) for size in shape[1].split("x")[:-1])
    scanner = scan(type_[shape.end() :])
    element, *rest = scanner.one_or_more(scanner.item)
    if not is_scalar(element) and not element.startswith(("!", *CONTAINERS)):
        wanted = "sizes and an element type, as in 4x?xf32"
        scanner.fail(f"expected {wanted}, found '{element[:QUOTED]}'")
    has_layout = len(rest) > 1 or "".join(rest).startswith(("affine_map", "strided"))
    layout = _layout(rest.pop(0), len(sizes)) if has_layout else None
    if any(each.startswith(("affine_map", "strided")) for each in rest):
        scanner.fail("a memref has only one layout")
    space = "".join(rest).replace(" ", "").removesuffix(":i64")
    return MemRef(sizes, element, layout, "" if space == "0" else space)


def shaped(type_: str) -> MemRef | None:
    """The shape and element of a memref or a tensor; None for any other type."""
    return memref(type_.replace("tensor", "memref", 1))


def _layout(text: str, rank: int) -> AffineMap | Strided | str | None:
    scanner = scan(text)

    def number() -> int | None:
        return None if scanner.accept("?") else scanner.integer(limits.LARGEST_LITERAL, signed=True)

    if scanner.token == "affine_map":
        found = parse_affine.map_or_set(scanner).renamed()
        if len(found.dims) != rank:
            scanner.fail(f"its layout needs {rank} dim(s)")
        return None if _all_terms(found.results) == _all_terms(found.dims) else found
    if not (scanner.accept("strided") and scanner.accept("<")):
        return text
    strides = tuple(scanner.list_of(number, "["))
    if len(strides) != rank:
        scanner.fail(f"its layout needs {rank} stride(s)")
    if scanner.accept(">"):
        return Strided(strides, 0)
    for token in (",", "offset", ":"):
        scanner.expect(token)
    return Strided(strides, number())


def same(a: str, b: str) -> bool:
    """Could these be one type? One type has many spellings, and UNKNOWN could be any."""
    return a == b or UNKNOWN in (a, b) or _essence(a) == _essence(b)


def _essence(type_: str) -> object:
    """What two spellings of one type have in common."""
    found = memref(type_)
    if found is None:
        return plain(type_).replace(" ", "")
    layout = _all_terms(found.layout.results) if isinstance(found.layout, AffineMap) else None
    return found.shape, plain(found.element), layout or found.layout, found.space


def _all_terms(exprs: tuple[Expr, ...]) -> list[dict[Any, int]]:
    """MLIR collects like terms in a layout, so `2 * d0 + d1` and `d1 + d0 * 2` give one type."""
    return [fold(expr, _terms) for expr in exprs]


def _terms(node: Expr, below: list[dict[Any, int]]) -> dict[Any, int]:
    """Each term with its factor, given the same for the operands. A number is a multiple of 1."""
    match node, below:
        case Const(value), _:
            return {1: value} if value else {}
        case Neg(), [a]:
            return _plus_multiple({}, -1, a)
        case Add() | Sub(), [a, b]:
            return _plus_multiple(a, 1 if isinstance(node, Add) else -1, b)
        case Mul(), [a, b] if a.keys() <= {1}:
            return _plus_multiple({}, a.get(1, 0), b)
        case Mul(), [a, b] if b.keys() <= {1}:
            return _plus_multiple({}, b.get(1, 0), a)
    # Anything else is one term, known by its operator and its operands. A product's may swap.
    operands = [frozenset(each.items()) for each in below]
    key = frozenset(operands) if isinstance(node, Mul) else tuple(operands)
    return {(type(node), key or node): 1}


def _plus_multiple(a: dict[Any, int], times: int, b: dict[Any, int]) -> dict[Any, int]:
    sums = {term: a.get(term, 0) + times * b.get(term, 0) for term in a | b}
    return {term: factor for term, factor in sums.items() if factor}


def plain(text: str) -> str:
    """One spelling for a text: no spaces to speak of, no locations, and MLIR's names in maps."""
    scanner, words = scan(text), [""]
    while scanner.token:
        if scanner.token in ("affine_map", "affine_set") and scanner.ahead().token == "<":
            words.append(str(parse_affine.map_or_set(scanner).renamed()))
        elif scanner.token == "loc" and scanner.ahead().token == "(" and words[-1] != "=":
            scanner.advance()
            scanner.bracketed()
        else:
            is_apart = scanner.gap and words[-1][-1:].isalnum() and scanner.token[0].isalnum()
            words.append(f" {scanner.advance()}" if is_apart else scanner.advance())
    return "".join(words)


def signed_range(bits: int) -> tuple[int, int]:
    return -(1 << bits - 1), (1 << bits - 1) - 1


def literal_range(type_: str) -> tuple[int, int]:
    """The numbers that may be written for an integer type: 255 is a way to write the i8 -1."""
    low, high = signed_range(width(type_) or 1)
    return low, high if type_ == INDEX else 2 * high + 1


def wrap(number: int, bits: int) -> int:
    """The signed integer that has the same low bits."""
    half = 1 << bits - 1
    return (number + half) % (2 * half) - half
