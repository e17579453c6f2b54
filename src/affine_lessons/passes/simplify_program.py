"""Simplifies the maps and sets of a program, and the constants and chains that feed them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from affine_lessons.analysis.definitions import constant_result
from affine_lessons.ir import types
from affine_lessons.ir.conditions import Condition
from affine_lessons.ir.dialects import arith
from affine_lessons.ir.errors import Undefined
from affine_lessons.ir.expr import Add, Binary, Const, Expr, Mul, Sub, substitute
from affine_lessons.ir.maps import IntegerSet
from affine_lessons.ir.ops import Applied, Module, Op, Value, applied_maps, with_maps
from affine_lessons.ir.refs import Ref, over_values
from affine_lessons.passes.driver import Edit, Pass
from affine_lessons.passes.driver.binding import bind, values_in
from affine_lessons.passes.driver.builder import constant
from affine_lessons.passes.driver.cleanup import count_uses
from affine_lessons.passes.result import Refusal, Result, Step
from affine_lessons.passes.simplify_expr import simplify_expr
from affine_lessons.search.ranges import Context
from affine_lessons.search.terms import collect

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


class _Version(NamedTuple):
    """One way to write an op's maps."""

    maps: list[Applied]
    because: list[str]


class _Simplify(Pass):
    name = RULE

    def __init__(self, module: Module, conditions: Sequence[Condition]) -> None:
        super().__init__(module, conditions)
        self.context = Context()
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
        try:
            edit = self._rewrite_maps(op) if "maps" in op.attributes else self._fold_arith(op)
        except Undefined as error:
            raise Refusal(error.message) from None
        if edit:  # Count the new uses, or a value that is now shared would seem about to die.
            self.uses.update({v for new in edit.ops for v in new.operands} - set(op.operands))
            self.uses.update({new: self.uses[old] - 1 for old, new in edit.replaced.items()})
            self.uses.update(set(edit.replaced.values()) - set(op.operands))
        return edit

    def _fold_arith(self, op: Op) -> Edit | None:
        if op.name not in arith.INTEGER_OPS:
            return None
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
        self.context = Context(self.scope.knowledge, self.scope.value_of)
        # A producer that only this op uses dies when it is composed, and so pays for itself.
        only_ours = [v for v in op.operands if v in self.own and self.uses[v] == 1]
        dying = {Ref(v): self.own[v] for v in only_ours if self.own[v].size <= LONGEST_CHAIN}

        def price(version: _Version) -> tuple[int, int, int]:
            """The cost, then how many ops that takes, then how many operands and results."""
            operands = [value for each in version.maps for value in each.operands]
            alive = [expr for ref, expr in dying.items() if ref.value in operands]
            results = [result for each in version.maps for result in each.map.results]
            return sum(e.cost for e in results + alive), len(alive), len(operands) + len(results)

        as_it_is = _Version(applied_maps(op), [])
        versions = [self._version(op, way) for way in self._ways_to_compose(op, dying)]
        best = min([as_it_is, *filter(None, versions)], key=price)
        if op.name in ("affine.apply", "affine.min", "affine.max") and (
            edit := self._as_one_value(op, best)
        ):
            return edit
        return None if best is as_it_is else Edit(RULE, [with_maps(op, best.maps)], best.because)

    def _version(self, op: Op, inlined: dict[Expr, Expr]) -> _Version | None:
        steps: list[Step] = []
        maps = [self._simplified(op, n, m, inlined, steps) for n, m in enumerate(applied_maps(op))]
        because = [f"{ref} is {expr}" for ref, expr in inlined.items() if expr is not ref]
        because += _told(steps)
        found = [each for each in maps if each]
        tidied = ["what is unused, repeated or already decided is dropped"]
        return _Version(found, because or tidied) if len(found) == len(maps) else None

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

    def _as_one_value(self, op: Op, version: _Version) -> Edit | None:
        if len(exprs := over_values(version.maps[0])) > 1:
            return None
        because = version.because or ["the map has nothing to compute or to choose"]
        is_done = op.name == "affine.apply" and not isinstance(exprs[0], Const | Ref)
        return None if is_done else self.replace_by(op, exprs[0], version.maps[0], because)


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
