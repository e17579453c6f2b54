"""A proof by z3 alone. It gets two tries, since neither way of stating division always works."""

import z3

from affine_lessons.expr.walks import variables
from support.expressions import value, z3_verdict


def proves(original, rewritten):
    """Does z3 show that the rewrite is defined and equal wherever the original is defined?"""
    return z3_verdict(original, rewritten) == "unsat" or _with_bounds(original, rewritten)


def _with_bounds(original, rewritten):
    """Each quotient by a symbol is a variable between two bounds."""
    point = {var.name: z3.Int(var.name) for var in variables(original, rewritten)}
    solver, positive, quotients = z3.Solver(), [], {}
    solver.set(rlimit=1_500_000, timeout=10_000)

    def floor(a, b):
        a, b = (z3.IntVal(x) if isinstance(x, int) else x for x in (a, b))
        positive.append((b := z3.simplify(b)) > 0)
        if z3.is_int_value(b):
            return a / b
        q = quotients.setdefault((a.sexpr(), b.sexpr()), z3.Int(f"quotient {len(quotients)}"))
        solver.add(z3.Implies(b > 0, z3.And(b * q <= a, a < b * q + b)))
        return q

    before = value(original, point, floor)
    solver.add(positive)
    after = value(rewritten, point, floor)
    solver.add(z3.Not(z3.And(before == after, *positive)))
    return solver.check() == z3.unsat
