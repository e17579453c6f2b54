"""What each integer op means: its value, when it is undefined, and when it gives poison.

This is the only definition. The interpreter, z3, constant folding and the passes' facts each read
it over their own `Numbers`, called `n` here. An integer is held as its signed value, so the i1
`true` is -1. A poison operand makes the result poison, unless the row says otherwise.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from affine_lessons.mlir import AS_ARITH, Op, basis, has_flag, index_count, types
from affine_lessons.smt import Numbers

Formula = Callable[..., Any]  # It takes `n`, then the operands.


@dataclass(frozen=True)
class Row:
    """`value` is over unbounded integers; the result is that, wrapped to the result's type.

    An op with several results gives a list. `undefined` and `poison` are None for "never".
    Only an op that divides has `undefined`, and its divisors are all its operands but the first.
    A divisor that is poison might be 0, so that is undefined too. For a dividend that is poison,
    `undefined` is asked about the worst case: the least value of its type.
    """

    value: Formula
    undefined: Formula | None = None
    poison: Formula | None = None
    overflows: bool = False  # Wrapping is an overflow, which `no-overflow` rules out on `index`.
    stays_in_range: bool = False  # Where it is defined, the value needs no wrapping.
    selects: bool = False  # Poison in the operand that is not chosen does no harm.


def divided(n: Numbers, way: str, a: Any, b: Any) -> Any:
    """a / b for a divisor of either sign, since a / b = -a / -b."""
    is_negative = n.less(b, 0)
    a, b = n.choose(is_negative, -a, a), n.choose(is_negative, -b, b)
    if way == "down":
        return n.floor(a, b)
    up = -n.floor(-a, b)
    return up if way == "up" else n.choose(n.less(a, 0), up, n.floor(a, b))


@cache
def _table(bits: int) -> dict[str, Row]:
    """The ops whose two operands and result all have this many bits."""
    lowest = types.signed_range(bits)[0]

    def signed_division(value: Formula) -> Row:
        def undefined(n: Numbers, a: Any, b: Any) -> Any:
            return n.any(n.equal(b, 0), n.all(n.equal(a, lowest), n.equal(b, -1)))

        return Row(value, undefined, stays_in_range=True)

    def unsigned(value: Formula) -> Formula:
        return lambda n, a, b: value(n, n.unsigned(a, bits), n.unsigned(b, bits))

    def unsigned_division(value: Formula) -> Row:
        return Row(unsigned(value), undefined=lambda n, a, b: n.equal(b, 0))

    def too_far(n: Numbers, a: Any, b: Any) -> Any:
        return n.no(n.within(b, 0, bits - 1))

    def closed(value: Formula) -> Row:
        return Row(value, stays_in_range=True)

    is_below = unsigned(lambda n, a, b: n.less(a, b))
    return {
        "addi": Row(lambda n, a, b: a + b, overflows=True),
        "subi": Row(lambda n, a, b: a - b, overflows=True),
        "muli": Row(lambda n, a, b: a * b, overflows=True),
        "divsi": signed_division(lambda n, a, b: divided(n, "to zero", a, b)),
        "remsi": signed_division(lambda n, a, b: a - b * divided(n, "to zero", a, b)),
        "floordivsi": signed_division(lambda n, a, b: divided(n, "down", a, b)),
        "ceildivsi": signed_division(lambda n, a, b: divided(n, "up", a, b)),
        "divui": unsigned_division(lambda n, a, b: n.floor(a, b)),
        "remui": unsigned_division(lambda n, a, b: n.mod(a, b)),
        "ceildivui": unsigned_division(lambda n, a, b: -n.floor(-a, b)),
        "minsi": closed(lambda n, a, b: n.least(a, b)),
        "maxsi": closed(lambda n, a, b: n.most(a, b)),
        "minui": closed(lambda n, a, b: n.choose(is_below(n, a, b), a, b)),
        "maxui": closed(lambda n, a, b: n.choose(is_below(n, a, b), b, a)),
        "andi": closed(lambda n, a, b: n.bitwise("and", a, b, bits)),
        "ori": closed(lambda n, a, b: n.bitwise("or", a, b, bits)),
        "xori": closed(lambda n, a, b: n.bitwise("xor", a, b, bits)),
        "shli": Row(lambda n, a, b: a * n.power(b, bits), poison=too_far, overflows=True),
        "shrsi": Row(
            lambda n, a, b: n.floor(a, n.power(b, bits)), poison=too_far, stays_in_range=True
        ),
        "shrui": Row(
            lambda n, a, b: n.floor(n.unsigned(a, bits), n.power(b, bits)), poison=too_far
        ),
    }


# Each cast, and whether it reads its operand without a sign.
_CASTS = {"index_cast": False, "extsi": False, "trunci": False, "index_castui": True, "extui": True}
_SELECT = Row(lambda n, c, a, b: n.choose(n.equal(c, 0), b, a), stays_in_range=True, selects=True)
_RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_WORDS = {f"arith.{word}": word for word in (*_table(1), *_CASTS, "cmpi", "select", "constant")}
_WORDS |= {name: _WORDS[twin] for name, twin in AS_ARITH.items()}
WITH_ROWS = (*_WORDS, "affine.linearize_index", "affine.delinearize_index", "index.sizeof")


def word_of(op: Op) -> str | None:
    """The `arith` name of an integer op: `index.add` and `arith.addi` are both "addi"."""
    return _WORDS.get(op.name)


def relation_of(predicate: str) -> str:
    """`slt`, `ult` and `olt` are all `<`."""
    return _RELATIONS[predicate[-2:]]


def bits_of(type_: str, index_bits: int = 64) -> int:
    """The width of an integer type, or 0 for any other."""
    return index_bits if type_ == types.INDEX else types.width(type_) or 0


def row_of(op: Op, index_bits: int = 64) -> Row | None:
    """The op's row, with its flags taken in; or None if it is no op on plain integers."""
    widths = [bits_of(value.type, index_bits) for value in (*op.operands, *op.results)]
    word = word_of(op)
    if word == "select" and widths[0]:  # It chooses between values of any type.
        return _SELECT
    if not op.results or not all(widths):
        return None
    if op.name == "affine.delinearize_index":
        return _delinearize(op)
    if op.name == "affine.linearize_index":
        return _linearize(op)
    if word == "constant" or op.name == "index.sizeof":
        number = op.attributes["value"] if word else index_bits
        return None if number is None else Row(lambda n: number)
    if word == "cmpi":
        return _comparison(op.attributes["predicate"], widths[0])
    if word is None:
        return None
    row = _cast(word, *widths) if word in _CASTS else _table(widths[0])[word]
    for flag in ("nsw", "nuw", "exact", "nneg"):
        if has_flag(op, flag):
            row = _promising(row, flag, word, widths[0], widths[-1])
    return row


