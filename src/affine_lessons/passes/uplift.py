"""Turns a counting `scf.while` into an `scf.for`, with the value that the counter exits with."""

from __future__ import annotations

from dataclasses import replace

from affine_lessons.expr import Assume
from affine_lessons.kernel import Poly, TooLarge
from affine_lessons.mlir import KNOWN, Block, Module, Op, Value, types, walk, with_values_replaced
from affine_lessons.passes.rewriting import (
    Answer,
    Operation,
    OpList,
    Site,
    pattern,
    run_pass,
    stem,
)
from affine_lessons.program import (
    CountingLoop,
    NotCounting,
    Poisoning,
    Ref,
    define,
    define_hoisted,
    is_taken_not_to_wrap,
    match_counting_loop,
)
from affine_lessons.prover import Cases, Clause, Fact, compare, explain
from affine_lessons.simplifier import Declined, Refusal, Result

_NSW, _NUW = frozenset({"nsw"}), frozenset({"nuw"})


def uplift_while(program: Module, *, assume: Assume = None) -> Result[Module]:
    """Turn each `scf.while` that counts up or down to a fixed bound into an `scf.for`.

    The step's sign must follow from the program, or from such as `assume="%step > 0"`.
    """
    return run_pass("uplift-while", [uplift], program, assume, Poisoning)


@pattern("scf.while", name="uplift-while")
def uplift(op: Operation, at: Site) -> Answer:
    new = OpList(at.names, op.ir)
    try:
        loop = match_counting_loop(op.ir)
        new.ops += loop.hoisted
        define_hoisted(at.scope, op.ir, loop)
        stride, because = _stride(at, loop)
        proof = _never_wraps(at, op.ir, loop, stride)
    except NotCounting as reason:
        return Declined(str(reason))
    except TooLarge:
        return Declined("its bounds are too large to reason about")
    at.because += because + proof
    if not proof:
        at.because.append(
            "a call need not return, so the loop counts in a type that cannot overflow"
        )
        loop = _widened(at, loop, new)
    at.because.append("the loop returns the first value that fails the test: start + trips * step")
    results = _build(at, op.ir, loop, new)
    for each in new.ops:
        at.add(each)
    return list(map(Ref, results))


def _stride(at: Site, loop: CountingLoop) -> tuple[Poly, list[str]]:
    """How far the counter moves toward its bound on each trip. It must be at least 1."""
    stride = at.scope.value(loop.step) * (-1 if loop.step_is_negated else 1)
    wanted, way = "< 0" if loop.step_is_negated else "> 0", "up" if loop.goes_up else "down"
    if source := at.analysis.source(loop.step):
        raise Refusal(
            f"the step {loop.step} may be poison, from {source.name}; a while loop that makes "
            "no trip survives that, and an scf.for does not"
        )
    if proof := at.scope.prove(stride - 1):
        lines = explain(proof, "  ") if stride.number is None else []
        return stride, [f"{loop.counter} counts {way}, because {loop.step} {wanted}", *lines]
    if at.scope.prove(-stride):
        raise Refusal(
            f"the step {loop.step} does not move the counter {way} to its bound, "
            "so the loop runs either never or until it overflows"
        )
    raise Refusal(
        f"the sign of the step {loop.step} is not known, and scf.for needs a positive step; "
        f"if it is so, assume '{loop.step} {wanted}'"
    )


