"""`rewrite`: applies a user's patterns and rules, and says where one of them goes wrong."""

from __future__ import annotations

import itertools
import runpy
import traceback
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from affine_lessons import simplifier
from affine_lessons.expr import Assume, Error, LimitReached
from affine_lessons.mlir import Module, Op, applied_maps, as_subject, verify, walk, with_maps
from affine_lessons.passes.rewriting import Answer, Operation, Pattern, Rewriter, Site, advised
from affine_lessons.passes.rewriting.rewriter import Edit
from affine_lessons.program import Assumptions, assumptions_for, still_meant
from affine_lessons.simplifier import Declined, Refusal, Result, Rule, Step

MOST_ROUNDS = 40
MOST_GROWTH, SPARE_OPS = 20, 2_000  # A program may grow to so many times its size, and more.
_marks = itertools.count()


class PatternError(Error):
    """A pattern has a mistake in it."""


def rewrite(subject: Any, rules: Sequence[Pattern | Rule], *, assume: Assume = None) -> Result[Any]:
    """Apply patterns and rules until none fires. Of several, the first in the list is tried first.

    In a program, rules rewrite the results of every map. In an expression they work from the leaves
    up, and a stated rule fires where its guard can be proved, with the help of what is assumed.
    """
    subject = as_subject(subject)
    given = list(rules) if isinstance(rules, Iterable) else [rules]
    patterns = [each for each in given if isinstance(each, Pattern)]
    on_maps = [simplifier.as_rule(each) for each in given if not isinstance(each, Pattern)]
    if not isinstance(subject, Module):
        if patterns:
            raise Error(f"{patterns[0].name} is a pattern on ops, so it needs a program")
        return simplifier.rewrite(subject, on_maps, assume=assume)
    if on_maps:
        on_every_map = Pattern("rules", (), partial(_with_rules, on_maps), repeat=True)
        patterns.insert([isinstance(each, Pattern) for each in given].index(False), on_every_map)
    marked = [replace(each, mark=frozenset([next(_marks)])) for each in patterns]
    return advised(partial(_until_settled, marked), subject, assume)


def _with_rules(rules: Sequence[Rule], op: Operation, at: Site) -> Answer:
    old = applied_maps(op.ir)
    results = [simplifier.rewrite(each.map, rules) for each in old]
    if not (steps := [step for result in results for step in result.steps]):
        return None
    at.rule = ", ".join(dict.fromkeys(step.rule for step in steps))
    at.because += [step.as_line() for step in steps]
    for expr in [e for result in results for e in result.program.results if not e.is_writable]:
        return Declined(f"{at.rule} gives {expr}, which MLIR would not take in a map")
    pairs = zip(old, results, strict=True)
    return at.add(with_maps(op.ir, [each._replace(map=new.program) for each, new in pairs]))


def _until_settled(
    patterns: Sequence[Pattern], module: Module, assumed: Assumptions
) -> Result[Module]:
    program, steps = module, list[Step]()
    for _ in range(MOST_ROUNDS):
        rewriter = _Checked(program, assumed, patterns)
        rewriter.room = MOST_GROWTH * len(module.walk()) + SPARE_OPS - len(program.walk())
        result = rewriter.run("rewrite")
        if not result.steps:
            return replace(result, original=module, steps=tuple(steps))
        rewriter.require_valid(result)
        program, steps = result.program, [*steps, *result.steps]
        assumed = assumptions_for(program, still_meant(assumed.texts, program))
    raise rewriter.never_settles()


class _Checked(Rewriter):
    """Verifies each op as it is built, so that a mistake is found on the line that makes it."""

    room: int  # For more ops.

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.fired: list[tuple[Pattern, Op]] = []

    def ask(self, asked: Pattern, at: Site) -> Edit | None:
        op, outer = at.subject.ir, [each for done in self.done for each in done]
        inside = {v for each in walk([op]) for v in (*each.block_arguments, *each.results)}
        at.visible = {v for each in walk([op]) for v in each.operands} - inside
        at.visible.update(*(b.arguments for b in self.scope.blocks), *(o.results for o in outer))
        try:
            edit = super().ask(asked, at)
        except Refusal:
            raise
        except Exception as error:
            raise _blame(asked, op, error) from None
        if edit:
            self.fired.append((asked, op))
            self.room -= len(list(walk(edit.ops))) - len(list(walk([op])))
            if self.room < 0:
                raise self.never_settles()
        return edit

    def never_settles(self) -> Error:
        why = (
            "the patterns never settle: this one still fires, on what it or another has built. "
            "It must return None where there is nothing left to do"
        )
        return _blame(*self.fired[-1], LimitReached(why))

    def require_valid(self, result: Result[Module]) -> None:
        """A new value may be no valid dim where the old one is used. Find the step that did it."""
        try:
            verify(result.program)
        except Error:
            for (asked, op), step in zip(self.fired, result.steps, strict=False):
                try:
                    verify(step.snapshot() if step.snapshot else result.program)
                except Error as error:
                    where = f" of line {error.place.line}" if error.place else ""
                    cause = Error(f"it spoils the op{where}: {error.message}")
                    raise _blame(asked, op, cause) from None
            raise


def _blame(asked: Pattern, op: Op, error: Exception) -> Error:
    """The line is the last of the pattern's own file that was running, or else its first."""
    cause = error.message if isinstance(error, Error) else f"{type(error).__name__}: {error}"
    if not (code := getattr(asked.function, "__code__", None)):  # It stands for the rules.
        return PatternError(f"a rule fails on this {op.name}: {cause}", op.place)
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if f.filename == code.co_filename
    ]
    line = f"line {frames[-1].lineno}" if frames else f"defined in line {code.co_firstlineno}"
    text = f"\n    {frames[-1].line}" if frames and frames[-1].line else ""
    return PatternError(
        f"the pattern {asked.name} ({line}) fails on this {op.name}: {cause}{text}", op.place
    )


def load(path: str) -> list[Pattern | Rule]:
    """The patterns and rules that a Python file defines, in order. The file is run."""
    try:
        names = runpy.run_path(path)
    except SyntaxError as error:
        raise Error(f"{path}, line {error.lineno}: {error.msg}") from None
    except Exception as error:
        if not (
            frames := [f for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
        ):
            raise Error(f"cannot load {path}: {getattr(error, 'strerror', error)}") from None
        cause = error.message if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        raise Error(f"{path}, line {frames[-1].lineno}: {cause}") from None
    every = [x for each in names.values() for x in (each if isinstance(each, list) else [each])]
    if not (found := {id(x): x for x in every if isinstance(x, Pattern | Rule)}):
        raise Error(f"{path} defines no pattern and no rule; mark a function @al.pattern(...)")
    return list(found.values())
