"""Simplifies the maps and sets of a program, and the constants and chains that feed them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from affine_lessons.expr import AffineMap, Const, Expr, IntegerSet, Undefined, substitute, variables
from affine_lessons.mlir import APPLIES, Applied, Module, Op, Value, applied_maps, types, with_maps
from affine_lessons.passes.rewriting import (
    Answer,
    InvalidMap,
    Operation,
    Rewriter,
    Site,
    bind,
    constant,
    count_uses,
    pattern,
    values_in,
)
from affine_lessons.program import (
    WITH_ROWS,
    Analysis,
    Assumptions,
    Ref,
    Scope,
    Spans,
    computed,
    define,
    over_values,
    row_of,
    stated,
    word_of,
)
from affine_lessons.prover import Reason, collect
from affine_lessons.simplifier import Declined, Result, Step, require_proved, simplify_expr

LONGEST_CHAIN = 80  # Nodes. A larger expression is not copied into those that use it.
_TIDIED = "what is unused, repeated or already decided is dropped"
WITH_MAPS = (*APPLIES, "affine.load", "affine.store", "affine.for", "affine.parallel", "affine.if")
Inlined = dict[Expr, Expr]  # For some values, what is written in their place.


def simplify_program(module: Module, assumptions: Assumptions) -> Result[Module]:
    """Dropping one use can let another chain compose, so go on until a round changes nothing."""
    program = module
    steps: list[Step] = []
    limits: list[str] = []
    while True:
        rewriter = Rewriter(program, assumptions, [simplify_op], Chains)
        result, chains = rewriter.run("simplify", all_dead=True), rewriter.analysis
        assert isinstance(chains, Chains)
        steps += result.steps
        limits += result.limits
        kept = {value for op in result.program.walk() for value in op.results}
        if dead := [value for op in program.walk() for value in op.results if value not in kept]:
            names = ", ".join(map(str, dead))
            steps.append(Step("remove-dead", names, "", ("nothing uses these any more",)))
        if result.program is program or not chains.leaves_work(result.program):
            return replace(
                result, original=module, steps=tuple(steps), limits=(*dict.fromkeys(limits),)
            )
        program = result.program


class _Version(NamedTuple):
    """One way to write an op's maps."""

    maps: list[Applied]
    inlined: Inlined
    steps: list[Step]


@pattern(*WITH_MAPS, *(name for name in WITH_ROWS if "constant" not in name), name="simplify")
def simplify_op(op: Operation, at: Site) -> Answer:
    chains: Chains = at.analysis
    if "maps" in op.ir.attributes:
        try:
            answer = chains.rewrite_maps(op.ir, at)
        except Undefined as error:
            return Declined(error.message)
    else:
        answer = chains.fold(op.ir, at) if op.ir.operands and row_of(op.ir) else None
    if answer is not None:
        chains.count_new_uses(op.ir, at.ops, answer)
    return answer


