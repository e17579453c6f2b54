"""Formulas over integers, and the questions that z3 is asked about them."""

from affine_lessons.smt import encoding
from affine_lessons.smt.encoding import Integers
from affine_lessons.smt.numbers import INTEGERS, Numbers
from affine_lessons.smt.solver import is_inside, new_solver, solve, terms_of, truth_of
from affine_lessons.smt.terms import (
    F,
    Term,
    Values,
    apply,
    as_sum,
    decided,
    degree,
    free,
    from_sum,
    is_kind,
    lead,
    long_division,
    substitute,
    subterms,
    variable,
)
