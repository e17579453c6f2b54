"""Walks through a program in order, offers each op to the patterns, and assembles the result."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from affine_lessons.dependence import Dependence, dependences
from affine_lessons.expr import NO_OVERFLOW, Assume, Error, as_expr, require_type
from affine_lessons.mlir import (
    SCOPES,
    Block,
    Module,
    Op,
    Value,
    as_program,
    print_ops,
    walk,
    with_values_replaced,
)
from affine_lessons.passes.rewriting.building import InvalidMap, as_list
from affine_lessons.passes.rewriting.cleanup import (
    clean_up,
    with_operands_replaced,
)
from affine_lessons.passes.rewriting.naming import Namer
from affine_lessons.passes.rewriting.operation import Operation
from affine_lessons.passes.rewriting.site import Answer, Site
from affine_lessons.passes.rewriting.validity import Validity
from affine_lessons.program import (
    Analysis,
    Assumptions,
    Scope,
    advice_on,
    assumptions_for,
    define,
    entering,
    still_meant,
)
from affine_lessons.progress import limits_met, progress
from affine_lessons.simplifier import Declined, Refusal, Result, Step

Function = Callable[[Operation, Site], Answer]


@dataclass(frozen=True, repr=False)
class Pattern:
    """A named rewrite of one op. It is offered the `ops` of these names, or else all."""

    name: str
    ops: tuple[str, ...]
    function: Function
    repeat: bool = False
    mark: frozenset[int] = frozenset()  # It leaves this on what it builds, and passes over that.

    def takes(self, op: Op) -> bool:
        is_own = self.mark & op.made_by and not self.repeat
        return (not self.ops or op.name in self.ops) and not is_own

    @property
    def source(self) -> str:
        return inspect.getsource(self.function)

    def __repr__(self) -> str:
        return f"{self.name}: a pattern on {', '.join(self.ops) or 'every op'}"


def pattern(*ops: str, name: str = "", repeat: bool = False) -> Callable[[Function], Pattern]:
    """Make a pattern of a function `f(op, at)`, as in `@pattern("scf.for")`.

    The function returns what takes the op's place; or None where the op has another shape; or
    `Declined(reason)`. It is not offered the ops that it built itself, unless `repeat` is true.
    """
    for each in ops:
        require_type(each, str, 'the name of an op, as in @pattern("scf.for")')
    require_type(name, str, "a text as the pattern's name")
    require_type(repeat, bool, "True or False for repeat")
    return lambda function: Pattern(name or function.__name__, ops, function, repeat)


class Edit(NamedTuple):
    """Put `ops` where the op stood. The walk goes on into their regions."""

    ops: Sequence[Op]
    replaced: Mapping[Value, Value]  # For all their uses.
    hoisted: Sequence[Op]

    def __str__(self) -> str:
        swaps = (f"{new} in place of {old}" for old, new in self.replaced.items())
        return print_ops([*self.hoisted, *self.ops], outline=True) or ", ".join(swaps)


def edit_for(answer: Answer, at: Site) -> Edit:
    """A new value that takes the place of a result also takes its name."""
    results, given = at.subject.ir.results, as_list(answer)
    if len(given) != len(results):
        raise Error(f"the op has {len(results)} result(s), but the pattern returns {len(given)}")
    values = [
        at.typed(at.like_subject(as_expr(x)), old) for x, old in zip(given, results, strict=True)
    ]
    built = {value for op in at.ops for value in op.results}
    renamed = {
        new: old
        for new, old in zip(values, results, strict=True)
        if new in built and built.isdisjoint(results)
    }
    pairs = [(old, renamed.get(new, new)) for new, old in zip(values, results, strict=True)]
    replaced = {old: new for old, new in pairs if old is not new}
    return Edit(with_values_replaced(at.ops, renamed), replaced, at.hoisted)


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


class Rewriter:
    """One walk. `scope` holds what is known where the op at hand stands."""

    def __init__(
        self,
        module: Module,
        assumptions: Assumptions,
        patterns: Sequence[Pattern],
        analysis: type[Analysis] | None = None,
    ) -> None:
        self.module, self.assumptions, self.patterns = module, assumptions, patterns
        self.scope = Scope(assumptions)
        self.wanted = {name for each in patterns for name in each.ops or [None]}  # None: all ops.
        self.analysis = (analysis or Analysis)(module, self.scope)
        # A new value must not take a name that an assumption speaks of.
        self.assumed_names = [name for each in assumptions.conditions for name in each.names]
        self.names = Namer(())
        self.validity = Validity(module, self.scope)
        self.replaced: dict[Value, Value] = {}
        self.done: list[list[Op]] = []  # What has been passed, in each block that is open.
        self.top_level: list[Op] = []
        self.edits: dict[int, Edit] = {}  # By how many ops had been passed.
        self.steps: list[Step] = []
        self.declined: list[Declined] = []
        self.visited = 0

    def run(self, name: str, all_dead: bool = False) -> Result[Module]:
        outside = tuple(op for op in self.module.ops if op.name != "func.func")
        self.names = Namer(outside, self.assumed_names)
        with progress(name, len(self.validity.ops)) as self.tick, limits_met() as limits:
            if self._has_work(self.validity.ops):
                ops = self._ops(self.module.ops, is_top_level=True)
        program = replace(self.module, ops=ops) if self.edits else self.module
        if self.edits or all_dead:
            program = clean_up(program, self.replaced, self.module, all_dead)
        steps, declined = tuple(self.steps), tuple(self.declined)
        return Result(self.module, program, steps, declined, self.assumptions.texts, tuple(limits))

    def _ops(self, ops: Sequence[Op], is_top_level: bool) -> tuple[Op, ...]:
        outer = self.top_level
        self.done.append(done := list[Op]())
        self.top_level = done if is_top_level else outer
        for old in ops:
            self.tick()
            self.visited += 1
            if self.edits and old.operands:
                old = self.validity.mended(with_operands_replaced(old, self.replaced))
            for op in self._edited(old):
                if any(op.regions):
                    is_function = op.name == "func.func"
                    op = self._function(op) if is_function else self._with_regions_rewritten(op)
                done.append(op)
                if op.results:
                    define(self.scope, op)
                    self.validity.passed(op)
                    self.analysis.learn(op)
        self.top_level = outer
        return tuple(self.done.pop())

    def _edited(self, op: Op) -> Sequence[Op]:
        if not (edit := self.first_edit(op)):
            return [op]
        self.edits[self.visited] = edit
        self.replaced.update(edit.replaced)
        self.top_level += edit.hoisted
        return edit.ops

    def first_edit(self, op: Op) -> Edit | None:
        """That of the first pattern that fires."""
        for each in self.patterns if op.name in self.wanted or None in self.wanted else ():
            if not each.takes(op):
                continue
            self.scope.proofs.clear()
            at = Site(Operation(op), self.scope, self.names, self.module, each.mark)
            at.analysis, at.dependences, at.rule = self.analysis, self._dependences, each.name
            try:
                if edit := self.ask(each, at):
                    self.validity.require(edit.ops, edit.replaced)
                    self._record(op, edit, at)
                    return edit
            except (Refusal, InvalidMap) as refusal:
                reason = getattr(refusal, "message", str(refusal))
                self.declined.append(Declined(reason, repr(at.subject), each.name, op.place))
        return None

    def ask(self, asked: Pattern, at: Site) -> Edit | None:
        answer = asked.function(at.subject, at)
        if isinstance(answer, Declined):
            raise Refusal(answer.reason)
        is_same = isinstance(answer, Operation) and answer.ir is at.subject.ir and not at.ops
        return None if answer is None or is_same else edit_for(answer, at)

    def _record(self, op: Op, edit: Edit, at: Site) -> None:
        earlier = self.module, self.assumptions, self.patterns, self.edits, self.visited
        parts: tuple[Any, Any, Any, Any] = (
            partial(print_ops, [op], outline=True),
            edit.__str__,
            at.because,
            op.place,
        )
        proofs = tuple(self.scope.proofs)
        step = OpStep(at.rule, *parts, snapshot=partial(_replay, *earlier), proofs=proofs)
        self.steps.append(step)

    def _dependences(self) -> Mapping[Op, Dependence]:
        return self._dependences_by_loop

    @cached_property
    def _dependences_by_loop(self) -> Mapping[Op, Dependence]:
        assume = still_meant(self.assumptions.texts, self.module)
        return {each.loop: each for each in dependences(self.module, assume=assume)}

    def _function(self, op: Op) -> Op:
        """Its names are its own, and nothing outside it can use its values."""
        outer_names, self.names = self.names, Namer((op,), self.assumed_names)
        with self.scope.forgetting():
            op = self._with_regions_rewritten(op)
        self.names = outer_names
        return op

    def _with_regions_rewritten(self, op: Op) -> Op:
        regions = [
            [self._block(op, k, block) for block in each] for k, each in enumerate(op.regions)
        ]
        new = tuple(map(tuple, regions))
        return op if new == op.regions else replace(op, regions=new)

    def _block(self, parent: Op, region_number: int, block: Block) -> Block:
        is_alone = len(parent.regions[region_number]) == 1  # Or a later block may use its values.
        if is_alone and not self._has_work(walk(block.ops)):
            return block
        with entering(self.scope, parent, region_number, block):
            ops = self._ops(block.ops, parent.name in SCOPES)
        return block if ops == block.ops else Block(block.arguments, ops, block.label)

    def _has_work(self, ops: Iterable[Op]) -> bool:
        """An assumption is looked at wherever its values are, since it may be absurd there."""
        if self.scope.conditions or None in self.wanted:
            return True
        wanted = self.wanted | {"affine.apply"} if self.edits else self.wanted  # See `mended`.
        return any(op.name in wanted for op in ops)


class _Replay(Rewriter):
    """Makes the first few edits of another walk, to show the program as it then stood."""

    recorded: dict[int, Edit]

    def first_edit(self, op: Op) -> Edit | None:
        return self.recorded.get(self.visited)


def _replay(
    module: Module,
    assumptions: Assumptions,
    patterns: Sequence[Pattern],
    edits: dict[int, Edit],
    last: int,
) -> Module:
    again = _Replay(module, assumptions, patterns)
    again.recorded = {visited: edit for visited, edit in edits.items() if visited <= last}
    return again.run("replay").program


def run_pass(
    name: str,
    patterns: Sequence[Pattern],
    program: Module,
    assume: Assume,
    analysis: type[Analysis] | None = None,
) -> Result[Module]:
    """One walk is enough for patterns that leave no work for each other."""

    def run(module: Module, assumptions: Assumptions) -> Result[Module]:
        return Rewriter(module, assumptions, patterns, analysis).run(name)

    return advised(run, program, assume)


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
