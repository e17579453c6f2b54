"""Goes through a program without changing it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from affine_lessons.analysis.definitions import define
from affine_lessons.analysis.enclosing import facts_inside
from affine_lessons.analysis.scope import Scope
from affine_lessons.ir.ops import Op


def visit(ops: Sequence[Op], scope: Scope) -> Iterator[Op]:
    """Each op in reading order. Meanwhile, `scope` holds what is known just before that op."""
    for op in ops:
        yield op
        for number, region in enumerate(op.regions):
            for block in region:
                with scope.inside(op, block, facts_inside(scope, op, number)):
                    yield from visit(block.ops, scope)
        define(scope, op)
