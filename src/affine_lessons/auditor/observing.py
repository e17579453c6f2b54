"""Makes what a lit test does visible to the judge.

Its authors only read the pass's output, so such a test seldom returns anything. It works on buffers
of its own, and on ops that they made up.
"""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from affine_lessons.expr import AffineMap, Dim
from affine_lessons.judge import is_made_up
from affine_lessons.mlir import (
    ALLOCATIONS,
    Module,
    Op,
    Value,
    print_ops,
    types,
    types_of,
    walk,
    with_arguments,
    with_ops_replaced,
    with_values_replaced,
)
from affine_lessons.program import loop_of

_MARK, _APART = "audit.use", "{llvm.noalias}"
_MIDDLE = 2**54  # Of an axis that has a cell for each counter, negative ones too.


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
    ending = itertools.takewhile(lambda op: op.name == "memref.dealloc", function.body.ops[-2::-1])
    frees = [op for op in walk([function]) if op.name == "memref.dealloc" and buffer in op.operands]
    return bool(frees) if len(frees) < 2 and set(frees) <= set(ending) else None


def opened(module: Module, function: Op, buffers: Sequence[Op]) -> Module:
    """With these buffers as further arguments, which the caller fills and then looks at."""
    names = [
        op.result.name.replace("%", "%own") if op.result.name[1].isdigit() else op.result.name
        for op in buffers
    ]
    new = {
        op.result: Value(name, op.result.type, _APART)
        for op, name in zip(buffers, names, strict=True)
    }

    def without_them(op: Op) -> list[Op] | None:
        return (
            [] if op in buffers or (op.name == "memref.dealloc" and op.operands[0] in new) else None
        )

    (changed,) = with_values_replaced([with_ops_replaced(function, without_them)], new)
    changed = with_arguments(changed, list(new.values()))
    return module.with_ops_replaced(lambda op: [changed] if op is function else None)


def with_uses(module: Module, is_pure: bool) -> Module:
    """With an op to mark each number that nothing uses, and the counter of an empty loop.

    A mark also takes the counters around it. A pure one stands in the way of no pass, but may be
    deleted. One that is made up is kept, but may be taken to touch memory.
    """
    used, numbers = {value for op in module.walk() for value in op.operands}, itertools.count()

    def marks(values: Sequence[Value], counters: Sequence[Value]) -> Iterator[Op]:
        for value in (v for v in values if v not in used and types.is_scalar(v.type)):
            name, number = '"builtin.unrealized_conversion_cast"', next(numbers)
            results = (Value(f"%seen{number}", "none"),)
            parts = {"successors": "", "properties": ""}
            mark = Op(name, (value, *counters), results, parts, extra=f"{{{_MARK} = {number}}}")
            yield mark if is_pure else replace(mark, name=f'"{_MARK}"', results=())

    def marked(op: Op, counters: Sequence[Value] = ()) -> list[Op]:
        if not op.regions:
            is_answer = is_made_up(op) and not op.operands  # Then it is a call, and seen as one.
            return [op, *marks(() if is_answer else op.results, counters)]
        own = [axis.counter for axis in loop.axes] if (loop := loop_of(op)) else []
        inner = [*counters, *(each for each in own if each.type == types.INDEX)]
        if loop and len(op.body.ops) == 1:
            body = replace(op.body, ops=(*marks(own, inner), *op.body.ops))
            return [replace(op, regions=((body,),)), *marks(op.results, counters)]
        return [with_ops_replaced(op, lambda x: marked(x, inner)), *marks(op.results, counters)]

    return module.with_ops_replaced(marked)


def with_marks_stored(name: str, *modules: Module) -> list[Module]:
    """Each mark stores its value to a new argument, in a cell that its counters name.

    So each value is seen, but not the order in which they come.
    """
    numbers = {op: found[1] for m in modules for op in m.walk() if (found := _number_of(op))}
    shapes = {numbers[op]: op.operands for op in reversed(numbers)}

    def stored(module: Module) -> Module:
        seen = {
            number: Value(
                f"%seen{number}", f"memref<{f'{2 * _MIDDLE}x' * len(at)}{x.type}>", _APART
            )
            for number, (x, *at) in sorted(shapes.items())
        }

        def store(op: Op) -> list[Op] | None:
            if op not in numbers:
                return None
            (value, *at), buffer = op.operands, seen[numbers[op]]
            axes = tuple(Dim(f"d{k}") for k in range(len(at)))
            cell = AffineMap(axes, (), tuple(axis + _MIDDLE for axis in axes))
            return [Op("affine.store", (value, buffer, *at), (), {"maps": (cell,)}, place=op.place)]

        function = module.functions()[name]
        changed = with_arguments(with_ops_replaced(function, store), list(seen.values()))
        return module.with_ops_replaced(lambda op: [changed] if op is function else None)

    return list(map(stored, modules))


def _number_of(op: Op) -> re.Match[str] | None:
    return None if op.regions else re.search(rf"\{{{_MARK} = (\d+)", print_ops([op]))


def _functions(module: Module, if_used: bool) -> set[str]:
    """The made-up ops that only compute: each takes numbers, and gives one."""
    used = {value for op in module.walk() for value in op.operands}
    ops = [op for op in module.walk() if is_made_up(op)]

    def computes(op: Op) -> bool:
        are_numbers = all(types.is_scalar(v.type) for v in (*op.operands, *op.results))
        is_plain = are_numbers and bool(op.operands) and len(op.results) == 1 and not op.regions
        return is_plain and (op.result in used or not if_used)

    return {op.name for op in ops} - {op.name for op in ops if not computes(op)}


def with_meanings(old: Module, new: Module, if_used: bool = True) -> tuple[Module, Module]:
    """With each made-up op as an unknown function of its operands, or else as a call.

    With `if_used`, one whose result is unused is there for its effect, and so is a call.
    """
    functions, callees = _functions(old, if_used), dict[object, Op]()
    return _with_meanings(old, functions, callees), _with_meanings(new, functions, callees)


def made_up_as_calls(module: Module) -> Module:
    return _with_meanings(module, (), {})


def _with_meanings(module: Module, functions: Collection[str], callees: dict[object, Op]) -> Module:
    """`callees` gathers the declarations, so that two programs can share them."""

    def meaning(op: Op) -> list[Op] | None:
        if not is_made_up(op) or op.regions or op.attributes["successors"] or op in ends:
            return None
        if op.name in functions or op.attributes.get("is_made_up"):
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
