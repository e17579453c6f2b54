"""Which memrefs of a function a proof can follow cell by cell. Any other is left to a `Call`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from affine_lessons.checker.proving.events import Memory
from affine_lessons.checker.versions import Version
from affine_lessons.ir import types
from affine_lessons.ir.dialects import KNOWN
from affine_lessons.ir.ops import Block, Op, Value
from affine_lessons.semantics.loops import LOOPS
from affine_lessons.semantics.rows import bits_of

LOADS, STORES = ("memref.load", "affine.load"), ("memref.store", "affine.store")


def memories(version: Version) -> dict[Value, Memory]:
    """Arguments, which do not overlap, and allocations that get out only by being returned."""
    found, seen, body = {}, Counter[str](), version.function.body
    placed = list(_placed(body, ()))
    users: dict[Value, list[tuple[Op, Block, tuple[Op, ...]]]] = {}
    for each in placed:
        for operand in each[0].operands:
            users.setdefault(operand, []).append(each)
    made = {op.result for op in version.ops if op.name == "memref.alloc"}
    frees_others = any(
        op.name == "memref.dealloc" and op.operands[0] not in made for op in version.ops
    )
    for number, value in enumerate(body.arguments):
        if _is_plain(value) and not frees_others:
            found[value] = Memory(f"argument {number}", *_cells(value, version), True, True)
    for op, block, parents in placed:
        uses = users.get(op.result, []) if op.name in ("memref.alloc", "memref.alloca") else None
        if uses is None or not _is_plain(op.result):
            continue
        if uses and uses[-1][0].name == "memref.dealloc" and op.name == "memref.alloc":
            # A dealloc that is the last use, in the alloc's own block, cannot matter.
            uses = uses[: -1 if uses[-1][1] is block else None]
        returned = [k for k, value in enumerate(body.ops[-1].operands) if value is op.result]
        if all(user is body.ops[-1] or _stays_inside(op.result, user, at) for user, _, at in uses):
            # Both versions are taken to allocate those that matter in the same order.
            is_read = any(user.name not in STORES for user, _, _ in uses)
            depth = sum(parent.name in (*LOOPS, "scf.while") for parent in parents)
            kind = (
                f"{op.name} result {returned}"
                if returned
                else f"{is_read} {op.result.type} {depth}"
            )
            seen[kind] += 1
            cells = _cells(op.result, version)
            found[op.result] = Memory(
                f"{kind} {seen[kind]}", *cells, False, bool(returned), not is_read
            )
    copies = [op.operands for op, _, _ in placed if op.name == "memref.copy"]
    for _ in copies:  # A copy from or to a memref that is not followed takes the other with it.
        lost = [value for both in copies if not set(both) <= set(found) for value in both]
        found = {v: memory for v, memory in found.items() if memory.is_argument or v not in lost}
    return found


def _placed(block: Block, parents: tuple[Op, ...]) -> Iterator[tuple[Op, Block, tuple[Op, ...]]]:
    for op in block.ops:
        yield op, block, parents
        for inner in (each for region in op.regions for each in region):
            yield from _placed(inner, (*parents, op))


def _is_plain(value: Value) -> bool:
    found = types.memref(value.type)
    return found is not None and found.layout is None and types.is_scalar(found.element)


def _cells(value: Value, version: Version) -> tuple[int, int]:
    """The rank, and the bits of a cell."""
    found = types.memref(value.type)
    assert found
    return len(found.shape), bits_of(found.element, version.index_bits)


def _stays_inside(memref: Value, user: Op, parents: tuple[Op, ...]) -> bool:
    is_access = user.name in (*LOADS, "memref.dim", "memref.copy")
    is_access = is_access or (user.name in STORES and user.operands[0] is not memref)
    return is_access and all(parent.name in KNOWN for parent in parents)
