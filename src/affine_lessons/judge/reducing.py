"""Cuts a program down, for as long as it keeps failing."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from affine_lessons.expr import Const, Dim, Error, IntegerSet, Sym, variables
from affine_lessons.judge.shrinking import nearer_zero, smaller_expressions
from affine_lessons.mlir import (
    ACCESSES,
    ALLOCATIONS,
    TERMINATORS,
    Applied,
    Block,
    Module,
    Op,
    Value,
    applied_maps,
    as_program,
    is_pure,
    types,
    walk,
    with_maps,
    with_ops_replaced,
    with_values_replaced,
)
from affine_lessons.passes import constant
from affine_lessons.program import Loop, Ref, loop_of
from affine_lessons.progress import seconds_left

MOST_TRIES = 400
MOST_STAND_INS = 2  # Earlier values that are tried in place of a result.
Change = tuple[Sequence[Op], Mapping[Value, Value]]  # What takes an op's place, and its values'.


def reduce_program(
    program: Module, fails: Callable[[Module], object], most_tries: int = MOST_TRIES
) -> Module:
    """Go through the ops again and again, and keep each change after which it still `fails`."""
    tried = {str(program)}

    def still_fails(candidate: Module) -> Module | None:
        with suppress(Error):  # Many a change leaves a program that is not valid.
            if (text := str(candidate)) not in tried and len(tried) < most_tries and seconds_left():
                tried.add(text)
                return found if fails(found := as_program(text)) else None
        return None

    start, program = None, still_fails(_tidied(program)) or program
    while start is not program:
        start, at = program, 0
        while at < len(ops := program.walk()):
            candidates = (
                _changed(program, ops[at], change) for change in _changes(ops[at], ops[:at])
            )
            smaller = next(filter(None, map(still_fails, candidates)), None)
            program, at = smaller or program, at + (smaller is None)
    return program


def _changed(program: Module, op: Op, change: Change) -> Module:
    changed = program.with_ops_replaced(lambda each: change[0] if each is op else None)
    return _tidied(replace(changed, ops=tuple(with_values_replaced(changed.ops, change[1]))))


def _tidied(program: Module) -> Module:
    """Without the pure ops and the declarations that nothing uses."""
    used: set[object] = {op.attributes.get("callee") for op in program.walk()}
    dead = {
        op
        for op in program.walk("func.func")
        if not op.regions[0] and op.attributes["name"] not in used
    }
    for op in reversed(program.walk()):
        if (is_pure(op) or op.name in ALLOCATIONS) and used.isdisjoint(op.results):
            dead.add(op)
        else:
            used.update(op.operands)
    program = program.with_ops_replaced(lambda op: [] if op in dead else None)
    return program.with_ops_replaced(
        lambda op: [_with_named_constants(op)] if op.name == "func.func" and op.regions[0] else None
    )


def _with_named_constants(function: Op) -> Op:
    """Each integer once, at the top, and under a name that tells its value."""
    old = [
        op
        for op in walk([function])
        if op.name == "arith.constant" and type(op.attributes["value"]) is int
    ]
    names = {
        op: f"%c{op.attributes['value']}_{op.result.type}".removesuffix("_index") for op in old
    }
    new = {names[op]: replace(op, results=(Value(names[op], op.result.type),)) for op in old}
    rest = with_ops_replaced(function, lambda op: [] if op in names else None)
    (rest,) = with_values_replaced([rest], {op.result: new[names[op]].result for op in old})
    body = replace(rest.body, ops=(*new.values(), *rest.body.ops))
    return replace(rest, regions=((body, *rest.regions[0][1:]),))


def _changes(op: Op, earlier: Sequence[Op]) -> Iterator[Change]:
    """The boldest first."""
    if op.name == "func.func":
        yield from (([each], {}) for each in _smaller_functions(op))
    elif op.name == "arith.constant" and type(number := op.attributes["value"]) is int:
        yield from (([constant(op.result, n, op)], {}) for n in list(nearer_zero(number))[:4])
    elif op.name not in (*TERMINATORS, "builtin.module", "arith.constant"):
        yield from _without(op, earlier)
        if loop := loop_of(op):
            yield from _smaller_loops(loop)
        elif op.name.endswith(".if"):
            yield from (_inlined(op, arm[0], []) for arm in op.regions if arm)
        yield from (([each], {}) for each in _with_smaller_maps(op))


def _without(op: Op, earlier: Sequence[Op]) -> Iterator[Change]:
    """With a number, an operand or an earlier value in place of each result."""
    numbers = [_number(value, 1, op) for value in op.results if types.is_scalar(value.type)]
    yield numbers, {}
    if len(op.results) == 1:
        before = [value for each in earlier for value in (*each.block_arguments, *each.results)]
        alike = [
            v for v in dict.fromkeys([*op.operands, *before[::-1]]) if v.type == op.result.type
        ]
        yield from (
            ([], {op.result: value}) for value in alike[: len(op.operands) + MOST_STAND_INS]
        )


def _number(value: Value, number: int, like: Op) -> Op:
    if types.is_float(value.type):
        return Op(
            "arith.constant", (), (value,), {"literal": f"{number}.0", "value": float(number)}
        )
    return constant(value, number, like)


def _inlined(op: Op, block: Block, arguments: Sequence[Value]) -> Change:
    new = dict(zip(block.arguments, arguments, strict=False))
    ends = [new.get(value, value) for value in block.ops[-1].operands]
    return block.ops[:-1], new | dict(zip(op.results, ends, strict=False))


def _smaller_loops(loop: Loop) -> Iterator[Change]:
    """Its first trip alone; without one of its carried values; with a step of 1."""
    op, lowers = loop.op, [axis.lowers[0] for axis in loop.axes]
    starts = [
        each.value if isinstance(each, Ref) else Value("%first", types.INDEX) for each in lowers
    ]
    made = [
        constant(v, e.value if isinstance(e, Const) else 0, op)
        for v, e in zip(starts, lowers, strict=True)
        if not isinstance(e, Ref)
    ]
    ops, new = _inlined(op, op.body, [*starts, *loop.initial])
    yield [*made, *ops], new
    if op.name in ("scf.for", "affine.for") and op.results:  # The last of them goes.
        last = (len(op.operands) if op.name == "scf.for" else len(op.results)) - 1
        end = op.body.ops[-1]
        body = Block(
            op.body.arguments[:-1], (*op.body.ops[:-1], replace(end, operands=end.operands[:-1]))
        )
        operands = op.operands[:last] + op.operands[last + 1 :]
        shorter = replace(op, operands=operands, results=op.results[:-1], regions=((body,),))
        yield [shorter], dict.fromkeys([op.body.arguments[-1], op.results[-1]], op.operands[last])
    if max(op.attributes.get("steps", [1])) > 1:
        yield [replace(op, attributes={**op.attributes, "steps": (1,) * len(loop.axes)})], {}


def _with_smaller_maps(op: Op) -> Iterator[Op]:
    maps = applied_maps(op)
    for k, (found, operands) in enumerate(maps):
        results = found.results
        options = [
            (*results[:at], smaller, *results[at + 1 :])
            for at, result in enumerate(results)
            for smaller in smaller_expressions(result)
        ]
        if len(results) > 1 and op.name not in ACCESSES and not isinstance(found, IntegerSet):
            options = [*(results[:at] + results[at + 1 :] for at in range(len(results))), *options]
        for option in options:
            used = [
                (var, value)
                for var, value in zip(found.inputs, operands, strict=True)
                if var in variables(*option)
            ]
            dims = tuple(var for var, _ in used if isinstance(var, Dim))
            symbols = tuple(var for var, _ in used if isinstance(var, Sym))
            plainer = replace(found.with_results(option), dims=dims, symbols=symbols)
            yield with_maps(
                op, [*maps[:k], Applied(plainer, tuple(v for _, v in used)), *maps[k + 1 :]]
            )


def _smaller_functions(op: Op) -> Iterator[Op]:
    """Without its unused arguments; without its last result."""
    if len(op.regions[0]) != 1:
        return
    used, end = {value for each in walk([op]) for value in each.operands}, op.body.ops[-1]
    kept = tuple(value for value in op.body.arguments if value in used)
    yield replace(
        op, attributes={**op.attributes, "inputs": kept}, regions=((Block(kept, op.body.ops),),)
    )
    body = replace(op.body, ops=(*op.body.ops[:-1], replace(end, operands=end.operands[:-1])))
    yield replace(
        op,
        attributes={**op.attributes, "outputs": op.attributes["outputs"][:-1]},
        regions=((body,),),
    )
