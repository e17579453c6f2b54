"""The operations that we know. How one is read, written and verified stands in one class."""

from __future__ import annotations

from affine_lessons.ir.dialects import affine, arith, func, index, memref, mixed, scf  # noqa: F401
from affine_lessons.ir.dialects.generic import Generic
from affine_lessons.ir.dialects.syntax import KNOWN, Syntax
from affine_lessons.ir.dialects.unknown import Verbatim
from affine_lessons.ir.ops import Op

__all__ = ["KNOWN", "syntax_of"]

_GENERIC, _VERBATIM = Generic(), Verbatim()


def syntax_of(op: Op) -> Syntax:
    return KNOWN.get(op.name) or (_GENERIC if op.name[0] == '"' else _VERBATIM)
