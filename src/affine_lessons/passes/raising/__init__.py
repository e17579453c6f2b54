"""Raises SCF loops and branches, and memref accesses, to the affine dialect.

The walk goes from the outside in, so a raised loop's counter is a dim for all that is inside it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from affine_lessons.expr import AffineMap, Assume, Const, Expr, IntegerSet
from affine_lessons.mlir import (
    Applied,
    Block,
    Module,
    Op,
    Value,
    attribute,
    is_store,
    types,
    with_maps,
)
from affine_lessons.passes.raising.forms import AffineForms
from affine_lessons.passes.raising.hoisting import Hoister
from affine_lessons.passes.raising.reductions import combine_with_start, reduction_kinds
from affine_lessons.passes.rewriting import (
    Answer,
    Operation,
    OpList,
    Site,
    pattern,
    run_pass,
    stem,
    values_in,
)
from affine_lessons.program import (
    Axis,
    Loop,
    Ref,
    counts_as_signed,
    relation_of,
    word_of,
)
from affine_lessons.simplifier import Refusal, Result

MOST_CONSTRAINTS = 64
_AFFINE_ATTRIBUTES = ("step", "steps", "map", "condition", "reductions")


def raise_affine(program: Module, *, assume: Assume = None) -> Result[Module]:
    """Raise each `scf.for`, `scf.parallel`, `scf.forall`, `scf.if`, load and store that is affine.

    The others stay as they are, each with a reason that names the value in the way.
    """
    patterns = [raise_loop, raise_if, raise_access]
    return run_pass("raise-affine", patterns, program, assume, AffineForms)


def _begin(op: Op, at: Site, observed: Sequence[Value]) -> Hoister:
    for name in _AFFINE_ATTRIBUTES if op.extra else ():
        if attribute(op, name) is not None:
            raise Refusal(f"it has an attribute '{name}', a name that affine ops need")
    return Hoister(at, observed)


@pattern("memref.load", "memref.store", name="raise-access")
def raise_access(subject: Operation, at: Site) -> Answer:
    op = subject.ir
    fixed, subscripts = op.operands[: 1 + is_store(op)], op.operands[1 + is_store(op) :]
    maps = _begin(op, at, subscripts)
    applied = maps.bind(list(map(maps.forms.single, subscripts)), may_wrap=True)
    raised = replace(op, name=op.name.replace("memref", "affine"), operands=fixed)
    at.because.append("each subscript is affine in dims and symbols")
    return maps.commit(with_maps(raised, [applied]))


@pattern("scf.if", name="raise-if")
def raise_if(subject: Operation, at: Site) -> Answer:
    maps = _begin(op := subject.ir, at, op.operands)
    constraints: list[tuple[Expr, str]] = []
    waiting = list(op.operands)
    while waiting:
        test = maps.scope.producers.get(condition := waiting.pop())
        if test is None or word_of(test) not in ("andi", "cmpi"):
            raise Refusal(f"{condition} is neither an arith.cmpi nor an arith.andi of them")
        if word_of(test) == "andi":
            waiting += test.operands[::-1]
        else:
            constraints += _constraints(maps, test)
        if len(constraints) + len(waiting) > MOST_CONSTRAINTS:
            raise Refusal(f"{op.operands[0]} joins more than {MOST_CONSTRAINTS} comparisons")
    found, operands = maps.bind([expr for expr, _ in constraints])
    relations = tuple(relation for _, relation in constraints)
    condition_set = IntegerSet(found.dims, found.symbols, found.results, relations)
    regions = tuple(tuple(_affine_body(b, b.arguments, ()) for b in arm) for arm in op.regions)
    raised = replace(op, name="affine.if", operands=(), regions=regions)
    at.because.append("the condition is a conjunction of affine comparisons")
    return maps.commit(with_maps(raised, [Applied(condition_set, operands)]))


def _constraints(maps: Hoister, test: Op) -> list[tuple[Expr, str]]:
    predicate, forms = test.attributes["predicate"], maps.forms
    relation = relation_of(predicate)
    if relation == "!=":
        raise Refusal(f"{test.result} tests 'not equal', and an affine set has only >= and ==")
    for value in test.operands if predicate[0] == "u" else ():
        if not maps.scope.prove(maps.scope.value(value)):
            raise Refusal(f"{test.result} compares as unsigned, and {value} may be negative")
    if relation == "==":
        return [(_minus(maps, *map(forms.single, test.operands)), "==")]
    low, high = test.operands if relation[0] == "<" else test.operands[::-1]
    gaps = [
        _minus(maps, b, a)
        for a in forms.bound(Ref(low), "max")
        for b in forms.bound(Ref(high), "min")
    ]
    return [(gap if relation[-1] == "=" else _minus(maps, gap, Const(1)), ">=") for gap in gaps]


def _minus(maps: Hoister, a: Expr, b: Expr) -> Expr:
    """A map subtracts where the program only compared. That could hide a wrap in either."""
    for side in (a, b) if b is not Const(0) else ():
        maps.forms.require_exact(side)
    return a if b is Const(0) else a - b


@pattern("scf.for", "scf.parallel", "scf.forall", name="raise-loop")
def raise_loop(subject: Operation, at: Site) -> Answer:
    loop = at.scope.loop(op := subject.ir)
    assert loop
    maps = _begin(op, at, op.operands[: len(op.operands) - len(loop.initial)])
    if loop.is_parallel and (loop.carried or not loop.axes):
        raise Refusal("affine.parallel needs a counter, and cannot share tensors between trips")
    if op.extra and attribute(op, "mapping") is not None:
        raise Refusal("its trips are mapped to a GPU's threads, which affine.parallel forgets")
    head = OpList(at.names, op)
    at.because.append("its bounds are affine in dims and symbols")
    attributes = {"reductions": reduction_kinds(loop, maps.scope)} if loop.is_parallel else {}
    axes = [_axis(maps, loop, axis, head, at.because) for axis in loop.axes]
    counters, lowers, uppers, steps = zip(*axes, strict=True)
    raised = replace(
        op,
        name="affine.parallel" if loop.is_parallel else "affine.for",
        operands=() if loop.is_parallel else loop.initial,
        attributes={"steps": steps, **attributes},
        regions=((_affine_body(op.body, (*counters, *loop.carried), head.ops),),),
    )
    raised = with_maps(raised, [*lowers, *uppers])
    ops = combine_with_start(raised, loop.initial, maps.new.names) if loop.is_parallel else [raised]
    return maps.commit(*ops)


def _axis(
    maps: Hoister, loop: Loop, axis: Axis, head: OpList, because: list[str]
) -> tuple[Value, Applied, Applied, int]:
    """The new counter, bounds and step. `head` gets the ops that rebuild the old counter."""
    counter, is_signed = axis.counter, counts_as_signed(maps.scope, loop, axis)
    lowers, uppers, step = _bounds(maps, axis, is_signed)
    if is_signed:  # The old bounds say more of the counter than the ops that will rebuild it.
        maps.scope.axes[counter] = axis
    is_index, bind = counter.type == types.INDEX, maps.bind
    index = counter if is_index else maps.new.names.fresh(f"{stem(counter)}_index", types.INDEX)
    if isinstance(step, Const):
        past = axis.uppers[0] + (step.value - 1)
        if loop.is_unsigned and is_signed and maps.forms.spans.any_overflows([past]):
            raise Refusal(f"the last step of {counter} may fit only as an unsigned number")
        raised = index, bind(lowers), bind(uppers), step.value
    else:
        # affine.for has only constant steps, so count the trips: i = lower + trip * step.
        (lower,) = lowers if len(lowers) == 1 else maps.forms.bound(axis.lowers[0])
        trip = maps.new.names.fresh(f"{stem(counter)}_trip", types.INDEX)
        trips = bind([_minus(maps, upper, lower) for upper in uppers], over=step)
        raised = trip, Applied(AffineMap((), (), (Const(0),)), ()), trips, 1
        maps.scope.roles.enter(Op("affine.for"), Block((trip,), ()))
        head.apply(index, bind([lower + Ref(trip) * step], may_wrap=True))
        because.append(f"the step is a symbol, so {trip} counts the trips")
    if not is_index:
        unsigned = 0, 2 ** maps.scope.bits(counter.type)
        maps.forms.spans.note(index, maps.forms.spans.of(Ref(counter)) if is_signed else unsigned)
        head.cast(index, counter)
        (maps.forms.singles if is_signed else maps.forms.unsigned)[counter] = Ref(index)
        because.append(f"index holds every {counter.type}, so the casts lose nothing")
    return raised


def _bounds(maps: Hoister, axis: Axis, is_signed: bool) -> tuple[list[Expr], list[Expr], Expr]:
    forms, scope = maps.forms, maps.scope
    counter, (lower,), (upper,), step = axis  # An SCF loop has one bound on each side.
    if scope.bits(counter.type) > scope.index_bits:
        raise Refusal(f"{counter} is {counter.type}, which is wider than index")
    if is_signed:
        lowers, uppers = forms.bound(lower, "max"), forms.bound(upper, "min")
        number = None if (form := scope.form(step)) is None else form.number
        step = forms.bound(step)[0] if number is None else Const(number)
    else:
        lower, upper, step = (maps.unsigned(*values_in(e)) for e in (lower, upper, step))
        lowers, uppers = [lower], [upper]
    if isinstance(step, Const) and (step.value <= 0 or not step.is_writable):
        raise Refusal(f"the step {axis.step} is {step}, and a loop's step must be positive")
    if forms.has_dim(step):
        raise Refusal(f"the step {axis.step} varies with an outer counter")
    return lowers, uppers, step


def _affine_body(block: Block, arguments: tuple[Value, ...], head: Sequence[Op]) -> Block:
    end = replace(block.ops[-1], name="affine.yield", regions=())
    return Block(arguments, (*head, *block.ops[:-1], end))
