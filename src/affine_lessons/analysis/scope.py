"""All that is known at one point of a program, kept up to date as a pass walks through it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from affine_lessons.ir import types
from affine_lessons.ir.attributes import index_width
from affine_lessons.ir.conditions import Condition
from affine_lessons.ir.errors import Error, Undefined
from affine_lessons.ir.expr import Expr, Var
from affine_lessons.ir.ops import Block, Op, Value
from affine_lessons.ir.refs import Ref
from affine_lessons.ir.roles import Roles
from affine_lessons.proof.poly import Poly, TooLarge
from affine_lessons.search.facts import Clause, Fact, Knowledge, assumed
from affine_lessons.search.normal_form import normal_form
from affine_lessons.search.prover import Proof, prove, refute

LARGEST_DEFINITION = 64  # A longer one is not looked through, so that long chains stay cheap.


class Scope:
    def __init__(self, conditions: Sequence[Condition] = ()) -> None:
        self.knowledge = Knowledge()
        self.roles = Roles()
        self.conditions = conditions
        self.producers: dict[Value, Op] = {}
        self.polys: dict[Value, Poly] = {}
        self.tests: dict[Value, tuple[tuple[Clause, ...], tuple[Clause, ...]]] = {}  # True, false.
        self.exact: set[Value] = set()  # Results of `arith` ops that are known not to wrap.
        self.may_be_poison: set[Value] = set()  # What we know of these rests on an overflow flag.
        self.named: dict[str, Value] = {}
        self.parents: list[Op] = []
        self.path: list[Sequence[Clause]] = []  # What each of the parents tells us.
        self.owners: dict[Value, Value] = {}
        self.index_bits = 64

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
        try:
            return normal_form(expr, self.value_of)
        except (TooLarge, Undefined):
            return None

    def equate(self, value: Value, poly: Poly | None) -> None:
        is_small = poly is not None and poly.size <= LARGEST_DEFINITION
        if poly is not None and is_small and all(abs(c) >> 128 == 0 for c in poly.terms.values()):
            self.polys[value] = poly

    def describe(self, value: Value, clauses: Sequence[Clause]) -> None:
        """Make the value a variable of its own, of which these clauses hold."""
        self.polys[value] = Poly.of(Ref(value))
        self.knowledge.define(Ref(value), clauses)

    def helper(self, name: str, owner: Value) -> Value:
        """A variable that the program does not name, such as a loop's trip number."""
        value = Value(name, types.INDEX)
        self.owners[value] = owner
        return value

    def bits(self, type_: str) -> int:
        return self.index_bits if type_ == types.INDEX else types.width(type_) or 0

    def fits(self, poly: Poly, type_: str) -> list[Fact]:
        """Facts that say that a signed value of this type can hold `poly`."""
        if not self.bits(type_):
            return []
        low, high = types.signed_range(self.bits(type_))
        why = f"the range of {type_}"
        return [Fact(-poly + high, why), Fact(poly - low, why)]

    def prove(self, goal: Poly, given: Sequence[Clause] = ()) -> Proof | None:
        """Show that `goal >= 0` here."""
        with self.supposing(given):
            return prove(goal, self.knowledge)

    def always_fits(self, poly: Poly, type_: str) -> bool:
        return all(self.prove(fact.poly) for fact in self.fits(poly, type_))

    @contextmanager
    def supposing(self, clauses: Sequence[Clause]) -> Iterator[None]:
        mark = self.knowledge.mark()
        self.knowledge.learn(clauses)
        try:
            yield
        finally:
            self.knowledge.forget_since(mark)

    @contextmanager
    def inside(self, parent: Op, block: Block, clauses: Sequence[Clause]) -> Iterator[None]:
        outer = self.named, self.index_bits
        self.named = dict(self.named)
        self.index_bits = index_width(parent) or self.index_bits
        self.parents.append(parent)
        self.path.append(clauses)
        self.roles.enter(parent, block)
        with self.supposing(clauses):
            self.introduce(block.arguments)
            yield
        self.parents.pop()
        self.path.pop()
        self.named, self.index_bits = outer

    def introduce(self, values: Sequence[Value]) -> None:
        """An assumption starts to hold when the last of the values that it names is defined."""
        for condition in self.conditions:
            arrived = {value.name: value for value in values if value.name in condition.names}
            self.named.update(arrived)
            if arrived and all(name in self.named for name in condition.names):
                clauses = assumed(condition, lambda var: self.value(self.named[var.name]))
                if len(self.parents) <= 2 and refute(self.knowledge.around(clauses)):
                    is_bool = any(value.type == types.BOOL for value in arrived.values())
                    hint = "; an i1 that is true has the signed value -1" * is_bool
                    raise Error(
                        f"the assumption '{condition}' contradicts what else is known{hint}"
                    )
                self.knowledge.learn(self.knowledge.with_definitions(clauses))
