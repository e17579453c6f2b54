"""What an op tells us about its results. All its arithmetic is read from the rows."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from affine_lessons.expr import (
    CeilDiv,
    Const,
    Division,
    Expr,
    FloorDiv,
    Mod,
    Neg,
    as_expr,
    divisors,
    fold,
    nodes,
    substitute,
    with_children,
)
from affine_lessons.kernel import Floor, Poly, TooLarge, leaves
from affine_lessons.mlir import GPU, SIZES, Op, Value, applied_maps, has_flag, types
from affine_lessons.program.cases import Case, Number, Reading, Unreadable
from affine_lessons.program.intervals import Intervals
from affine_lessons.program.refs import Ref, over_values
from affine_lessons.program.rows import Row, row_of, values_of, word_of
from affine_lessons.program.scope import Definition, Scope, Test
from affine_lessons.program.sizes import define_gpu_id, define_size
from affine_lessons.progress import met_limit
from affine_lessons.prover import Cases, Clause, Fact, compare, floor
from affine_lessons.smt import INTEGERS

LARGEST_TEST = 96  # Clauses in what one outcome of a condition tells.
LARGEST_CASE = 200  # Atoms and terms in one result of a min, or in one case of a division.
MOST_RESULTS = 16  # Of one min or max.
_MAP_OPS: dict[str, Any] = {"affine.apply": "is", "affine.min": "min", "affine.max": "max"}


def define(scope: Scope, op: Op) -> None:
    """Record an op that has been passed, unless a pass has done so already."""
    if not op.results or scope.producers.get(op.result) is op:
        return
    scope.roles.define(op, scope.parents[-1] if scope.parents else None)
    for result in op.results:
        scope.producers[result] = op
    if scope.bits(op.result.type):
        _define_integer(scope, op)
    if scope.conditions:
        scope.introduce(op.results)


def _define_integer(scope: Scope, op: Op) -> None:
    if word_of(op) == "constant" and (number := op.attributes["value"]) is not None:
        number = types.wrap(number, scope.bits(op.result.type))  # Half of all ops, so be quick.
        scope.definitions[op.result] = Definition("is", (Const(number),))
        scope.polys[op.result] = Poly.of(number)
    elif (definition := stated(op)) is not None:
        _record(scope, op.result, definition)
    elif row := row_of(op, scope.index_bits):
        with suppress(Unreadable, TooLarge):
            _read(scope, op, row)
    elif op.name in SIZES:
        define_size(scope, op)
    elif op.name in GPU:
        define_gpu_id(scope, op)


def stated(op: Op) -> Definition | None:
    """The definition that an `affine.apply`, `min` or `max` spells out in its map."""
    if op.name not in _MAP_OPS:
        return None
    return Definition(_MAP_OPS[op.name], tuple(over_values(applied_maps(op)[0])))


def constant_results(scope: Scope, op: Op, row: Row) -> list[int] | None:
    """The results of an op whose operands are all constants, unless they have no meaning."""
    numbers = [scope.value(value).number for value in op.operands]
    if None in numbers:
        return None
    pairs = zip(numbers, op.operands, strict=True)
    operands = [types.wrap(number or 0, scope.bits(value.type)) for number, value in pairs]
    if any(fault and fault(INTEGERS, *operands) for fault in (row.undefined, row.poison)):
        raise Unreadable
    return [types.wrap(x, scope.bits(op.result.type)) for x in values_of(row, INTEGERS, operands)]


def _read(scope: Scope, op: Op, row: Row) -> None:
    if numbers := constant_results(scope, op, row):
        for result, number in zip(op.results, numbers, strict=True):
            _record(scope, result, Definition("is", (Const(number),)))
        return
    reading = Reading(scope, op)
    cases = reading.cases(lambda n, *xs: [_result(n, row, x) for x in values_of(row, n, xs)])
    for k, result in enumerate(op.results):
        _define_by_cases(reading, result, [Case(guards, found[k]) for guards, found in cases])
    if row.overflows and op.result.type == types.INDEX and op.result not in scope.definitions:
        _define_wrapped(reading, row.value(reading, *map(Ref, op.operands)))
    if word_of(op) is None:  # For an `arith` op, these two say nothing that is of use.
        scope.learn(_unless(reading, row.undefined))
        if promises := _unless(reading, row.poison):
            scope.promises[op.result] = promises


def _unless(reading: Reading, fault: Any) -> tuple[Clause, ...]:
    """What holds where this fault does not occur."""
    cases = reading.cases(fault) if fault else []
    return cases[0].answer.if_false if cases and isinstance(cases[0].answer, Test) else ()


def _result(reading: Reading, row: Row, exact: Number | Definition) -> Expr | Definition | None:
    """The value over unbounded integers, if wrapping it to the op's type changes nothing."""
    scope, op = reading.scope, reading.op
    if isinstance(exact, Definition):
        return exact
    if isinstance(exact, int):
        return Const(types.wrap(exact, scope.bits(op.result.type)))
    # `linearize_index` is no `arith` op: where it overflows it is poison, as a map is.
    is_excused = op.result.type == types.INDEX and (scope.no_overflow or word_of(op) is None)
    if not (row.stays_in_range or (row.overflows and is_excused) or _fits(reading, row, exact)):
        return None
    return fold(exact, _with_ceildiv) if exact.cost > CeilDiv.price else exact


