"""The parts of a written proof, and what the names in each line stand for."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from affine_lessons.expr import (
    LISTED,
    Error,
    Expr,
    Place,
    Sym,
    Var,
    bare_variable,
    substitute,
    variables,
)
from affine_lessons.kernel import Induction, Statement

# The parts of a loop's proof.
PARTS = {"start": "At the start", "trip": "On each trip", "exit": "At the exit"}


@dataclass(eq=False)
class Line:
    """A `let`; a `case`, with its own lines; or a `step`, which has no condition if absurd."""

    kind: str
    place: Place
    text: str
    label: str = ""
    condition: Expr | None = None
    move: str = "algebra"
    cites: list[str] = field(default_factory=list)
    values: dict[str, Expr] = field(default_factory=dict)  # Of a let, or of a theorem's names.
    split: Expr | None = None  # As in `by cases on x < 0`.
    lines: list[Line] = field(default_factory=list)
    names: dict[Expr, Expr] = field(default_factory=dict)  # What the names of lets stand for here.


class Loop(NamedTuple):
    start: dict[Expr, Expr]
    test: Expr
    step: dict[Expr, Expr]
    text: str


@dataclass
class Script:
    name: str = ""
    givens: list[Expr] = field(default_factory=list)
    claims: list[Expr] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    has_gap: bool = False  # It has a `...`, where something is still to be written.
    loop: Loop | None = None
    invariant: list[Expr] = field(default_factory=list)
    parts: dict[str, list[Line]] = field(default_factory=lambda: {part: [] for part in PARTS})
    part_of_loop: Statement | None = (
        None  # What its lines are to show, if it is one of those parts.
    )

    @property
    def statement(self) -> Statement:
        return self.part_of_loop or Statement(tuple(self.givens), tuple(self.claims))

    @property
    def names(self) -> list[Var]:
        loop = self.loop and [
            self.loop.test,
            *self.loop.start,
            *self.loop.start.values(),
            *self.loop.step.values(),
        ]
        return variables(*self.claims, *self.givens, *(loop or ()))

    @property
    def induction(self) -> Induction:
        assert self.loop
        return Induction(self.givens, *self.loop[:3], self.invariant, self.claims)

    def __str__(self) -> str:
        lines = [f"given {each}" for each in self.givens] + [self.loop.text if self.loop else ""]
        return "\n".join(filter(None, lines + [f"claim {each}" for each in self.claims]))


def resolve(lines: list[Line], outer: dict[Expr, Expr], is_draft: bool) -> None:
    """Give each line the meaning of its names. A `let` holds throughout its case."""
    names = dict(outer)
    lets = [line for line in lines if line.kind == "let"]
    while lets:
        ready = [let for let in lets if set(variables(*let.values.values())) <= set(names)]
        lets.remove(let := (ready or lets)[0])
        put = _meanings(let, names, is_draft)
        for name, expr in let.values.items():
            var = bare_variable(name)
            if name != "_" and names.setdefault(var, put(expr)) is not put(expr):
                raise Error(f"the name {name} is taken already; choose another", let.place)
    for line in lines:
        _meanings(line, names, is_draft)
        if line.lines:
            resolve(line.lines, names, is_draft)


def _meanings(line: Line, names: dict[Expr, Expr], is_draft: bool) -> Callable[[Expr], Expr]:
    used = variables(*[e for e in (line.condition, line.split, *line.values.values()) if e])
    for var in used:
        alike = [name for name in names if str(name).lower() == var.name.lower()]
        if var not in names and len(alike) != 1 and not is_draft:
            word = re.compile(rf"(?<![^\W\d]){re.escape(var.name)}(?!\w)")
            found = word.search(line.place.source.text, line.place.offset)
            place = Place(line.place.source, found.start()) if found else line.place
            raise Error(f"there is no name {var} here{_advice(var, names)}", place)
        line.names[var] = names.get(var) or (names[alike[0]] if alike else var)
    return lambda expr: substitute(expr, line.names)


def _advice(var: Var, names: dict[Expr, Expr]) -> str:
    if all(Sym(letter) in names for letter in var.name):
        return f"; for a product, write {'*'.join(var.name)}"
    return f"; the names are {', '.join(sorted(map(str, names))[:LISTED]) or 'none'}"


def flat(lines: list[Line], depth: int = 0) -> list[tuple[Line, int]]:
    return [each for line in lines for each in [(line, depth), *flat(line.lines, depth + 1)]]
