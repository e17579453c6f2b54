"""What an op tells us about its result."""

from __future__ import annotations

from collections.abc import Sequence

from affine_lessons.analysis.scope import Scope
from affine_lessons.ir import types
from affine_lessons.ir.dialects import arith
from affine_lessons.ir.errors import Undefined
from affine_lessons.ir.ops import Op, Value, applied_maps
from affine_lessons.ir.refs import Ref, over_values
from affine_lessons.proof.poly import Poly, TooLarge
from affine_lessons.search.facts import NEGATION, Cases, Clause, Fact, compare
from affine_lessons.search.normal_form import floor
from affine_lessons.semantics import scalars

LARGEST_TEST = 96  # Clauses in one condition.


def define(scope: Scope, op: Op) -> None:
    """Record an op that has been passed."""
    scope.roles.define(op, scope.parents[-1] if scope.parents else None)
    scope.producers.update(dict.fromkeys(op.results, op))
    is_flagged = any(arith.has_flag(op, flag) for flag in ("nsw", "nuw", "exact"))
    is_narrow_promise = is_flagged and op.result.type != types.INDEX
    if is_narrow_promise or not scope.may_be_poison.isdisjoint(op.operands):
        scope.may_be_poison.update(op.results)
    if op.name == "memref.dim":
        _define_size(scope, op)
    elif len(op.results) == 1 and all(types.width(v.type) for v in op.operands + op.results):
        try:
            _define_integer(scope, op)
        except (TooLarge, Undefined):
            scope.exact.discard(op.result)
    scope.introduce(op.results)


def constant_result(scope: Scope, op: Op) -> int | None:
    """The result of an `arith` op on constants, if it is defined."""
    numbers = [scope.value(value).number for value in op.operands]
    is_portable = scope.index_bits == 64 or all(
        v.type != types.INDEX for v in op.operands + op.results
    )
    if None in numbers or not is_portable or not (compute := scalars.meaning(op)):
        return None
    pairs = zip(numbers, op.operands, strict=True)
    try:
        result = compute(*[types.wrap(number or 0, scope.bits(v.type)) for number, v in pairs])
    except Undefined:
        return None
    return result if isinstance(result, int) else None


def _define_size(scope: Scope, op: Op) -> None:
    layout, axis = types.memref(op.operands[0].type), scope.value(op.operands[1]).number
    size = dict(enumerate(layout.shape)).get(-1 if axis is None else axis) if layout else None
    if size is None:
        scope.describe(op.result, [Fact(Poly.of(Ref(op.result)), "a size is never negative")])
    else:
        scope.equate(op.result, Poly.of(size))


def _define_integer(scope: Scope, op: Op) -> None:
    result, name = op.result, op.name.partition(".")[2]
    if op.name == "arith.constant" and op.attributes["value"] is not None:
        scope.equate(result, Poly.of(op.attributes["value"]))
    elif op.name == "affine.apply":
        scope.equate(result, scope.form(over_values(applied_maps(op)[0])[0]))
    elif op.name in ("affine.min", "affine.max"):
        forms = [scope.form(expr) for expr in over_values(applied_maps(op)[0])]
        define_extreme(scope, result, name, forms)
    elif op.name in arith.INTEGER_OPS:
        _define_arith(scope, op, name)


def _define_arith(scope: Scope, op: Op, name: str) -> None:
    result, operands = op.result, [scope.value(value) for value in op.operands]
    if (number := constant_result(scope, op)) is not None:
        scope.equate(result, Poly.of(number))
    elif result.type == types.BOOL:
        _define_test(scope, op, name)
    elif name in ("minsi", "maxsi"):
        define_extreme(scope, result, name[:3], operands)
    elif name in ("minui", "maxui"):
        _define_unsigned_extreme(scope, result, name[:3], *operands)
    elif name == "select":
        _define_select(scope, op)
    elif (exact := _unwrapped(scope, op, name, operands)) is not None:
        scope.exact.add(result)
        scope.equate(result, exact)
    elif op.name in arith.DIVISIONS:
        _define_division(scope, op, name, *operands)


def define_extreme(scope: Scope, value: Value, kind: str, forms: Sequence[Poly | None]) -> None:
    """A min is at most each of its results, and equal to one of them."""
    if len(forms) == 1:
        scope.equate(value, forms[0])
        return
    me, relation = Poly.of(Ref(value)), "<=" if kind == "min" else ">="
    known = [form for form in forms[:16] if form is not None and form.size <= 200]
    why = f"{value} is a {kind}"
    clauses = [clause for form in known for clause in compare(me, relation, form, why)]
    if len(known) == len(forms):
        options = tuple(compare(me, "==", form, f"here {value} is {form}") for form in known)
        clauses.append(Cases(options, f"{value} equals one of its results"))
    scope.describe(value, clauses)


def _define_unsigned_extreme(scope: Scope, value: Value, kind: str, a: Poly, b: Poly) -> None:
    """It equals the operand that wins an unsigned comparison."""
    me, relation = Poly.of(Ref(value)), "<=" if kind == "min" else ">="
    why = f"{value} is an unsigned {kind}"
    options = tuple(
        (*compare(me, "==", winner, why), *signs)
        for winner, loser in ((a, b), (b, a))
        for signs in _unsigned(winner, relation, loser, why)
    )
    scope.describe(value, [Cases(options, f"{value} equals one of its operands")])


