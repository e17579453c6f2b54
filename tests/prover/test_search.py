"""The normal form and the prover, against plain evaluation and brute force."""

import itertools
import math
import random

import pytest

import affine_lessons as al
from affine_lessons.expr.assumptions import read_conditions
from affine_lessons.kernel.polynomials import Poly
from affine_lessons.prover.derivations import explain
from affine_lessons.prover.examples import find_example
from affine_lessons.prover.facts import Cases, Fact, Knowledge, assumed
from affine_lessons.prover.floors import Floor, normal_form
from affine_lessons.prover.refutation import prove, refute
from support.expressions import disguised, random_tree, value

X, Y, Z = VARIABLES = al.symbols("x y z")
BOX = [dict(zip("xyz", point, strict=True)) for point in itertools.product(range(-4, 5), repeat=3)]


def poly_value(poly, point):
    def atom_value(atom):
        if not isinstance(atom, Floor):
            return point[atom.name]
        assert poly_value(atom.q, point) > 0
        return poly_value(atom.p, point) // poly_value(atom.q, point)

    return sum(c * math.prod(map(atom_value, monomial)) for monomial, c in poly.terms.items())


def holds(clause, point):
    if isinstance(clause, Fact):
        return poly_value(clause.poly, point) >= 0
    return any(all(holds(inner, point) for inner in option) for option in clause.options)


def test_the_normal_form_has_the_value_of_the_expression():
    rng = random.Random(0)
    for number in range(600):
        expr = disguised(rng)[0] if number % 2 else random_tree(rng, 4)
        form = normal_form(expr)
        for _ in range(10):
            point = {f"d{k}": rng.randint(-40, 40) for k in range(3)}
            point |= {f"s{k}": rng.randint(1, 6) for k in range(2)}
            assert poly_value(form, point) == value(expr, point), expr


def random_clause(rng):
    if rng.random() < 0.15:
        return Cases(tuple((random_clause(rng), random_clause(rng)) for _ in range(2)), "")
    poly = Poly.of(rng.randint(-4, 3))
    for _ in range(rng.randint(1, 2)):
        factors = rng.choices(VARIABLES, k=rng.choice((1, 1, 2)))
        poly += math.prod(
            map(Poly.of, factors), start=Poly.of(rng.choice((-3, -2, -1, -1, 1, 1, 2, 4)))
        )
    return Fact(poly, "given")


def test_a_refutation_has_no_solution_and_an_example_is_one():
    rng, refuted, examples = random.Random(0), 0, 0
    for _ in range(700):
        clauses = [random_clause(rng) for _ in range(rng.randint(3, 6))]
        if refute(clauses):
            refuted += 1
            assert not any(all(holds(clause, point) for clause in clauses) for point in BOX), (
                clauses
            )
        elif (found := find_example(clauses)) is not None:
            examples += 1
            point = {var.name: found.get(var, 0) for var in VARIABLES}
            assert all(holds(clause, point) for clause in clauses), clauses
    assert refuted > 150 and examples > 150


def attempt(goal, given):
    knowledge = Knowledge()
    knowledge.learn(clause for each in read_conditions(given) for clause in assumed(each))
    return prove(normal_form(al.parse(goal)), knowledge)


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        ("n * q - k * q - q", "k * q < n * q"),
        ("n floordiv q", "n >= 0"),
        ("m * n - 1 - (i * n + j)", "0 <= i < m, 0 <= j < n"),
        ("n - 4 * k - 4", "n mod 4 == 0, 4 * k < n"),
        ("x * x - 1", "x != 0"),
    ],
)
def test_it_proves_what_is_true_and_not_what_is_off_by_one(goal, given):
    assert explain(attempt(goal, given))[-1].endswith("cannot happen")
    assert attempt(f"{goal} - 1", given) is None
