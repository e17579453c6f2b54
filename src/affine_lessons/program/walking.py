"""Goes through a program without changing it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from affine_lessons.mlir import Module, Op
from affine_lessons.program.definitions import define
from affine_lessons.program.enclosing import entering
from affine_lessons.program.scope import Scope


class Analysis:
    """What a pass keeps from one op to the next. It is shown each op that the walk comes to."""

    def __init__(self, module: Module, scope: Scope) -> None:
        self.module, self.scope = module, scope

    def learn(self, op: Op) -> None:
        """For an op with results, once the scope has taken them in."""


def visit(ops: Sequence[Op], scope: Scope) -> Iterator[Op]:
    """Each op in reading order. Meanwhile, `scope` holds what is known just before that op."""
    for op in ops:
        yield op
        for number, region in enumerate(op.regions):
            for block in region:
                with entering(scope, op, number, block):
                    yield from visit(block.ops, scope)
        define(scope, op)
