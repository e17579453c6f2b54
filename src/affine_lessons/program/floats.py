"""What the ops on floats compute. Unless on constants, a proof treats each as unknown."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from affine_lessons.expr import Error
from affine_lessons.mlir import Op, arith, types
from affine_lessons.program.rows import relation_of
from affine_lessons.smt import INTEGERS

# The bits of precision, and the largest exponent.
_FORMATS = {"f16": (11, 15), "bf16": (8, 127), "f32": (24, 127), "f64": (53, 1023)}
_ROUNDINGS: dict[str, Callable[[Any], int]] = {
    "to_nearest_even": round,
    "downward": math.floor,
    "upward": math.ceil,
    "toward_zero": math.trunc,
    "to_nearest_away": lambda x: math.trunc(x + (0.5 if x > 0 else -0.5)),
}


def rounded(number: float, type_: str, mode: str = "to_nearest_even") -> float:
    """A float of this type. An integer is rounded once, not by way of an f64."""
    if type_ not in _FORMATS:
        raise Error(f"the interpreter computes with {', '.join(_FORMATS)}, not {type_}")
    is_float = isinstance(number, float)
    if number == 0 or (is_float and (type_ == "f64" or not math.isfinite(number))):
        return float(number)
    (precision, top), sign = _FORMATS[type_], 1 if number > 0 else -1
    exponent = math.frexp(number)[1] if is_float else int(number).bit_length()
    # The last bit that is kept is worth 2**last. Near zero that stops falling, so bits are lost.
    last = max(exponent, 2 - top) - precision
    scaled = math.ldexp(number, -last) if is_float else Fraction(number) / Fraction(2) ** last
    digits = abs(_ROUNDINGS[mode](scaled))
    if digits.bit_length() + last <= top + 1:
        return sign * math.ldexp(digits, last)
    # It is too large. Rounding toward zero gives the largest finite float, and all else infinity.
    stops_short = mode in ("toward_zero", "downward" if sign > 0 else "upward")
    return sign * (math.ldexp(2**precision - 1, top + 1 - precision) if stops_short else math.inf)


def _unless_nan(pick: Callable[..., float], nan_wins: bool) -> Callable[..., float]:
    """`min` or `max`, to which -0.0 is below 0.0."""

    def choose(a: float, b: float) -> float:
        if math.isnan(a) or math.isnan(b):
            return math.nan if nan_wins else b if math.isnan(a) else a
        return pick(a, b, key=lambda x: (x, math.copysign(1, x)))

    return choose


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)  # 0 * inf is NaN, as 0 / 0 is.


def _power(a: float, b: float) -> float:
    """Where Python raises an error, C gives an infinity, which an odd power may make negative."""
    sign = math.copysign(1, a) if b % 2 == 1 else 1
    try:
        return sign * math.inf if a == 0 and b < 0 else math.pow(a, b)
    except OverflowError:
        return sign * math.inf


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
    "math.powf": _power,
    "math.absf": abs,
    "math.log": lambda x: math.log(x) if x else -math.inf,
    **{f"math.{name}": getattr(math, name) for name in ("sqrt", "exp", "sin", "cos", "tanh")},
}


def float_function(op: Op) -> Callable[..., Any] | None:
    """What a scalar op on floats computes, with None for poison; or None for any other op."""
    kinds = [value.type for value in (*op.operands, *op.results)]
    if not all(map(types.is_scalar, kinds)) or not any(map(types.is_float, kinds)):
        return None
    if op.name == "arith.constant" and (value := op.attributes["value"]) is not None:
        return lambda: rounded(value, op.result.type)
    if op.name in FLOATS:
        return _arithmetic(op)
    if op.name == "arith.cmpf":
        return lambda a, b: -1 if _holds(op.attributes["predicate"], a, b) else 0
    return _cast(op) if op.name in arith.CASTS else None


def _arithmetic(op: Op) -> Callable[..., float]:
    exact, type_ = FLOATS[op.name], op.result.type

    def compute(*operands: float) -> float:
        try:
            return rounded(exact(*operands), type_)
        except ValueError:
            return math.nan
        except OverflowError:
            return math.inf

    return compute


def _holds(predicate: str, a: float, b: float) -> bool:
    if math.isnan(a) or math.isnan(b):  # "Unordered": only the predicates with a u hold.
        return predicate[0] == "u" or predicate == "true"
    if predicate in ("true", "false", "ord", "uno"):
        return predicate in ("true", "ord")
    return bool(INTEGERS.compare(a, relation_of(predicate), b))


def _cast(op: Op) -> Callable[[Any], Any]:
    source, target = types.width(op.operands[0].type), types.width(op.result.type)
    is_unsigned = op.name in ("arith.uitofp", "arith.fptoui")
    modes = [mode for mode in _ROUNDINGS if arith.has_flag(op, mode)]

    def cast(value: Any) -> Any:
        if target:
            low, high = (0, 2**target - 1) if is_unsigned else types.signed_range(target)
            return types.wrap(int(value), target) if low - 1 < value < high + 1 else None
        if source and is_unsigned:
            if value < 0 and arith.has_flag(op, "nneg"):
                return None
            value = INTEGERS.unsigned(value, source)
        return rounded(value, op.result.type, *modes)

    return cast
