"""Pairs the ops of a rewrite with those of the original, without trusting the names of values."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from affine_lessons.judge.signatures import signature
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import Op, Value, types


def origins(original: Version, rewrite: Version) -> dict[Op, list[Op]]:
    """For each op of the rewrite, those it may stand for: its equals, or else those of its role."""
    numbers: dict[object, int] = {}
    equals = _pair(_numbered(original, numbers), _numbered(rewrite, numbers))
    taken = {op for ops in equals.values() for op in ops}
    old = {op: _role(op, original) for op in original.ops_and_declarations if op not in taken}
    new = {op: _role(op, rewrite) for op, found in equals.items() if not found}
    return equals | _pair(old, new) | {rewrite.function: [original.function]}


def _pair(old: dict[Op, object], new: dict[Op, object]) -> dict[Op, list[Op]]:
    """Ops with one key pair in order if there are as many as before. If not, any may be any."""
    groups: dict[object, tuple[list[Op], list[Op]]] = defaultdict(lambda: ([], []))
    for side, keys in enumerate((old, new)):
        for op, key in keys.items():
            groups[key][side].append(op)
    found = {
        op: [before[k]] if len(before) == len(after) else before
        for before, after in groups.values()
        for k, op in enumerate(after)
    }
    return {op: found[op] for op in new}


def _numbered(version: Version, numbers: dict[object, int]) -> dict[Op, object]:
    """Value numbering: ops get one number if they do the same to operands with the same numbers."""
    found: dict[Op | Value, object] = {}

    def visit(op: Op, function: str) -> object:
        text = signature(replace(op, extra="")) if op.name != "func.func" else ""
        head = numbers.setdefault((function, text, *map(found.get, op.operands)), len(numbers))
        found.update({value: (head, "argument", k) for k, value in enumerate(op.block_arguments)})
        inner = [visit(each, function) for r in op.regions for block in r for each in block.ops]
        found[op] = numbers.setdefault((head, *inner), len(numbers))
        found.update({value: (found[op], "result", k) for k, value in enumerate(op.results)})
        return found[op]

    for op in version.functions_and_declarations:
        visit(op, "" if op is version.function else op.attributes["name"])  # It may be renamed.
    return {op: found[op] for op in version.ops_and_declarations}


def _role(op: Op, version: Version) -> object:
    """What an op does, to which function or memref arguments, and what it gives."""
    kind = op.name.rpartition(".")[2].replace("while", "for")  # Raising changes the dialect.
    given = version.function.body.arguments
    memrefs = [given.index(v) for v in op.operands if v in given and types.memref(v.type)]
    gives = [value.type for value in op.results if not op.regions]
    return kind, op.attributes.get("callee") or op.attributes.get("name"), *memrefs, *gives
