"""Generated expressions, and two judges of them that share no code with the simplifier."""

import operator
import random

import z3

from affine_lessons import Const, Neg, dims, symbols
from affine_lessons.expr.maps import AffineMap
from affine_lessons.expr.trees import Var
from affine_lessons.expr.walks import variables

DIMS, SYMBOLS = dims("d0 d1 d2"), symbols("s0 s1")
PLAIN = {"+": operator.add, "-": operator.sub, "*": operator.mul}

# Each is a disguise and its short form, over small expressions x, y, a divisor q, and k >= 2.
DISGUISES = {
    "digits": lambda x, y, q, k: (x // q * q + x % q, x),
    "linear-quotient": lambda x, y, q, k: ((x * q + y % q) // q, x),
    "linear-remainder": lambda x, y, q, k: ((x * q + y) % q, y % q),
    "pull-out": lambda x, y, q, k: ((x * q + y) // q, x + y // q),
    "two-digits": lambda x, y, q, k: (x // q % k * q + x % q, x % scaled(q, k)),
    "three-digits": lambda x, y, q, k: (x // (q * k) * (q * k) + x // q % k * q + x % q, x),
    "digits-among-others": lambda x, y, q, k: (x % q + y + x // q % k * q, x % scaled(q, k) + y),
    "nested-quotient": lambda x, y, q, k: (x // q // k, x // scaled(q, k)),
    "nested-ceiling": lambda x, y, q, k: (x.ceildiv(k).ceildiv(q), x.ceildiv(scaled(q, k))),
    "nested-remainder": lambda x, y, q, k: (x % (q * k) % q, x % q),
    "inner-remainder": lambda x, y, q, k: ((x % q + y) % q, (x + y) % q),
    "spelled-mod": lambda x, y, q, k: (x - x // q * q, x % q),
    "spelled-ceiling": lambda x, y, q, k: ((x + q - 1) // q, x.ceildiv(q)),
    "negated-floor": lambda x, y, q, k: (-(-x // q), x.ceildiv(q)),
    "small-quotient": lambda x, y, q, k: (x % q // q + y, y),
    "peeled": lambda x, y, q, k: ((x - x % q) // q, x // q),
    "peeled-remainder": lambda x, y, q, k: ((x - x % q) % q + y, y),
    "common-factor": lambda x, y, q, k: (x * k // (q * k), x // q),
    "common-divisor": lambda x, y, q, k: (x * q // (q * k), x // k),
    "exact-ceiling": lambda x, y, q, k: ((x * q).ceildiv(q), x),
    "high-digit": lambda x, y, q, k: ((x * q + y % q) // (q * k), x // k),
    "middle-digit": lambda x, y, q, k: (x // q - x // (q * k) * k, x // q % k),
    "upper-digits": lambda x, y, q, k: (x // (q * k) * k + x % (q * k) // q, x // q),
    "shifted": lambda x, y, q, k: ((x + q * k) // q - k, x // q),
}


def scaled(q, k):
    return Const(q.value * k) if isinstance(q, Const) else q * k


def small_expression(rng):
    a, b = rng.choice(DIMS), rng.choice(DIMS + SYMBOLS)
    c, e = rng.randint(2, 7), rng.randint(1, 9)
    choices = [a, a, b, a + e, a - e, a + b, a - b, a * c, a * c + b, a * c + e, e - a, a + b + e]
    return rng.choice([*choices, a // c, a % c, a // c + b, a * SYMBOLS[1] + b])


def disguised(rng, kind=None):
    """An index computation, and a short form that it is known to equal."""
    s0, s1 = SYMBOLS
    q = rng.choice([*map(Const, (2, 3, 4, 5, 8, 16)), s0, s0, s0, s1, s0 + 1, s0 * 2])
    disguise = DISGUISES[kind or rng.choice(list(DISGUISES))]
    return disguise(small_expression(rng), small_expression(rng), q, rng.randint(2, 5))


def random_tree(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice([*DIMS, *SYMBOLS, Const(rng.randint(-4, 9))])
    a, word = random_tree(rng, depth - 1), rng.choice("+++--**//%%^")
    if word in "+-":
        return PLAIN[word](a, random_tree(rng, depth - 1))
    b = rng.choice(SYMBOLS) if rng.random() < 0.3 else Const(rng.randint(2, 8))
    return {"*": a * b, "/": a // b, "%": a % b, "^": a.ceildiv(b)}[word]


def as_map(exprs):
    return AffineMap(DIMS, SYMBOLS, tuple(exprs))


def value(expr, point, floor=operator.floordiv):
    """Plain recursion. Raises ZeroDivisionError where a divisor is not positive."""
    if isinstance(expr, Const):
        return expr.value
    if isinstance(expr, Var):
        return point[expr.name]
    if isinstance(expr, Neg):
        return -value(expr.operand, point, floor)
    a, b = value(expr.lhs, point, floor), value(expr.rhs, point, floor)
    if expr.word in PLAIN:
        return PLAIN[expr.word](a, b)
    if isinstance(b, int) and b <= 0:
        raise ZeroDivisionError
    if expr.word == "ceildiv":
        return -floor(-a, b)
    return floor(a, b) if expr.word == "floordiv" else a - b * floor(a, b)


def assert_refines(original, rewritten, where=lambda point: True, points=60):
    """Returns on how many points the original was defined."""
    rng, compared = random.Random(1), 0
    for number in range(points):
        low, high = [(1, 6), (-9, 12), (-60, 200)][number % 3]
        point = {var.name: rng.randint(low, high) for var in variables(original, rewritten)}
        try:
            wanted = value(original, point)
        except ZeroDivisionError:
            continue
        if where(point):
            assert value(rewritten, point) == wanted, f"{original} became {rewritten}: {point}"
            compared += 1
    return compared


def z3_verdict(original, rewritten):
    """`unsat` if they are equal wherever the original is defined; else `sat` or `unknown`."""
    point = {var.name: z3.Int(var.name) for var in variables(original, rewritten)}
    positive = []

    def floor(a, b):
        positive.append(b > 0)
        return (z3.IntVal(a) if isinstance(a, int) else a) / b

    left = value(original, point, floor)
    defined, positive = z3.And(positive), []
    right = value(rewritten, point, floor)
    solver = z3.Solver()
    solver.set(rlimit=60_000, timeout=3_000)
    solver.add(defined, z3.Not(z3.And(left == right, *positive)))
    return str(solver.check())


def tangled(rng, depth, symbolic=False, made=None):
    """A tree with any legal factor or divisor, in which subtrees recur."""
    made = [] if made is None else made
    reusable = [expr for expr in made if not (symbolic and expr.has_dim) and expr.size < 12]
    if reusable and rng.random() < 0.25:
        return rng.choice(reusable)
    if depth <= 0 or rng.random() < 0.1:
        return rng.choice([*SYMBOLS, *(() if symbolic else DIMS[:2]), Const(rng.randint(-2, 6))])
    a, word = tangled(rng, depth - 1, symbolic, made), rng.choice("++--**//%%^")
    if word in "+-":
        made.append(PLAIN[word](a, tangled(rng, depth - 1, symbolic, made)))
        return made[-1]
    b = (
        tangled(rng, depth - 2, True, made)
        if rng.random() < 0.6
        else Const(rng.choice((2, 3, 4, 6)))
    )
    made.append({"*": a * b, "/": a // b, "%": a % b, "^": a.ceildiv(b)}[word])
    return made[-1]
