"""A proof by z3 alone. It gets two tries, since neither way of stating division always works."""

from affine_lessons.ir.expr import variables
from affine_lessons.semantics.solver import Query
from support.expressions import z3_verdict


def proves(original, rewritten):
    """Does z3 show that the rewrite is defined and equal wherever the original is defined?"""
    return z3_verdict(original, rewritten) == "unsat" or _with_bounds(original, rewritten)


def _with_bounds(original, rewritten):
    """Each quotient by a symbol is a variable between two bounds."""
    query, inputs = Query(), variables(original, rewritten)
    terms = [query.integer(var.name) for var in inputs]
    (before,), was_defined = query.values([original], inputs, terms)
    (after,), is_defined = query.values([rewritten], inputs, terms)
    differs = query.z3.Not(query.all([is_defined, before == after]))
    return query.solve(query.all([was_defined, differs]), [])[0] == "unsat"