def _never_wraps(at: Site, op: Op, loop: CountingLoop, stride: Poly) -> list[str]:
    """A counter that wraps round passes the test again, which no scf.for does.

    Gives the reason why it does not; or nothing, if the loop must be widened first.
    """
    type_, bits = loop.counter.type, at.scope.bits(loop.counter.type)
    low, high = (0, 2**bits - 1) if loop.is_unsigned else types.signed_range(bits)
    # To count up to the very last number is how a program says "for ever".
    last = _as_compared(at, loop, loop.bound)[0].number
    is_endless = loop.is_inclusive and last == (high if loop.goes_up else low)
    is_plain = type_ == types.INDEX and not loop.is_unsigned and not is_endless
    if is_plain and at.scope.no_overflow:
        return ["index arithmetic is assumed not to overflow"]
    ranges = at.scope.fits(at.scope.value(loop.step), type_)
    if bits == 1 or not at.scope.prove(-stride + types.signed_range(bits)[1], ranges):
        raise Refusal(f"the size of the step {loop.step} may not fit a positive {type_}")
    flag = "nuw" if loop.is_unsigned else "nsw"
    is_marked = is_taken_not_to_wrap(loop, at.scope)
    # The flag makes a wrap undefined, but only for a program that gets that far.
    if is_marked and not any(map(_may_not_end, walk(op.regions[1][0].ops))):
        return [f"the update is marked {flag}, so the counter does not wrap"]
    if is_endless:
        raise Refusal(
            f"its test never fails, since {loop.bound} is the last {type_}; "
            "it ends only by wrapping round, or in a call that does not return"
        )
    (start, start_facts), (bound, bound_facts) = (
        _as_compared(at, loop, v) for v in (loop.start, loop.bound)
    )
    sign, trips = (1 if loop.goes_up else -1), Poly.of(Ref(Value("k", type_)))
    counter = start + trips * stride * sign
    why = f"{loop.counter} = {counter} passes the test"
    given = [*start_facts, *bound_facts, Fact(trips, "k counts the trips so far")]
    given.append(Fact((bound - counter) * sign - (not loop.is_inclusive), why))
    room = -counter + high if loop.goes_up else counter - low
    given += at.scope.ranges_around(given) if type_ == types.INDEX else []
    if proof := at.scope.prove(room - stride, given):
        return ["the counter never wraps:", *explain(proof, "  ")]
    if is_marked:
        return []
    raise Refusal(
        f"the counter may wrap round in {type_} before it passes {loop.bound}; "
        f"mark the update overflow<{flag}>, or assume a range for {loop.bound} and {loop.step}"
    )


def _as_compared(at: Site, loop: CountingLoop, value: Value) -> tuple[Poly, list[Clause]]:
    """The number that the loop's test sees: read as unsigned, -1 is the largest."""
    signed, size = at.scope.value(value), 1 << at.scope.bits(value.type)
    clauses: list[Clause] = [*at.scope.fits(signed, value.type)]
    if not loop.is_unsigned or signed.number is not None:
        return Poly.of(signed.constant % size) if loop.is_unsigned else signed, clauses
    me, why = Poly.of(Ref(Value(f"unsigned({value})", value.type))), f"the sign of {value}"
    natural = (Fact(signed, why), *compare(me, "==", signed, why))
    negative = (Fact(-signed - 1, why), *compare(me, "==", signed + size, why))
    return me, [*clauses, Cases((natural, negative), why)]


def _widened(at: Site, loop: CountingLoop, new: OpList) -> CountingLoop:
    """The same loop, with its start, bound and step in a type that has room to spare."""
    bits = at.scope.bits(loop.counter.type)
    wide = types.INDEX if 2 * bits <= at.scope.index_bits else f"i{2 * bits}"

    def widen(value: Value, is_unsigned: bool) -> Value:
        result = new.cast(value, at.names.fresh(f"{stem(value)}_wide", wide), is_unsigned)
        define(at.scope, new.ops[-1])
        return result

    start, bound = (widen(value, loop.is_unsigned) for value in (loop.start, loop.bound))
    step = widen(loop.step, False)
    return replace(loop, start=start, bound=bound, step=step, is_unsigned=False)


