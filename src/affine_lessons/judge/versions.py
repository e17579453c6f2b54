"""The two versions of a function that are compared, and the terms of the comparison."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from affine_lessons.expr import NO_ALIAS, NO_OVERFLOW, Condition, Const, Expr, divisors
from affine_lessons.mlir import (
    FAST_MATH,
    KNOWN,
    SIZES,
    Block,
    Module,
    Op,
    Value,
    applied_maps,
    attributes,
    is_pure,
    types,
    walk,
)
from affine_lessons.program import Ref, bits_of, index_bits, over_values, row_of, values_in

Due = tuple[Condition, dict[str, Value]]  # An assumption, with the value that each name means.


@dataclass(frozen=True, eq=False)
class Version:
    """The original or the rewrite. Assumptions speak of the original's values."""

    module: Module
    function: Op
    is_original: bool
    conditions: Sequence[Condition] = ()
    same_order: bool = False
    assumed: frozenset[str] = frozenset()  # `NO_OVERFLOW`, `NO_ALIAS`, both or neither.

    @property
    def no_overflow(self) -> bool:
        return NO_OVERFLOW in self.assumed

    @cached_property
    def may_overlap(self) -> list[int]:
        """The numbers of the memref arguments that may share memory with one another."""
        found = [
            number
            for number, value in enumerate(self.function.body.arguments)
            if types.memref(value.type) and not attributes.is_noalias(self.function, value)
        ]
        return found if len(found) > 1 and NO_ALIAS not in self.assumed else []

    @cached_property
    def frees_another(self) -> bool:
        """May it free a memref that it did not allocate, such as an argument?"""
        made = {op.result for op in self.ops if op.name == "memref.alloc"}
        frees = [op for op in self.ops if re.search("dealloc|realloc|free", op.name)]
        return any(op.name != "memref.dealloc" or op.operands[0] not in made for op in frees)

    @cached_property
    def may_halt(self) -> bool:
        """Has it a call, or an unknown op, that might not return?"""
        return any(op.name == "func.call" or op.name not in KNOWN for op in self.ops)

    @cached_property
    def dead(self) -> set[Op]:
        """The ops that have no effect, and on which nothing depends.

        An unused op may still be undefined, so what decides that counts.
        """
        used = {v for each in self.due.values() for _, named in each for v in named.values()}
        found = set()
        for op in reversed(self.ops):
            deciding = _deciding(op)
            is_plain = all(isinstance(each, Ref | Const) for each in deciding)
            if is_pure(op) and is_plain and used.isdisjoint(op.results):
                found.add(op)
                used.update(values_in(*deciding))
            else:
                used.update(op.operands)
        return found

    @cached_property
    def index_bits(self) -> int:
        return index_bits(self.module, self.function)

    def callee(self, op: Op) -> Op | None:
        """The function that the op calls, if the program has its body."""
        if op.name != "func.call":
            return None
        found = self.module.callee(op)
        return found if found.regions[0] else None

    @cached_property
    def functions(self) -> list[Op]:
        """The function, and all that it can call."""
        found, seen = [self.function], {self.function}
        for function in found:  # The list grows on the way.
            callees = dict.fromkeys(filter(None, map(self.callee, walk([function]))))
            found += [callee for callee in callees if callee not in seen]
            seen.update(callees)
        return found

    @cached_property
    def ops(self) -> list[Op]:
        return list(walk(self.functions))

    @cached_property
    def declarations(self) -> list[Op]:
        """The functions without a body that it can call."""
        calls = [op for op in self.ops if op.name == "func.call"]
        callees = dict.fromkeys(map(self.module.callee, calls))
        return [callee for callee in callees if not callee.regions[0]]

    @property
    def functions_and_declarations(self) -> list[Op]:
        return [*self.functions, *self.declarations]

    @property
    def ops_and_declarations(self) -> list[Op]:
        return [*self.ops, *self.declarations]

    @cached_property
    def reads_sizes(self) -> bool:
        """Can what it does depend on how large a '?' is?"""
        return any(op.name in (*SIZES, "memref.copy") for op in self.ops)

    @cached_property
    def freedom(self) -> str:
        """A flag that lets the original give other floats than the interpreter does."""
        flags = sorted(flag for op in self.ops for flag in liberties(op))
        return f"fastmath<{flags[0]}>" if flags and self.is_original else ""

    @cached_property
    def due(self) -> dict[Op | Block, list[Due]]:
        """Where each assumption is made: as the last of the values that it names is defined."""
        found: dict[Op | Block, list[Due]] = {}
        if not self.conditions:
            return found
        for function in self.functions:
            for where, due in self._due_in(function.body, {}):
                found.setdefault(where, []).append(due)
        return found

    def _due_in(self, block: Block, outer: dict[str, Value]) -> Iterator[tuple[Op | Block, Due]]:
        """`outer` has the values that are in scope around the block, by name."""
        named = dict(outer)
        places: list[Op | Block] = [block, *block.ops]
        for where in places:
            for inner in (b for region in getattr(where, "regions", ()) for b in region):
                yield from self._due_in(inner, named)
            new = where.arguments if isinstance(where, Block) else where.results
            named.update({value.name: value for value in new})
            for condition in self.conditions:
                names = set(condition.names)
                is_about_integers = all(n in named and bits_of(named[n].type) for n in names)
                if is_about_integers and any(value.name in names for value in new):
                    yield where, (condition, {name: named[name] for name in names})


def _deciding(op: Op) -> list[Expr]:
    """What decides whether a pure op is defined."""
    if op.name in SIZES or ((row := row_of(op)) and row.undefined):
        return list(map(Ref, op.operands))
    return [d for each in applied_maps(op) for expr in over_values(each) for d in divisors(expr)]


def liberties(op: Op) -> set[str]:
    """The flags that let it give another number. `nnan` and `ninf` only make poison."""
    return fast_math(op) - {"nnan", "ninf"}


def fast_math(op: Op) -> set[str]:
    return set(FAST_MATH.split()).intersection(op.attributes.get("flags", ()))
