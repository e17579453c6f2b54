"""All that is known at one point of a program, kept up to date as a pass walks through it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple

from affine_lessons.expr import NO_OVERFLOW, Const, Division, Error, Expr, Undefined, Var, variables
from affine_lessons.kernel import REMEMBERED, Atom, Key, Poly, TooLarge, leaves
from affine_lessons.mlir import KNOWN, Block, Op, Roles, Value, arith, index_width, types, walk
from affine_lessons.program.assumed import Assumptions
from affine_lessons.program.loops import Axis, Loop, loop_of
from affine_lessons.program.refs import Ref
from affine_lessons.program.rows import bits_of
from affine_lessons.progress import met_limit
from affine_lessons.prover import (
    Clause,
    Fact,
    Knowledge,
    Proof,
    assumed,
    atoms_in,
    collect,
    normal_form,
    prove,
    refute,
)
from affine_lessons.simplifier import Context

LARGEST_DEFINITION = 64  # A longer one is not looked through, so that long chains stay cheap.
WIDEST_COEFFICIENT = 128  # Bits. Likewise, for a chain of products.
MOST_RANGES = 12  # Loops, branches and sizes whose values are known to fit: the latest.
FUNCTION_DEPTH = 2  # How many ops stand around the body of a function in a module.
_AS_IT_IS = nullcontext()
_NOTHING = Assumptions()
Interval = tuple[int, int]


class Definition(NamedTuple):
    """A value in terms of its op's operands: one expression, or the min or max of several."""

    kind: Literal["is", "min", "max"]
    exprs: tuple[Expr, ...]
    only_if: tuple[Clause, ...] = ()  # With these, it is one case among several.


class Test(NamedTuple):
    """What follows if a condition is true, and what if it is false."""

    if_true: tuple[Clause, ...]
    if_false: tuple[Clause, ...]

    def given(self, outcome: bool) -> tuple[Clause, ...]:
        return self.if_true if outcome else self.if_false


# One pass after another meets the same loops, so these remember from one walk to the next.
@lru_cache(REMEMBERED)
def _helper(name: str, owner: Value, key: Hashable) -> Value:
    return Value(name, types.INDEX)


@lru_cache(REMEMBERED)
def _normal_form(expr: Expr, *values: Key) -> Poly:
    known = {var: Poly(dict(terms)) for var, terms in zip(variables(expr), values, strict=True)}
    return normal_form(expr, known.__getitem__)


@lru_cache(REMEMBERED)
def _fits(poly: Poly, type_: str, bits: int) -> tuple[Fact, Fact]:
    (low, high), why = types.signed_range(bits), f"the range of {type_}"
    return Fact(-poly + high, why), Fact(poly - low, why)


