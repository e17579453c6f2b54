"""The move that uses a theorem: find what its names stand for, and prove what it is given."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from affine_lessons import kernel
from affine_lessons.expr import Sym, comparisons, nodes
from affine_lessons.kernel import (
    ONE,
    ZERO,
    Atom,
    Formula,
    Opaque,
    Poly,
    Statement,
    Theorem,
    inequalities,
    leaves,
    replaced,
    value,
)
from affine_lessons.proofs import moves
from affine_lessons.proofs.algebra import Known
from affine_lessons.proofs.moves import Task

MOST_MATCHES = 300  # Ways to fill in a theorem's names, for one line.
MATCHES_AN_ANCHOR = 50
Binding = dict[Atom, Poly]
Pair = tuple[Poly, Poly]  # A part of the theorem, and the part of the line that it must become.


def _evident(known: Known, needed: Formula) -> Theorem | None:
    shown = moves.positive(known, needed + 1) if isinstance(needed, Poly) else None
    return shown or moves.cases(known, Task(needed))


def used(
    known: Known,
    theorem: Theorem,
    values: Mapping[Atom, Poly],
    show: Callable[[Known, Formula], Theorem | None] = _evident,
) -> Theorem | Formula:
    """The theorem at these values; or something that it is given, and that is not known here."""
    found = kernel.instance(theorem, values)
    for needed in sorted(found.given, key=str):
        if not (shown := show(known, needed)):
            return needed
        found = kernel.cases(kernel.either(shown, kernel.Or((needed,))), [found])
    return found


def by_theorem(
    known: Known, task: Task, statement: Statement, theorem: Theorem, fixed: Mapping[str, Poly]
) -> Theorem | Formula | None:
    """The line; or else what is missing, if the theorem does fit."""
    known, missing = known.plus(about=inequalities(task.goal)), None
    for values in islice(_bindings(known, task, statement, fixed), MOST_MATCHES):
        hoped = kernel.assume(kernel.instance(theorem, values).claim)
        if moves.algebra(known.plus(hoped), task):
            if isinstance(found := used(known, theorem, values), Theorem):
                return moves.algebra(known.plus(found), task)
            missing = missing or found
    return missing


def _bindings(
    known: Known, task: Task, statement: Statement, fixed: Mapping[str, Poly]
) -> Iterator[Binding]:
    """Values for the theorem's names, the likeliest first. Each name starts as a hole, `?x`."""
    blank: Binding = {var: Poly.of(Sym(f"?{var}")) for var in statement.names}
    holes = {var: poly.atoms()[0] for var, poly in blank.items()}
    start = {holes[var]: fixed[var.name] for var in statement.names if var.name in fixed}
    claims = [c for claim in statement.claims for c in comparisons(claim)]
    own = [tuple(replaced(value(side), blank.get) for side in c.children) for c in claims]
    lines = [c for each in task.written for c in comparisons(each)]
    sides = [side for c in lines for side in c.children]
    pool = [value(node) for side in sides for node in nodes(side)][::-1]
    pool = list(dict.fromkeys([*pool, *map(Poly.of, leaves(*known.rows)), ZERO, ONE]))
    targets = [atom for atom in task.atoms if isinstance(atom, Opaque)]
    # First try the line as a whole, either way round. Then any of its quotients.
    anchors: list[list[Pair]] = [
        [(a, value(x)), (b, value(y))]
        for a, b in own
        for c in lines
        for x, y in (c.children, c.children[::-1])
    ]
    mine = [atom for a, b in own for atom in (a - b).atoms() if isinstance(atom, Opaque)]
    anchors += [[(a.p, b.p), (a.q, b.q)] for a in mine for b in targets if type(a) is type(b)]
    seen = set()
    for pairs in [*anchors, []]:
        solutions = _solved(known, pairs, start, list(holes.values()), pool)
        for found in islice(solutions, MATCHES_AN_ANCHOR):
            if (key := frozenset(found.items())) not in seen:
                seen.add(key)
                yield {var: found[hole] for var, hole in holes.items()}


def _solved(
    known: Known, pairs: Sequence[Pair], bound: Binding, holes: Sequence[Atom], pool: Sequence[Poly]
) -> Iterator[Binding]:
    """Fill the holes so that each pair is equal: by solving, by looking inside, or by guessing."""
    known.budget.spend(20)
    free = [hole for hole in holes if hole not in bound]

    def hides_hole(atom: Opaque) -> bool:
        return not set(leaves(atom.p, atom.q)).isdisjoint(free)

    gaps = [(replaced(mine, bound.get), target) for mine, target in pairs]
    unsolved = []
    for mine, target in gaps:
        left = [atom for atom in leaves(mine) if atom in free]
        if not left and mine != target:
            return
        is_nested = any(isinstance(a, Opaque) and hides_hole(a) for a in mine.atoms())
        is_alone = len(left) == 1 and not is_nested
        if is_alone and left[0] not in (factor := mine.cofactor(left[0])).atoms():
            # factor * hole + rest == target gives hole == (target - rest) / factor.
            answer = (target - mine + factor * Poly.of(left[0])).exactly_over(factor)
            if answer is not None:
                yield from _solved(known, pairs, bound | {left[0]: answer}, holes, pool)
            return
        if left:
            unsolved.append((mine, target, left, is_nested))
    for mine, target, _, is_nested in unsolved:
        for a in mine.atoms() if is_nested else ():
            if isinstance(a, Opaque) and hides_hole(a) and all(a.p != p for p, _ in gaps):
                for b in target.atoms():
                    if type(b) is type(a) and isinstance(b, Opaque):
                        inside = [(a.q, b.q), (a.p, b.p)]
                        yield from _solved(known, [*inside, *pairs], bound, holes, pool)
                return
    if not free:
        yield bound
        return
    mine, target, left, _ = unsolved[0] if unsolved else (ZERO, ZERO, free, False)
    hole, factor = left[0], mine.cofactor(left[0])
    likely = [target.divide(factor, whole)[0] for whole in (True, False)] if factor else []
    for guess in dict.fromkeys([*likely, *pool]):
        yield from _solved(known, pairs, bound | {hole: guess}, holes, pool)