def _build(at: Site, op: Op, loop: CountingLoop, new: OpList) -> list[Value]:
    """Adds the `scf.for` to `new`, and gives what stands for each result of the while loop."""
    bounds = _bounds(at, new, loop)
    after, forwarded = op.regions[1][0], op.body.ops[-1].operands[1:]
    # A while loop has three names for each value: in its test, in its body, and as a result.
    in_body = dict(zip(forwarded[::-1], after.arguments[::-1], strict=True))
    as_result = dict(zip(forwarded[::-1], op.results[::-1], strict=True))
    inner = {value: in_body.get(value, value) for value in op.body.arguments}
    final = {
        value: as_result.get(value) or at.names.fresh(f"{stem(value)}_end", value.type)
        for value in op.body.arguments
    }
    carried = {n: v for n, v in enumerate(op.body.arguments) if v is not loop.counter}

    head = OpList(at.names, op)
    counter = _counter(head, loop, inner[loop.counter])
    kept = [each for each in after.ops[:-1] if each not in loop.hoisted]
    end = replace(after.ops[-1], operands=tuple(after.ops[-1].operands[n] for n in carried))
    twins = {a: inner.get(v, v) for a, v in zip(after.arguments, forwarded, strict=True)}
    ops = with_values_replaced([*kept, end], {a: v for a, v in twins.items() if a is not v})
    body = Block((counter, *(inner[v] for v in carried.values())), (*head.ops, *ops))
    new.ops.append(
        replace(
            op,
            name="scf.for",
            operands=(*bounds, *(op.operands[n] for n in carried)),
            results=tuple(final[value] for value in carried.values()),
            attributes={"unsigned": loop.is_unsigned},
            regions=((body,),),
        )
    )
    _exit_value(new, loop, bounds, final[loop.counter])
    return [final.get(value, value) for value in forwarded]


def _counter(head: OpList, loop: CountingLoop, old: Value) -> Value:
    """The new counter, perhaps wider or mirrored. `head` gets the ops that give the old one."""
    type_ = loop.start.type
    counter = wide = old if old.type == type_ else head.names.fresh(f"{stem(old)}_wide", type_)
    if not loop.goes_up:
        counter = head.names.fresh(f"{stem(wide)}_mirrored", type_)
        head.add("arith.subi", wide, head.constant(-1, type_), counter, flags=_NSW)
    if wide is not old:
        head.cast(wide, old)
    return counter


def _bounds(at: Site, new: OpList, loop: CountingLoop) -> tuple[Value, Value, Value]:
    """Counting i down is counting -1 - i up. Unlike -i, that never overflows, signed or not."""
    lower, upper, step, type_ = loop.start, loop.bound, loop.step, loop.start.type
    if not loop.goes_up:
        minus_one = new.constant(-1, type_)
        lower = new.arith("subi", "lower", minus_one, lower, flags=_NSW)
        upper = new.arith("subi", "upper", minus_one, upper, flags=_NSW)
    if loop.is_inclusive:
        flags = _NUW if loop.is_unsigned else _NSW  # Or else the counter would have wrapped.
        upper = new.arith("addi", "past", upper, new.constant(1, type_), flags=flags)
    if loop.step_is_negated:
        number = at.scope.value(step).number
        step = (
            new.constant(-number, type_)
            if number
            else new.arith("subi", "stride", new.constant(0, type_), step, flags=_NSW)
        )
    return lower, upper, step


def _exit_value(
    new: OpList, loop: CountingLoop, bounds: tuple[Value, Value, Value], result: Value
) -> None:
    """The span can be too large for a signed number, never for an unsigned one."""
    lower, upper, step = bounds
    top = new.arith("maxui" if loop.is_unsigned else "maxsi", "top", upper, lower)
    trips = new.arith("ceildivui", "trips", new.arith("subi", "span", top, lower), step)
    distance = new.arith("muli", "distance", trips, step)
    end = result if result.type == lower.type else new.names.fresh("end", lower.type)
    new.add("arith.addi" if loop.goes_up else "arith.subi", end, loop.start, distance)
    if end is not result:
        new.cast(end, result)


def _may_not_end(op: Op) -> bool:
    return op.name in ("func.call", "scf.while") or op.name not in KNOWN
