"""Op names as the 2020 review threads spell them, and the short forms allowed in a function."""

from __future__ import annotations

_ARITH = (
    "constant addi subi muli addf subf mulf divf remf negf cmpi cmpf select "
    "index_cast sitofp uitofp fptosi fptoui trunci"
)
_MEMREF = "load store alloc alloca dealloc dim subview view"
_RENAMED = {
    **{name: f"arith.{name}" for name in _ARITH.split()},
    **{name: f"memref.{name}" for name in _MEMREF.split()},
    **{name: f"func.{name}" for name in ("func", "call", "call_indirect", "return")},
    **{name: f"builtin.{name}" for name in ("module", "unrealized_conversion_cast")},
    **{name: f"cf.{name}" for name in ("br", "cond_br")},
    **{name: f"math.{name}" for name in ("sqrt", "exp", "log", "absf")},
    **{name: f"arith.{name}i" for name in ("and", "or", "xor")},
    "divi_signed": "arith.divsi",
    "divi_unsigned": "arith.divui",
    "remi_signed": "arith.remsi",
    "remi_unsigned": "arith.remui",
    "floordivi_signed": "arith.floordivsi",
    "ceildivi_signed": "arith.ceildivsi",
    "shift_left": "arith.shli",
    "shift_right_signed": "arith.shrsi",
    "shift_right_unsigned": "arith.shrui",
    "sexti": "arith.extsi",
    "zexti": "arith.extui",
    "fpext": "arith.extf",
    "fptrunc": "arith.truncf",
    "affine.terminator": "affine.yield",
}


def modern(name: str, in_unknown_op: bool) -> str:
    """Inside an op that we do not know, a short name belongs to that op's own dialect."""
    if in_unknown_op and "." not in name:
        return name
    return _RENAMED.get(name.removeprefix("std."), name)


def is_short_name(word: str) -> bool:
    return word in _RENAMED
