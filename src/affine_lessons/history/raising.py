"""Models of two shortcuts in the older code that was proposed for raising SCF to affine.

They follow a reading of that code. The pass that MLIR merged in the end has neither.
"""

from __future__ import annotations

from affine_lessons.ir import types
from affine_lessons.ir.expr import dims, symbols
from affine_lessons.ir.maps import AffineMap
from affine_lessons.ir.ops import Applied, Module, Op, with_maps
from affine_lessons.passes.driver import Edit, Pass, apply_pass
from affine_lessons.passes.raising import raise_affine


def raise_without_sign_check(program: Module) -> Module:
    """Raise, taking `divsi` for `floordiv` and `remsi` for `mod` whatever the dividend's sign."""
    return raise_affine(apply_pass(_TrustSigns, program, None).program).program


class _TrustSigns(Pass):
    name = "trust-signs"

    def rewrite(self, op: Op) -> Edit | None:
        if op.name not in ("arith.divsi", "arith.remsi") or op.result.type != types.INDEX:
            return None
        (a,), (b,) = dims("d0"), symbols("s0")
        division = AffineMap((a,), (b,), (a // b if op.name == "arith.divsi" else a % b,))
        apply = with_maps(Op("affine.apply", results=op.results), [Applied(division, op.operands)])
        return Edit(self.name, [apply], ["the dividend is taken not to be negative"])


def unsigned_trips(lb: int, ub: int, step: int) -> int:
    """The trips for a run-time step, by an unsigned division of 64 bits."""
    return (ub - lb + step - 1) % 2**64 // step


def floored_trips(lb: int, ub: int, step: int) -> int:
    """The merged pass's upper bound. It may be negative, and then the loop makes no trips."""
    return (ub - lb + step - 1) // step
