"""What the `arith` and `math` ops compute.

An integer of any width is held as its signed value, so the i1 `true` is -1.
"""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from affine_lessons.ir import types
from affine_lessons.ir.conditions import RELATIONS
from affine_lessons.ir.dialects import arith
from affine_lessons.ir.errors import Error, IndexOverflow, Undefined
from affine_lessons.ir.ops import Op


class Poison(NamedTuple):
    """A value without a meaning. It spreads through arithmetic, and is an error once observed."""

    error: Error


def poison(reason: str, op: Op) -> Poison:
    return Poison(Undefined(reason, op.place))


def overflow(what: str, op: Op) -> Poison:
    kind = IndexOverflow if op.result.type == types.INDEX else Undefined
    return Poison(kind(f"{what} overflows {op.result.type}", op.place))


def truncated(a: int, b: int) -> int:
    """Division as in C: rounded toward zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


SIGNED: dict[str, Callable[[int, int], int]] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.divsi": truncated,
    "arith.remsi": lambda a, b: a - b * truncated(a, b),
    "arith.floordivsi": operator.floordiv,
    "arith.ceildivsi": lambda a, b: -(-a // b),
    "arith.minsi": min,
    "arith.maxsi": max,
    "arith.andi": operator.and_,
    "arith.ori": operator.or_,
    "arith.xori": operator.xor,
    "arith.shli": operator.lshift,
    "arith.shrsi": operator.rshift,
}
# An unsigned op is its signed twin, applied to the operands read as unsigned.
UNSIGNED = {
    f"arith.{name}ui": SIGNED[f"arith.{name}si"] for name in ("div", "rem", "ceildiv", "min", "max")
} | {"arith.shrui": operator.rshift}
_ORDER = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def relation_of(predicate: str) -> str:
    """`slt`, `ult` and `olt` are all `<`."""
    return _ORDER[predicate[-2:]]


def _unless_nan(pick: Callable[[float, float], float], nan_wins: bool) -> Callable[..., float]:
    def choose(a: float, b: float) -> float:
        if math.isnan(a) or math.isnan(b):
            return math.nan if nan_wins else b if math.isnan(a) else a
        return pick(a, b, key=lambda x: (x, math.copysign(1, x)))  # type: ignore[call-arg]

    return choose


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)  # 0 * inf is NaN, as 0 / 0 is.


FLOATS: dict[str, Callable[..., float]] = {
    "arith.addf": operator.add,
    "arith.subf": operator.sub,
    "arith.mulf": operator.mul,
    "arith.divf": _divide,
    "arith.remf": math.fmod,
    "arith.negf": operator.neg,
    "arith.maximumf": _unless_nan(max, nan_wins=True),
    "arith.minimumf": _unless_nan(min, nan_wins=True),
    "arith.maxnumf": _unless_nan(max, nan_wins=False),
    "arith.minnumf": _unless_nan(min, nan_wins=False),
    "math.powf": math.pow,
    "math.absf": abs,
    "math.log": lambda x: math.log(x) if x else -math.inf,
    **{f"math.{name}": getattr(math, name) for name in ("sqrt", "exp", "sin", "cos", "tanh")},
}
_PACKING = {"f16": "e", "f32": "f", "f64": "d"}


def rounded(number: float, type_: str) -> float:
    """The nearest float of this type."""
    if type_ not in _PACKING:
        raise Error(f"the interpreter computes with f16, f32 and f64, not {type_}")
    try:
        return float(struct.unpack(_PACKING[type_], struct.pack(_PACKING[type_], number))[0])
    except (OverflowError, struct.error):
        return math.inf if number > 0 else -math.inf


def meaning(op: Op, index_wraps: bool = True) -> Callable[..., Any] | None:
    """The function that a scalar op computes, or None if it is no such op.

    Passes assume that `index` never overflows. Without `index_wraps`, overflow gives poison.
    """
    if not all(types.width(v.type) or types.is_float(v.type) for v in op.operands + op.results):
        return None
    if op.name in SIGNED or op.name in UNSIGNED:
        return _integer(op, index_wraps)
    if op.name in FLOATS:
        return _float(op)
    if op.name in arith.PREDICATES:
        return _comparison(op)
    return _cast(op) if op.name in arith.CASTS else None


def bits_of(type_: str) -> int:
    bits = types.width(type_)
    assert bits
    return bits


def _integer(op: Op, index_wraps: bool) -> Callable[[int, int], int | Poison]:
    type_, bits = op.result.type, bits_of(op.result.type)
    (low, high), size = types.signed_range(bits), 1 << bits
    is_unsigned, is_shift, divides = (
        op.name in UNSIGNED,
        ".sh" in op.name,
        op.name in arith.DIVISIONS,
    )
    exact = UNSIGNED[op.name] if is_unsigned else SIGNED[op.name]
    no_signed_wrap = arith.has_flag(op, "nsw") or (type_ == types.INDEX and not index_wraps)
    no_unsigned_wrap, no_remainder = arith.has_flag(op, "nuw"), arith.has_flag(op, "exact")

    def compute(a: int, b: int) -> int | Poison:
        if divides and (b == 0 or (a == low and b == -1 and not is_unsigned)):
            raise Undefined(f"{op.name} divides {a} by {b}", op.place)
        if is_shift and not 0 <= b < bits:
            return poison(f"{op.name} shifts {type_} by {b}", op)
        if is_unsigned:
            a, b = a % size, b % size
        if no_remainder and a % (1 << b if is_shift else b):
            return poison(f"{op.name} is marked exact, but leaves a remainder", op)
        if no_unsigned_wrap and not 0 <= exact(a % size, b % size) < size:
            return poison(f"{op.name} of {a} and {b} overflows unsigned {type_}", op)
        result = exact(a, b)
        if low <= result <= high:
            return result
        if no_signed_wrap and not is_unsigned:
            return overflow(f"{op.name} of {a} and {b}", op)
        return types.wrap(result, bits)

    return compute


def _float(op: Op) -> Callable[..., float]:
    exact, type_ = FLOATS[op.name], op.result.type

    def compute(*operands: float) -> float:
        try:
            return rounded(exact(*operands), type_)
        except ValueError:
            return math.nan
        except OverflowError:
            return math.inf

    return compute


def _comparison(op: Op) -> Callable[[Any, Any], int]:
    predicate = op.attributes["predicate"]
    if op.name == "arith.cmpi":
        holds, size = RELATIONS[relation_of(predicate)], 1 << bits_of(op.operands[0].type)
        if predicate[0] == "u":
            return lambda a, b: -holds(a % size, b % size)
        return lambda a, b: -holds(a, b)

    def compare(a: float, b: float) -> int:
        if math.isnan(a) or math.isnan(b):  # "Unordered": only the predicates with a u hold.
            return -int(predicate[0] == "u" or predicate == "true")
        if predicate[-2:] not in _ORDER:
            return -(predicate in ("true", "ord"))
        return -int(RELATIONS[relation_of(predicate)](a, b))

    return compare


def _cast(op: Op) -> Callable[[Any], Any]:
    source, target = op.operands[0].type, op.result.type
    source_bits, target_bits = types.width(source), types.width(target)
    is_unsigned = "ui" in op.name

    def cast(value: Any) -> Any:
        if source_bits and is_unsigned:
            value %= 1 << source_bits
        if not target_bits:
            return rounded(value, target)
        low, high = (0, 2**target_bits - 1) if is_unsigned else types.signed_range(target_bits)
        if not source_bits and not low - 1 < value < high + 1:
            return poison(f"{value} does not fit {target}", op)
        return types.wrap(int(value), target_bits)

    return cast
