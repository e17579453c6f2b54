"""Min folding: drop each result of a min or max that provably never wins."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import lru_cache, partial

from affine_lessons.expr import Assume, Const, Expr
from affine_lessons.kernel import REMEMBERED, Poly, leaves
from affine_lessons.mlir import Module, Op, Value, applied_maps, types, with_maps
from affine_lessons.passes.driver import Edit, Pass, apply_pass
from affine_lessons.passes.driver.binding import bind, values_in
from affine_lessons.program import Definition, Loop, Ref, stated, trips_name
from affine_lessons.progress import met_limit
from affine_lessons.prover import (
    Fact,
    Point,
    Proof,
    Reason,
    explain,
    find_example,
    glance,
    refute,
    value_at,
)
from affine_lessons.simplifier import Result

RULE = "fold-min"
MOST_RIVALS = 12  # A result is compared with this many of the others.
MOST_TOLD, MOST_VALUES = 3, 6  # Results that a refusal speaks of, and values in each example.
_BINARY = {"arith.minsi": "min", "index.mins": "min", "arith.maxsi": "max", "index.maxs": "max"}


_text = lru_cache(REMEMBERED)(str)  # Each result is named in several sentences.


def fold_min(program: Module, *, assume: Assume = None) -> Result[Module]:
    """Fold each min and max as far as loops, branches and definitions allow.

    That covers `affine.min/max`, the bounds of affine loops, and the signed min and max of two
    `index` values.
    """
    return apply_pass(_FoldMin, program, assume)


class _FoldMin(Pass):
    name = RULE
    subjects = ("affine.min", "affine.max", "affine.for", "affine.parallel", *_BINARY)

    def rewrite(self, op: Op) -> Edit | None:
        if loop := self.scope.loop(op):
            return self._fold_bounds(loop)
        if definition := stated(op):
            with self.scope.trusting(definition.exprs):
                return self._fold_op(op, definition)
        if op.result.type != types.INDEX:
            return None
        with self.scope.trusting(both := list(map(Ref, op.operands))):
            kept, because = self._winners(op, _BINARY[op.name], both)
        return Edit(RULE, [], because, {op.result: values_in(*kept)[0]}) if len(kept) == 1 else None

    def _fold_op(self, op: Op, definition: Definition) -> Edit | None:
        kept, because = self._winners(op, definition.kind, definition.exprs)
        if len(kept) == 1 and (edit := self._keep_only(op, kept[0], because)):
            return edit
        fewer = bind(kept, op.name, self.scope.roles, applied_maps(op)[0]) if because else None
        return Edit(RULE, [with_maps(op, [fewer])], because) if fewer else None

    def _keep_only(self, op: Op, winner: Expr, because: list[str]) -> Edit | None:
        form = self.scope.form(winner)
        if form is not None and form.number is not None and Const(form.number).is_writable:
            winner = Const(form.number)
        return self.replace_by(op, winner, applied_maps(op)[0], because or ["it has one result"])

    def _fold_bounds(self, loop: Loop) -> Edit | None:
        op, bounds = loop.op, []
        because: list[str] = []
        sides = [("max", a.lowers) for a in loop.axes] + [("min", a.uppers) for a in loop.axes]
        for (kind, results), applied in zip(sides, applied_maps(op), strict=True):
            kept, reasons = self._winners(op, kind, results)
            fewer = bind(kept, op.name, self.scope.roles, applied) if reasons else None
            bounds.append(fewer or applied)
            because += reasons if fewer else []
        return Edit(RULE, [with_maps(op, bounds)], because) if because else None

    def _winners(self, op: Op, kind: str, results: Sequence[Expr]) -> tuple[list[Expr], list[str]]:
        """The results that may win, and why the others cannot."""
        if len(results) == 1:
            return list(results), []
        kept = dict.fromkeys(results)
        because = ["a result that is listed twice counts once"] if len(kept) < len(results) else []
        forms = {result: self.scope.form(result) for result in kept}
        # Of two results that always tie, the one tried first goes. So try the dearest first.
        order = sorted(kept, key=lambda result: (result.cost, not isinstance(result, Const)))
        usable = {result: form for result in order if (form := forms[result]) is not None}
        points: dict[Expr, Point | None] = {}  # Where each result is seen to win.
        for result in list(usable)[::-1]:
            wins = self._wins(kind, result, usable)
            clauses = self.scope.knowledge.around(wins)
            points[result] = glance(clauses, self.scope.knowledge.age)
            if wins and points[result] is None and (proof := refute(clauses)):
                del kept[result], usable[result]
                because.append(self._never_wins(result, list(usable)[:MOST_RIVALS], proof))
        if len(usable) > MOST_RIVALS + 1:
            met_limit("the results that one result of a min is compared with")
        # A plain arith.minsi is more often data than a tile size, so its refusal is only noise.
        if len(kept) > 1 and "maps" in op.attributes:
            told = list(kept)[:MOST_TOLD]
            reasons = [self._why_kept(kind, result, usable, points.get(result)) for result in told]
            self.decline(op, f"no one result is always the {kind}: {'; '.join(reasons)}")
        return list(kept), because

    def _never_wins(self, result: Expr, rivals: list[Expr], proof: Proof) -> str:
        values = {value: self.scope.value(value) for value in values_in(result, *rivals)}
        says = f"{_text(result)} never beats {' or '.join(map(_text, rivals))}:"
        return Reason(says, more=partial(_told, values, proof))

    def _wins(self, kind: str, result: Expr, forms: dict[Expr, Poly]) -> Sequence[Fact]:
        """Facts that say that this result beats the others outright."""
        sign, word = (1, "less") if kind == "min" else (-1, "more")
        rivals = (rival for rival in forms if rival is not result)
        return [
            Fact(
                (forms[rival] - forms[result]) * sign - 1,
                f"suppose {_text(result)} is {word} than {_text(rival)}",
            )
            for rival in itertools.islice(rivals, MOST_RIVALS)
        ]

    def _why_kept(
        self, kind: str, result: Expr, forms: dict[Expr, Poly], point: Point | None
    ) -> str:
        if result not in forms:
            return f"{result} is undefined, or too large to reason about"
        values = {value: self.scope.value(value) for value in values_in(*forms)[:MOST_VALUES]}
        if point is None or not point.keys() >= set(leaves(*values.values())):
            mentions = [Fact(poly, "") for poly in values.values()]
            clauses = self.scope.knowledge.around([*mentions, *self._wins(kind, result, forms)])
            point = find_example(clauses[len(mentions) :])
        if point is None or not any(map(leaves, values.values())):
            return f"could not prove that {result} never wins"
        at = ", ".join(f"{value} = {value_at(poly, point)}" for value, poly in values.items())
        return f"nothing known stops {_text(result)} from winning at {at}"


def _told(values: dict[Value, Poly], proof: Proof) -> list[str]:
    """The proof, after the definitions that were substituted before it began."""
    lines = []
    for value, form in values.items():
        trips = trips_name(value)
        if trips in map(str, form.atoms()):
            lines.append(f"{value} = {form}, where {trips} counts the trips so far")
        elif str(form) != value.name:
            lines.append(f"{value} = {form}")
    return lines + explain(proof)
