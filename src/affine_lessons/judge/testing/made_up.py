"""Tells apart the ops that a test's author has made up, and which of them count as calls."""

from __future__ import annotations

from affine_lessons.judge.signatures import signature
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import Op, types

# An op of these dialects may do more than show its operands, as a barrier does.
REAL_DIALECTS = """affine amdgpu arith async bufferization builtin cf complex func gpu index linalg
llvm math memref nvgpu nvvm nvws omp rocdl scf spirv tensor ub vector"""


def announcements_of(*versions: Version) -> set[str]:
    """The texts of the ops that count as calls. All the versions must have them."""
    found = [{signature(op) for op in version.ops if _is_announcement(op)} for version in versions]
    return found[0].intersection(*found)


def is_made_up(op: Op) -> bool:
    return (
        op.name.startswith('"')
        and op.name.strip('"').partition(".")[0] not in REAL_DIALECTS.split()
    )


def _is_announcement(op: Op) -> bool:
    """An op such as `"test.use"(%x)` is there only to show numbers to the world, like a call."""
    is_plain = not op.results and not op.regions and (is_made_up(op) or op.name == "vector.print")
    return is_plain and all(types.is_scalar(value.type) for value in op.operands)
