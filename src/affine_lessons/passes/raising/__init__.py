"""Raises SCF loops and branches, and memref accesses, to the affine dialect.

The walk goes from the outside in, so a raised loop's counter is a dim for all that is inside it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from affine_lessons.ir import types
from affine_lessons.ir.conditions import Assume, Condition
from affine_lessons.ir.dialects.memref import is_store
from affine_lessons.ir.dialects.scf import Range, ranges
from affine_lessons.ir.expr import Const, Expr
from affine_lessons.ir.maps import AffineMap, IntegerSet
from affine_lessons.ir.ops import Applied, Block, Module, Op, Value, with_maps
from affine_lessons.ir.refs import Ref
from affine_lessons.passes.driver import Edit, Pass, apply_pass
from affine_lessons.passes.driver.builder import Builder, stem
from affine_lessons.passes.raising.forms import AffineForms
from affine_lessons.passes.raising.hoisting import Hoister
from affine_lessons.passes.raising.reductions import combine_with_start, reduction_kinds
from affine_lessons.passes.result import Refusal, Result
from affine_lessons.semantics.scalars import relation_of

RULES = {
    "scf.for": "raise-loop",
    "scf.parallel": "raise-loop",
    "scf.if": "raise-if",
    "memref.load": "raise-access",
    "memref.store": "raise-access",
}
MOST_CONSTRAINTS = 64


def raise_affine(program: Module, *, assume: Assume = None) -> Result[Module]:
    """Raise each `scf.for`, `scf.parallel`, `scf.if`, load and store that is affine.

    The others stay as they are, each with a reason that names the value in the way.
    """
    return apply_pass(_Raise, program, assume)


class _Raise(Pass):
    name = "raise-affine"

    def __init__(self, module: Module, conditions: Sequence[Condition]) -> None:
        super().__init__(module, conditions)
        self.forms = AffineForms(self.scope)
        self.hoister = Hoister(self, self.forms)

    def passed(self, op: Op) -> None:
        self.forms.learn(op)

    def rewrite(self, op: Op) -> Edit | None:
        if op.name == "func.func":
            arguments = [value for block in op.regions[0][:1] for value in block.arguments]
            self.forms.hoist_cost.update(dict.fromkeys(arguments, 0))
        if op.name not in RULES:
            return None
        if clash := re.search(r"[{,]\s*(steps?|map|condition|reductions)\s*[=,}]", op.extra):
            raise Refusal(f"it has an attribute '{clash[1]}', a name that affine ops need")
        self.hoister.begin(op)
        raiser = {"raise-loop": self._loop, "raise-if": self._if, "raise-access": self._access}
        ops, because = raiser[RULES[op.name]](op)
        return Edit(RULES[op.name], ops, because, hoisted=self.hoister.commit())

    def _access(self, op: Op) -> tuple[list[Op], list[str]]:
        fixed, subscripts = op.operands[: 1 + is_store(op)], op.operands[1 + is_store(op) :]
        applied = self.hoister.bind([self.forms.single(value) for value in subscripts])
        raised = replace(op, name=op.name.replace("memref", "affine"), operands=fixed)
        return [with_maps(raised, [applied])], ["each subscript is affine in dims and symbols"]

    def _if(self, op: Op) -> tuple[list[Op], list[str]]:
        constraints: list[tuple[Expr, str]] = []
        waiting = list(op.operands)
        while waiting:
            test = self.scope.producers.get(condition := waiting.pop())
            if test is None or test.name not in ("arith.andi", "arith.cmpi"):
                raise Refusal(f"{condition} is neither an arith.cmpi nor an arith.andi of them")
            if test.name == "arith.andi":
                waiting += test.operands[::-1]
            else:
                constraints += self._constraints(test)
            if len(constraints) + len(waiting) > MOST_CONSTRAINTS:
                raise Refusal(f"{op.operands[0]} joins more than {MOST_CONSTRAINTS} comparisons")
        found, operands = self.hoister.bind([expr for expr, _ in constraints])
        relations = tuple(relation for _, relation in constraints)
        condition_set = IntegerSet(found.dims, found.symbols, found.results, relations)
        regions = tuple(tuple(_affine_body(b, b.arguments, ()) for b in arm) for arm in op.regions)
        raised = replace(op, name="affine.if", operands=(), regions=regions)
        because = ["the condition is a conjunction of affine comparisons"]
        return [with_maps(raised, [Applied(condition_set, operands)])], because

    def _constraints(self, test: Op) -> list[tuple[Expr, str]]:
        predicate, forms = test.attributes["predicate"], self.forms
        relation = relation_of(predicate)
        if relation == "!=":
            raise Refusal(f"{test.result} tests 'not equal', and an affine set has only >= and ==")
        for value in test.operands if predicate[0] == "u" else ():
            if not self.scope.prove(self.scope.value(value)):
                raise Refusal(f"{test.result} compares as unsigned, and {value} may be negative")
        self._require_difference_fits(*test.operands)
        if relation == "==":
            return [(forms.single(test.operands[0]) - forms.single(test.operands[1]), "==")]
        low, high = test.operands if relation[0] == "<" else test.operands[::-1]
        gaps = [b - a for a in forms.bound(low, "max") for b in forms.bound(high, "min")]
        return [(gap if relation[-1] == "=" else gap - 1, ">=") for gap in gaps]

    def _require_difference_fits(self, a: Value, b: Value) -> None:
        """A map subtracts where the program only compared. For an i64 that can overflow index."""
        scope = self.scope
        if a.type == types.INDEX or scope.bits(a.type) < scope.index_bits - 1:
            return
        gap, largest = scope.value(a) - scope.value(b), types.signed_range(scope.index_bits)[1]
        if not (scope.prove(gap + largest) and scope.prove(-gap + largest)):
            raise Refusal(f"{a} - {b} may not fit index, and an affine map would compute it")

    def _loop(self, op: Op) -> tuple[list[Op], list[str]]:
        is_parallel = op.name == "scf.parallel"
        kinds = reduction_kinds(op, self.scope) if is_parallel else ()
        head, because = Builder(self.names, op), ["its bounds are affine in dims and symbols"]
        axes = [self._axis(op, each, head, because) for each in ranges(op)]
        counters, lowers, uppers, steps = zip(*axes, strict=True)
        body = _affine_body(op.body, (*counters, *op.body.arguments[len(axes) :]), head.ops)
        attributes = {"steps": steps, "reductions": kinds} if is_parallel else {"steps": steps}
        initial = op.operands[3 * len(axes) :]
        name = op.name.replace("scf", "affine")
        operands = () if is_parallel else initial
        raised = replace(
            op, name=name, operands=operands, attributes=attributes, regions=((body,),)
        )
        raised = with_maps(raised, [*lowers, *uppers])
        return combine_with_start(raised, initial, self.names) if is_parallel else [raised], because

    def _axis(
        self, op: Op, axis: Range, head: Builder, because: list[str]
    ) -> tuple[Value, Applied, Applied, int]:
        """The new counter, bounds and step. `head` gets the ops that rebuild the old counter."""
        counter = axis.counter
        lowers, uppers, step = self._bounds(op, axis)
        is_index, bind = counter.type == types.INDEX, self.hoister.bind
        index = counter if is_index else self.names.fresh(f"{stem(counter)}_index", types.INDEX)
        if isinstance(step, Const):
            raised = index, bind(lowers), bind(uppers), step.value
        else:
            self._require_difference_fits(axis.upper, axis.lower)
            # affine.for has only constant steps, so count the trips: i = lower + trip * step.
            lower = lowers[0] if len(lowers) == 1 else self.forms.single(axis.lower)
            trip = self.names.fresh(f"{stem(counter)}_trip", types.INDEX)
            trips = bind([upper - lower for upper in uppers], over=step)
            raised = trip, Applied(AffineMap((), (), (Const(0),)), ()), trips, 1
            self.scope.roles.enter(Op("affine.for"), Block((trip,), ()))
            head.apply(index, bind([lower + Ref(trip) * step]))
            because.append(f"the step is a symbol, so {trip} counts the trips")
        if not is_index:
            head.add("arith.index_cast", counter, index)
            is_signed = not op.attributes["unsigned"] or self._is_natural(axis)
            (self.forms.singles if is_signed else self.forms.unsigned)[counter] = Ref(index)
            because.append(f"index holds every {counter.type}, so the casts lose nothing")
        return raised

    def _is_natural(self, axis: Range) -> bool:
        return all(self.scope.prove(self.scope.value(value)) for value in axis[1:])

    def _bounds(self, op: Op, axis: Range) -> tuple[list[Expr], list[Expr], Expr]:
        forms, scope = self.forms, self.scope
        if scope.bits(axis.counter.type) > scope.index_bits:
            raise Refusal(f"{axis.counter} is {axis.counter.type}, which is wider than index")
        if op.attributes.get("unsigned") and not self._is_natural(axis):
            lower, upper, step = map(self.hoister.unsigned, axis[1:])
            lowers, uppers = [lower], [upper]
        else:
            lowers, uppers = forms.bound(axis.lower, "max"), forms.bound(axis.upper, "min")
            number = scope.value(axis.step).number
            step = forms.single(axis.step) if number is None else Const(number)
        if isinstance(step, Const) and not 0 < step.value < 2**63:
            raise Refusal(f"the step {axis.step} is {step}, and a loop's step must be positive")
        if forms.has_dim(step):
            raise Refusal(f"the step {axis.step} varies with an outer counter")
        return lowers, uppers, step


def _affine_body(block: Block, arguments: tuple[Value, ...], head: Sequence[Op]) -> Block:
    end = replace(block.ops[-1], name="affine.yield", regions=())
    return Block(arguments, (*head, *block.ops[:-1], end))
