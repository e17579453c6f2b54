"""What the package must be told about an operation, and the checks that most of them share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar

from affine_lessons.expr import Error
from affine_lessons.mlir import types
from affine_lessons.mlir.dialects.reader import Draft, Reader
from affine_lessons.mlir.dialects.writer import Writer
from affine_lessons.mlir.ops import Block, Op, Region, Value, require


class Syntax:
    """How one family of operations is read, written and verified."""

    is_pure: ClassVar[bool] = False  # It has no effect, so it may go when nothing uses it.
    least_operands: ClassVar[int] = 0
    result_count: ClassVar[int | None] = 1  # None: any number.
    region_count: ClassVar[int | None] = 0

    def read(self, reader: Reader, op: Draft) -> list[str]:
        """Fill in `op` from the text after its name, and return the types of its results."""
        raise NotImplementedError

    def write(self, writer: Writer, op: Op) -> str:
        """The op's text, from its name on."""
        raise NotImplementedError

    def verify(self, op: Op) -> None:
        """Raise an error if the op is malformed. The counts above are checked before this.

        Look only at its name, attributes, types and regions: one answer serves all ops alike.
        """


KNOWN: dict[str, Syntax] = {}
# The `math` ops that are functions of their operands, whether or not we know which.
_MATH = """absf absi acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh ctlz ctpop
cttz erf erfc exp exp2 expm1 floor fma fpowi isfinite isinf isnan isnormal log log10 log1p log2 powf
round roundeven rsqrt sin sinh sqrt tan tanh trunc"""
_PURE_MATH = frozenset(f"math.{word}" for word in _MATH.split())


def known(*names: str) -> Callable[[type[Syntax]], type[Syntax]]:
    """Marks a class as the syntax of these ops."""

    def register(family: type[Syntax]) -> type[Syntax]:
        KNOWN.update(dict.fromkeys(names, family()))
        return family

    return register


def in_dialect(dialect: str, words: str) -> list[str]:
    return [f"{dialect}.{word}" for word in words.split()]


def is_pure(op: Op) -> bool:
    return op.name in KNOWN and KNOWN[op.name].is_pure


def is_math(op: Op) -> bool:
    """Is it a function of its operands? An audit says so of the ops that a test has made up."""
    is_listed = op.name.strip('"') in _PURE_MATH or op.attributes.get("is_made_up", False)
    return is_listed and len(op.results) == 1 and not op.regions


def types_of(values: Sequence[Value]) -> list[str]:
    return [value.type for value in values]


def require_types(op: Op, what: str, values: Sequence[Value], wanted: Sequence[str]) -> None:
    found = [value.type for value in values]
    if found != wanted and (len(found) != len(wanted) or not all(map(types.same, found, wanted))):
        message = f"{op.name} needs {what} of type ({', '.join(wanted)}), not ({', '.join(found)})"
        raise Error(message, op.place)


def require_block(op: Op, region: Region, arguments: Sequence[str], terminator: str) -> Block:
    """The one block of a region, which takes these arguments and ends in this op."""
    require(len(region) == 1, op, "needs a region of exactly one block")
    block = region[0]
    require_types(op, "block arguments", block.arguments, arguments)
    require(block.ops and block.ops[-1].name == terminator, op, f"needs {terminator} at its end")
    return block


def require_body(
    op: Op, region: Region, arguments: Sequence[str], terminator: str, yields: Sequence[Value]
) -> None:
    """As `require_block`, and the terminator hands over values of the types of `yields`."""
    end = require_block(op, region, arguments, terminator).ops[-1]
    require_types(end, "operands", end.operands, types_of(yields))
