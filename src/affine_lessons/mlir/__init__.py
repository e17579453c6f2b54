"""MLIR's ops, and how they are read, printed and verified."""

from affine_lessons.mlir import attributes, printer, types
from affine_lessons.mlir.attributes import attribute, index_width, is_noalias
from affine_lessons.mlir.dialects import arith
from affine_lessons.mlir.dialects.affine import APPLIES, REDUCTIONS
from affine_lessons.mlir.dialects.arith import FAST_MATH, has_flag
from affine_lessons.mlir.dialects.index import AS_ARITH, GPU
from affine_lessons.mlir.dialects.index_lists import basis, index_count
from affine_lessons.mlir.dialects.memref import (
    ACCESSES,
    ALLOCATIONS,
    LOADS,
    SIZES,
    STORES,
    buffer_of,
    indices_of,
    is_store,
)
from affine_lessons.mlir.dialects.syntax import KNOWN, is_math, is_pure, types_of
from affine_lessons.mlir.dialects.writer import fresh_name
from affine_lessons.mlir.ops import (
    TERMINATORS,
    Applied,
    Block,
    Module,
    Op,
    Value,
    applied_maps,
    plain_operands,
    walk,
    with_arguments,
    with_maps,
    with_ops_replaced,
    with_values_replaced,
)
from affine_lessons.mlir.parser import as_program, as_subject, chunks, parse, parse_module, parse_op
from affine_lessons.mlir.printer import print_ops
from affine_lessons.mlir.roles import SCOPES, Role, Roles
from affine_lessons.mlir.verifier import may_stand_as, verify, verify_op
