"""Scalar arithmetic: the `arith` dialect, and the few `math` ops that numeric kernels use."""

from __future__ import annotations

from affine_lessons.ir import types
from affine_lessons.ir.dialects.syntax import Syntax, known, require_types
from affine_lessons.ir.ops import Op, require
from affine_lessons.ir.syntax.reader import Reader
from affine_lessons.ir.syntax.scanner import CLOSERS
from affine_lessons.ir.syntax.writer import Writer, join


def _names(dialect: str, words: str) -> list[str]:
    return [f"{dialect}.{word}" for word in words.split()]


DIVISIONS = _names("arith", "divsi divui remsi remui floordivsi ceildivsi ceildivui")
INTEGER_BINARY = DIVISIONS + _names(
    "arith", "addi subi muli minsi maxsi minui maxui andi ori xori shli shrsi shrui"
)
FLOAT_BINARY = _names("arith", "addf subf mulf divf remf maximumf minimumf maxnumf minnumf")
FLOAT_BINARY += ["math.powf"]
FLOAT_UNARY = ["arith.negf", *_names("math", "sqrt exp log absf sin cos tanh")]
# Each cast, with the kinds of type that it goes from and to.
CASTS = {
    **dict.fromkeys(_names("arith", "index_cast index_castui extsi extui trunci"), "ii"),
    **dict.fromkeys(_names("arith", "sitofp uitofp"), "if"),
    **dict.fromkeys(_names("arith", "fptosi fptoui"), "fi"),
    **dict.fromkeys(_names("arith", "extf truncf"), "ff"),
}
INTEGER_OPS = {*INTEGER_BINARY, *CASTS, "arith.cmpi", "arith.select"}  # May work on integers.
# In the order of the numbers that stand for them in generic form.
PREDICATES = {
    "arith.cmpi": "eq ne slt sle sgt sge ult ule ugt uge",
    "arith.cmpf": "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
}


def _read_tail(reader: Reader, op: Op) -> str:
    """Flags such as `overflow<nsw>`, any attributes, and `: type`."""
    start = reader.start
    while reader.at_word() and "." not in reader.token:
        reader.advance()
        if reader.token == "<":
            reader.bracketed()
    if reader.start != start:
        op.attributes = {**op.attributes, "flags": reader.since(start)}
    op.extra = reader.extra()
    reader.expect(":")
    return reader.type()


def _tail(op: Op) -> str:
    return join(op.attributes.get("flags", ""), op.extra, ":", op.operands[-1].type)


def has_flag(op: Op, flag: str) -> bool:
    return flag in op.attributes.get("flags", "")


def _require_kind(op: Op, type_: str, kind: str) -> None:
    fits = types.width(type_) if kind == "i" else types.is_float(type_)
    if not fits and (types.is_scalar(type_) or types.memref(type_)):
        require(False, op, f"needs {'an integer' if kind == 'i' else 'a float'} type, not {type_}")


@known("arith.constant")
class Constant(Syntax):
    """`literal` is the text. `value` is the number, or None for such as `dense<...>`."""

    is_pure = True

    def read(self, reader: Reader, op: Op) -> list[str]:
        op.extra = reader.extra()
        return [read_literal(reader, op)]

    def write(self, writer: Writer, op: Op) -> str:
        literal = op.attributes["literal"]
        is_typed = literal in ("true", "false") or op.attributes.get("is_typed")
        type_ = "" if is_typed else f": {op.result.type}"
        return join(op.name, op.extra, literal, type_)


def read_literal(reader: Reader, op: Op) -> str:
    start = reader.start
    if reader.token in ("true", "false"):
        op.attributes = {"literal": reader.token, "value": -(reader.advance() == "true")}
        return types.BOOL
    reader.accept("-")
    if not reader.token[:1].isalnum() and reader.token[:1] != "#":
        reader.unexpected("a constant")
    digits = reader.advance()
    if reader.token in CLOSERS and not digits[0].isdigit():
        reader.bracketed()
    literal = reader.since(start)
    if digits[0] == "#" and reader.token != ":":  # An alias, whose text holds the type.
        op.attributes = {"literal": literal, "value": None, "is_typed": True}
        return types.UNKNOWN
    type_ = reader.type() if reader.accept(":") else "f64" if "." in digits else "i64"
    is_number = types.is_scalar(type_) or digits[0].isdigit()
    value = _number(reader, literal.replace(" ", ""), type_, start) if is_number else None
    op.attributes = {"literal": literal, "value": value}
    return type_


def _number(reader: Reader, literal: str, type_: str, offset: int) -> int | float | None:
    bits = types.width(type_)
    if not literal.lstrip("-")[0].isdigit() or not (bits or types.is_float(type_)):
        reader.fail(f"{literal[:40]} is not a constant of type {type_}", offset)
    if bits is None:
        if "." not in literal and "0x" not in literal:
            reader.fail(f"a float needs a decimal point: write {literal[:40]}.0", offset)
        return None if "0x" in literal else float(literal)
    if "." in literal:
        reader.fail(f"{literal[:40]} is not an integer, as {type_} needs", offset)
    low, high = types.signed_range(bits)
    high = high if type_ == types.INDEX else 2 * high + 1  # 255 is a way to write the i8 -1.
    number = int(literal, 16 if "0x" in literal else 10) if len(literal) < 2000 else high + 1
    if not low <= number <= high:
        reader.fail(f"this number is too large for {type_}", offset)
    return types.wrap(number, bits)


@known(*INTEGER_BINARY, *FLOAT_BINARY, *FLOAT_UNARY)
class Arithmetic(Syntax):
    """Operands and result have one type."""

    is_pure = True

    def read(self, reader: Reader, op: Op) -> list[str]:
        operands = reader.one_or_more(reader.use)
        type_ = _read_tail(reader, op)
        op.operands = reader.typed(operands, [type_] * len(operands))
        return [type_]

    def write(self, writer: Writer, op: Op) -> str:
        return f"{op.name} {writer.names(op.operands)} {_tail(op)}"

    def verify(self, op: Op) -> None:
        count = 1 if op.name in FLOAT_UNARY else 2
        require_types(op, "operands", op.operands, [op.result.type] * count)
        _require_kind(op, op.result.type, "i" if op.name in INTEGER_BINARY else "f")


@known(*PREDICATES)
class Compare(Syntax):
    is_pure, least_operands = True, 2

    def read(self, reader: Reader, op: Op) -> list[str]:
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
        _require_kind(op, type_, op.name[-1])
        if types.is_scalar(type_):
            require_types(op, "a result", op.results, [types.BOOL])


@known("arith.select")
class Select(Syntax):
    is_pure, least_operands = True, 3

    def read(self, reader: Reader, op: Op) -> list[str]:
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

    def read(self, reader: Reader, op: Op) -> list[str]:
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
        _require_kind(op, source, CASTS[op.name][0])
        _require_kind(op, target, CASTS[op.name][1])
        growth = (types.width(target) or 0) - (types.width(source) or 0)
        fits = {"arith.extsi": growth > 0, "arith.extui": growth > 0, "arith.trunci": growth < 0}
        right_index = [source, target].count(types.INDEX) == ("index" in op.name)
        require(right_index and fits.get(op.name, True), op, f"cannot turn {source} into {target}")
