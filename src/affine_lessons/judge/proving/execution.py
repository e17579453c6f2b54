"""Runs a function's straight-line ops on unknowns, and writes down the events."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from affine_lessons.judge.attributes import promises
from affine_lessons.judge.proving.events import Call, Event, Memory, Need, Unknown, Val, chosen
from affine_lessons.judge.proving.obligations import NoProof, Prover, require_time
from affine_lessons.judge.signatures import signature
from affine_lessons.judge.versions import Version, fast_math, liberties
from affine_lessons.mlir import (
    APPLIES,
    GPU,
    KNOWN,
    Block,
    Op,
    Value,
    applied_maps,
    basis,
    is_math,
    plain_operands,
    types,
)
from affine_lessons.program import (
    FLOATS,
    Ref,
    Row,
    bits_of,
    float_function,
    gpu_name,
    gpu_range,
    over_values,
    rounded,
    row_of,
    size_above,
    values_of,
    without_bound,
)
from affine_lessons.smt import F, apply, free, terms_of, truth_of, variable

MOST_OPS = 20_000  # Counted with calls written out.
_EXACT = ("arith.addf", "arith.subf", "arith.mulf", "arith.divf", "arith.negf")


def argument(number: int, bits: int) -> Any:
    return variable(f"argument {number}", bits)


def size(memref: Any, axis: Any) -> Any:
    """A size that neither the type nor an allocation gives."""
    return apply("size", 64, memref, axis)


def promise(what: str, *terms: Any) -> Any:
    """A truth of which nothing is known. So the rewrite has it only where the original has."""
    return F.equal(apply(f"promise {what}", 1, *terms), -1)


@dataclass
class Setting:
    """What the runs of the two versions share."""

    prover: Prover
    arguments: dict[int, Memory]  # The memrefs that are followed, by their numbers.
    # An `affine.parallel` has no initial value: it sums from 0. To compare an `scf.parallel`
    # with one, sum from 0 there too, and add its initial value at the end.
    from_identity: bool = False
    overflows_early: bool = False  # Some map may overflow on small inputs. See `maps.py`.
    liberties: frozenset[str] = frozenset()  # The flags, such as `reassoc`, that the rewrite has.
    facts: Sequence[Any] = ()  # What holds of the inputs wherever the original is defined.
    leaves_out: bool = False  # Some map was taken to fit that was not shown to.


class _Values(dict[Value, Val]):
    def __missing__(self, value: Value) -> Val:
        raise NoProof(f"{value} is used before it is defined, inside an unknown op")


class Execution:
    """Like the interpreter, but a value is a formula, and what would be an error is a `Need`.

    An op is understood only if `run` names it. Any other is a `Call`, which must keep its place.
    """

    def __init__(self, version: Version, setting: Setting) -> None:
        self.version, self.setting = version, setting
        self.values = _Values()
        self.floats: dict[Val, float] = {}  # Those that are constants.
        self.events: list[Event] = []
        self.guard: Any = True  # When the present op runs, given that its loop's body does.
        self.known = list(setting.facts)  # What holds here, unless a need has failed before.
        self.owed: list[Any] = []  # The needs so far that may fail, on the present trips.
        self.launch: tuple[Any, ...] = ()  # The region of an unknown op that we are in, if any.
        self.op = version.function
        self.serial, self.ops_run = itertools.count(), 0

    def bits(self, value: Value) -> int:
        return bits_of(value.type, self.version.index_bits)

    def fresh(self, name: str, bits: int = 0) -> Any:
        return variable(f"{name} {self.version.is_original} {next(self.serial)}", bits)

    def unknown(self, value: Value) -> Unknown:
        return Unknown(self.fresh(value.name, self.bits(value)), self.fresh("is sound", 1))

    def need(self, truth: Any, is_assumed: bool = False) -> None:
        if truth is not True:
            self.events.append(Need(self.op, self.guard, truth, is_assumed))
            self.known.append(F.implies(self.guard, truth))
            # The original's needs are facts, unless a call that may not return comes first.
            is_fact = is_assumed or (self.version.is_original and not self.version.may_halt)
            self.owed += [] if is_fact else self.known[-1:]

    def leave_out_unless(self, fits: Any) -> None:
        """After a need has failed, a term means nothing. So no overflow of it excuses that."""
        self.need(fits is True or F.implies(F.all(*self.owed), fits), is_assumed=True)

    def observed(self, value: Value) -> Any:
        """The term of a value that decides what happens next, and so may not be poison."""
        self.need(F.no(self.values[value].poison))
        return self.values[value].term

    def is_plainly(self, truth: Any) -> bool:
        """Does it follow at once from what is known here?"""
        return self.setting.prover.holds_plainly([*self.known, self.guard], truth)

    @contextmanager
    def within(self, guard: Any, events: list[Event] | None = None, *facts: Any) -> Iterator[None]:
        """For a while, write events under this guard, and perhaps into another list."""
        outer = self.guard, self.events, self.op, self.known, self.owed
        self.owed = self.owed if events is None else [*self.owed]
        self.known = [*self.known, self.guard, *facts]
        self.guard, self.events = guard, self.events if events is None else events
        yield
        self.guard, self.events, self.op, self.known, self.owed = outer

    def run_block(self, block: Block, arguments: Sequence[Val] = ()) -> list[Val]:
        """Run all but the last op, and return that op's operands."""
        self.ops_run += len(block.ops)
        if self.ops_run > MOST_OPS:
            raise NoProof(f"the function has more than {MOST_OPS:,} ops, with calls written out")
        self.values.update(zip(block.arguments, arguments, strict=True))
        self.defined(block, block.arguments)
        for op in block.ops[:-1]:
            require_time()
            self.op = op
            self.values.update(zip(op.results, self.run(op), strict=True))
            self.defined(op, op.results)
            if op.extra and op.name in KNOWN and not op.regions:
                self.keeps(promises(op), op.name.rpartition(".")[2], self._works_on(op))
        self.op = block.ops[-1]
        return [self.values[value] for value in self.op.operands]

    def defined(self, where: Op | Block, values: Sequence[Value]) -> None:
        """These values have just been given their terms."""
        for condition, named in self.version.due.get(where, ()):
            terms = {name: self.values[value].term for name, value in named.items()}
            poison = F.any(*(self.values[value].poison for value in named.values()))
            self.need(F.any(poison, truth_of([condition.tree], terms)), is_assumed=True)

    def keeps(self, attributes: Iterable[str], holder: str, terms: Sequence[Any]) -> None:
        """An attribute that we do not know may promise anything of the values under it."""
        self.need(F.all(*(promise(f"{text} on {holder}", *terms) for text in attributes)))

    def _works_on(self, op: Op) -> list[Any]:
        """The op's operands, in a form that folding and raising do not change."""
        values = op.results if op.name in APPLIES else plain_operands(op)
        exprs = [
            x for each in applied_maps(op) for x in over_values(each) if op.name not in APPLIES
        ]
        return terms_of([*map(Ref, values), *exprs], lambda ref: self.values[ref.value].term)[0]

    def run(self, op: Op) -> list[Val]:
        operands = [self.values[value] for value in op.operands]
        if row_of(op, self.version.index_bits):
            return self._integers(op, operands)
        if op.name in GPU:
            return [self._gpu(op)]
        if float_function(op) or op.name == "arith.constant" or is_math(op):
            return [self._uninterpreted(op, operands)]
        return self.call(signature(op), operands, op.results)

    def _integers(self, op: Op, operands: list[Val]) -> list[Val]:
        is_index, bits = op.results[0].type == types.INDEX, self.bits(op.results[0])
        is_assumed = is_index and self.version.no_overflow
        flags = op.attributes.get("flags", frozenset()) - ({"nsw"} if is_assumed else set())
        row = row_of(
            replace(op, attributes={**op.attributes, "flags": flags}), self.version.index_bits
        )
        assert row
        results = self.by_row(op, row, operands)
        if op.name == "affine.delinearize_index":
            return self._below_outer_bound(op, results)
        if row.stays_in_range:
            return results
        ((term, poison),) = results
        if row.overflows and is_assumed:
            self.leave_out_unless(op in self.version.dead or F.any(poison, F.fits(term, bits)))
            return results
        # A subscript that is seen not to wrap stays a polynomial, and so can be solved for a trip.
        is_exact = is_index and self.is_plainly(F.fits(term, bits))
        return [Val(term if is_exact else F.wrap(term, bits), poison)]

    def by_row(self, op: Op, row: Row, operands: list[Val]) -> list[Val]:
        """The results over unbounded integers, not yet wrapped."""
        terms = [val.term for val in operands]
        if row.selects:
            picked = chosen(F.equal(terms[0], 0), operands[2], operands[1])
            return [Val(row.value(F, *terms), F.any(operands[0].poison, picked.poison))]
        if row.undefined:
            lowest = types.signed_range(self.bits(op.result))[0]
            self.need(F.no(F.any(*(divisor.poison for divisor in operands[1:]))))
            worst = [F.choose(val.poison, lowest, val.term) for val in operands]
            self.need(F.no(row.undefined(F, *worst)))
        breaks_promise = row.poison(F, *terms) if row.poison else False
        poison = F.any(*(val.poison for val in operands), breaks_promise)
        return [Val(term, poison) for term in values_of(row, F, terms)]

    def _below_outer_bound(self, op: Op, digits: list[Val]) -> list[Val]:
        """An outer bound plays no part in the digits, but MLIR may rely on it."""
        sizes = basis(op, [self.values[value].term for value in op.operands])
        if len(sizes) < len(digits):
            return digits
        is_kept = F.any(F.within(digits[0].term, 0, sizes[0] - 1), promise("of an outer bound"))
        return [Val(term, F.any(poison, F.no(is_kept))) for term, poison in digits]

    def _gpu(self, op: Op) -> Val:
        """What any launch gives is assumed. An `upper_bound` on the op is a claim to be shown."""

        def named(name: str) -> Any:  # A region of an unknown op may be a launch of its own.
            return apply(name, 64, *self.launch) if self.launch else variable(name, 64)

        term, function = named(gpu_name(op)), [] if self.launch else [self.version.function]
        self.need(F.within(term, *gpu_range(op, function)))
        self.need(F.within(term, *gpu_range(without_bound(op), function)), is_assumed=True)
        if whole := size_above(gpu_name(op)):
            self.need(F.less(term, named(whole)), is_assumed=True)
        return Val(term)

    def _uninterpreted(self, op: Op, operands: list[Val]) -> Val:
        """Of floats a proof knows little but that one op on the same operands gives the same."""
        folded = self._folded(op, operands)
        # One of the ways to use a liberty is not to, so one that the rewrite lacks is ignored.
        loose = sorted(fast_math(op) - liberties(op))
        flags = op.attributes.get("flags", frozenset())
        if ignored := {*loose, *(liberties(op) - self.setting.liberties)}:
            op = replace(op, attributes={**op.attributes, "flags": flags - ignored})
        name, terms = signature(op), [val.term for val in operands]
        if isinstance(number := op.attributes.get("value"), float) and not math.isnan(number):
            return self.float_constant(number, op.result.type)  # It has many spellings.
        if op.name in ("arith.addf", "arith.mulf"):  # MLIR moves a constant to the right.
            terms.sort(key=lambda term: not free(term))
        # With a flag, or out of an integer's range, it may give poison. When it does is unknown.
        may_fail = (
            op.attributes.get("flags")
            or "fastmath" in name  # A `math` op that we do not know keeps its flags as text.
            or op.name in ("arith.fptosi", "arith.fptoui")
        )
        # So an `nnan` or an `ninf` may be lost, as an `nsw` may, but not gained.
        causes = [*loose, "itself"] if may_fail else loose
        fails = [F.equal(apply(f"{name} fails by {each}", 1, *terms), 0) for each in causes]
        poison = F.any(*fails, *(val.poison for val in operands))
        result = Val(apply(name, self.bits(op.result), *terms), poison)
        if folded:  # The term stays, since the other version may load the same operands.
            self.need(F.equal(result.term, folded.term), is_assumed=True)
            self.floats[result] = self.floats[folded]
        return result

    def _folded(self, op: Op, operands: list[Val]) -> Val | None:
        """On constants, IEEE 754 fixes the result of these ops, but for the bits of a NaN."""
        if op.name not in _EXACT or op.attributes.get("flags") or op.extra:
            return None
        if op.result.type not in ("f32", "f64") or set(operands).difference(self.floats):
            return None
        number = FLOATS[op.name](*(self.floats[val] for val in operands))
        return None if math.isnan(number) else self.float_constant(number, op.result.type)

    def float_constant(self, number: float, type_: str) -> Val:
        number = rounded(number, type_) if type_ == "f32" else number
        self.floats[val := Val(apply(f"{number} : {type_}", 0))] = number
        return val

    def call(self, name: str, operands: Sequence[Val], results: Sequence[Value]) -> list[Val]:
        unknowns = tuple(map(self.unknown, results))
        self.events.append(Call(self.op, self.guard, name, tuple(operands), unknowns))
        return [each.val for each in unknowns]
