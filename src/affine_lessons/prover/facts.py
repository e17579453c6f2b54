"""What is known: inequalities, choices between them, and which of them bear on a question."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from affine_lessons.expr import (
    CeilDiv,
    Comparison,
    Condition,
    Const,
    Division,
    Expr,
    Junction,
    Max,
    Min,
    Mod,
    Sym,
    Var,
    nodes,
    relate,
    substitute,
)
from affine_lessons.kernel import REMEMBERED, Atom, Poly, TooLarge
from affine_lessons.progress import met_limit
from affine_lessons.prover.floors import Floor, leaves, normal_form

# For one question. Leaving a fact out can cost a proof, never soundness.
MOST_FACTS = 60
MOST_CHOICES = 6
MOST_LINKED = 6  # Atoms whose definitions are learnt along with a condition.
_COST = attrgetter("cost")  # Only a quotient or a minimum costs anything, or holds other atoms.


class Fact(NamedTuple):
    """`poly >= 0`. For a premise, `why` says where it came from.

    For a derived fact `why` is the move: "add", "round", "multiply" or "cut". `by` holds what
    the move needs besides: the multipliers, the number to divide by, or the factor.
    """

    poly: Poly
    why: str
    parents: tuple[Fact, ...] = ()
    by: tuple[Any, ...] = ()

    def __str__(self) -> str:
        greater = Poly({m: c for m, c in self.poly.terms.items() if c > 0})
        lesser = greater - self.poly
        if greater.number is not None and lesser.number is None:
            return f"{lesser} <= {greater}"
        if self.poly.constant == -1 and lesser.number is None:
            return f"{greater} > {lesser - 1}"
        return f"{greater} >= {lesser}"


class Cases(NamedTuple):
    """All the clauses of at least one option hold."""

    options: tuple[tuple[Clause, ...], ...]
    why: str


Clause = Fact | Cases


def compare(a: Poly, relation: str, b: Poly, why: str) -> tuple[Clause, ...]:
    """Clauses that say `a relation b`. Over the integers, a > b is a - b - 1 >= 0."""
    if relation == "==":
        return Fact(a - b, why), Fact(b - a, why)
    if relation == "!=":
        return (Cases((compare(a, "<", b, why), compare(a, ">", b, why)), why),)
    gap = a - b if relation[0] == ">" else b - a
    return (Fact(gap if relation[-1] == "=" else gap - 1, why),)


def assumed(condition: Condition, value_of: Callable[[Var], Poly] = Poly.of) -> tuple[Clause, ...]:
    """What the condition tells. `value_of` may be asked about a name that it has not got.

    That is a quotient on one side of an `or`. A `floor` would make its divisor positive on both.
    """
    why = f"assumed: {condition}"

    def clauses(tree: Expr, is_certain: bool) -> tuple[Clause, ...]:
        if isinstance(tree, Junction):
            is_and = tree.word == "and"
            options = tuple(clauses(part, is_certain and is_and) for part in tree.joined())
            return sum(options, ()) if is_and else (Cases(options, why),)
        assert isinstance(tree, Comparison)
        extremes = [node for node in nodes(tree) if isinstance(node, Min | Max)]
        divisions = [] if is_certain else list(filter(_may_be_undefined, nodes(tree)))
        if len(extremes) + len(divisions) > MOST_CHOICES:
            raise TooLarge
        if divisions:
            parts = _with_named_quotient(tree, divisions[0])
            return tuple(clause for part in parts for clause in clauses(part, is_certain))
        if not extremes:
            lhs, rhs = normal_form(tree.lhs, value_of), normal_form(tree.rhs, value_of)
            return compare(lhs, tree.word, rhs, why)
        node, wins = extremes[0], "<=" if isinstance(extremes[0], Min) else ">="
        options = tuple(
            clauses(relate(a, wins, b), is_certain)
            + clauses(substitute(tree, {node: a}), is_certain)
            for a, b in (node.children, node.children[::-1])
        )
        return (Cases(options, why),)

    try:
        return clauses(condition.tree, True)
    except TooLarge:
        return ()


def _may_be_undefined(node: Expr) -> bool:
    return isinstance(node, Division) and not (isinstance(node.rhs, Const) and node.rhs.value > 0)


def _with_named_quotient(tree: Expr, division: Expr) -> list[Expr]:
    """Conditions that say the same as `tree`, with a variable for the quotient of this division."""
    a, b = division.children
    is_up = isinstance(division, CeilDiv)
    quotient = Sym(f"({division if is_up else a // b})")
    rest = b * quotient - a if is_up else a - b * quotient
    named = substitute(tree, {division: rest if isinstance(division, Mod) else quotient})
    return [relate(b, ">", 0), relate(rest, ">=", 0), relate(rest, "<", b), named]


def facts_in(clauses: Iterable[Clause]) -> list[Fact]:
    """Every inequality that the clauses mention, in any case."""
    found, stack = [], list(clauses)[::-1]
    while stack:
        clause = stack.pop()
        if isinstance(clause, Fact):
            found.append(clause)
        else:
            stack += [inner for option in clause.options[::-1] for inner in option[::-1]]
    return found


def atoms_in(clauses: Iterable[Clause]) -> list[Atom]:
    found: list[Atom] = []
    for clause in clauses:
        for fact in [clause] if type(clause) is Fact else facts_in([clause]):
            own = fact.poly.atoms()
            found += leaves(fact.poly) if any(map(_COST, own)) else own
    return list(dict.fromkeys(found))


@lru_cache(REMEMBERED)
def bounds_of(atom: Floor) -> list[Fact]:
    """0 <= p - q * floor(p / q) < q."""
    try:
        remainder = atom.p - atom.q * Poly.of(atom)
    except TooLarge:
        return []
    bounds = [
        Fact(remainder, "a remainder is never negative", (), (atom, 0)),
        Fact(atom.q - remainder - 1, "a remainder is less than the divisor", (), (atom, 1)),
    ]
    if atom.q.number is None:
        bounds.append(Fact(atom.q - 1, "a divisor is positive"))
    return bounds


class Knowledge:
    """Clauses, filed under the atoms that they speak of."""

    def __init__(self) -> None:
        self.about: dict[Atom, list[Clause]] = {}
        self.filed: list[Atom] = []
        self.definitions: dict[Atom, Sequence[Clause]] = {}
        self.age: dict[Atom, int] = {}  # The order in which atoms were defined.

    def define(self, atom: Atom, clauses: Sequence[Clause]) -> None:
        """Clauses that hold wherever this atom exists, and matter only where it is used."""
        self.about[atom] = [*clauses, *self.about.get(atom, ())]  # What was learnt stays last.
        self.definitions[atom] = clauses
        self.age.setdefault(atom, len(self.age))

    def with_definitions(self, clauses: Sequence[Clause]) -> list[Clause]:
        """These clauses, and the nearest definitions that tie their atoms to others.

        Learnt together, `m >= 8` and `m = min(n, k)` turn up in a question about n alone.
        """
        links: list[Clause] = []
        atoms = atoms_in(clauses)
        for atom in islice(atoms, MOST_LINKED):  # The list grows on the way.
            own = [c for c in self.definitions.get(atom, ()) if atoms_in([c]) != [atom]]
            atoms += [other for other in atoms_in(own) if other not in atoms]
            links += own
        return [*links, *clauses]

    def learn(self, clauses: Iterable[Clause]) -> None:
        """Clauses that hold until they are forgotten, such as inside one loop."""
        for clause in clauses:
            for atom in atoms_in([clause]):
                self.about.setdefault(atom, []).append(clause)
                self.filed.append(atom)

    def mark(self) -> int:
        return len(self.filed)

    def forget_since(self, mark: int) -> None:
        while len(self.filed) > mark:
            self.about[self.filed.pop()].pop()

    def knows_of(self, atom: Atom) -> bool:
        return isinstance(atom, Floor) or bool(self.about.get(atom))

    def around(self, clauses: Sequence[Clause], most_choices: int = MOST_CHOICES) -> list[Clause]:
        """These clauses, and what is linked to them through shared atoms, nearest first."""
        found = {id(clause): clause for clause in clauses}
        queue = deque(atoms_in(clauses))
        seen = set(queue)
        choices = 0
        while queue and len(found) < MOST_FACTS + len(clauses) and choices < most_choices:
            atom = queue.popleft()
            linked = self.about.get(atom, [])[-MOST_FACTS:]
            linked = [*bounds_of(atom), *linked] if isinstance(atom, Floor) else linked
            new = [clause for clause in linked if id(clause) not in found]
            found.update((id(clause), clause) for clause in new)
            choices += sum(isinstance(clause, Cases) for clause in new)
            others = [other for other in atoms_in(new) if other not in seen]
            seen.update(others)
            queue.extend(others)
        if any(id(clause) not in found for atom in queue for clause in self.about.get(atom, ())):
            met_limit("the facts that one question is given")
        # Without its bounds a `floor` would be a free variable, and an example would be no example.
        return [*found.values(), *(f for a in queue if isinstance(a, Floor) for f in bounds_of(a))]
