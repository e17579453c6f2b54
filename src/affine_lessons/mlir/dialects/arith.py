"""Scalar arithmetic: the `arith` dialect, and the few `math` ops that numeric kernels use."""

from __future__ import annotations

import struct
from typing import Any, NamedTuple

from affine_lessons.expr import CLOSERS, QUOTED, limits
from affine_lessons.mlir import types
from affine_lessons.mlir.dialects.reader import Draft, Reader
from affine_lessons.mlir.dialects.syntax import Syntax, in_dialect, known, require_types
from affine_lessons.mlir.dialects.writer import Writer, join
from affine_lessons.mlir.ops import Op, require

DIVISIONS = in_dialect("arith", "divsi divui remsi remui floordivsi ceildivsi ceildivui")
INTEGER_BINARY = DIVISIONS + in_dialect(
    "arith", "addi subi muli minsi maxsi minui maxui andi ori xori shli shrsi shrui"
)
FLOAT_BINARY = in_dialect("arith", "addf subf mulf divf remf maximumf minimumf maxnumf minnumf")
FLOAT_BINARY += ["math.powf"]
FLOAT_UNARY = ["arith.negf", *in_dialect("math", "sqrt exp log absf sin cos tanh")]
INTEGER, FLOAT = "an integer", "a float"  # The two kinds of type, as a message names them.


class Conversion(NamedTuple):
    source: str
    target: str
    change: str = ""  # "wider", "narrower", or "index" if just one of the two types is that.


CASTS = {
    **dict.fromkeys(
        in_dialect("arith", "index_cast index_castui") + in_dialect("index", "casts castu"),
        Conversion(INTEGER, INTEGER, "index"),
    ),
    **dict.fromkeys(in_dialect("arith", "extsi extui"), Conversion(INTEGER, INTEGER, "wider")),
    **dict.fromkeys(in_dialect("arith", "sitofp uitofp"), Conversion(INTEGER, FLOAT)),
    **dict.fromkeys(in_dialect("arith", "fptosi fptoui"), Conversion(FLOAT, INTEGER)),
    "arith.trunci": Conversion(INTEGER, INTEGER, "narrower"),
    "arith.extf": Conversion(FLOAT, FLOAT, "wider"),
    "arith.truncf": Conversion(FLOAT, FLOAT, "narrower"),
}
# In the order of the numbers that stand for them in generic form.
PREDICATES = {
    "arith.cmpi": "eq ne slt sle sgt sge ult ule ugt uge",
    "arith.cmpf": "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
}


# Flags, in the order in which they are written. A rounding mode's number is its place in the list.
ROUNDING = "to_nearest_even downward upward toward_zero to_nearest_away"
FAST_MATH = "reassoc nnan ninf nsz arcp contract afn"
_FLOAT_OPS = [*FLOAT_BINARY, *FLOAT_UNARY, *in_dialect("arith", "cmpf extf truncf")]
_FLAGS = [  # The keyword whose brackets hold them (if any), the words, the ops that take them.
    ("", "exact", in_dialect("arith", "divsi divui shrsi shrui")),
    ("", "nneg", in_dialect("arith", "extui uitofp index_castui")),  # Newer than MLIR 22.
    ("", ROUNDING, ["arith.truncf"]),
    ("overflow", "nsw nuw", in_dialect("arith", "addi subi muli shli trunci")),
    ("fastmath", FAST_MATH, _FLOAT_OPS),
]


def read_flags(reader: Reader, op: Draft) -> frozenset[str]:
    """Such as `exact` or `overflow<nsw, nuw>`. `fastmath<fast>` gives the seven that it means."""
    if not reader.at_word():
        return frozenset()
    found: set[str] = set()
    for keyword, words, names in _FLAGS:
        if op.name in names and keyword and reader.accept(keyword):
            found |= read_flag_list(reader, keyword)
        elif op.name in names and not keyword and reader.token in words.split():
            found.add(reader.advance())
    if reader.at_word() and "." not in reader.token:
        reader.fail(f"{op.name} takes no flag '{reader.token[:QUOTED]}' here")
    return frozenset(found)


def read_flag_list(reader: Reader, keyword: str) -> set[str]:
    words = "none nsw nuw" if keyword == "overflow" else f"none {FAST_MATH} fast"
    found = set(reader.list_of(lambda: reader.one_of(words, "a flag"), "<")) - {"none"}
    return set(FAST_MATH.split()) if "fast" in found else found


