"""Structured control flow: loops and branches whose bounds and conditions are any values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from affine_lessons.mlir import types
from affine_lessons.mlir.dialects.reader import Draft, Reader
from affine_lessons.mlir.dialects.syntax import (
    Syntax,
    known,
    require_block,
    require_body,
    require_types,
    types_of,
)
from affine_lessons.mlir.dialects.writer import Writer, join
from affine_lessons.mlir.ops import Op, Value, require


class Range(NamedTuple):
    counter: Value
    lower: Value
    upper: Value
    step: Value


def ranges(op: Op) -> list[Range]:
    """The counter of an `scf.for`, or the counters of an `scf.parallel`, with their bounds."""
    count = 1 if op.name == "scf.for" else len(op.body.arguments)
    return [Range(op.body.arguments[k], *op.operands[k : 3 * count : count]) for k in range(count)]


def read_assignments(reader: Reader) -> tuple[list[str], list[Value]]:
    """`(%carried = %initial, ...)`."""

    def assignment() -> tuple[str, Value]:
        name = reader.new_name()
        reader.expect("=")
        return name, reader.use()

    pairs = reader.list_of(assignment)
    return [name for name, _ in pairs], [value for _, value in pairs]


def read_iter_args(
    reader: Reader, word: str = "iter_args"
) -> tuple[list[Value], tuple[Value, ...]]:
    """The carried values of a `for` loop, and their initial values."""
    if not reader.accept(word):
        return [], ()
    names, initial = read_assignments(reader)
    carried_types = reader.arrow_types()
    return list(map(Value, names, carried_types)), reader.typed(initial, carried_types)


def write_assignments(writer: Writer, carried: Sequence[Value], initial: Sequence[Value]) -> str:
    pairs = zip(carried, initial, strict=True)
    return f"({', '.join(f'{writer.define(new)} = {writer.name(old)}' for new, old in pairs)})"


def write_iter_args(writer: Writer, op: Op, initial: Sequence[Value]) -> str:
    assignments = write_assignments(writer, op.body.arguments[1:], initial)
    return f"iter_args{assignments} {writer.arrow(op.results)}" if initial else ""


@known("scf.for")
class For(Syntax):
    """Operands: lower bound, upper bound, step, and the initial carried values."""

    least_operands, result_count, region_count = 3, None, 1

    def read(self, reader: Reader, op: Draft) -> list[str]:
        op.attributes = {"unsigned": reader.accept("unsigned")}
        name, bounds = reader.new_name(), []
        for keyword in ("=", "to", "step"):
            reader.expect(keyword)
            bounds.append(reader.use())
        carried, initial = read_iter_args(reader)
        type_ = reader.type() if reader.accept(":") else types.INDEX
        op.operands = reader.typed(bounds, [type_] * 3) + initial
        op.regions = (reader.body("scf.yield", [Value(name, type_), *carried]),)
        op.extra = reader.extra()
        return types_of(carried)

    def write(self, writer: Writer, op: Op) -> str:
        counter, lower, upper, step = ranges(op)[0]
        return join(
            "scf.for unsigned" if op.attributes["unsigned"] else "scf.for",
            f"{writer.define(counter)} = {writer.name(lower)} to {writer.name(upper)}",
            f"step {writer.name(step)}",
            write_iter_args(writer, op, op.operands[3:]),
            "" if counter.type == types.INDEX else f": {counter.type}",
            writer.region(op.regions[0], implied="scf.yield"),
            op.extra,
        )

    def verify(self, op: Op) -> None:
        counter, carried = op.operands[0].type, types_of(op.results)
        require(types.width(counter), op, f"counts in index or an integer type, not {counter}")
        require_types(op, "operands", op.operands, [counter] * 3 + carried)
        require_body(op, op.regions[0], [counter, *carried], "scf.yield", op.results)


@known("scf.parallel")
class Parallel(Syntax):
    """Operands: the lower bounds, the upper bounds, the steps, and the reductions' start values."""

    result_count, region_count = None, 1

    def read(self, reader: Reader, op: Draft) -> list[str]:
        counters = [Value(name, types.INDEX) for name in reader.list_of(reader.new_name)]
        for keyword in ("=", "to", "step"):
            reader.expect(keyword)
            op.operands += reader.typed(reader.list_of(reader.use), types_of(counters))
        initial = reader.list_of(reader.use) if reader.accept("init") else []
        result_types = reader.arrow_types()
        op.operands += reader.typed(initial, result_types)
        block, *others = reader.body("scf.reduce", counters)
        if block.ops[-1].name == "scf.yield" and not block.ops[-1].operands:  # As in 2020.
            block = replace(block, ops=(*block.ops[:-1], replace(block.ops[-1], name="scf.reduce")))
        op.regions, op.extra = ((block, *others),), reader.extra()
        return result_types

    def write(self, writer: Writer, op: Op) -> str:
        counters, lower, upper, step = zip(*ranges(op), strict=True)
        initial = writer.names(op.operands[3 * len(counters) :])
        return join(
            f"scf.parallel ({', '.join(map(writer.define, counters))}) = ({writer.names(lower)})",
            f"to ({writer.names(upper)}) step ({writer.names(step)})",
            initial and f"init ({initial}) {writer.arrow(op.results)}",
            writer.region(op.regions[0], implied="scf.reduce"),
            op.extra,
        )

    def verify(self, op: Op) -> None:
        require(op.regions[0] and op.body.arguments, op, "needs at least one counter")
        counters = [types.INDEX] * len(op.body.arguments)
        require_types(op, "operands", op.operands, counters * 3 + types_of(op.results))
        require_body(op, op.regions[0], counters, "scf.reduce", op.results)


