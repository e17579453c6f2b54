"""The kernel's rules, against plain integers."""

import itertools
import math
import random
from pathlib import Path

import pytest

import affine_lessons as al
from affine_lessons import kernel
from affine_lessons.kernel.atoms import Floor, Least
from affine_lessons.kernel.inference import And, Invalid, Or, Theorem
from affine_lessons.kernel.polynomials import Poly, TooLarge

NAMES = al.symbols("x y")
X, Y = map(Poly.of, NAMES)
BOX = [dict(zip(NAMES, point, strict=True)) for point in itertools.product(range(-3, 5), repeat=2)]


def number(poly, point):
    def of(atom):
        if atom in point:
            return point[atom]
        p, q = number(atom.p, point), number(atom.q, point)
        # Nothing is promised of a quotient by a divisor that is not positive, so make one up.
        return min(p, q) if isinstance(atom, Least) else p // q if q > 0 else 7 * p - q + 3

    return sum(c * math.prod(map(of, monomial)) for monomial, c in poly.terms.items())


def holds(formula, point):
    if isinstance(formula, Poly):
        return number(formula, point) >= 0
    return (all if isinstance(formula, And) else any)(holds(part, point) for part in formula.parts)


def random_use(rng, made):
    """Some rule, on whatever is at hand."""

    def poly():
        plain = X * rng.randint(-2, 2) + Y * rng.choice((0, 0, 1, -2)) + rng.randint(-2, 2)
        return rng.choice([plain] * 4 + [plain * Y, Poly.of(Floor(plain, Y)), Poly.of(2)])

    a, b = rng.choice(made), rng.choice(made[-6:])
    given = [*sorted(b.given, key=str), poly()]
    f, g = (rng.choice((Floor, Least))(poly(), poly()) for _ in range(2))
    equal = [kernel.assume(kernel.zero(gap)) for gap in (f.p - g.p, f.q - g.q)]
    uses = [
        lambda: kernel.assume(poly()),
        lambda: kernel.add([(rng.randint(-1, 2), a), (rng.randint(-1, 2), b)], rng.randint(-1, 1)),
        lambda: kernel.add([(1, b), (1, kernel.assume(-b.claim - rng.randint(0, 2)))]),
        lambda: kernel.multiply(a, b),
        lambda: kernel.times_zero(b, rng.choice([a, kernel.assume(-b.claim)]), poly()),
        lambda: kernel.round_down(b, rng.randint(-2, 3)),
        lambda: kernel.divide(poly(), b),
        lambda: kernel.least(poly(), poly()),
        lambda: kernel.same(f, g, *rng.choice([equal, equal[::-1], [a, b]])),
        lambda: kernel.both(a, b),
        lambda: rng.choice(kernel.parts(b)),
        lambda: kernel.either(b, Or((a.claim, rng.choice([b.claim, poly()])))),
        lambda: kernel.cases(kernel.split(rng.choice(given)), [b, rng.choice([a, b])]),
        lambda: kernel.cases(a, [b]),
        lambda: kernel.suppose(kernel.negation(rng.choice(given)), b),
        lambda: kernel.instance(b, {rng.choice(NAMES): poly()}),
    ]
    return rng.choice(uses)()


def test_whatever_the_rules_make_is_true():
    used = set()
    for seed in range(40):
        rng, made = random.Random(seed), [kernel.assume(X)]
        for _ in range(50):
            try:
                theorem = random_use(rng, made)
            except (Invalid, TooLarge, TypeError):
                continue
            for point in BOX:
                assert holds(theorem.claim, point) or not all(
                    holds(g, point) for g in theorem.given
                )
            made += [theorem] * (len(theorem.given) < 4 and len(str(theorem.claim)) < 200)
            used.add(theorem.rule)
    assert len(used) >= 14


def test_only_the_kernel_makes_theorems():
    with pytest.raises(Invalid):
        Theorem(frozenset(), kernel.FALSE)
    with pytest.raises(Invalid):
        kernel.assume(X).given = frozenset()
    package = Path(kernel.__file__).parents[1]
    texts = {path.name: path.read_text(encoding="utf-8") for path in package.rglob("*.py")}
    makers = [name for name, text in texts.items() if "_made(" in text or "__(Theorem" in text]
    assert makers == ["inference.py"]
