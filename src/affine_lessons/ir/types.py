"""Types are kept as their text, with any aliases expanded. These helpers read that text."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, NamedTuple

from affine_lessons.ir import limits
from affine_lessons.ir.errors import QUOTED
from affine_lessons.ir.expr import Add, Const, Expr, Mul, Neg, Sub, fold
from affine_lessons.ir.maps import AffineMap
from affine_lessons.ir.text import parse_affine
from affine_lessons.ir.text.scanner import scan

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


@lru_cache(maxsize=1024)
def width(type_: str) -> int | None:
    """The bits of a signless integer or of `index`; None for any other type."""
    if type_ == INDEX:
        return 64
    bits = int(type_[1:]) if re.fullmatch(r"i[1-9]\d{0,7}", type_) else 0
    return bits if 0 < bits <= limits.INTEGER_BITS else None


@lru_cache(maxsize=1024)
def is_float(type_: str) -> bool:
    return re.fullmatch(_FLOAT, type_) is not None


def float_width(type_: str) -> int:
    """The number in the type's name."""
    return 19 if type_ == "tf32" else int(re.findall(r"\d+", type_)[0])


@lru_cache(maxsize=1024)
def is_scalar(type_: str) -> bool:
    return BUILT_IN.fullmatch(type_) is not None


@lru_cache(maxsize=1024)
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
    space = "".join(rest[has_layout:]).replace(" ", "").removesuffix(":i64")
    layout = _layout(rest[0], len(sizes)) if has_layout else None
    return MemRef(sizes, element, layout, "" if space == "0" else space)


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
    found = memref(type_)
    if found is None:
        return plain(type_).replace(" ", "")
    layout = _all_terms(found.layout.results) if isinstance(found.layout, AffineMap) else None
    return found.shape, plain(found.element), layout or found.layout, found.space


def _all_terms(exprs: tuple[Expr, ...]) -> list[dict[Any, int]]:
    return [fold(expr, _terms) for expr in exprs]


def _terms(node: Expr, below: list[dict[Any, int]]) -> dict[Any, int]:
    """Each term's factor, so that `2 * d0 + d1` equals `d1 + d0 * 2`. The constant's term is 1."""
    if isinstance(node, Add | Sub | Neg):
        left, right = [{}, *below][-2:]
        sign = 1 if isinstance(node, Add) else -1
        sums = {term: left.get(term, 0) + sign * right.get(term, 0) for term in left | right}
        return {term: factor for term, factor in sums.items() if factor}
    for number, other in (below, below[::-1]) if isinstance(node, Mul) else ():
        if number.keys() <= {1}:
            return {term: factor * number[1] for term, factor in other.items() if number}
    if isinstance(node, Const):
        return {1: node.value} if node.value else {}
    parts = [frozenset(each.items()) for each in below]
    return {(type(node), (frozenset if isinstance(node, Mul) else tuple)(parts) or node): 1}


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
            words.append(" " * bool(is_apart) + scanner.advance())
    return "".join(words)


def signed_range(bits: int) -> tuple[int, int]:
    return -(1 << bits - 1), (1 << bits - 1) - 1


def wrap(number: int, bits: int) -> int:
    """The signed integer that has the same low bits."""
    half = 1 << bits - 1
    return (number + half) % (2 * half) - half