@known("scf.reduce")
class Reduce(Syntax):
    """One region for each operand says how two partial results combine."""

    result_count, region_count = 0, None

    def read(self, reader: Reader, op: Draft) -> list[str]:
        if reader.accept("("):
            op.operands = reader.typed_uses()
            reader.expect(")")
            op.regions = tuple(reader.one_or_more(reader.region))
        op.extra = reader.extra()
        return []

    def write(self, writer: Writer, op: Op) -> str:
        operands = f"({writer.typed(op.operands)})" if op.operands else ""
        regions = ", ".join([writer.region(region, labelled=True) for region in op.regions])
        return join(op.name + operands, regions, op.extra)

    def verify(self, op: Op) -> None:
        require(len(op.regions) == len(op.operands), op, "needs one region for each operand")
        for value, region in zip(op.operands, op.regions, strict=True):
            require_body(op, region, [value.type] * 2, "scf.reduce.return", [value])


@known("scf.while")
class While(Syntax):
    """The first region tests and forwards values; the second is the body."""

    result_count, region_count = None, 2

    def read(self, reader: Reader, op: Draft) -> list[str]:
        names, initial = read_assignments(reader) if reader.token == "(" else ([], [])
        reader.expect(":")
        inputs, outputs = reader.function_type()
        op.operands = reader.typed(initial, inputs)
        before = reader.region(list(map(Value, names, inputs)))
        reader.expect("do")
        op.regions, op.extra = (before, reader.region()), reader.extra(keyword=True)
        return outputs

    def write(self, writer: Writer, op: Op) -> str:
        writer.open_scope()  # The second region may use the first one's names again.
        head = join(
            op.name,
            write_assignments(writer, op.body.arguments, op.operands) if op.operands else "",
            f": {writer.function_type(op.operands, op.results)}",
            writer.region(op.regions[0]),
        )
        writer.close_scope()
        after = writer.region(op.regions[1], labelled=True)
        return join(head, "do", after, op.extra and f"attributes {op.extra}")

    def verify(self, op: Op) -> None:
        end = require_block(op, op.regions[0], types_of(op.operands), "scf.condition").ops[-1]
        require_types(end, "operands", end.operands, [types.BOOL, *types_of(op.results)])
        require_body(op, op.regions[1], types_of(op.results), "scf.yield", op.operands)


@known("scf.condition")
class WhileTest(Syntax):
    """Operands: whether to go on, and the values for the body, or else for the loop's results."""

    least_operands, result_count = 1, 0

    def read(self, reader: Reader, op: Draft) -> list[str]:
        condition = reader.typed(reader.list_of(reader.use), [types.BOOL])
        op.extra = reader.extra()
        op.operands = condition + reader.typed_uses()
        return []

    def write(self, writer: Writer, op: Op) -> str:
        condition = writer.name(op.operands[0])
        return join(f"{op.name}({condition})", op.extra, writer.typed(op.operands[1:]))


@known("scf.if")
class If(Syntax):
    """Without an `else`, the second region has no block."""

    result_count, region_count = None, 2
    terminator = "scf.yield"

    def read(self, reader: Reader, op: Draft) -> list[str]:
        self.read_condition(reader, op)
        result_types = reader.arrow_types()
        then = reader.body(self.terminator)
        op.regions = (then, reader.body(self.terminator) if reader.accept("else") else ())
        op.extra = reader.extra()
        return result_types

    def read_condition(self, reader: Reader, op: Draft) -> None:
        op.operands = (reader.use(types.BOOL),)

    def write(self, writer: Writer, op: Op) -> str:
        arms = [writer.region(arm, implied=self.terminator) for arm in op.regions if arm]
        condition = self.condition(writer, op)
        return join(op.name, condition, writer.arrow(op.results), " else ".join(arms), op.extra)

    def condition(self, writer: Writer, op: Op) -> str:
        return writer.names(op.operands)

    def verify(self, op: Op) -> None:
        if op.name == "scf.if":
            require_types(op, "a condition", op.operands, [types.BOOL])
        require(op.regions[1] or not op.results, op, "has results, so it needs an else")
        require_body(op, op.regions[0], [], self.terminator, op.results)
        if op.regions[1]:
            require_body(op, op.regions[1], [], self.terminator, op.results)
