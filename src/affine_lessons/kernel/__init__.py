"""Polynomials and the rules of inference: all that a proof must trust."""

from affine_lessons.kernel import polynomials
from affine_lessons.kernel.atoms import Floor, Least, Opaque, leaves, replaced
from affine_lessons.kernel.induction import Induction
from affine_lessons.kernel.inference import (
    FALSE,
    And,
    Formula,
    Invalid,
    Or,
    Theorem,
    add,
    assume,
    both,
    cases,
    divide,
    either,
    instance,
    least,
    multiply,
    negation,
    noted,
    parts,
    round_down,
    same,
    split,
    suppose,
    times_zero,
    zero,
)
from affine_lessons.kernel.polynomials import (
    ONE,
    REMEMBERED,
    ZERO,
    Atom,
    Key,
    Monomial,
    Poly,
    TooLarge,
    by_order,
    rank,
    times,
    without,
)
from affine_lessons.kernel.statements import (
    Statement,
    formula,
    guarded,
    inequalities,
    positive,
    value,
)
