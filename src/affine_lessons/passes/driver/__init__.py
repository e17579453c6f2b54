"""Walks a program in order, asks a pass about each op, and assembles the result."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from affine_lessons.expr import NO_OVERFLOW, Assume, Const, Error, Expr
from affine_lessons.mlir import (
    SCOPES,
    Applied,
    Block,
    Module,
    Op,
    Value,
    as_program,
    print_ops,
    walk,
    with_maps,
)
from affine_lessons.passes.driver.binding import bind
from affine_lessons.passes.driver.builder import Namer, constant
from affine_lessons.passes.driver.cleanup import clean_up, with_operands_replaced
from affine_lessons.passes.driver.validity import Validity
from affine_lessons.program import (
    Assumptions,
    Poisoning,
    Ref,
    Scope,
    advice_on,
    assumptions_for,
    define,
    entering,
)
from affine_lessons.progress import limits_met, progress
from affine_lessons.simplifier import Declined, Refusal, Result, Step

Because = Sequence[str] | Callable[[], Sequence[str]]  # Lines; or how to get them, if anyone asks.


@dataclass(frozen=True)
class Edit:
    """Put `ops` where the op stood. The walk goes on into their regions."""

    rule: str
    ops: Sequence[Op]
    because: Because
    replaced: Mapping[Value, Value] = field(default_factory=dict)  # For all their uses.
    hoisted: Sequence[Op] = ()  # These go to the top level of the function.


def _outcome(edit: Edit) -> str:
    swaps = (f"{new} in place of {old}" for old, new in edit.replaced.items())
    return print_ops([*edit.hoisted, *edit.ops], outline=True) or ", ".join(swaps)


def _late(name: str) -> Any:
    """A field that may hold a function in place of its value. That is called when it is read."""

    def read(holder: object) -> object:
        if callable(vars(holder)[name]):
            vars(holder)[name] = vars(holder)[name]()
        return vars(holder)[name]

    return property(read, lambda holder, value: vars(holder).update({name: value}))


class OpStep(Step):
    """Most steps are never read, so their ops are printed only then."""

    before, after = _late("before"), _late("after")


class _Advised(Result[Module]):
    """To say what an assumption would change, the pass runs again. Only a reader waits for that."""

    declined = _late("declined")


class Pass:
    """Subclasses say what to do with one op. `scope` holds what is known where it stands."""

    name = ""
    subjects: Container[str] | None = None  # The ops that `rewrite` is asked about. None: all.

    def __init__(self, module: Module, assumptions: Assumptions) -> None:
        self.module, self.assumptions = module, assumptions
        self.scope = Scope(assumptions)
        # A new value must not take a name that an assumption speaks of.
        self.assumed_names = [name for each in assumptions.conditions for name in each.names]
        self.names = Namer(())
        self.validity = Validity(module, self.scope)
        self.replaced: dict[Value, Value] = {}
        self.top_level: list[Op] = []
        self.edits: list[tuple[int, Edit]] = []  # Each with how many ops had been passed.
        self.steps: list[Step] = []
        self.declined: list[Declined] = []
        self.visited = 0

    @cached_property
    def poisoning(self) -> Poisoning:
        return Poisoning(self.module)

    def rewrite(self, op: Op) -> Edit | None:
        """An edit; or None if the op is of no interest; or raise `Refusal` to say why not."""
        raise NotImplementedError

    def passed(self, op: Op) -> None:
        """Called for each new op that has results, once the scope has taken it in."""

    def replace_by(self, op: Op, expr: Expr, like: Applied, because: Because) -> Edit | None:
        """An edit that gives the op's result this value: as a constant, an operand or an apply."""
        if isinstance(expr, Const) and expr.is_writable:
            return Edit(self.name, [constant(op.result, expr.value, op)], because)
        if isinstance(expr, Ref):
            return Edit(self.name, [], because, {op.result: expr.value})
        applied = bind([expr], "affine.apply", self.scope.roles, like)
        if applied and self.validity.is_valid(applied):
            return Edit(
                self.name, [replace(with_maps(op, [applied]), name="affine.apply")], because
            )
        return None

    def decline(self, op: Op, reason: str) -> None:
        self.declined.append(Declined(reason, print_ops([op], outline=True), self.name, op.place))

    def run(self, all_dead: bool = False) -> Result[Module]:
        outside = tuple(op for op in self.module.ops if op.name != "func.func")
        self.names = Namer(outside, self.assumed_names)
        with progress(self.name, len(self.validity.ops)) as self.tick, limits_met() as limits:
            ops = self._ops(self.module.ops, is_top_level=True)
        program = replace(self.module, ops=ops) if self.edits else self.module
        if self.edits or all_dead:
            program = clean_up(program, self.replaced, self.module, all_dead)
        steps, declined = tuple(self.steps), tuple(self.declined)
        return Result(self.module, program, steps, declined, self.assumptions.texts, tuple(limits))

    def _ops(self, ops: Sequence[Op], is_top_level: bool) -> tuple[Op, ...]:
        done: list[Op] = []
        outer = self.top_level
        self.top_level = done if is_top_level else outer
        for old in ops:
            self.tick()
            self.visited += 1
            if self.edits and old.operands:
                old = self.validity.mended(with_operands_replaced(old, self.replaced))
            for op in self._edited(old) if self._is_subject(old) else [old]:
                if op.name == "func.func":
                    op = self._function(op)
                elif op.regions:
                    op = self._with_regions_rewritten(op)
                done.append(op)
                if op.results:
                    define(self.scope, op)
                    self.validity.passed(op)
                    self.passed(op)
        self.top_level = outer
        return tuple(done)

    def _is_subject(self, op: Op) -> bool:
        return self.subjects is None or op.name in self.subjects

    def _has_work(self, block: Block) -> bool:
        """Besides its subjects, a pass has assumptions to check, and an affine.apply to mend."""
        if self.subjects is None or self.scope.conditions:
            return True
        for op in walk(block.ops):
            if op.name in self.subjects or (self.edits and op.name == "affine.apply"):
                return True
        return False

    def _edited(self, op: Op) -> Sequence[Op]:
        self.scope.proofs.clear()
        try:
            edit = self.rewrite(op)
            if edit is None:
                return [op]
            self.validity.require(edit.ops, edit.replaced)
        except Refusal as refusal:
            self.decline(op, str(refusal))
            return [op]
        self.edits.append((self.visited, edit))
        self.replaced.update(edit.replaced)
        for hoisted in edit.hoisted:
            self.top_level.append(hoisted)
            self.scope.roles.define(hoisted, None)
        snapshot = partial(
            _replay, self.module, self.assumptions, self.subjects, self.edits, len(self.edits)
        )
        before, after = partial(print_ops, [op], outline=True), partial(_outcome, edit)
        parts: tuple[Any, ...] = edit.rule, before, after, edit.because, op.place, snapshot
        self.steps.append(OpStep(*parts, proofs=tuple(self.scope.proofs)))
        return edit.ops

    def _function(self, op: Op) -> Op:
        """Its names are its own, and nothing outside it can use its values."""
        outer_names, self.names = self.names, Namer((op,), self.assumed_names)
        with self.scope.forgetting():
            op = self._with_regions_rewritten(op)
        self.names = outer_names
        return op

    def _with_regions_rewritten(self, op: Op) -> Op:
        regions = []
        for number, region in enumerate(op.regions):
            blocks = []
            for block in region:
                if not self._has_work(block):
                    blocks.append(block)
                    continue
                with entering(self.scope, op, number, block):
                    ops = self._ops(block.ops, op.name in SCOPES)
                blocks.append(
                    block if ops == block.ops else Block(block.arguments, ops, block.label)
                )
            regions.append(tuple(blocks))
        return op if tuple(regions) == op.regions else replace(op, regions=tuple(regions))


