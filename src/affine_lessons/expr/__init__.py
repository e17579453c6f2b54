"""Expressions, maps and conditions: their trees, their text and their values."""

from affine_lessons.expr import advice, limits, parse_affine, trees
from affine_lessons.expr.assumptions import (
    NO_ALIAS,
    NO_OVERFLOW,
    Assume,
    Condition,
    assumption_texts,
    blanket_assumptions,
    conditions_on,
    read_conditions,
    require_names,
)
from affine_lessons.expr.conditions import (
    OPPOSITES,
    Comparison,
    Extra,
    Junction,
    Max,
    Min,
    comparisons,
    operands,
    relate,
)
from affine_lessons.expr.errors import (
    LISTED,
    QUOTED,
    Endless,
    Error,
    IndexOverflow,
    LimitReached,
    Place,
    Source,
    Undefined,
    WrongType,
    assignments,
    require_function,
    require_type,
    shown,
    wrong_type,
)
from affine_lessons.expr.evaluation import (
    Divide,
    as_function,
    checked_floor,
    contains,
    evaluate,
    holds,
    operators,
)
from affine_lessons.expr.formulas import Formulas, opposite, read_expression
from affine_lessons.expr.maps import AffineMap, IntegerSet, inputs_of, results_of
from affine_lessons.expr.parse_affine import OPERATORS, bare_variable
from affine_lessons.expr.scanner import ALIAS_USE, CLOSERS, STRING, Scanner, T, scan
from affine_lessons.expr.sources import (
    as_expression,
    as_formula,
    has_extreme,
    load,
    mlir_source,
    parse_formula,
    read_file,
    source_of,
    starts_program,
)
from affine_lessons.expr.symbolic import latex
from affine_lessons.expr.trees import (
    RECENT,
    Add,
    Binary,
    CeilDiv,
    Claim,
    Const,
    Dim,
    Division,
    Expr,
    FloorDiv,
    Mod,
    Mul,
    Neg,
    Operator,
    Sub,
    Sym,
    Var,
    as_expr,
    dims,
    symbols,
    text_of,
)
from affine_lessons.expr.walks import divisors, fold, nodes, substitute, variables, with_children
