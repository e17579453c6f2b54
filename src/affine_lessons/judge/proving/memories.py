"""Which memrefs of a function a proof can follow cell by cell. Any other is left to a `Call`."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from affine_lessons.judge.proving.events import Memory
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import ALLOCATIONS, GPU, KNOWN, LOADS, STORES, Block, Op, Value, types
from affine_lessons.program import LOOPS, bits_of, has_room


class _Placed(NamedTuple):
    op: Op
    block: Block
    parents: tuple[Op, ...]


def memories(version: Version, given: dict[int, Memory]) -> dict[Value, Memory]:
    """The given arguments, and the allocations that get out only by being returned."""
    placed = list(_placed(version.function.body, ()))
    found = {version.function.body.arguments[number]: memory for number, memory in given.items()}
    found |= _allocations(version, placed)
    copies = [each.op.operands for each in placed if each.op.name == "memref.copy"]
    for _ in copies:  # A copy from or to a memref that is not followed takes the other with it.
        lost = [value for both in copies if not set(both) <= set(found) for value in both]
        found = {v: memory for v, memory in found.items() if memory.is_argument or v not in lost}
    return found


def arguments(original: Version, rewrite: Version) -> dict[int, Memory]:
    """Those that both versions follow, by their numbers."""
    if original.frees_another or rewrite.frees_another:
        return {}  # That may be an argument, after which a use of it is undefined.
    found = {}
    for number, value in enumerate(original.function.body.arguments):
        if (cells := types.memref(value.type)) and _is_plain(value):
            memory = Memory(f"argument {number}", *_cells(value, original))
            # Cells of one type coincide or lie apart, unless they are wider than a word.
            is_wide = any(int(bits) > 64 for bits in re.findall(r"\d+", cells.element))
            kind = memory.name if is_wide else cells.element
            shared_as = kind if number in original.may_overlap else ""
            found[number] = memory._replace(is_argument=True, is_visible=True, shared_as=shared_as)
    return found


def _allocations(version: Version, placed: list[_Placed]) -> Iterator[tuple[Value, Memory]]:
    """Each is named by its kind and its number, so that the versions' likely twins get one name.

    A wrong pairing can only make a proof fail, since twins must then be shown to hold the same.
    """
    end, seen = version.function.body.ops[-1], Counter[str]()
    users = defaultdict(list)
    for each in placed:
        for operand in each.op.operands:
            users[operand].append(each)
    for op, block, parents in placed:
        if op.name not in ALLOCATIONS or not _is_plain(op.result):
            continue
        if not _can_be_private(op.result, version):
            continue
        uses = users[op.result]
        is_freed = op.name == "memref.alloc" and uses and uses[-1].op.name == "memref.dealloc"
        if is_freed and uses[-1].block is block:  # As its last use, and once, that cannot matter.
            uses = uses[:-1]
        if not all(use.op is end or _stays_inside(op.result, use) for use in uses):
            continue
        returned = [k for k, value in enumerate(end.operands) if value is op.result]
        is_read = any(use.op.name not in STORES for use in uses)
        depth = sum(parent.name in (*LOOPS, "scf.while") for parent in parents)
        kind = f"{op.name} result {returned}" if returned else f"{is_read} {op.result.type} {depth}"
        seen[kind] += 1
        memory = Memory(f"{kind} {seen[kind]}", *_cells(op.result, version))
        yield op.result, memory._replace(is_visible=bool(returned), is_unread=not is_read)


def _placed(block: Block, parents: tuple[Op, ...]) -> Iterator[_Placed]:
    for op in block.ops:
        yield _Placed(op, block, parents)
        for inner in (each for region in op.regions for each in region):
            yield from _placed(inner, (*parents, op))


def _is_plain(value: Value) -> bool:
    """Does it hold numbers, with a cell of its own for each list of subscripts?"""
    found = types.memref(value.type)
    return found is not None and found.layout is None and types.is_scalar(found.element)


def _can_be_private(made: Value, version: Version) -> bool:
    """A GPU's threads may share a special memory space. In a huge memref, addresses wrap round."""
    if not (found := types.memref(made.type)):
        return False
    if found.space and any(op.name in GPU or "barrier" in op.name for op in version.ops):
        return False
    return has_room(found.element, [size or 1 for size in found.shape], version.index_bits)


def _cells(value: Value, version: Version) -> tuple[int, int]:
    """The rank, and the bits of a cell."""
    found = types.memref(value.type)
    assert found
    return len(found.shape), bits_of(found.element, version.index_bits)


def _stays_inside(memref: Value, use: _Placed) -> bool:
    """Does this use only touch its cells, and give the memref itself to no one?"""
    is_access = use.op.name in (*LOADS, "memref.dim", "memref.copy")
    is_access = is_access or (use.op.name in STORES and use.op.operands[0] is not memref)
    return is_access and all(parent.name in KNOWN for parent in use.parents)