class Chains(Analysis):
    """What each index is made of, and how many ops use it."""

    def __init__(self, module: Module, scope: Scope) -> None:
        super().__init__(module, scope)
        self.spans = Spans(module, self.scope)
        self.uses = count_uses(module)
        self.own: Inlined = {}  # What each index is, in terms of its op's operands.
        self.expanded: Inlined = {}  # The same, composed through all that feeds it.
        self.fed: set[Value] = set()  # The operands of the maps that were rewritten.
        self.shared: set[Value] = set()  # Operands of maps, that did not die with them.

    def leaves_work(self, program: Module) -> bool:
        """Only a new operand, or one that has lost its other uses, can give a round more to do."""
        if any(Ref(value) in self.own for value in self.fed):
            return True
        uses = count_uses(program) if self.shared else self.uses
        return any(uses[value] == 1 for value in self.shared)

    def learn(self, op: Op) -> None:
        for result in op.results:
            found = self.scope.definitions.get(result)
            if found and len(found.exprs) == 1 and not found.only_if and _is_on_index(op):
                self.own[Ref(result)] = found.exprs[0]
                full = substitute(found.exprs[0], self.expanded)
                self.expanded[Ref(result)] = full if full.size <= LONGEST_CHAIN else Ref(result)

    def count_new_uses(self, op: Op, built: Sequence[Op], answer: Sequence[Ref]) -> None:
        """Or a value that is now shared would seem about to die."""
        pairs = zip(op.results, answer, strict=True)
        replaced = {old: new.value for old, new in pairs if old is not new.value}
        operands = {value for new in built for value in new.operands}
        self.fed.update(operands)
        self.uses.update(operands - set(op.operands))
        self.uses.update({new: self.uses[old] - 1 for old, new in replaced.items()})
        self.uses.update(set(replaced.values()) - set(op.operands))

    def fold(self, op: Op, at: Site) -> list[Ref] | None:
        """An op with a row goes if its result is a constant, or a value that is there already."""
        scope = self.scope
        if word_of(op) == "select" and (number := scope.value(op.operands[0]).number) is not None:
            return _folded(at, op.operands[1 if number else 2], "its condition is a constant")
        define(scope, op)
        if word_of(op) is None:
            return self._undo_round_trip(op, at)
        if op.result not in scope.definitions and op.result not in scope.unwrapped:
            return None
        form, is_portable = scope.value(op.result), scope.index_bits == 64
        # With a narrower index MLIR still folds at 64 bits, so leave the choice to it.
        is_portable |= all(value.type != types.INDEX for value in op.operands + op.results)
        if form.number is not None and is_portable:
            at.add(constant(op.result, form.number, op))
            return _folded(at, op.result, f"by the definitions of its operands, it is {form}")
        for operand in op.operands if word_of(op) != "select" else ():
            if operand.type == op.result.type and scope.value(operand) == form:
                return _folded(at, operand, "the result is one of the operands")
        return None

    def _undo_round_trip(self, op: Op, at: Site) -> list[Ref] | None:
        """To linearize the digits of a number gives that number back, and the other way round."""
        found: dict[Value, Expr] = {}
        used = [result for result in op.results if self.uses[result]]
        for result in filter(self.scope.definitions.__contains__, used):
            (own,) = self.scope.definitions[result].exprs
            for inlined in self._ways_to_compose(op, self.own):
                with suppress(Undefined), self.scope.trusting([own]):
                    expr, steps = simplify_expr(substitute(own, inlined), self.scope)
                    if isinstance(expr, Ref | Const) and expr.is_writable:
                        require_proved(steps)
                        found[result] = expr
                        at.because += [f"{result} is {own}", *_told(inlined, steps)]
                        break
        if found and len(found) < len(used):
            at.add(op)
        return [at.value(found.get(each, Ref(each))) for each in op.results] if found else None

    def rewrite_maps(self, op: Op, at: Site) -> list[Ref] | None:
        as_it_is = _Version(applied_maps(op), {}, [])
        operands = [value for each in as_it_is.maps for value in each.operands]
        if not stated(op) and all(map(self._is_bare, as_it_is.maps)):
            return None
        # A producer that only this op uses dies when it is composed, and so pays for itself.
        composable = [value for value in operands if self._is_applied(value)]
        self.shared.update(value for value in composable if self.uses[value] != 1)
        only_ours = [Ref(value) for value in composable if self.uses[value] == 1]
        dying: Inlined = {r: self.own[r] for r in only_ours if self.own[r].size <= LONGEST_CHAIN}

        def price(version: _Version) -> tuple[int, int, int]:
            """The cost, then how many ops that takes, then how many operands and results."""
            refs = [Ref(value) for each in version.maps for value in each.operands]
            alive = [expr for ref, expr in dying.items() if ref in refs]
            results = [result for each in version.maps for result in each.map.results]
            return sum(e.cost for e in results + alive), len(alive), len(refs) + len(results)

        with self.scope.trusting(e for each in as_it_is.maps for e in over_values(each)):
            versions = [self._version(op, way) for way in self._ways_to_compose(op, dying)]
        others = [version for version in versions if version and version.maps != as_it_is.maps]
        best = min([as_it_is, *others], key=price) if others else as_it_is
        require_proved(best.steps)
        if stated(op) and (single := self._as_one_value(op, best, at)):
            at.because.append(
                Reason("", more=partial(_why, best, "the map has nothing to compute or to choose"))
            )
            return [single]
        if best is as_it_is:
            return None
        at.because.append(Reason("", more=partial(_why, best, _TIDIED)))
        return at.add(with_maps(op, best.maps)).results

    def _is_bare(self, applied: Applied) -> bool:
        """Is it a subscript such as `[%i, %j]`, or a bound such as `%n`, with nothing behind it?"""
        found, operands = applied
        if not operands:
            return (
                len(found.results) == 1 and type(found) is AffineMap and not found.results[0].cost
            )
        is_plain = type(found) is AffineMap and found.results == found.inputs
        values = {
            v for v in operands if Ref(v) not in self.own and self.scope.value(v).number is None
        }
        return is_plain and len(values) == len(operands)

    def _is_applied(self, value: Value) -> bool:
        return Ref(value) in self.own and self.scope.producers[value].name == "affine.apply"

    def _version(self, op: Op, inlined: Inlined) -> _Version | None:
        steps: list[Step] = []
        maps = [self._simplified(op, n, m, inlined, steps) for n, m in enumerate(applied_maps(op))]
        found = [each for each in maps if each]
        return _Version(found, inlined, steps) if len(found) == len(maps) else None

    def _ways_to_compose(self, op: Op, near: Inlined) -> Iterator[Inlined]:
        """Substitute nothing, or what is near, or all that is known. Constants always go in."""
        refs = [ref for ref in map(Ref, op.operands) if ref.value.type == types.INDEX]
        seen: list[Inlined] = []
        for source in ({}, near, self.expanded) if any(map(self.own.get, refs)) else [Inlined()]:
            pairs = ((ref, self._with_constants(source.get(ref, ref))) for ref in refs)
            way: Inlined = {ref: expr for ref, expr in pairs if expr is not ref}
            if way not in seen:
                seen.append(way)
                yield way

    def _with_constants(self, expr: Expr) -> Expr:
        values = [expr.value] if isinstance(expr, Ref) else values_in(expr)
        numbers = {value: self.scope.value(value).number for value in values}
        known = {Ref(value): Const(n) for value, n in numbers.items() if n is not None}
        return (
            substitute(expr, {r: n for r, n in known.items() if n.is_writable}) if known else expr
        )

    def _simplified(
        self, op: Op, number: int, applied: Applied, inlined: Inlined, steps: list[Step]
    ) -> Applied | None:
        written, exprs = over_values(applied), []
        for expr in written:
            composed = substitute(expr, inlined) if inlined else expr
            simpler, taken = simplify_expr(composed, self.scope)
            # The result is the same, but a dividend or a divisor may be new, and too large.
            parts = computed([simpler])[1:] if simpler is not expr else []
            if parts and self.spans.any_overflows(parts, [*computed([expr]), *variables(expr)]):
                simpler, taken = expr, []
            exprs.append(simpler)
            steps += taken
        if isinstance(applied.map, IntegerSet):
            exprs, relations = self._undecided(exprs, applied.map.relations)
            applied = Applied(replace(applied.map, relations=relations), applied.operands)
        elif len(exprs) > 1 and (loop := self.scope.loop(op)):
            exprs = _without_parallel(exprs, is_max=number < len(loop.axes))
        elif len(exprs) > 1 and (definition := stated(op)):
            exprs = _without_parallel(exprs, is_max=definition.kind == "max")
        if exprs == written and len(values_in(*exprs)) == len(applied.operands):
            return applied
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

    def _as_one_value(self, op: Op, version: _Version, at: Site) -> Ref | None:
        """A map of one result needs no min or max, and a constant or a value needs no map."""
        expr, *others = over_values(version.maps[0])
        if others or (op.name == "affine.apply" and not isinstance(expr, Const | Ref)):
            return None
        with suppress(InvalidMap):
            return at.value(at.like_subject(expr, version.maps[0]))
        return None


def _folded(at: Site, value: Value, why: str) -> list[Ref]:
    at.rule = "fold-constant"
    at.because.append(why)
    return [Ref(value)]


def _is_on_index(op: Op) -> bool:
    return all(value.type == types.INDEX for value in op.operands + op.results)


def _why(version: _Version, otherwise: str) -> list[str]:
    return _told(version.inlined, version.steps) or [otherwise]


def _told(inlined: Inlined, steps: Sequence[Step]) -> list[str]:
    lines = [f"{ref} is {expr}" for ref, expr in inlined.items()]
    return lines + [step.as_line() for step in steps]


def _without_parallel(exprs: list[Expr], is_max: bool) -> list[Expr]:
    """Of results that differ only by a constant, one always wins."""
    best: dict[object, tuple[int, Expr]] = {}
    for expr in exprs:
        terms = collect(expr)
        key, rank = terms - terms.constant, -terms.constant if is_max else terms.constant
        if key not in best or rank < best[key][0]:
            best[key] = rank, expr
    return [expr for _, expr in best.values()]