class _Replay(Pass):
    """Makes the first few edits of another pass, to show the program as it then stood."""

    recorded: dict[int, Edit]

    def rewrite(self, op: Op) -> Edit | None:
        return self.recorded.get(self.visited)


def _replay(
    module: Module,
    assumptions: Assumptions,
    subjects: Container[str] | None,
    edits: list[tuple[int, Edit]],
    count: int,
) -> Module:
    again = _Replay(module, assumptions)
    again.subjects, again.recorded = subjects, dict(edits[:count])
    return again.run().program


def apply_pass(kind: type[Pass], program: Module, assume: Assume) -> Result[Module]:
    return advised(lambda module, assumptions: kind(module, assumptions).run(), program, assume)


def advised(
    run: Callable[[Module, Assumptions], Result[Module]], program: Module, assume: Assume
) -> Result[Module]:
    """Run a pass. Its refusals say if `no-overflow` would lift them."""
    program = as_program(program)
    result = run(program, assumptions := assumptions_for(program, assume))
    if NO_OVERFLOW in assumptions.words:
        return result

    def declined() -> tuple[Declined, ...]:
        with suppress(Error):  # The other assumptions may hold only where something overflows.
            return _with_advice(result, run(program, assumptions.plus(NO_OVERFLOW)))
        return result.declined

    fields: dict[str, Any] = {**vars(result), "declined": declined}
    return _Advised(**fields)


def _with_advice(result: Result[Module], hopeful: Result[Module]) -> tuple[Declined, ...]:
    advice = advice_on([NO_OVERFLOW])
    refused = {None, *(each.place for each in hopeful.declined)}
    lifted = {step.place: step for step in hopeful.steps if step.place not in refused}
    told = [
        replace(each, reason=f"{each.reason}. {advice}") if each.place in lifted else each
        for each in result.declined
    ]
    met = {each.place for each in result.steps} | {each.place for each in result.declined}
    unmet = [step for place, step in lifted.items() if place not in met]
    reason = f"index arithmetic may overflow here. {advice}"
    return *told, *(Declined(reason, step.before, step.rule, step.place) for step in unmet)
