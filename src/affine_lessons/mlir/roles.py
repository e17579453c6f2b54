"""Which values an affine map may take as a dim, and which as a symbol, by MLIR 22's rules."""

from __future__ import annotations

from enum import Enum
from typing import Any

from affine_lessons.mlir import types
from affine_lessons.mlir.dialects import KNOWN, arith, index
from affine_lessons.mlir.dialects.memref import SIZES
from affine_lessons.mlir.dialects.syntax import is_pure
from affine_lessons.mlir.ops import Block, Op, Value


class Role(Enum):
    __hash__ = object.__hash__  # An Enum's own is slow, and roles are put in sets for every op.

    SYMBOL = "symbol"  # Fixed while the loop nest runs. It may be used as a dim too.
    DIM = "dim"
    NEITHER = "neither"
    UNKNOWN = "unknown"  # It depends on an op that we do not know.


SCOPES = ("func.func", "builtin.module")  # What stands directly in one is at the top level.
# To MLIR 22 these are safe to run anywhere, even with a divisor of zero.
_TAKEN_FOR_PURE = ("arith.remsi", "arith.remui", "arith.floordivsi", "affine.delinearize_index")
_MAY_BE_INDEX = (types.INDEX, types.UNKNOWN)
_DIM_PRESERVING = ("affine.apply", "affine.linearize_index", "affine.delinearize_index")


def _not_index(value: Value) -> tuple[Role, str]:
    return Role.NEITHER, f"is {value.type}, not index"


class Roles:
    """The role of each value and the reason for it, recorded in reading order."""

    def __init__(self) -> None:
        self.found: dict[Value, tuple[Role, str]] = {}
        self.top_level: set[Value] = set()
        self.constants: dict[Value, Any] = {}

    def __getitem__(self, value: Value) -> Role:
        return self.found[value][0] if value in self.found else Role.UNKNOWN

    def reason(self, value: Value) -> str:
        return self.found.get(value, (None, "is defined in a later block"))[1]

    def enter(self, parent: Op, block: Block) -> None:
        """Record the arguments of one of `parent`'s blocks."""
        if parent.name in SCOPES:
            self.top_level.update(block.arguments)
        counters = len(block.arguments) if parent.name.endswith("parallel") else 1
        if parent.name == "scf.forall":
            counters = len(parent.attributes["bounds"]) // 3
        for number, value in enumerate(block.arguments):
            if parent.name in SCOPES:
                role = Role.SYMBOL, "is an argument of the function"
            elif parent.name not in KNOWN:
                role = Role.UNKNOWN, f"is an argument of {parent.name}, which is not known here"
            elif number >= counters or parent.name in ("scf.while", "scf.reduce"):
                role = Role.NEITHER, f"is carried by {parent.name}"
            elif parent.name.startswith("affine."):
                role = Role.DIM, f"is the counter of an {parent.name}"
            else:
                role = Role.NEITHER, f"is the counter of an {parent.name}, which is not affine"
            self.found[value] = role if value.type in _MAY_BE_INDEX else _not_index(value)

    def define(self, op: Op, parent: Op | None) -> None:
        """Record the results of an op that stands directly inside `parent`."""
        if op.name in ("arith.constant", "index.constant"):
            self.constants[op.result] = op.attributes["value"]
        role = None
        if parent is None or parent.name in SCOPES:
            self.top_level.update(op.results)
            role = Role.SYMBOL, "is defined at the top level of the function"
        for value in op.results:
            if value.type in _MAY_BE_INDEX:
                self.found[value] = role = role or self._of_results(op, parent)
            else:
                self.found[value] = _not_index(value)

    def _of_results(self, op: Op, parent: Op | None) -> tuple[Role, str]:
        if op.name == "arith.constant":
            return Role.SYMBOL, "is a constant"
        if (
            op.name in SIZES
            and op.operands[0] in self.top_level
            and op.operands[1] in self.constants
        ):
            return Role.SYMBOL, "is a size of a memref from the top level of the function"
        roles = {self[value] for value in op.operands}
        if roles <= {Role.SYMBOL} and (self.cannot_fail(op) or op.name in _TAKEN_FOR_PURE):
            return Role.SYMBOL, f"is a pure {op.name} of symbols"
        if op.name in _DIM_PRESERVING and Role.DIM in roles and roles <= {Role.SYMBOL, Role.DIM}:
            return Role.DIM, f"is an {op.name} of dims and symbols"
        is_unclear = (
            op.name not in KNOWN or op.name in SIZES or (parent and parent.name not in KNOWN)
        )
        if is_unclear or Role.UNKNOWN in roles or (op.regions and roles <= {Role.SYMBOL}):
            return Role.UNKNOWN, f"comes from {op.name}, which may give a new value each time"
        return Role.NEITHER, f"comes from {op.name}, below the top level of the function"

    def cannot_fail(self, op: Op) -> bool:
        """Is the op pure, and safe to run even where the program would not have run it?"""
        if op.name in arith.DIVISIONS:
            return self.constants.get(op.operands[1]) not in (None, 0, -1)
        if op.name == "affine.delinearize_index":  # It divides by its basis.
            return None not in op.attributes["basis"]
        return is_pure(op) and op.name not in (*SIZES, *index.DIVISIONS)
