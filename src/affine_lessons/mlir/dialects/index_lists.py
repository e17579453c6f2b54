"""Ops with lists such as `(%n, 4)`, which mix numbers and values: `forall` and (de)linearizing.

Such a list is kept as a tuple of numbers in which None stands for the next operand.
"""

from __future__ import annotations

from collections.abc import Sequence

from affine_lessons.expr import T, limits
from affine_lessons.mlir import types
from affine_lessons.mlir.dialects import scf
from affine_lessons.mlir.dialects.reader import Draft, Reader
from affine_lessons.mlir.dialects.syntax import (
    KNOWN,
    Syntax,
    known,
    require_block,
    require_types,
    types_of,
)
from affine_lessons.mlir.dialects.writer import Writer, join
from affine_lessons.mlir.ops import Block, Op, Value, require

Mixed = tuple[int | None, ...]


def index_count(op: Op) -> int:
    """How many operands of a (de)linearize come before those of its basis."""
    return len(op.operands) - int(op.attributes["basis"].count(None))


def basis(op: Op, operands: Sequence[T]) -> list[int | T]:
    """The sizes of a (de)linearize, given its operands or their values.

    The outermost size is there only if the op gives it.
    """
    return types.filled(op.attributes["basis"], operands[index_count(op) :])


def _read(reader: Reader, op: Draft, keyword: str) -> Mixed:
    def entry() -> int | None:
        if not reader.at_value():
            return reader.integer(limits.LARGEST_LITERAL, signed=True)
        op.operands += (reader.use(types.INDEX),)
        return None

    reader.expect(keyword)
    return tuple(reader.list_of(entry))


def _write(writer: Writer, entries: Sequence[int | Value]) -> str:
    return f"({', '.join(writer.name(e) if isinstance(e, Value) else str(e) for e in entries)})"


def _verify_basis(op: Op, digits: int) -> None:
    require(digits > 0, op, "needs at least one index")
    fits = digits - len(op.attributes["basis"]) in (0, 1)
    require(fits, op, "needs a size for each index, or for each but the first")
    values = op.operands + op.results
    require_types(op, "operands and results", values, [types.INDEX] * len(values))


@known("affine.delinearize_index")
class Delinearize(Syntax):
    """Operands: the index, then the values in `basis`."""

    is_pure, result_count = True, None

    def read(self, reader: Reader, op: Draft) -> list[str]:
        op.operands = (reader.use(types.INDEX),)
        op.attributes, op.extra = {"basis": _read(reader, op, "into")}, reader.extra()
        reader.expect(":")
        return reader.one_or_more(reader.type)

    def write(self, writer: Writer, op: Op) -> str:
        index, sizes = writer.name(op.operands[0]), _write(writer, basis(op, op.operands))
        return join(op.name, index, "into", sizes, op.extra, ":", writer.types(op.results))

    def verify(self, op: Op) -> None:
        sizes = op.attributes["basis"]
        require(index_count(op) == 1, op, "takes one index and its basis")
        require(all(size is None or size > 0 for size in sizes), op, "needs positive sizes")
        _verify_basis(op, len(op.results))


@known("affine.linearize_index")
class Linearize(Syntax):
    """Operands: the indices, then the values in `basis`. `disjoint`: each is below its size."""

    is_pure = True

    def read(self, reader: Reader, op: Draft) -> list[str]:
        disjoint = reader.accept("disjoint")
        op.operands = tuple(reader.list_of(lambda: reader.use(types.INDEX), "["))
        op.attributes = {"basis": _read(reader, op, "by"), "disjoint": disjoint}
        op.extra = reader.extra()
        return [reader.colon_type()]

    def write(self, writer: Writer, op: Op) -> str:
        promise = "disjoint" if op.attributes["disjoint"] else ""
        indices = writer.names(op.operands[: index_count(op)])
        sizes = _write(writer, basis(op, op.operands))
        return join(op.name, promise, f"[{indices}] by {sizes}", op.extra, ": index")

    def verify(self, op: Op) -> None:
        _verify_basis(op, index_count(op))


@known("scf.forall")
class Forall(Syntax):
    """`bounds`: the lower bounds, the upper bounds, the steps. Their values are the first operands.

    The other operands are the shared tensors. The block takes the counters, then those tensors.
    """

    result_count, region_count = None, 1

    def read(self, reader: Reader, op: Draft) -> list[str]:
        counters = [Value(name, types.INDEX) for name in reader.list_of(reader.new_name)]
        if reader.token == "in":
            lists = [(0,) * len(counters), _read(reader, op, "in"), (1,) * len(counters)]
        else:
            lists = [_read(reader, op, keyword) for keyword in ("=", "to", "step")]
        if any(len(each) != len(counters) for each in lists):
            reader.fail("scf.forall needs its bounds once for each counter", reader.op_start)
        shared, initial = scf.read_iter_args(reader, "shared_outs")
        op.operands += initial
        op.attributes = {"bounds": tuple(entry for each in lists for entry in each)}
        body = reader.body("scf.forall.in_parallel", counters + shared, ((Block((), ()),),))
        op.regions, op.extra = (body,), reader.extra()
        return types_of(shared)

    def write(self, writer: Writer, op: Op) -> str:
        bounds = types.filled(op.attributes["bounds"], op.operands)
        count = len(bounds) // 3
        lower, upper, step = (bounds[k * count : (k + 1) * count] for k in range(3))
        ranges = f"= {_write(writer, lower)} to {_write(writer, upper)} step {_write(writer, step)}"
        counters, shared = op.body.arguments[:count], op.body.arguments[count:]
        head = f"scf.forall ({', '.join(map(writer.define, counters))})"
        outs = scf.write_assignments(writer, shared, op.operands[len(op.operands) - len(shared) :])
        is_bare = not shared and not op.body.ops[-1].body.ops
        return join(
            head,
            f"in {_write(writer, upper)}" if set(lower) <= {0} and set(step) <= {1} else ranges,
            f"shared_outs{outs} {writer.arrow(op.results)}" if shared else "",
            writer.region(op.regions[0], implied="scf.forall.in_parallel" if is_bare else ""),
            op.extra,
        )

    def verify(self, op: Op) -> None:
        bounds, shared = op.attributes["bounds"], types_of(op.results)
        require_types(op, "operands", op.operands, [types.INDEX] * bounds.count(None) + shared)
        require(all(each.startswith("tensor") for each in shared), op, "can share only tensors")
        arguments = [types.INDEX] * (len(bounds) // 3) + shared
        require_block(op, op.regions[0], arguments, "scf.forall.in_parallel")


@known("scf.forall.in_parallel")
class InParallel(Syntax):
    """Ends a `forall`. The ops in its one block put this trip's slices into the shared tensors."""

    result_count, region_count = 0, 1

    def read(self, reader: Reader, op: Draft) -> list[str]:
        op.regions, op.extra = (reader.region() or (Block((), ()),),), reader.extra()
        return []

    def write(self, writer: Writer, op: Op) -> str:
        return join(op.name, writer.region(op.regions[0]), op.extra)

    def verify(self, op: Op) -> None:
        is_plain = len(op.regions[0]) == 1 and not op.body.arguments and not op.operands
        require(is_plain, op, "needs one block, and takes no values")
        for inner in op.body.ops:
            require(inner.name not in KNOWN, inner, f"cannot stand in {op.name}")