def _fits(reading: Reading, row: Row, exact: Expr) -> bool:
    """Where the result is not poison, its operands fit their types and its flags are kept."""
    scope, op = reading.scope, reading.op
    low, high = types.signed_range(scope.bits(type_ := op.result.type))
    if reading.taken:
        least, most = reading.interval(exact)
        return low <= least and most <= high
    # No case has told of signs, so what the operands come from tells more.
    least, most = Intervals(scope, scope.intervals).of(exact)
    if low <= least and most <= high:
        return True
    operands = [scope.value(value) for value in op.operands if value.type == types.INDEX]
    given: list[Clause] = [f for form in operands for f in scope.fits(form, types.INDEX)]
    if row.poison and has_flag(op, "nuw"):
        ways = [
            guards + (broken.if_false if isinstance(broken, Test) else ())
            for guards, broken in Reading(scope, op).cases(row.poison)
            if broken is not True
        ]
        given.append(Cases(tuple(ways), f"{op.result} is marked nuw"))
    return scope.always_fits(reading.form(exact), type_, given, (least, most))


def _define_wrapped(reading: Reading, exact: Expr) -> None:
    """Wrapping takes off a multiple of 2^64. So `n * 4` is a multiple of 4, even if it wraps."""
    scope, result = reading.scope, reading.op.result
    size, whole = 1 << scope.index_bits, reading.form(exact)
    scope.unwrapped[result] = exact
    form = Poly({monomial: c for monomial, c in whole.terms.items() if c % size})
    if form != whole and scope.always_fits(form, types.INDEX):  # As in (a + b) - b.
        scope.equate(result, form)
        return
    turns = floor(form + size // 2, Poly.of(size))
    for atom in turns.atoms():
        if isinstance(atom, Floor) and atom not in scope.knowledge.definitions:
            scope.knowledge.define(atom, scope.ranges_of(leaves(atom.p)))
    scope.equate(result, form - turns * size)


def _with_ceildiv(node: Expr, children: list[Expr]) -> Expr:
    """-((-a) floordiv b) = a ceildiv b."""
    match with_children(node, children):
        case Neg(FloorDiv(Neg(a), b)):
            return CeilDiv(a, b)
        case other:
            return other


def _record(scope: Scope, value: Value, definition: Definition) -> None:
    scope.definitions[value] = definition
    define_extreme(scope, value, definition.kind, list(map(scope.form, definition.exprs)))


def define_extreme(scope: Scope, value: Value, kind: str, forms: Sequence[Poly | None]) -> None:
    """A min is at most each of its results, and equal to one of them."""
    if len(forms) == 1:
        scope.equate(value, forms[0])
        return
    me, relation = Poly.of(Ref(value)), "<=" if kind == "min" else ">="
    known = [f for f in forms[:MOST_RESULTS] if f is not None and f.size <= LARGEST_CASE]
    why = f"{value} is a {kind}"
    clauses = [clause for form in known for clause in compare(me, relation, form, why)]
    if len(known) == len(forms):
        told = (f"here {value} is its result number {k + 1}" for k in range(len(known)))
        options = tuple(compare(me, "==", *pair) for pair in zip(known, told, strict=True))
        clauses.append(Cases(options, f"{value} equals one of its results"))
    else:
        met_limit("the results of a min or max that give facts")
    scope.describe(value, clauses)


def _define_by_cases(reading: Reading, value: Value, cases: list[Case]) -> None:
    scope, (guards, first) = reading.scope, cases[0]
    if isinstance(first, Definition):
        _record(scope, value, first)
    elif first is not None and _is_always(scope, first, cases):
        _record(scope, value, Definition("is", (first,)))
    elif value.type == types.BOOL:
        _define_test(scope, value, cases)
    elif len(cases) > 1:
        if first is not None and first.cost >= Division.price:
            scope.definitions[value] = Definition("is", (first,), guards)
        _describe_cases(reading, value, cases)


def _is_always(scope: Scope, expr: Expr, cases: list[Case]) -> bool:
    """Does the first case serve for all? For one, (x + 2^64) mod 8 is x mod 8."""
    if len(cases) == 1:
        return True
    if isinstance(expr, Ref):  # Two values can have one form, and yet only one of them be poison.
        return all(other is expr for _, other in cases)
    sizes = [scope.form(divisor) for divisor in divisors(expr)]
    if any(size is None or size.number is None for size in sizes):
        return False
    form = scope.form(expr)
    return form is not None and all(other and scope.form(other) == form for _, other in cases)


def _define_test(scope: Scope, value: Value, cases: list[Case]) -> None:
    sides = []
    for outcome, opposite in (("true", Const(0)), ("false", Const(-1))):
        why = f"{value} is {outcome} here"
        ways = [_retold(guards, value, why) for guards, answer in cases if answer is not opposite]
        clauses = ways[0] if len(ways) == 1 else (Cases(tuple(ways), f"the cases of {value}"),)
        if _weight(clauses) > LARGEST_TEST:
            met_limit("the comparisons in one condition")
        sides.append(clauses if _weight(clauses) <= LARGEST_TEST else ())
    scope.tests[value] = Test(*sides)


def _retold(guards: tuple[Clause, ...], value: Value, why: str) -> tuple[Clause, ...]:
    """The same guards, with the reason for which a reader of a proof will know them to hold."""
    return tuple(g._replace(why=why) if g.why == f"one case of {value}" else g for g in guards)


def _weight(clauses: Sequence[Clause]) -> int:
    nested = [option for each in clauses if isinstance(each, Cases) for option in each.options]
    return len(clauses) + sum(map(_weight, nested))


def _describe_cases(reading: Reading, value: Value, cases: list[Case]) -> None:
    """The signs are not known here. They may be where the value is used, so list the cases.

    Each case bounds one and the same quotient `q`. So `a remsi b` is `a - b*q`, whatever the signs.
    """
    scope, why = reading.scope, f"{value} is an {reading.op.name}"
    is_quotient = isinstance(cases[0].answer, FloorDiv | CeilDiv)
    q = Ref(value if is_quotient else scope.helper(f"{value}.quotient", value))
    options, forms = [], []
    for guards, expr in cases:
        bounds, form = _with_quotient(reading, expr, q, why) if expr else ((), None)
        options.append(guards + bounds)
        forms.append(form)
    told = f"the cases of {value}"
    if forms[0] is not None and len(set(forms)) == 1:
        scope.describe(q.value, [Cases(tuple(options), told)])
        scope.polys[value] = forms[0]
        return
    me = Poly.of(Ref(value))
    equations = [() if form in (None, me) else compare(me, "==", form, why) for form in forms]
    scope.describe(value, [Cases(tuple(map(tuple.__add__, options, equations)), told)])


def _with_quotient(
    reading: Reading, expr: Expr, q: Ref, why: str
) -> tuple[tuple[Clause, ...], Poly]:
    """The expression with `q` for its quotient, and the bounds that make `q` that quotient."""
    division = next((node for node in nodes(expr) if isinstance(node, Division)), None)
    if division is None:
        return (), reading.form(expr)
    a, b = reading.form(division.lhs), reading.form(division.rhs)
    if a.size + b.size > LARGEST_CASE:
        raise TooLarge
    rest = (a - b * Poly.of(q)) * (-1 if isinstance(division, CeilDiv) else 1)
    bounds = Fact(b - 1, why), Fact(rest, why), Fact(b - rest - 1, why)
    named = division.lhs - division.rhs * q if isinstance(division, Mod) else q
    return bounds, reading.form(substitute(expr, {division: as_expr(named)}))