def _comparison(predicate: str, bits: int) -> Row:
    def value(n: Numbers, a: Any, b: Any) -> Any:
        if predicate[0] == "u":
            a, b = n.unsigned(a, bits), n.unsigned(b, bits)
        return n.choose(n.compare(a, relation_of(predicate), b), -1, 0)

    return Row(value, stays_in_range=True)


def _cast(word: str, source: int, target: int) -> Row:
    if _CASTS[word]:
        return Row(lambda n, a: n.unsigned(a, source), stays_in_range=target > source)
    return Row(lambda n, a: a, stays_in_range=target >= source)


def _promising(row: Row, flag: str, word: str, source: int, target: int) -> Row:
    """A flag is a promise, and the result is poison where it is broken."""

    def kept(n: Numbers, *operands: Any) -> Any:
        if flag == "nsw":  # No signed wrap.
            return n.fits(row.value(n, *operands), target)
        if flag == "nneg":  # Not negative.
            return n.at_most(0, operands[0])
        plain = [n.unsigned(operand, source) for operand in operands]
        if flag == "nuw":  # No unsigned wrap.
            return n.within(row.value(n, *plain), 0, (1 << target) - 1)
        # `exact`: the division, or the shift to the right, leaves no remainder.
        a, b = plain if word == "divui" else operands
        size = n.most(b, -b) if word in ("divsi", "divui") else n.power(b, source)
        return n.equal(n.mod(a, size), 0)

    def poison(n: Numbers, *operands: Any) -> Any:
        broken = n.no(kept(n, *operands))
        return n.any(row.poison(n, *operands), broken) if row.poison else broken

    return replace(row, poison=poison, stays_in_range=row.stays_in_range or flag == "nsw")


def _strides(sizes: Sequence[Any], count: int) -> list[Any]:
    """How far one step along each of `count` axes goes. The outermost size plays no part."""
    inner = sizes[len(sizes) - count + 1 :]
    return [math.prod(inner[axis:]) for axis in range(count)]


def _delinearize(op: Op) -> Row:
    """The digits of a number in a mixed base. The first digit takes all that is left over."""

    def value(n: Numbers, *operands: Any) -> list[Any]:
        x, strides = operands[0], _strides(basis(op, operands), len(op.results))
        rests = [x, *(n.mod(x, stride) for stride in strides[:-1])]
        return [n.floor(rest, stride) for rest, stride in zip(rests, strides, strict=True)]

    def undefined(n: Numbers, *operands: Any) -> Any:
        return n.any(*(n.less(size, 1) for size in basis(op, operands)))

    return Row(value, undefined, stays_in_range=True)


def _linearize(op: Op) -> Row:
    """The number that has these digits. `disjoint` promises that each is below its size."""
    count = index_count(op)

    def value(n: Numbers, *operands: Any) -> Any:
        strides = _strides(basis(op, operands), count)
        return sum(digit * stride for digit, stride in zip(operands, strides, strict=False))

    def poison(n: Numbers, *operands: Any) -> Any:
        # Pair them from the right, since the first digit may have no size.
        pairs = zip(reversed(operands[:count]), reversed(basis(op, operands)), strict=False)
        return n.no(n.all(*(n.within(digit, 0, size - 1) for digit, size in pairs)))

    return Row(value, poison=poison if op.attributes["disjoint"] else None, overflows=True)


def values_of(row: Row, n: Numbers, operands: Sequence[Any]) -> list[Any]:
    """One value for each result, not yet wrapped."""
    value = row.value(n, *operands)
    return value if isinstance(value, list) else [value]
