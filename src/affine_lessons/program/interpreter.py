"""Runs a function. This is what a program means: its results, and its effects in order."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

from affine_lessons.expr import LISTED, Error, limits, require_function, require_type
from affine_lessons.mlir import Module, Op, as_program
from affine_lessons.program.machine import Effect, Frame, Machine, index_bits, observed
from affine_lessons.program.memory import Buffer, export, import_argument
from affine_lessons.program.operations import prepare
from affine_lessons.progress import progress


@dataclass(frozen=True)
class Outcome:
    """What a call returned and what it did. `memory` has each memref argument's final contents."""

    results: tuple[Any, ...]
    effects: tuple[Effect, ...]
    memory: Mapping[str, Any] = field(default_factory=dict, repr=False)


class Visit(NamedTuple):
    """One operation as it ran, with the values then known by name, its own results included."""

    op: Op
    values: Mapping[str, Any]


def find_function(module: Module, name: str | None) -> Op:
    """The function with this name, or the only one that has a body."""
    if not isinstance(module, Module):
        raise Error("only a program with a func.func can be run; use evaluate for a map")
    defined = {key: op for key, op in module.functions().items() if op.regions[0]}
    if name is None and len(defined) == 1:
        return next(iter(defined.values()))
    if name is None or name.removeprefix("@") not in defined:
        listed = ", ".join(list(defined)[:LISTED]) or "none"
        problem = "name the function to run" if name is None else f"there is no function '{name}'"
        raise Error(f"{problem} (functions with a body: {listed})")
    return defined[name.removeprefix("@")]


def run(
    program: Module,
    function: str | None,
    /,
    *arguments: Any,
    max_steps: int = limits.INTERPRETER_STEPS,
    watch: Callable[[Visit], object] | None = None,
) -> Outcome:
    """Call a function: `run(program, "tiles", 0, 10, 3)`. Give a memref as nested lists.

    `watch` is called after each operation. Raises `Undefined` on undefined behaviour,
    and `Error` after `max_steps` operations.
    """
    require_type(function, str | None, "the function's name (or None) before its arguments")
    require_type(max_steps, Real, "a number as max_steps")
    if watch is not None:
        require_function(watch, "a function as watch")
    program = as_program(program)
    entry = find_function(program, function)
    parameters = entry.body.arguments
    if len(arguments) != len(parameters):
        wanted = ", ".join(f"{value}: {value.type}" for value in parameters)
        raise Error(f"@{entry.attributes['name']}({wanted}) is given {len(arguments)} argument(s)")
    values = list(map(import_argument, arguments, parameters))

    def tell(op: Op, frame: Frame) -> None:
        assert watch
        watch(Visit(op, {value.name: export(held, value.type) for value, held in frame.items()}))

    machine = Machine(program, prepare, max_steps, watch=tell if watch else None)
    with progress("steps, up to the limit", max_steps) as machine.tick:
        results = call(machine, entry, values)
    memory = {value.name: value.tolist() for value in values if isinstance(value, Buffer)}
    listed = tuple(each.tolist() if isinstance(each, Buffer) else each for each in results)
    return Outcome(listed, tuple(machine.effects), memory)


def call(machine: Machine, entry: Op, values: Sequence[Any]) -> list[Any]:
    """The function's results as a user sees them. None may be poison."""
    machine.index_bits = index_bits(machine.module, entry)
    pairs = zip(machine.run_function(entry, values), entry.attributes["outputs"], strict=True)
    return [export(observed(value), output.type) for value, output in pairs]
