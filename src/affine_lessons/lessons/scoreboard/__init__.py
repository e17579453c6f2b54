"""Sets the reader's compiler beside MLIR 22 and this package, on the kernels in `kernels.mlir`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from affine_lessons.course.compiler import FILE
from affine_lessons.expr import Division, Error, nodes
from affine_lessons.history.recorded import mlir_22
from affine_lessons.judge import check
from affine_lessons.mlir import Module, applied_maps, as_program
from affine_lessons.passes import fold_min, load, raise_affine, rewrite, simplify, uplift_while
from affine_lessons.simplifier import Result
from affine_lessons.views import stack, table
from affine_lessons.views.view import View


class Event(NamedTuple):
    counted: str  # Fewer is better.
    count: Callable[[Module], int]
    flags: str  # For mlir-opt.
    ours: Callable[[Module], Result[Module]]
    kernels: str


def _ops(*names: str) -> Callable[[Module], int]:
    return lambda program: sum(op.name in names for op in program.walk())


def _divisions(program: Module) -> int:
    results = [e for op in program.walk() for each in applied_maps(op) for e in each.map.results]
    return sum(isinstance(node, Division) for expr in results for node in nodes(expr))


EVENTS = {
    "folding": Event(
        "mins",
        _ops("affine.min"),
        "--scf-for-loop-canonicalization",
        fold_min,
        "sum_in_tiles matmul_in_tiles copy_in_tiles",
    ),
    "dividing": Event(
        "divisions", _divisions, "--canonicalize", simplify, "block_corner whole_rows"
    ),
    "flattening": Event(
        "divisions",
        _divisions,
        "--affine-simplify-structures",
        simplify,
        "reshape_twice skewed_layout",
    ),
    "uplifting": Event(
        "while loops",
        _ops("scf.while"),
        "--test-scf-uplift-while-to-for",
        uplift_while,
        "clear_strided dot",
    ),
    "raising": Event(
        "ops to raise",
        _ops("scf.for", "memref.load", "memref.store"),
        "--affine-raise-from-memref",
        raise_affine,
        "stencil upsample",
    ),
}
KERNELS = {
    text.rpartition("func.func @")[2].partition("(")[0]: text.strip()
    for text in Path(__file__).with_name("kernels.mlir").read_text("utf-8").split("// -----")
}


def scoreboard(*events: str) -> View:
    """What each compiler leaves of each kernel, and the verdict. With no argument, all events."""
    if unknown := set(events) - set(EVENTS):
        raise Error(f"there is no event '{min(unknown)}'; there are {', '.join(EVENTS)}")
    mine = load(str(FILE)) if FILE.exists() else []
    rows = []
    for event in [EVENTS[name] for name in events or EVENTS]:
        for name in event.kernels.split():
            kernel = as_program(KERNELS[name])
            try:
                yours = _score(event, kernel, rewrite(kernel, mine).program)
            except Error as error:
                yours = error.message
            before = f"{event.counted}: {event.count(kernel)}"
            rows.append([f"`{name}`", before, yours, *_rivals(event, name)])
    note = f"`{FILE}` has {', '.join(f'`{each.name}`' for each in mine)}." if mine else ""
    return stack(
        table(["kernel", "starts with", "yours leaves", "MLIR 22 leaves", "ours leaves"], rows),
        note or "Your compiler is empty so far, so it changes nothing.",
    )


@cache
def _rivals(event: Event, name: str) -> tuple[str, str]:
    kernel = as_program(KERNELS[name])
    theirs = as_program(mlir_22(kernel, event.flags).program)
    return _score(event, kernel, theirs), _score(event, kernel, event.ours(kernel).program)


def _score(event: Event, before: Module, after: Module) -> str:
    if after == before or str(after) == str(before):
        return f"{event.count(after)}, unchanged"
    status = check(before, after).status
    return f"{event.count(after)}, {'✗ refuted' if status == 'refuted' else status}"
