"""What is known of a GPU thread's ids and sizes. The launch picks them, so they are inputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from affine_lessons.mlir import Op, attributes

LARGEST_SIZE = 2**32 - 1  # MLIR takes every size of a launch to fit 32 bits.
# Each id, with the size that it stays below.
SIZE_OF = {
    "gpu.thread_id": "gpu.block_dim",
    "gpu.block_id": "gpu.grid_dim",
    "gpu.cluster_id": "gpu.cluster_dim",
    "gpu.cluster_block_id": "gpu.cluster_dim_blocks",
    "gpu.subgroup_id": "gpu.num_subgroups",
    "gpu.lane_id": "gpu.subgroup_size",
}
_KNOWN_SIZES = {"gpu.block_dim": "known_block_size", "gpu.grid_dim": "known_grid_size"}


def gpu_name(op: Op) -> str:
    """What the input is called that a GPU op reads, such as `gpu.thread_id x`."""
    return f"{op.name} {op.attributes['dimension']}".strip()


def size_above(name: str) -> str | None:
    """The input that this one stays below, if any: `gpu.block_dim x` for `gpu.thread_id x`."""
    op_name, space, axis = name.partition(" ")
    return SIZE_OF[op_name] + space + axis if op_name in SIZE_OF else None


def without_bound(op: Op) -> Op:
    return replace(op, attributes={**op.attributes, "upper_bound": None})


def gpu_range(op: Op, parents: Sequence[Op]) -> tuple[int, int]:
    """The least and the most that the op gives. Anything else is undefined behaviour."""
    is_size = op.name in SIZE_OF.values()
    bound = op.attributes["upper_bound"]
    least, most = 1, LARGEST_SIZE  # Of the size.
    if op.name == "gpu.global_id":  # It counts the threads of all blocks.
        most = LARGEST_SIZE * LARGEST_SIZE
    if key := _KNOWN_SIZES.get(SIZE_OF.get(op.name, op.name)):
        for parent in parents:
            text = attributes.attribute(parent, key if parent.name == "gpu.func" else f"gpu.{key}")
            sizes = dict(zip("xyz", attributes.integers(text or ""), strict=False))
            if sizes.get(op.attributes["dimension"], 0) > 0:
                least = most = sizes[op.attributes["dimension"]]
    most = min(most, 2**63) if bound is None else min(most, bound)
    return (least, most) if is_size else (0, most - 1)
