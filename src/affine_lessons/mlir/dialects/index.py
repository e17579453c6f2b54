"""Ops whose type goes without saying: the `index` dialect, and a GPU thread's ids and sizes."""

from __future__ import annotations

from affine_lessons.expr import limits
from affine_lessons.mlir import types
from affine_lessons.mlir.dialects import arith
from affine_lessons.mlir.dialects.reader import Draft, Reader
from affine_lessons.mlir.dialects.syntax import Syntax, in_dialect, known, require_types
from affine_lessons.mlir.dialects.writer import Writer, join
from affine_lessons.mlir.ops import Op, require

# The name of each binary op is that of its `arith` twin, less the final "i".
BINARY = {
    f"index.{twin.removeprefix('arith.').removesuffix('i')}": twin for twin in arith.INTEGER_BINARY
}
DIVISIONS = [name for name, twin in BINARY.items() if twin in arith.DIVISIONS]
AS_ARITH = BINARY | {
    "index.cmp": "arith.cmpi",
    "index.casts": "arith.index_cast",
    "index.castu": "arith.index_castui",
    "index.constant": "arith.constant",
    "index.bool.constant": "arith.constant",
}
GPU_ALONG_AXIS = in_dialect(
    "gpu",
    "thread_id block_id block_dim grid_dim global_id "
    "cluster_id cluster_dim cluster_block_id cluster_dim_blocks",
)
GPU_SUBGROUP = in_dialect("gpu", "subgroup_id subgroup_size num_subgroups")
GPU = [*GPU_ALONG_AXIS, *GPU_SUBGROUP, "gpu.lane_id"]


@known(*BINARY, "index.sizeof")
class Arithmetic(Syntax):
    is_pure = True

    def read(self, reader: Reader, op: Draft) -> list[str]:
        if op.name in BINARY:
            op.operands = reader.typed(reader.one_or_more(reader.use), [types.INDEX] * 2)
        op.extra = reader.extra()
        return [types.INDEX]

    def write(self, writer: Writer, op: Op) -> str:
        return join(op.name, writer.names(op.operands), op.extra)

    def verify(self, op: Op) -> None:
        require_types(op, "operands", op.operands, [types.INDEX] * 2 if op.name in BINARY else [])
        require_types(op, "a result", op.results, [types.INDEX])


@known("index.constant", "index.bool.constant")
class Constant(Syntax):
    """`value` is the number. As everywhere, `true` is -1."""

    is_pure = True

    def read(self, reader: Reader, op: Draft) -> list[str]:
        op.extra = reader.extra()
        op.attributes = {"value": reader.resolved(lambda: read_value(reader, op))}
        return [types.INDEX if op.name == "index.constant" else types.BOOL]

    def write(self, writer: Writer, op: Op) -> str:
        value, is_number = op.attributes["value"], op.name == "index.constant"
        return join(op.name, op.extra, str(value if is_number else bool(value)).lower())

    def verify(self, op: Op) -> None:
        require(not op.operands, op, "takes no operand")
        type_ = types.INDEX if op.name == "index.constant" else types.BOOL
        require_types(op, "a result", op.results, [type_])


def read_value(reader: Reader, op: Draft) -> int:
    if op.name == "index.constant":
        return reader.integer(2**63 if reader.token == "-" else 2**63 - 1, signed=True)
    return -1 if reader.one_of("true false", "a truth value") == "true" else 0


@known("index.cmp")
class Compare(Syntax):
    is_pure = True

    def read(self, reader: Reader, op: Draft) -> list[str]:
        op.attributes = {"predicate": reader.one_of(arith.PREDICATES["arith.cmpi"], "a predicate")}
        op.operands = tuple(reader.list_of(lambda: reader.use(types.INDEX)))
        op.extra = reader.extra()
        return [types.BOOL]

    def write(self, writer: Writer, op: Op) -> str:
        return join(op.name, f"{op.attributes['predicate']}({writer.names(op.operands)})", op.extra)

    def verify(self, op: Op) -> None:
        require_types(op, "operands", op.operands, [types.INDEX] * 2)
        require_types(op, "a result", op.results, [types.BOOL])


@known(*GPU)
class GpuId(Syntax):
    """`dimension` is "x", "y" or "z", or "" if there is no axis. `upper_bound` may be None."""

    is_pure = True

    def read(self, reader: Reader, op: Draft) -> list[str]:
        axis = reader.one_of("x y z", "an axis") if op.name in GPU_ALONG_AXIS else ""
        has_bound = reader.accept("upper_bound")
        bound = reader.integer(limits.LARGEST_LITERAL, signed=True) if has_bound else None
        op.attributes, op.extra = {"dimension": axis, "upper_bound": bound}, reader.extra()
        return [reader.colon_type() if op.name in GPU_SUBGROUP else types.INDEX]

    def write(self, writer: Writer, op: Op) -> str:
        bound = op.attributes["upper_bound"]
        limit = "" if bound is None else f"upper_bound {bound}"
        type_ = ": index" if op.name in GPU_SUBGROUP else ""
        return join(op.name, op.attributes["dimension"], limit, op.extra, type_)

    def verify(self, op: Op) -> None:
        require(not op.operands, op, "takes no operand")
        require((op.attributes["upper_bound"] or 0) >= 0, op, "has a negative upper_bound")
        require_types(op, "a result", op.results, [types.INDEX])
