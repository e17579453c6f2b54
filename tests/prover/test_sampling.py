import random

from affine_lessons import Sym
from affine_lessons.kernel.atoms import Floor
from affine_lessons.kernel.polynomials import Poly
from affine_lessons.prover.facts import Cases, Fact, Knowledge
from affine_lessons.prover.sampling import sample
from support.expressions import DIMS, SYMBOLS

X, Y, N = map(Poly.of, (*DIMS[:2], SYMBOLS[0]))
PARTS = {
    "x": X,
    "y": Y,
    "n": N,
    "x*n": X * N,
    "x*x": X * X,
    "y//n": Floor.of(Y, N),
    "1": Poly.of(1),
}


def test_a_point_that_a_glance_finds_satisfies_every_clause():
    rng, found = random.Random(0), 0

    def inequality():
        terms = {text: rng.randint(-3, 3) for text in rng.sample(list(PARTS), 3)}
        poly = sum((PARTS[text] * c for text, c in terms.items()), Poly.of(0))
        return Fact(
            poly, " + ".join(["0", *(f"{c} * ({t})" for t, c in terms.items() if c)]) + " >= 0"
        )

    for _ in range(400):
        facts, (one, other) = [inequality() for _ in range(4)], (inequality(), inequality())
        if (point := sample([*facts, Cases(((one,), (other,)), "")])) is not None:
            found += 1
            names = dict(
                zip("xyn", (point.get(v, 1) for v in (*DIMS[:2], SYMBOLS[0])), strict=True)
            )
            assert all(eval(fact.why, names) for fact in facts)
            assert eval(f"{one.why} or {other.why}", names)
    assert found > 100


def test_mins_are_worked_out_in_the_order_of_their_definitions():
    """m0 = min(n, x), and each later one is min(m * n, m + 100). Can the last pass 300?"""
    mins = [Poly.of(Sym(f"m{k}")) for k in range(5)]
    sides = [(N, X), *((m * N, m + 100) for m in mins[:-1])]
    knowledge = Knowledge()
    for m, both in zip(mins, sides, strict=True):
        is_one = Cases(tuple((Fact(m - side, ""),) for side in both), "")
        knowledge.define(m.atoms()[0], [*(Fact(side - m, "") for side in both), is_one])
    point = sample(knowledge.around([Fact(mins[-1] - 301, "")]), knowledge.age)
    n, m = point[SYMBOLS[0]], min(point[SYMBOLS[0]], point[DIMS[0]])
    for _ in range(4):
        m = min(m * n, m + 100)
    assert m > 300