class Scope(Context):
    """The context of an op: its variables are the values of the program."""

    def __init__(self, assumptions: Assumptions = _NOTHING) -> None:
        super().__init__(Knowledge())
        self.conditions = assumptions.conditions
        self.no_overflow = NO_OVERFLOW in assumptions.words
        self.roles = Roles()
        # Where we are.
        self.parents: list[Op] = []
        self.blocks: list[Block] = []  # Which block of each parent.
        self.path: list[Clause] = []  # What the parents and the assumptions say here.
        # Each gives what fits `index` and is not poison, or another bound. Only overflow asks.
        self.ranges: list[Callable[[], Iterable[Expr | Fact]]] = []
        self.named: dict[str, Value] = {}  # The values that the assumptions speak of.
        self.index_bits = 64
        self.proofs: list[Proof] = []  # Those found for the op at hand, which its step carries.
        # What has been passed.
        self.producers: dict[Value, Op] = {}
        self.definitions: dict[Value, Definition] = {}
        self.polys: dict[Value, Poly] = {}
        self.tests: dict[Value, Test] = {}
        self.promises: dict[Value, tuple[Clause, ...]] = {}  # These hold, or the value is poison.
        self.unwrapped: dict[Value, Expr] = {}  # For an `index` that may wrap: what it would be.
        self.owners: dict[Value, Value] = {}  # For each helper, the value that it is about.
        self.axes: dict[Value, Axis] = {}  # For each counter that compares as signed.
        self.loops: dict[Op, Loop] = {}  # Each `while` that is known to count.
        # So that nothing is worked out twice.
        self.intervals: dict[Expr, Interval] = {}
        self._forms: dict[Expr, Poly | None] = {}
        self._shared: dict[Hashable, Poly] = {}

    def value(self, value: Value) -> Poly:
        """The value, with definitions substituted as far as they are known."""
        if value not in self.polys:
            self.polys[value] = Poly.of(Ref(value))
            if value.type != types.INDEX:
                self.knowledge.define(Ref(value), self.fits(self.polys[value], value.type))
        return self.polys[value]

    def value_of(self, var: Var) -> Poly:
        assert isinstance(var, Ref)
        return self.value(var.value)

    def form(self, expr: Expr) -> Poly | None:
        """The normal form of an expression over values, unless it is too large or undefined."""
        if isinstance(expr, Ref):
            return self.value(expr.value)
        if isinstance(expr, Const):
            return Poly.of(expr.value)
        if expr not in self._forms:
            try:
                self._forms[expr] = self._new_form(expr)
            except (TooLarge, Undefined):
                self._forms[expr] = None
        return self._forms[expr]

    def _new_form(self, expr: Expr) -> Poly:
        if expr.cost < Division.price:  # It has no division, so there is nothing to reduce.
            return collect(expr).substitute(self.value_of)  # type: ignore[arg-type]
        return _normal_form(expr, *[self.value_of(var).key for var in variables(expr)])

    def test(self, condition: Value) -> Test:
        """What an i1 tells. True is -1."""
        if condition not in self.tests:
            me = self.value(condition)
            is_true, is_false = f"{condition} is true here", f"{condition} is false here"
            self.tests[condition] = Test((Fact(-me - 1, is_true),), (Fact(me, is_false),))
        return self.tests[condition]

    def loop(self, op: Op) -> Loop | None:
        return self.loops.get(op) or loop_of(op) if op.regions else None

    def equate(self, value: Value, poly: Poly | None) -> None:
        if poly is None:
            return
        widest = sum(map(abs, poly.terms.values())).bit_length()
        if poly.size <= LARGEST_DEFINITION and widest <= WIDEST_COEFFICIENT:
            self.polys[value] = poly
        else:
            met_limit("the size of a definition that is looked through")

    def describe(self, value: Value, clauses: Sequence[Clause]) -> None:
        """Make the value a variable of its own, of which these clauses hold."""
        self.polys[value] = Poly.of(Ref(value))
        self.knowledge.define(Ref(value), clauses)

    def helper(self, name: str, owner: Value, key: Hashable = None) -> Value:
        """A variable that the program does not name, such as a loop's trip number."""
        value = _helper(name, owner, key)
        self.owners[value] = owner
        return value

    def shared(self, key: Hashable, name: str, owner: Value) -> Poly:
        """One variable for all the ops that ask one thing, such as the size of a memref."""
        if key not in self._shared:
            helper = self.helper(name, owner, key)  # Names may repeat, so they tell nothing apart.
            self.describe(helper, [Fact(Poly.of(Ref(helper)), f"{name} is never negative")])
            self._shared[key] = self.value(helper)
        return self._shared[key]

    def bits(self, type_: str) -> int:
        return bits_of(type_, self.index_bits)

    def cannot_fail(self, op: Op) -> bool:
        """As MLIR has it, but a narrow `index` may turn a constant divisor into 0 or -1."""
        if not self.roles.cannot_fail(op):
            return False
        if op.name not in arith.DIVISIONS or not (bits := self.bits(op.result.type)):
            return True
        return types.wrap(self.roles.constants[op.operands[1]], bits) not in (0, -1)

    def fits(self, poly: Poly, type_: str) -> list[Fact]:
        """Facts that say that a signed value of this type can hold `poly`."""
        return list(_fits(poly, type_, bits)) if (bits := self.bits(type_)) else []

    def prove(self, goal: Poly, given: Sequence[Clause] = ()) -> Proof | None:
        """Show that `goal >= 0` here."""
        with self.supposing(given) if given else nullcontext():
            proof = prove(goal, self.knowledge)
        self.proofs += [proof] if proof else []
        return proof

    def ranges_of(self, atoms: Iterable[Atom]) -> list[Fact]:
        """Each `index` among these fits. One with a definition may be poison, and is left out."""
        refs = [a for a in atoms if isinstance(a, Ref) and a not in self.knowledge.definitions]
        own = [r for r in refs if r.value in self.roles.found and r.value.type == types.INDEX]
        return [fact for ref in own for fact in self.fits(Poly.of(ref), types.INDEX)]

    def always_fits(
        self, poly: Poly, type_: str, given: Sequence[Clause] = (), within: Interval | None = None
    ) -> bool:
        """The prover is asked only about those ends of the type that `within` leaves in doubt."""
        low, high = types.signed_range(self.bits(type_))
        are_clear = (within[1] <= high, low <= within[0]) if within else (False, False)
        ends = zip(self.fits(poly, type_), are_clear, strict=True)
        return all(is_clear or self._is_in_range(end.poly, type_, given) for end, is_clear in ends)

    def _is_in_range(self, goal: Poly, type_: str, given: Sequence[Clause]) -> bool:
        """`goal >= 0` says that something does not pass one end of this type."""
        if type_ != types.INDEX:
            return self.prove(goal, given) is not None
        clauses = self.knowledge.around([Fact(-goal - 1, "suppose that it overflows"), *given])
        clauses += self.ranges_around(clauses)
        return refute(clauses) is not None

    def ranges_around(self, clauses: Sequence[Clause]) -> list[Clause]:
        """What is known to fit `index`, as far as it has to do with these clauses."""
        atoms, noted = atoms_in(clauses), list[Fact]()
        wanted = set(atoms)
        for each in [each for listed in self.ranges[-MOST_RANGES:] for each in listed()]:
            form = each.poly if isinstance(each, Fact) else self.form(each)
            if form and not wanted.isdisjoint(leaves(form)):
                noted += [each] if isinstance(each, Fact) else self.fits(form, types.INDEX)
        return list(dict.fromkeys([*self.ranges_of(atoms), *noted]))

    def learn(self, clauses: Sequence[Clause]) -> None:
        """These hold from here to the end of the block."""
        if clauses:
            self.path += clauses
            self.knowledge.learn(clauses)
            self.answers.clear()

    def _forget(self, mark: int, length: int) -> None:
        if len(self.path) > length:
            self.knowledge.forget_since(mark)
            del self.path[length:]
            self.answers.clear()

    @contextmanager
    def supposing(self, clauses: Sequence[Clause]) -> Iterator[None]:
        """On the way out, these are forgotten, with all that was learnt since."""
        before = self.knowledge.mark(), len(self.path)
        self.learn(clauses)
        try:
            yield
        finally:
            self._forget(*before)

    def trusting(self, exprs: Iterable[Expr]) -> AbstractContextManager[None]:
        """An op that computes these may count on the promises of the values that they really use.

        Were one broken, the op's own result would be poison.
        """
        used = [atom for expr in exprs for atom in collect(expr).atoms()] if self.promises else []
        values = variables(*[atom for atom in used if isinstance(atom, Expr)])
        promised = [c for v in values if isinstance(v, Ref) for c in self.promises.get(v.value, ())]
        return self.supposing(promised) if promised else _AS_IT_IS

    @contextmanager
    def inside(self, parent: Op, block: Block, clauses: Sequence[Clause]) -> Iterator[None]:
        outer, before = (self.named, self.index_bits), (self.knowledge.mark(), len(self.path))
        self.named, ranges = dict(self.named), len(self.ranges)
        if parent.name == "builtin.module" or parent.name not in KNOWN:
            self.index_bits = index_width(parent) or self.index_bits
        self.parents.append(parent)
        self.blocks.append(block)
        self.roles.enter(parent, block)
        self.learn(clauses)
        if self.conditions:
            self.introduce([*block.arguments, *_defined_before(parent, block)])
        yield
        self._forget(*before)
        del self.ranges[ranges:]
        self.parents.pop()
        self.blocks.pop()
        self.named, self.index_bits = outer

    @contextmanager
    def forgetting(self) -> Iterator[None]:
        """On the way out, drop the values that were met meanwhile, as after a function."""
        known, roles = self.knowledge, self.roles
        tables: list[dict[Any, Any]] = [self.producers, self.definitions, self.polys, self.tests]
        tables += [self.promises, self.unwrapped, self.owners, self.axes]
        tables += [self.intervals, self._forms, self._shared]
        tables += [known.about, known.definitions, known.age, roles.found, roles.constants]
        lengths = list(map(len, tables))
        yield
        for table, length in zip(tables, lengths, strict=True):
            while len(table) > length:
                table.popitem()  # The newest entry.

    def _named_value(self, named: dict[str, Value], var: Var) -> Poly:
        return self.value(named.setdefault(var.name, Value(var.name, types.INDEX)))

    def introduce(self, values: Sequence[Value]) -> None:
        """An assumption starts to hold when the last of the values that it names is defined."""
        for condition in self.conditions:
            arrived = {value.name: value for value in values if value.name in condition.names}
            self.named.update(arrived)
            if arrived and all(name in self.named for name in condition.names):
                clauses = assumed(condition, partial(self._named_value, dict(self.named)))
                # Deeper down, a contradiction may only mean that this branch is never taken.
                if len(self.parents) <= FUNCTION_DEPTH and refute(self.knowledge.around(clauses)):
                    is_bool = any(value.type == types.BOOL for value in arrived.values())
                    hint = "; an i1 that is true has the signed value -1" if is_bool else ""
                    raise Error(
                        f"the assumption '{condition}' contradicts what else is known{hint}"
                    )
                self.learn(self.knowledge.with_definitions(clauses))


def _defined_before(parent: Op, block: Block) -> Iterator[Value]:
    """The first block runs before any other, and so does a block whose values this one uses."""
    region = next(region for region in parent.regions if block in region)
    used = {value for op in walk(block.ops) for value in op.operands} if region[1:] else set()
    for other in region if block is not region[0] else ():
        own = [*other.arguments, *(value for op in other.ops for value in op.results)]
        if other is not block and (other is region[0] or not used.isdisjoint(own)):
            yield from own
