"""Simplifies the maps and sets of a program, and the constants and chains that feed them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from affine_lessons.algebra.ranges import Context
from affine_lessons.algebra.terms import collect
from affine_lessons.ir import types
from affine_lessons.ir.conditions import Condition
from affine_lessons.ir.dialects import arith
from affine_lessons.ir.errors import Undefined
from affine_lessons.ir.expr import Add, Binary, Const, Expr, Mul, Sub, substitute
from affine_lessons.ir.maps import IntegerSet
from affine_lessons.ir.ops import Applied, Module, Op, Value, applied_maps, with_maps
from affine_lessons.passes.binding import bind, values_in
from affine_lessons.passes.builder import constant
from affine_lessons.passes.cleanup import count_uses
from affine_lessons.passes.definitions import constant_result
from affine_lessons.passes.result import Result, Step
from affine_lessons.passes.scope import Ref, over_values
from affine_lessons.passes.simplify_expr import simplify_expr
from affine_lessons.passes.walker import Edit, Pass

RULE = "simplify"
LONGEST_CHAIN = 80  # Nodes. A larger expression is not copied into those that use it.
_INDEX_OPERATORS: dict[str, type[Binary]] = {
    "arith.addi": Add,
    "arith.subi": Sub,
    "arith.muli": Mul,
}


def simplify_program(module: Module, conditions: Sequence[Condition]) -> Result[Module]:
    """Dropping one use can let another chain compose, so go on until a round changes nothing."""
    program = module
    steps: list[Step] = []
    while True:
        result = _Simplify(program, conditions).run(all_dead=True)
        steps += result.steps
        kept = {value for op in result.program.walk() for value in op.results}
        dead = [value for op in program.walk() for value in op.results if value not in kept]
        if dead:
            names = ", ".join(map(str, dead))
            steps.append(Step("remove-dead", names, "", ("nothing uses these any more",)))
        if not dead and not result.steps:
            return replace(result, original=module, steps=tuple(steps))
        program = result.program


class _Simplify(Pass):
    name = RULE

    def __init__(self, module: Module, conditions: Sequence[Condition]) -> None:
        super().__init__(module, conditions)
        self.context = Context(self.scope.knowledge, self.scope.value_of)
        self.uses = count_uses(module)
        self.own: dict[Value, Expr] = {}  # What an affine.apply computes from its operands.
        self.expanded: dict[Expr, Expr] = {}  # The same, composed through all that feeds it.

    def passed(self, op: Op) -> None:
        if op.name == "affine.apply":
            expr = self.own[op.result] = over_values(applied_maps(op)[0])[0]
        elif op.name in _INDEX_OPERATORS and op.result.type == types.INDEX:
            expr = _INDEX_OPERATORS[op.name](*map(Ref, op.operands))
        else:
            return
        full = substitute(expr, self.expanded)
        self.expanded[Ref(op.result)] = full if full.size <= LONGEST_CHAIN else Ref(op.result)

    def rewrite(self, op: Op) -> Edit | None:
        if "maps" in op.attributes:
            try:
                return self._rewrite_maps(op)
            except Undefined as error:
                self.decline(op, error.message)
        elif op.name in arith.INTEGER_BINARY or op.name in (
            "arith.cmpi",
            "arith.select",
            *arith.CASTS,
        ):
            return self._fold_arith(op)
        return None

    def _fold_arith(self, op: Op) -> Edit | None:
        numbers = [self.scope.value(v).number if types.width(v.type) else None for v in op.operands]
        same = None
        if op.name == "arith.select" and numbers[0] is not None:
            same = op.operands[1 if numbers[0] else 2]
        elif (number := constant_result(self.scope, op)) is not None:
            return Edit(
                "fold-constant", [constant(op.result, number, op)], ["its operands are constants"]
            )
        elif op.name in _INDEX_OPERATORS:
            neutral = int(op.name == "arith.muli")
            same = op.operands[0] if numbers[1] == neutral else None
            same = op.operands[1] if numbers[0] == neutral and op.name != "arith.subi" else same
        because = ["the result is one of the operands"]
        return Edit("fold-constant", [], because, {op.result: same}) if same else None

    def _rewrite_maps(self, op: Op) -> Edit | None:
        before = applied_maps(op)
        # A producer that only this op uses dies when it is composed, and so pays for itself.
        operands = dict.fromkeys(op.operands)
        dying = {Ref(v): self.own[v] for v in operands if v in self.own and self.uses[v] == 1}
        dying = {ref: expr for ref, expr in dying.items() if expr.size <= LONGEST_CHAIN}
        best, because = before, ["unused and repeated operands are dropped"]
        best_price = (_cost(before) + sum(expr.cost for expr in dying.values()), len(dying) + 1)
        for inlined in self._ways_to_compose(op, dying):
            steps: list[Step] = []
            maps = [self._simplified(op, n, each, inlined, steps) for n, each in enumerate(before)]
            found = [each for each in maps if each]
            if len(found) < len(before):
                continue
            alive = [ref for ref in dying if any(ref.value in each.operands for each in found)]
            price = (_cost(found) + sum(dying[ref].cost for ref in alive), len(alive))
            if price < best_price:
                best, best_price = found, price
                used = {ref: expr for ref, expr in inlined.items() if expr is not ref}
                because = [f"{ref} is {expr}" for ref, expr in used.items()] + _told(
                    steps
                ) or because
        if _cost(best) == _cost(before) and [m.operands for m in best] == [
            m.operands for m in before
        ]:
            shorter = [len(m.map.results) for m in best] != [len(m.map.results) for m in before]
            best = best if shorter else before
        return self._edit(op, best, because, changed=best is not before)

    def _ways_to_compose(self, op: Op, dying: dict[Ref, Expr]) -> Iterator[dict[Expr, Expr]]:
        """Substitute nothing, or what would die, or all that is known. Constants always go in."""
        refs = list(map(Ref, dict.fromkeys(op.operands)))
        seen: list[dict[Expr, Expr]] = []
        for source in ({}, dying, self.expanded):
            way: dict[Expr, Expr] = {r: self._with_constants(source.get(r, r)) for r in refs}
            if way not in seen:
                seen.append(way)
                yield way

    def _with_constants(self, expr: Expr) -> Expr:
        numbers = {value: self.scope.value(value).number for value in values_in(expr)}
        known = {Ref(value): Const(n) for value, n in numbers.items() if n is not None}
        return substitute(expr, {ref: n for ref, n in known.items() if n.is_writable})

    def _simplified(
        self, op: Op, number: int, applied: Applied, inlined: dict[Expr, Expr], steps: list[Step]
    ) -> Applied | None:
        exprs = []
        for expr in over_values(applied):
            simpler, taken = simplify_expr(substitute(expr, inlined), self.context)
            exprs.append(simpler)
            steps += taken
        if isinstance(applied.map, IntegerSet):
            exprs, relations = self._undecided(exprs, applied.map.relations)
            applied = Applied(replace(applied.map, relations=relations), applied.operands)
        elif op.name in ("affine.min", "affine.max", "affine.for", "affine.parallel"):
            is_max = op.name == "affine.max" or number < len(op.attributes.get("steps", ()))
            exprs = _without_parallel(exprs, is_max)
        return bind(exprs, op.name, self.scope.roles, applied)

    def _undecided(
        self, exprs: list[Expr], relations: Sequence[str]
    ) -> tuple[list[Expr], tuple[str, ...]]:
        """The constraints that may or may not hold here. One that never does decides the set."""
        kept = []
        for expr, relation in dict.fromkeys(zip(exprs, relations, strict=True)):
            form = self.scope.form(expr)
            goals = [] if form is None else [form] if relation == ">=" else [form, -form]
            if any(self.scope.prove(-goal - 1) for goal in goals):
                return [Const(1)], ("==",)
            if not goals or not all(map(self.scope.prove, goals)):
                kept.append((expr, relation))
        kept = kept or [(Const(0), "==")]
        return [expr for expr, _ in kept], tuple(relation for _, relation in kept)

    def _edit(self, op: Op, maps: list[Applied], because: list[str], changed: bool) -> Edit | None:
        new = with_maps(op, maps)
        if (
            op.name in ("affine.apply", "affine.min", "affine.max")
            and len(maps[0].map.results) == 1
        ):
            (expr,) = over_values(maps[0])
            because = because if changed else ["the map has nothing to compute"]
            if isinstance(expr, Const):
                return Edit(RULE, [constant(op.result, expr.value, op)], because)
            if isinstance(expr, Ref):
                return Edit(RULE, [], because, {op.result: expr.value})
            if op.name != "affine.apply" and (
                one := bind([expr], "affine.apply", self.scope.roles, maps[0])
            ):
                return Edit(RULE, [replace(with_maps(op, [one]), name="affine.apply")], because)
        return Edit(RULE, [new], because) if changed else None


def _cost(maps: Sequence[Applied]) -> int:
    return sum(result.cost for each in maps for result in each.map.results)


def _told(steps: Sequence[Step]) -> list[str]:
    lines = []
    for step in steps:
        lines += [
            f"{step.rule}: {step.before} = {step.after}",
            *(f"  {line}" for line in step.because),
        ]
    return lines


def _without_parallel(exprs: list[Expr], is_max: bool) -> list[Expr]:
    """Of results that differ only by a constant, one always wins."""
    best: dict[object, tuple[int, Expr]] = {}
    for expr in exprs:
        terms = collect(expr)
        key, rank = terms - terms.constant, -terms.constant if is_max else terms.constant
        if key not in best or rank < best[key][0]:
            best[key] = rank, expr
    return [expr for _, expr in best.values()]