def _write_flags(op: Op) -> str:
    if not op.attributes.get("flags"):
        return ""
    texts = []
    for keyword, words, _ in _FLAGS:
        if chosen := [word for word in words.split() if has_flag(op, word)]:
            listed = "fast" if chosen == FAST_MATH.split() else ", ".join(chosen)
            texts.append(f"{keyword}<{listed}>" if keyword else listed)
    return " ".join(texts)


def flags_of(name: str) -> set[str]:
    """The flags that an op of this name may have."""
    return {word for _, words, names in _FLAGS if name in names for word in words.split()}


def has_flag(op: Op, flag: str) -> bool:
    return flag in op.attributes.get("flags", ())


def _read_tail(reader: Reader, op: Draft) -> str:
    """Flags, any attributes, and `: type`."""
    op.attributes = {**op.attributes, "flags": read_flags(reader, op)}
    op.extra = reader.extra()
    return reader.colon_type()


def _tail(op: Op) -> str:
    return join(_write_flags(op), op.extra, ":", op.operands[-1].type)


def _require_kind(op: Op, type_: str, kind: str) -> None:
    """A vector or a tensor is not looked into."""
    fits = types.width(type_) if kind == INTEGER else types.is_float(type_)
    if not fits and (types.is_scalar(type_) or types.memref(type_)):
        require(False, op, f"needs {kind} type, not {type_}")


@known("arith.constant")
class Constant(Syntax):
    """`literal` is the text. `value` is the number, or None for such as `dense<...>`.

    `is_typed`: the literal is an alias, whose text already ends in the type.
    """

    is_pure = True

    def read(self, reader: Reader, op: Draft) -> list[str]:
        op.extra = reader.extra()
        return [read_literal(reader, op)]

    def write(self, writer: Writer, op: Op) -> str:
        literal = op.attributes["literal"]
        is_typed = literal in ("true", "false") or op.attributes.get("is_typed")
        type_ = "" if is_typed else f": {op.result.type}"
        return join(op.name, op.extra, literal, type_)


def read_literal(reader: Reader, op: Draft) -> str:
    """Give the op its attributes, and return the constant's type."""
    alias = reader.token if reader.token in reader.alias_starts else ""
    attributes, type_ = reader.resolved(lambda: _literal(reader))
    op.attributes = {**attributes, "literal": alias, "is_typed": True} if alias else attributes
    return type_


def _literal(reader: Reader) -> tuple[dict[str, Any], str]:
    start = reader.start
    if reader.token in ("true", "false"):
        word = reader.advance()
        return {"literal": word, "value": -1 if word == "true" else 0}, types.BOOL
    reader.accept("-")
    if not reader.token[:1].isalnum() and reader.token[:1] != "#":
        reader.unexpected("a constant")
    digits = reader.advance()
    if reader.token in CLOSERS and not digits[0].isdigit():
        reader.bracketed()
    literal = reader.since(start)
    if digits[0] == "#" and "." not in digits:
        reader.fail(f"{digits} is not defined as a constant above this line", start)
    type_ = reader.type() if reader.accept(":") else "f64" if "." in digits else "i64"
    is_number = types.is_scalar(type_) or digits[0].isdigit()
    value = _number(reader, literal.replace(" ", ""), type_, start) if is_number else None
    return {"literal": literal, "value": value}, type_


def _from_bits(bits: int, type_: str) -> float | None:
    """MLIR prints a float as its bits where decimals would be long, or there are none."""
    if type_ == "bf16":  # The upper half of an f32.
        bits, type_ = bits << 16, "f32"
    code = {"f16": ">e", "f32": ">f", "f64": ">d"}.get(type_)
    return struct.unpack(code, bits.to_bytes(struct.calcsize(code)))[0] if code else None


def _number(reader: Reader, literal: str, type_: str, offset: int) -> int | float | None:
    bits = types.width(type_)
    if not literal.lstrip("-")[0].isdigit() or not (bits or types.is_float(type_)):
        reader.fail(f"{literal[:QUOTED]} is not a constant of type {type_}", offset)
    if bits is None:
        if "." not in literal and "0x" not in literal:
            reader.fail(f"a float needs a decimal point: write {literal[:QUOTED]}.0", offset)
        if "0x" not in literal:
            return float(literal)
        if literal[0] == "-" or int(literal, 16) >> types.float_width(type_):
            reader.fail(f"{literal[:QUOTED]} is not the bit pattern of an {type_}", offset)
        return _from_bits(int(literal, 16), type_)
    if "." in literal:
        reader.fail(f"{literal[:QUOTED]} is not an integer, as {type_} needs", offset)
    low, high = types.literal_range(type_)
    base = 16 if "0x" in literal else 10
    if len(literal) > limits.NUMBER_CHARACTERS or not low <= (number := int(literal, base)) <= high:
        reader.fail(f"this number is too large for {type_}", offset)
    return types.wrap(number, bits)


