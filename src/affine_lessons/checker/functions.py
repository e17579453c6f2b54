"""Judges two programs, function by function: by running both, and by z3 where there is no loop."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Sequence
from typing import Any

from affine_lessons.checker.inputs import points, satisfied
from affine_lessons.checker.shrink import shrink_point
from affine_lessons.checker.verdict import Counterexample, Verdict
from affine_lessons.checker.world import is_opaque, made_up, outside, visible
from affine_lessons.ir import limits, types
from affine_lessons.ir.conditions import Condition
from affine_lessons.ir.dialects import KNOWN
from affine_lessons.ir.dialects.syntax import types_of
from affine_lessons.ir.errors import Error, IndexOverflow, LimitReached, Undefined
from affine_lessons.ir.expr import Const, nodes
from affine_lessons.ir.ops import Module, Op, walk
from affine_lessons.ir.roles import SCOPES
from affine_lessons.semantics.interpreter import call
from affine_lessons.semantics.machine import Effect, Frame, Machine
from affine_lessons.semantics.operations import prepare
from affine_lessons.semantics.solver import Query, SymbolicRun, Unsupported

MOST_INPUTS = 800
STEPS_PER_RUN = 4_000
STEPS_IN_ALL = 400_000
EXHAUSTIVE_BITS = 10
UNFINISHED = object()


def compare_modules(a: Module, b: Module, conditions: Sequence[Condition]) -> Verdict:
    left, right = (
        {name: op for name, op in m.functions().items() if op.regions[0]} for m in (a, b)
    )
    if not left:
        raise Error("there is no function with a body to compare")
    if len(left) == len(right) == 1:
        right = dict(zip(left, right.values(), strict=True))
    if missing := [name for name in left if name not in right]:
        raise Error(f"the second program has no function @{missing[0]}")
    verdicts = {}
    for name in left:
        if a == b if len(left) == 1 else _is_untouched(left[name], right[name]):
            verdicts[name] = Verdict("proved", "the two are the same text")
        else:
            verdicts[name] = _Pair((a, b), (left[name], right[name]), conditions).verdict()
        if not verdicts[name]:
            return verdicts[name]
    is_proved = all(verdict.status == "proved" for verdict in verdicts.values())
    details = "".join(f"\n  @{name}: {verdict}" for name, verdict in verdicts.items())
    if _outside_functions(a) != _outside_functions(b):
        return Verdict(
            "tested", f"what is outside func.func differs, and was not compared{details}"
        )
    if len(verdicts) == 1:
        return verdicts[name]
    return Verdict("proved" if is_proved else "tested", f"{len(verdicts)} functions{details}")


def _outside_functions(module: Module) -> list[str]:
    inner = [
        op for m in module.walk("builtin.module") for block in m.regions[0] for op in block.ops
    ]
    return [repr(op) for op in (*module.ops, *inner) if op.name not in SCOPES]


def _is_untouched(a: Op, b: Op) -> bool:
    """Aliases and callees may differ behind the same text, so compare maps and rule out calls."""
    maps = [[op.attributes.get("maps") for op in walk([side])] for side in (a, b)]
    is_closed = all(op.name in KNOWN and op.name != "func.call" for op in walk([a]))
    return is_closed and maps[0] == maps[1] and repr(a) == repr(b)


class _Violated(Exception):
    """An assumption does not hold on this input."""


class _Pair:
    def __init__(
        self,
        modules: tuple[Module, Module],
        functions: tuple[Op, Op],
        conditions: Sequence[Condition],
    ) -> None:
        self.modules, self.functions = modules, functions
        self.name = functions[0].attributes["name"]
        self.parameters = functions[0].body.arguments
        self.numeric = [v for v in self.parameters if types.width(v.type) or types.is_float(v.type)]
        values = [v for op in walk(functions[:1]) for v in (*op.results, *op.block_arguments)]
        names = {value.name for value in values if types.width(value.type)}
        self.conditions = [c for c in conditions if names.issuperset(c.names)]
        self.steps_per_run, self.steps = STEPS_PER_RUN, 0
        self.compared, self.unfinished, self.met_outside = 0, 0, False
        self.met_unknown = False
        self.slow: dict[str, Any] = {}  # An input on which only the original finished.
        self.obstacle = "no input that was tried meets the assumptions"
        self._require_comparable()

    def _require_comparable(self) -> None:
        for key in ("inputs", "outputs"):
            a, b = (types_of(function.attributes[key]) for function in self.functions)
            if len(a) != len(b) or not all(map(types.same, a, b)):
                raise Error(f"the two versions of @{self.name} have different types of {key}")
        left, right = (
            {op.name for op in walk([f]) if op.name not in KNOWN and op.name[0] != '"'}
            for f in self.functions
        )
        if left != right:
            raise Error(
                f"cannot compare: only one side has {min(left ^ right)}, whose meaning is not known"
            )

    def verdict(self) -> Verdict:
        widths = [types.width(value.type) or 999 for value in self.parameters]
        is_small = sum(widths) <= EXHAUSTIVE_BITS
        every = itertools.product(*(range(2**bits) for bits in widths)) if is_small else None
        inputs = list(every or points(len(self.numeric), self._landmarks(), 31, MOST_INPUTS))
        failing = self._first_failing(inputs if is_small else _interleaved(inputs))
        if failing is None and not self.compared and self.unfinished:
            self.steps_per_run, self.steps, self.unfinished = limits.INTERPRETER_STEPS, 0, 0
            failing = self._first_failing(inputs)
        answer, point = ("", []) if failing is not None else self._ask_z3()
        if failing is not None or (answer == "sat" and self._differ(point)):
            return self._refuted(point if failing is None else failing)
        if not self.compared:
            raise Error(f"@{self.name} could not be compared on any input: {self.obstacle}")
        if answer == "unsat":
            return Verdict("proved", "by z3, where index does not overflow")
        is_whole = not (self.unfinished or self.met_outside or self.met_unknown)
        if is_small and is_whole and self.steps < STEPS_IN_ALL:
            return Verdict("proved", "by running both on every input")
        return Verdict("tested", self._range())

    def _range(self) -> str:
        detail = f"the same results and effects on {self.compared} input{'s' * (self.compared > 1)}"
        detail += ": near zero, near the program's constants, and at random" * bool(self.numeric)
        if self.slow:
            at = ", ".join(f"{name} = {value}" for name, value in self.slow.items())
            detail += f"; but at {at} the original finished and the rewrite did not"
        caveat = "; unknown ops and calls were not run, only compared by name and operands"
        return detail + caveat * self.met_unknown

    def _landmarks(self) -> list[int]:
        ops = list(walk(self.functions))
        exprs = [e for op in ops for each in op.attributes.get("maps", ()) for e in each.results]
        exprs += [side for c in self.conditions for side in (c.lhs, c.rhs)]
        marks = [node.value for expr in exprs for node in nodes(expr) if isinstance(node, Const)]
        marks += [value for op in ops if type(value := op.attributes.get("value")) is int]
        narrow = [
            bits for v in self.numeric if v.type != types.INDEX and (bits := types.width(v.type))
        ]
        return marks + [2 ** (bits - 1) for bits in narrow]

    def _first_failing(self, inputs: Iterable[tuple[int, ...]]) -> tuple[int, ...] | None:
        within_budget = itertools.takewhile(lambda _: self.steps < STEPS_IN_ALL, inputs)
        return next(filter(self._differ, within_budget), None)

    def _arguments(self, point: Sequence[int]) -> dict[str, Any]:
        numbers = dict(zip(self.numeric, point, strict=True))
        return {
            v.name: made_up(v.type, v.name, numbers.get(v, n))
            for n, v in enumerate(self.parameters)
        }

    def _behaviour(self, side: int, point: Sequence[int]) -> tuple[list[Any], list[Effect]]:
        """The rewrite gets more steps, and may let index wrap where the original may not."""
        arguments = self._arguments(point)
        early = [c for c in self.conditions if set(c.names) <= set(arguments)]
        if not satisfied(early, arguments):
            raise _Violated
        watch = self._watch if side == 0 and len(early) < len(self.conditions) else None
        steps = self.steps_per_run * (20 if side else 1)
        machine = Machine(self.modules[side], prepare, steps, outside, watch, index_wraps=side == 1)
        try:
            results = call(machine, self.functions[side], list(arguments.values()))
        except LimitReached:
            if side == 0:
                raise
            results = [UNFINISHED]  # Its effects so far may already differ.
        finally:
            self.steps += machine.steps + 10
            self.met_outside |= machine.outside_results > 0
            self.met_unknown |= any(map(is_opaque, machine.effects))
        return results, visible(machine.effects, results)

    def _watch(self, op: Op, frame: Frame) -> None:
        values = {value.name: held for value, held in frame.items() if isinstance(held, int)}
        touched = {value.name for value in (*op.results, *op.operands)}
        due = [c for c in self.conditions if touched & set(c.names) and set(c.names) <= set(values)]
        if not satisfied(due, values):
            raise _Violated

    def _differ(self, point: Sequence[int]) -> tuple[object, object] | None:
        """What the two sides give, if they differ and the original is defined."""
        try:
            results, effects = self._behaviour(0, point)
            try:
                other_results, other_effects = self._behaviour(1, point)
            except IndexOverflow as error:
                raise LimitReached(error.message) from None
            except Undefined as error:
                return _shown(results), f"undefined behaviour ({error.message})"
        except _Violated:
            return None
        except (Undefined, LimitReached) as error:
            self.obstacle = error.message
            self.unfinished += isinstance(error, LimitReached)
            return None
        if other_results == [UNFINISHED]:
            self.unfinished, self.slow = self.unfinished + 1, self.slow or self._inputs(point)
            self.obstacle = "the rewrite did not finish"
            return _first_difference(effects[: len(other_effects)], other_effects)
        self.compared += 1
        if repr(_shown(results)) != repr(_shown(other_results)):  # By repr, NaN equals NaN.
            return _shown(results), _shown(other_results)
        return _first_difference(effects, other_effects)

    def _inputs(self, point: Sequence[int]) -> dict[str, Any]:
        arguments = self._arguments(point)
        return {value.name: arguments[value.name] for value in self.numeric}

    def _refuted(self, point: Sequence[int]) -> Verdict:
        self.steps = 0
        point = shrink_point(
            point, lambda smaller: self.steps < STEPS_IN_ALL and self._differ(smaller)
        )
        difference, inputs = self._differ(point), self._inputs(point)
        assert difference
        detail = f"the two versions of @{self.name} differ"
        detail += " (the results of unknown ops and calls were made up)" * self.met_outside
        return Verdict("refuted", detail, Counterexample(inputs, *difference))

    def _ask_z3(self) -> tuple[str, list[int]]:
        names = [value.name for value in self.parameters]
        is_integer = all(types.width(value.type) for value in self.parameters)
        if not is_integer or any(
            op.regions and op.name != "scf.if" for f in self.functions for op in f.body.ops
        ):
            return "unknown", []
        query = Query()
        terms = [query.integer(name) for name in names]
        original, rewritten = SymbolicRun(query, True), SymbolicRun(query, False)
        try:
            left = original.call(self.functions[0], terms)
            right = rewritten.call(self.functions[1], terms)
        except Unsupported:
            return "unknown", []
        for condition in self.conditions:
            if set(condition.names) <= set(names):
                query.assume(condition)
        ranges = [
            original.fits(term, v.type) for term, v in zip(terms, self.parameters, strict=True)
        ]
        same = query.all([*rewritten.defined, *(a == b for a, b in zip(left, right, strict=True))])
        return query.solve(query.all([*ranges, *original.defined, query.z3.Not(same)]), names)


def _first_difference(a: Sequence[Effect], b: Sequence[Effect]) -> tuple[object, object] | None:
    pairs = itertools.zip_longest(a, b, fillvalue="nothing")
    return next((pair for pair in pairs if repr(pair[0]) != repr(pair[1])), None)


def _interleaved(inputs: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """Mix grid and random points, so that some of each are run before the steps are spent."""
    return random.Random(0).sample(inputs, len(inputs))


def _shown(results: Sequence[Any]) -> object:
    return results[0] if len(results) == 1 else tuple(results) or "no result"
