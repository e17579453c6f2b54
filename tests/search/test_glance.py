import random

from affine_lessons.proof.atoms import Floor
from affine_lessons.proof.poly import Poly
from affine_lessons.search.facts import Cases, Fact
from affine_lessons.search.glance import glance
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
        if (point := glance([*facts, Cases(((one,), (other,)), "")])) is not None:
            found += 1
            names = dict(
                zip("xyn", (point.get(v, 1) for v in (*DIMS[:2], SYMBOLS[0])), strict=True)
            )
            assert all(eval(fact.why, names) for fact in facts)
            assert eval(f"{one.why} or {other.why}", names)
    assert found > 100
