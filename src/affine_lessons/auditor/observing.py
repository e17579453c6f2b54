"""Makes what a lit test does visible to the judge.

Its authors only read the pass's output, so such a test seldom returns anything. It works on buffers
of its own, and on ops that they made up.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import takewhile

from affine_lessons.judge import is_made_up
from affine_lessons.mlir import (
    ALLOCATIONS,
    Module,
    Op,
    Value,
    types,
    types_of,
    walk,
    with_ops_replaced,
    with_values_replaced,
)
from affine_lessons.program import LOOPS


def own_buffers(function: Op) -> list[Op]:
    """The allocations at its top level that it uses, and does not return."""
    used = {v for op in walk([function]) if op.name != "memref.dealloc" for v in op.operands}
    used.difference_update(*(op.operands for op in walk([function]) if op.name == "func.return"))
    return [op for op in function.body.ops if op.name in ALLOCATIONS and op.result in used]


def shared_buffers(old: Op, new: Op) -> tuple[list[Op], list[Op]]:
    """Those that both functions have, in pairs: by type and sizes, and then in order."""
    groups: dict[object, tuple[list[Op], list[Op]]] = defaultdict(lambda: ([], []))
    for side, function in enumerate((old, new)):
        known: dict[Value, object] = {v: k for k, v in enumerate(function.body.arguments)}
        known |= {
            op.result: str(op.attributes["value"])
            for op in function.body.ops
            if "value" in op.attributes
        }
        for op in own_buffers(function):
            sizes = [known.get(value, value) for value in op.operands]
            if (fate := _fate(op.result, function)) is not None:
                groups[op.name, op.result.type.replace(" ", ""), fate, *sizes][side].append(op)
    pairs = [
        pair for a, b in groups.values() if len(a) == len(b) for pair in zip(a, b, strict=True)
    ]
    return [a for a, _ in pairs], [b for _, b in pairs]


def _fate(buffer: Value, function: Op) -> bool | None:
    """Is it freed? None, if that is done anywhere but once at the very end."""
    ending = takewhile(lambda op: op.name == "memref.dealloc", function.body.ops[-2::-1])
    frees = [op for op in walk([function]) if op.name == "memref.dealloc" and buffer in op.operands]
    return bool(frees) if len(frees) < 2 and set(frees) <= set(ending) else None


def opened(module: Module, function: Op, buffers: Sequence[Op]) -> Module:
    """With these buffers as further arguments, which the caller fills and then looks at."""
    names = [
        op.result.name.replace("%", "%own") if op.result.name[1].isdigit() else op.result.name
        for op in buffers
    ]
    new = {
        op.result: Value(name, op.result.type, "{llvm.noalias}")
        for op, name in zip(buffers, names, strict=True)
    }

    def without_them(op: Op) -> list[Op] | None:
        return (
            [] if op in buffers or (op.name == "memref.dealloc" and op.operands[0] in new) else None
        )

    (changed,) = with_values_replaced([with_ops_replaced(function, without_them)], new)
    body = replace(changed.body, arguments=(*changed.body.arguments, *new.values()))
    attributes = {**changed.attributes, "inputs": body.arguments}
    changed = replace(changed, attributes=attributes, regions=((body, *changed.regions[0][1:]),))
    return module.with_ops_replaced(lambda op: [changed] if op is function else None)


def with_uses(module: Module) -> Module:
    """With a made-up op to show each number that nothing uses, and the counter of an empty loop."""
    used = {value for op in module.walk() for value in op.operands}

    def shown(values: Sequence[Value]) -> list[Op]:
        unused = tuple(v for v in values if v not in used and types.is_scalar(v.type))
        return [Op('"audit.use"', unused, (), {"successors": "", "properties": ""})] * bool(unused)

    def with_use(op: Op) -> list[Op] | None:
        if op.name in LOOPS and len(op.body.ops) == 1:
            body = replace(op.body, ops=(*shown(op.body.arguments), *op.body.ops))
            return [replace(op, regions=((body,),))]
        return None if op.regions else [op, *shown(op.results)]

    return module.with_ops_replaced(with_use)


def _functions(module: Module) -> set[str]:
    """The made-up ops that only compute: each takes numbers, and gives one that is used."""
    used = {value for op in module.walk() for value in op.operands}
    ops = [op for op in module.walk() if is_made_up(op)]

    def computes(op: Op) -> bool:
        are_numbers = all(types.is_scalar(v.type) for v in (*op.operands, *op.results))
        return are_numbers and bool(op.operands) and len(op.results) == 1 and op.result in used

    return {op.name for op in ops} - {op.name for op in ops if op.regions or not computes(op)}


def with_meanings(old: Module, new: Module) -> tuple[Module, Module]:
    """With each made-up op as an unknown function of its operands, or else as a call."""
    functions, callees = _functions(old), dict[object, Op]()
    return _with_meanings(old, functions, callees), _with_meanings(new, functions, callees)


def made_up_as_calls(module: Module) -> Module:
    return _with_meanings(module, (), {})


def _with_meanings(module: Module, functions: Collection[str], callees: dict[object, Op]) -> Module:
    """`callees` gathers the declarations, so that two programs can share them."""

    def meaning(op: Op) -> list[Op] | None:
        if not is_made_up(op) or op.regions or op.attributes["successors"] or op in ends:
            return None
        if op.name in functions:
            return [replace(op, attributes={**op.attributes, "is_made_up": True})]
        kinds = [tuple(types_of(values)) for values in (op.operands, op.results)]
        key = op.name, op.attributes["properties"], op.extra, *kinds
        if key not in callees:
            name = re.sub(r"\W", "_", op.name.strip('"'))
            while name in taken:
                name += "_"
            taken.add(name)
            inputs, outputs = (tuple(Value("", kind) for kind in each) for each in kinds)
            parts = {"name": name, "visibility": "private", "inputs": inputs, "outputs": outputs}
            callees[key] = Op("func.func", attributes=parts, regions=((),))
        called = {"callee": callees[key].attributes["name"]}
        return [replace(op, name="func.call", attributes=called, extra="")]

    ends = {block.ops[-1] for op in module.walk() for r in op.regions for block in r if block.ops}
    taken = {*module.functions(), *(op.attributes["name"] for op in callees.values())}
    changed = module.with_ops_replaced(meaning)
    first, added = next(iter(changed.functions().values())), list(callees.values())
    return changed.with_ops_replaced(lambda op: [*added, op] if op is first else None)