def _unwrapped(scope: Scope, op: Op, name: str, operands: list[Poly]) -> Poly | None:
    """The result over unbounded integers, where that is certainly the result."""
    a, b, type_ = operands[0], operands[-1], op.result.type
    shift = b.number if b.number is not None and 0 <= b.number < scope.bits(type_) - 1 else None
    if name in ("addi", "subi", "muli") or (name == "shli" and shift is not None):
        exact = a + b if name == "addi" else a - b if name == "subi" else None
        exact = exact if exact is not None else a * (b if name == "muli" else 1 << (shift or 0))
        is_safe = type_ == types.INDEX or arith.has_flag(op, "nsw")
        return exact if is_safe or scope.always_fits(exact, type_) else None
    if op.name in arith.CASTS:
        if "ui" in name and not scope.prove(a):
            return None
        is_wider = scope.bits(type_) >= scope.bits(op.operands[0].type)
        return a if is_wider or scope.always_fits(a, type_) else None
    if name in ("shrsi", "shrui") and shift is not None:
        return floor(a, Poly.of(1 << shift)) if name == "shrsi" or scope.prove(a) else None
    mask = b.number if name == "andi" else (b - 1).number if name == "remui" else None
    if mask is not None and mask > 0 and mask & (mask + 1) == 0:  # The low bits are a remainder.
        return a - floor(a, Poly.of(mask + 1)) * (mask + 1)
    if name == "andi" and mask is not None and mask < 0 and -mask & ~mask == 0:
        return floor(a, Poly.of(-mask)) * -mask
    # Only floordivsi and ceildivsi round as the affine operators do for a negative dividend.
    any_sign = name in ("floordivsi", "ceildivsi")
    if op.name in arith.DIVISIONS and scope.prove(b - 1) and (any_sign or scope.prove(a)):
        quotient = floor(a + b - 1 if "ceil" in name else a, b)
        return a - b * quotient if "rem" in name else quotient
    return None


def _define_division(scope: Scope, op: Op, name: str, a: Poly, b: Poly) -> None:
    """The signs are not known here. They may be where the result is used, so list the cases."""
    result, why = op.result, f"{op.result} is an {op.name}"
    if a.size + b.size > 200:
        return
    me = Poly.of(Ref(result))
    quotient = Poly.of(Ref(scope.helper(f"{result}.quotient", result))) if "rem" in name else me
    rest = a - b * quotient
    down = (Fact(b - 1, why), Fact(rest, why), Fact(b - rest - 1, why))
    up = (Fact(b - 1, why), Fact(-rest, why), Fact(b + rest - 1, why))
    natural, negative = Fact(a, why), Fact(-a - 1, why)
    options: list[tuple[Clause, ...]] = [up if "ceil" in name else down]
    if name == "remui":  # It reads a negative dividend as a huge one, so then it is not `rest`.
        below_divisor = (Fact(b - 1, why), Fact(me, why), Fact(b - me - 1, why))
        options = [(natural, *down, *compare(me, "==", rest, why)), (negative, *below_divisor)]
    elif "ui" in name:
        options = [(natural, *options[0]), (negative,)]
    elif name in ("divsi", "remsi"):
        options = [(natural, *down), (negative, *up)]
    options += [(Fact(-b - 1, why),)] * ((b.number or 0) <= 0)
    signs = [Cases(tuple(options), f"the signs in {result}")]
    if name == "remsi":
        scope.knowledge.define(quotient.atoms()[0], signs)
        scope.polys[result] = rest
    else:
        scope.describe(result, signs)


def _define_select(scope: Scope, op: Op) -> None:
    condition, *choices = op.operands
    me, why = Poly.of(Ref(op.result)), f"{op.result} is a select"
    arms = zip(scope.tests.get(condition, ((), ())), choices, strict=True)
    options = tuple(test + compare(me, "==", scope.value(choice), why) for test, choice in arms)
    scope.describe(op.result, [Cases(options, why)])


def _define_test(scope: Scope, op: Op, name: str) -> None:
    """What follows if an i1 is true, and what if it is false."""
    sides = [scope.tests.get(value, ((), ())) for value in op.operands]
    either = f"one side decides {op.result}"
    test: tuple[tuple[Clause, ...], tuple[Clause, ...]]
    if name == "cmpi":
        relation = scalars.relation_of(op.attributes["predicate"])
        test = (
            _compared(scope, op, relation, "true"),
            _compared(scope, op, NEGATION[relation], "false"),
        )
    elif name == "andi":
        test = sides[0][0] + sides[1][0], (Cases((sides[0][1], sides[1][1]), either),)
    elif name == "ori":
        test = (Cases((sides[0][0], sides[1][0]), either),), sides[0][1] + sides[1][1]
    elif name == "xori" and -1 in (constants := [scope.value(v).number for v in op.operands]):
        when_true, when_false = sides[1 - constants.index(-1)]
        test = when_false, when_true
    else:
        return
    if _weight(test[0] + test[1]) <= LARGEST_TEST:
        scope.tests[op.result] = test


def _weight(clauses: Sequence[Clause]) -> int:
    nested = [
        option for clause in clauses if isinstance(clause, Cases) for option in clause.options
    ]
    return len(clauses) + sum(map(_weight, nested))


def _compared(scope: Scope, op: Op, relation: str, outcome: str) -> tuple[Clause, ...]:
    a, b = map(scope.value, op.operands)
    why = f"{op.result} is {outcome} here"
    if op.attributes["predicate"][0] != "u":
        return compare(a, relation, b, why)
    return (Cases(_unsigned(a, relation, b, why), f"the signs that {op.result} compares"),)


def _unsigned(a: Poly, relation: str, b: Poly, why: str) -> tuple[tuple[Clause, ...], ...]:
    """The ways in which it can hold. Read as unsigned, a negative number is above any other."""
    signed = compare(a, relation, b, why)
    small, large = (a, b) if relation[0] == "<" else (b, a)
    return (
        (Fact(small, why), Fact(large, why), *signed),
        (Fact(small, why), Fact(-large - 1, why)),
        (Fact(-small - 1, why), Fact(-large - 1, why), *signed),
    )