@known(*INTEGER_BINARY, *FLOAT_BINARY, *FLOAT_UNARY)
class Arithmetic(Syntax):
    """Operands and result have one type."""

    is_pure = True

    def read(self, reader: Reader, op: Draft) -> list[str]:
        operands = reader.one_or_more(reader.use)
        type_ = _read_tail(reader, op)
        op.operands = reader.typed(operands, [type_] * len(operands))
        return [type_]

    def write(self, writer: Writer, op: Op) -> str:
        return f"{op.name} {writer.names(op.operands)} {_tail(op)}"

    def verify(self, op: Op) -> None:
        count = 1 if op.name in FLOAT_UNARY else 2
        require_types(op, "operands", op.operands, [op.result.type] * count)
        _require_kind(op, op.result.type, INTEGER if op.name in INTEGER_BINARY else FLOAT)


@known(*PREDICATES)
class Compare(Syntax):
    is_pure, least_operands = True, 2

    def read(self, reader: Reader, op: Draft) -> list[str]:
        predicate = reader.token.strip('"')  # It was quoted in 2020.
        if predicate not in PREDICATES[op.name].split():
            reader.unexpected(f"a predicate ({PREDICATES[op.name]})")
        reader.advance()
        reader.expect(",")
        op.attributes = {"predicate": predicate}
        operands = reader.one_or_more(reader.use)
        type_ = _read_tail(reader, op)
        op.operands = reader.typed(operands, [type_] * len(operands))
        return [types.BOOL if types.is_scalar(type_) else types.UNKNOWN]

    def write(self, writer: Writer, op: Op) -> str:
        return f"{op.name} {op.attributes['predicate']}, {writer.names(op.operands)} {_tail(op)}"

    def verify(self, op: Op) -> None:
        type_ = op.operands[0].type
        require_types(op, "operands", op.operands, [type_] * 2)
        _require_kind(op, type_, INTEGER if op.name == "arith.cmpi" else FLOAT)
        if types.is_scalar(type_):
            require_types(op, "a result", op.results, [types.BOOL])


@known("arith.select")
class Select(Syntax):
    is_pure, least_operands = True, 3

    def read(self, reader: Reader, op: Draft) -> list[str]:
        operands = reader.one_or_more(reader.use)
        condition, type_ = types.BOOL, _read_tail(reader, op)
        if reader.accept(","):
            condition, type_ = type_, reader.type()
        op.operands = reader.typed(operands, [condition, type_, type_])
        return [type_]

    def write(self, writer: Writer, op: Op) -> str:
        condition = op.operands[0].type
        shown = "" if condition == types.BOOL else condition + ","
        return join(op.name, writer.names(op.operands), op.extra, ":", shown, op.result.type)

    def verify(self, op: Op) -> None:
        condition = types.BOOL if types.is_scalar(op.result.type) else types.UNKNOWN
        require_types(op, "operands", op.operands, [condition, op.result.type, op.result.type])


@known(*CASTS)
class Cast(Syntax):
    is_pure, least_operands = True, 1

    def read(self, reader: Reader, op: Draft) -> list[str]:
        operand = reader.use()
        op.operands = reader.typed([operand], [_read_tail(reader, op)])
        reader.expect("to")
        return [reader.type()]

    def write(self, writer: Writer, op: Op) -> str:
        return f"{op.name} {writer.names(op.operands)} {_tail(op)} to {op.result.type}"

    def verify(self, op: Op) -> None:
        require(len(op.operands) == 1, op, "takes one operand")
        source, target = op.operands[0].type, op.result.type
        if not (types.is_scalar(source) and types.is_scalar(target)):
            return
        cast = CASTS[op.name]
        _require_kind(op, source, cast.source)
        _require_kind(op, target, cast.target)
        old, new = (types.width(each) or types.float_width(each) for each in (source, target))
        fits = {"wider": new > old, "narrower": new < old}.get(cast.change, True)
        fits &= [source, target].count(types.INDEX) == (1 if cast.change == "index" else 0)
        require(fits, op, f"cannot turn {source} into {target}")
