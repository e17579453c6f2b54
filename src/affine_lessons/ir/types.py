"""Types are kept as the text that names them. These helpers read that text."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from affine_lessons.ir import limits

INDEX = "index"
BOOL = "i1"
UNKNOWN = "?"  # The result of an op that we do not know, until a known op says how it uses it.

_FLOAT = r"bf16|tf32|f(?:16|32|64|80|128)|f[468]E\w+"
BUILT_IN = re.compile(rf"index|none|[su]?i\d{{1,8}}|{_FLOAT}")
CONTAINERS = ("memref", "tensor", "vector", "complex", "tuple")


class MemRef(NamedTuple):
    shape: tuple[int | None, ...]  # None stands for '?'.
    element: str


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


def is_scalar(type_: str) -> bool:
    return BUILT_IN.fullmatch(type_) is not None


@lru_cache(maxsize=1024)
def memref(type_: str) -> MemRef | None:
    """The shape and element type of a ranked memref; None for any other type."""
    match = re.match(r"memref<((?:(?:\d{1,19}|\?)x)*+)([\w!.]+)(<?)", type_.replace(" ", ""))
    if not match:
        return None
    shape = tuple(None if size == "?" else int(size) for size in match[1].split("x")[:-1])
    return MemRef(shape, match[2] if is_scalar(match[2]) else _element_text(type_, match[2]))


def _element_text(type_: str, head: str) -> str:
    """An element type such as `vector<4xf32>` ends at the first comma outside its brackets."""
    start, depth = type_.index(head, len("memref")), 0
    for end in range(start, len(type_)):
        depth += (type_[end] == "<") - (type_[end] == ">")
        if depth < 0 or (depth == 0 and type_[end] == ","):
            break
    return type_[start:end]


def same(a: str, b: str) -> bool:
    """Could these be one type? Layouts and aliases have many spellings, and are not compared."""
    if a == b or UNKNOWN in (a, b):
        return True
    left, right = memref(a), memref(b)
    if left and right:
        return left.shape == right.shape and _same_text(left.element, right.element)
    return _same_text(a, b)


def _same_text(a: str, b: str) -> bool:
    has_alias = re.search(r"[#!][\w$]++(?![.<])", a + " " + b)
    return bool(has_alias) or a.replace(" ", "") == b.replace(" ", "")


def signed_range(bits: int) -> tuple[int, int]:
    return -(1 << bits - 1), (1 << bits - 1) - 1


def wrap(number: int, bits: int) -> int:
    """The signed integer that has the same low bits."""
    half = 1 << bits - 1
    return (number + half) % (2 * half) - half
