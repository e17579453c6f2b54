"""Runs a function's straight-line ops on unknowns, and writes down the events."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from typing import Any

from affine_lessons.checker.proving.events import Call, Event, Need, Unknown, Val, chosen
from affine_lessons.checker.proving.prover import NoProof
from affine_lessons.checker.versions import Version, is_math
from affine_lessons.ir import types
from affine_lessons.ir.dialects.affine import APPLIES
from affine_lessons.ir.dialects.arith import has_flag
from affine_lessons.ir.dialects.index import GPU
from affine_lessons.ir.expr import Expr, divisors
from affine_lessons.ir.ops import Block, Op, Value, applied_maps
from affine_lessons.ir.refs import over_values
from affine_lessons.ir.syntax.printer import own_text
from affine_lessons.semantics.floats import float_function
from affine_lessons.semantics.gpu import gpu_name, gpu_range, size_above, without_bound
from affine_lessons.semantics.rows import Row, bits_of, row_of, values_of
from affine_lessons.semantics.solver import terms_of, truth_of
from affine_lessons.semantics.terms import F, apply, free, variable

MOST_OPS = 20_000  # Counted with calls written out.


def argument(number: int, bits: int) -> Any:
    return variable(f"argument {number}", bits)


def size(memref: Any, axis: Any) -> Any:
    """A size that neither the type nor an allocation gives."""
    return apply("size", 64, memref, axis)


class Execution:
    """Like the interpreter, but a value is a formula, and what would be an error is a `Need`."""

    def __init__(self, version: Version) -> None:
        self.version = version
        self.values: dict[Value, Val] = {}
        self.events: list[Event] = []
        self.guard: Any = True  # When the present op runs, given that its loop's body does.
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

    def observed(self, value: Value) -> Any:
        """The term of a value that decides what happens next, and so may not be poison."""
        self.need(F.no(self.values[value].poison))
        return self.values[value].term

    def excuses(self, value: Value) -> bool:
        """Is this value taken not to overflow?"""
        return value.type == types.INDEX and not self.version.exact_index

    @contextmanager
    def within(self, guard: Any, events: list[Event] | None = None) -> Iterator[None]:
        """For a while, write events under this guard, and perhaps into another list."""
        outer = self.guard, self.events, self.op
        self.guard, self.events = guard, self.events if events is None else events
        yield
        self.guard, self.events, self.op = outer

    def run_block(self, block: Block, arguments: Sequence[Val] = ()) -> list[Val]:
        """Run all but the last op, and return that op's operands."""
        self.ops_run += len(block.ops)
        if self.ops_run > MOST_OPS:
            raise NoProof(f"the function has more than {MOST_OPS:,} ops")
        self.values.update(zip(block.arguments, arguments, strict=True))
        self._assume(block)
        for op in block.ops[:-1]:
            self.op = op
            self.values.update(zip(op.results, self.run(op), strict=True))
            self._assume(op)
        self.op = block.ops[-1]
        return [self.values[value] for value in self.op.operands]

    def _assume(self, where: Op | Block) -> None:
        for condition, named in self.version.due.get(where, ()):
            terms = {name: self.values[value].term for name, value in named.items()}
            poison = F.any(*(self.values[value].poison for value in named.values()))
            self.need(F.any(poison, truth_of([condition.tree], terms)), is_assumed=True)

    def subscripts(self, exprs: Sequence[Expr]) -> list[Any]:
        """The terms of affine expressions that decide what happens next."""
        terms, defined = terms_of(exprs, lambda ref: self.observed(ref.value))
        self.need(defined)
        return terms

    def run(self, op: Op) -> list[Val]:
        operands = [self.values[value] for value in op.operands]
        # Where overflow is taken not to happen anyway, `nsw` adds nothing.
        if has_flag(op, "nsw") and self.excuses(op.result):
            flags = op.attributes["flags"] - {"nsw"}
            op = replace(op, attributes={**op.attributes, "flags": flags})
        if row := row_of(op, self.version.index_bits):
            return self.by_row(op, row, operands, self.excuses(op.result))
        if op.name in APPLIES:
            return [self._affine(op, F.any(*(val.poison for val in operands)))]
        if op.name in GPU:
            return [self._gpu(op)]
        if float_function(op) or op.name == "arith.constant" or is_math(op):
            return [self._uninterpreted(op, operands)]
        return self.call(own_text(op), operands, op.results)

    def by_row(self, op: Op, row: Row, operands: list[Val], is_excused: bool) -> list[Val]:
        """`is_excused`: a result that would overflow is taken not to, and so is not wrapped."""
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
        results, bits = values_of(row, F, terms), self.bits(op.result)
        if row.stays_in_range:
            return [Val(term, poison) for term in results]
        if row.overflows and is_excused:
            self.need(F.any(poison, F.fits(results[0], bits)), is_assumed=True)
            return [Val(results[0], poison)]
        return [Val(F.wrap(results[0], bits), poison)]

    def _affine(self, op: Op, poison: Any) -> Val:
        exprs = over_values(applied_maps(op)[0])
        terms, defined = terms_of(exprs, lambda ref: self.values[ref.value].term)
        self.subscripts([each for expr in exprs for each in divisors(expr)])  # None may be poison.
        self.need(defined)
        fits = F.all(*(F.fits(term, self.version.index_bits) for term in terms))
        self.need(F.any(poison, fits), is_assumed=self.excuses(op.result))
        return Val(reduce(F.most if op.name == "affine.max" else F.least, terms), poison)

    def _gpu(self, op: Op) -> Val:
        """What any launch gives is assumed. An `upper_bound` on the op is a claim to be shown."""
        term, function = variable(gpu_name(op), 64), [self.version.function]
        self.need(F.within(term, *gpu_range(op, function)))
        self.need(F.within(term, *gpu_range(without_bound(op), function)), is_assumed=True)
        if whole := size_above(gpu_name(op)):
            self.need(F.less(term, variable(whole, 64)), is_assumed=True)
        return Val(term)

    def _uninterpreted(self, op: Op, operands: list[Val]) -> Val:
        """Of floats a proof knows only that one op on the same operands gives the same."""
        name, terms = own_text(op), [val.term for val in operands]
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
        fails = F.equal(apply(f"fails {name}", 1, *terms), 0) if may_fail else False
        poison = F.any(fails, *(val.poison for val in operands))
        return Val(apply(name, self.bits(op.result), *terms), poison)

    def float_constant(self, number: object, type_: str) -> Val:
        return Val(apply(f"{number} : {type_}", 0))

    def call(self, name: str, operands: Sequence[Val], results: Sequence[Value]) -> list[Val]:
        unknowns = tuple(map(self.unknown, results))
        self.events.append(Call(self.op, self.guard, name, tuple(operands), unknowns))
        return [each.val for each in unknowns]
