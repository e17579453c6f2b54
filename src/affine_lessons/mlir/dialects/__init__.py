"""The operations that we know. How one is read, written and verified stands in one class."""

from __future__ import annotations

from affine_lessons.mlir.dialects import (
    affine,  # noqa: F401
    arith,  # noqa: F401
    func,  # noqa: F401
    index,  # noqa: F401
    index_lists,  # noqa: F401
    memref,  # noqa: F401
    scf,  # noqa: F401
)
from affine_lessons.mlir.dialects.generic import Generic
from affine_lessons.mlir.dialects.syntax import KNOWN, Syntax
from affine_lessons.mlir.dialects.unknown import Verbatim
from affine_lessons.mlir.ops import Op

__all__ = ["KNOWN", "syntax_of"]

_GENERIC, _VERBATIM = Generic(), Verbatim()


def syntax_of(op: Op) -> Syntax:
    return KNOWN.get(op.name) or (_GENERIC if op.name[0] == '"' else _VERBATIM)
