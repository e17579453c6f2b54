"""Where two versions differ in something whose meaning is not known, there is no verdict."""

from __future__ import annotations

from collections.abc import Collection

from affine_lessons.judge.attributes import require_same_attributes
from affine_lessons.judge.proving.maps import may_overflow_early
from affine_lessons.judge.signatures import fingerprint, signature
from affine_lessons.judge.verdict import CannotTell
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import (
    ACCESSES,
    ALLOCATIONS,
    APPLIES,
    GPU,
    KNOWN,
    TERMINATORS,
    Block,
    Op,
    types,
    types_of,
    walk,
)
from affine_lessons.program import HANDLERS, float_function, loop_of, row_of, word_of

ADVICE = (
    "Lower both sides to loops over memrefs first, as mlir-opt does with --one-shot-bufferize, "
    "--convert-linalg-to-loops, --fold-memref-alias-ops or --lift-cf-to-scf"
)
# With the `arith` and `index` ops on integers, these leave no choice to a machine or a compiler.
_EXACT = {*TERMINATORS, *APPLIES, *ACCESSES, "memref.dim", "memref.copy", "memref.dealloc"}
_EXACT |= {"func.func", "func.call", "index.sizeof"}
_EXACT |= {"scf.for", "scf.while", "scf.if", "affine.for", "affine.if"}


def is_opaque(op: Op) -> bool:
    """Is it an op that the interpreter does not run?"""
    if op.name in (*TERMINATORS, *HANDLERS, *ACCESSES, *GPU, "func.func"):
        return False
    if loop := loop_of(op):
        return loop.shares_tensors
    return not (row_of(op) or float_function(op) or op.attributes.get("is_made_up"))


def one_run_tells_all(original: Version, rewrite: Version) -> bool:
    """Does what they do depend on the arguments alone, and does a run see all of it?"""
    versions = original, rewrite
    ops = [op for version in versions for op in version.ops]
    if not all(map(_runs_exactly, ops)):
        return False
    if any(map(may_overflow_early, versions)):
        return False  # A run wraps at each step of a map, and a compiler need not.
    calls = [op for v in versions for op in v.ops if op.name == "func.call" and not v.callee(op)]
    if any(op.results or not all(types.is_scalar(v.type) for v in op.operands) for op in calls):
        return False  # A call may give another answer, or write something else to a memref.
    # A run notes the numbers that a call is given, but not their types.
    kinds = {(op.attributes["callee"].strip('"'), *types_of(op.operands)) for op in calls}
    return len(kinds) == len({name for name, *_ in kinds})


def _runs_exactly(op: Op) -> bool:
    """Only integers count. A machine may give other floats, and a run loses track of a memref."""
    if op.name in ALLOCATIONS:
        return bool((found := types.memref(op.result.type)) and types.width(found.element))
    if any(value.note for value in op.block_arguments):
        return False  # The interpreter holds no one to a promise such as `llvm.noalias`.
    is_listed = op.name in _EXACT or (word_of(op) and row_of(op))
    return bool(is_listed) and all(types.width(value.type) for value in op.results)


def require_same_ops(original: Version, rewrite: Version) -> None:
    """Tests cannot run an unknown op, so each must stand in both versions."""
    require_same_attributes(original, rewrite)
    old, new = (
        {
            repr(fingerprint(op) if op.regions else signature(op)): op
            for op in v.ops
            if is_opaque(op)
        }
        for v in (original, rewrite)
    )
    for text in [*(text for text in new if text not in old), *(t for t in old if t not in new)]:
        op, whose = (new[text], "rewrite") if text in new else (old[text], "original")
        name = op.name.strip('"')
        if op.name in KNOWN and op.results:  # We know it on numbers, but not on such as vectors.
            name += f" on {op.result.type}"
        reason = f"the meaning of {name} is not known, and only the {whose} has it in this form"
        raise CannotTell(f"{reason}. {ADVICE}", op.place)


def never_run(version: Version, reached: Collection[Block]) -> list[Op]:
    """The outermost loops and branches of which no test ran some block."""
    missed = [op for op in version.ops if any(r and r[0] not in reached for r in op.regions)]
    inner = {each for op in missed for each in walk([op]) if each is not op}
    return [
        op for op in missed if op not in inner and op.name not in TERMINATORS and not is_opaque(op)
    ]


def require_tests_to_reach(original: Version, rewrite: Version, reached: Collection[Block]) -> None:
    """If the two are the same in all the code that tests ran, the tests have shown nothing."""
    old, new = ([fingerprint(f, reached) for f in v.functions] for v in (original, rewrite))
    if old == new and (missed := never_run(rewrite, reached) or never_run(original, reached)):
        raise CannotTell(
            f"the two differ only inside this {missed[0].name}, where no test got and no proof "
            "holds. Use --assume to say on which inputs it runs, or check that part alone",
            missed[0].place,
        )
