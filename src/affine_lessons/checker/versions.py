"""The two versions of a function that are compared, and the terms of the comparison."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from affine_lessons.ir.conditions import Condition
from affine_lessons.ir.dialects.arith import FAST_MATH
from affine_lessons.ir.dialects.memref import SIZES
from affine_lessons.ir.ops import Block, Module, Op, Value, walk
from affine_lessons.semantics.machine import index_bits

Due = tuple[Condition, dict[str, Value]]  # An assumption, with the value that each name means.


@dataclass(frozen=True, eq=False)
class Version:
    """The original or the rewrite. Assumptions speak of the original's values."""

    module: Module
    function: Op
    is_original: bool
    conditions: Sequence[Condition] = ()
    same_order: bool = False
    exact_index: bool = False

    @cached_property
    def index_bits(self) -> int:
        return index_bits(self.module, self.function)

    def callee(self, op: Op) -> Op | None:
        """The function that the op calls, if the program has its body."""
        if op.name != "func.call":
            return None
        found = self._named_by(op)
        return found if found.regions[0] else None

    def _named_by(self, call: Op) -> Op:
        return self.module.functions()[call.attributes["callee"].strip('"')]

    @cached_property
    def functions(self) -> list[Op]:
        """The function, and all that it can call."""
        found = [self.function]
        for function in found:  # The list grows on the way.
            callees = dict.fromkeys(filter(None, map(self.callee, walk([function]))))
            found += [callee for callee in callees if callee not in found]
        return found

    @cached_property
    def ops(self) -> list[Op]:
        return list(walk(self.functions))

    @cached_property
    def declarations(self) -> list[Op]:
        """The functions without a body that it can call."""
        calls = [op for op in self.ops if op.name == "func.call"]
        return [
            callee for callee in dict.fromkeys(map(self._named_by, calls)) if not callee.regions[0]
        ]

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
        flags = sorted(flag for op in self.ops for flag in fast_math(op))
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
                if names <= set(named) and any(value.name in names for value in new):
                    yield where, (condition, {name: named[name] for name in names})


def is_math(op: Op) -> bool:
    """Every op of this dialect is a function of its operands, whether or not we know which."""
    return op.name.strip('"').startswith("math.") and len(op.results) == 1


def fast_math(op: Op) -> set[str]:
    return set(FAST_MATH.split()).intersection(op.attributes.get("flags", ()))
