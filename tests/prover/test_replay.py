"""The steps of the passes go through the kernel, which catches faults in what found them."""

import pickle
import random

import pytest

import affine_lessons as al
from affine_lessons.kernel.inference import Invalid
from affine_lessons.prover import elimination
from affine_lessons.prover import floors as normal_form
from affine_lessons.prover.facts import Fact
from support.expressions import disguised, random_tree, tangled
from support.programs import random_program
from support.tilings import every_tiling

ASSUMED = [None, "0 <= d1 < 4", "d0 mod 8 == 0", "0 <= d0 < s0, s1 == 3"]
PROGRAM_PASSES = [al.fold_min, al.simplify, al.uplift_while, al.raise_affine]


def expressions(count, seed=0):
    rng = random.Random(seed)
    makers = [lambda: disguised(rng)[0], lambda: random_tree(rng, 3), lambda: tangled(rng, 3, True)]
    return [makers[number % 3]() for number in range(count)]


def replayed(results):
    return sum(len(step.theorems) for result in results for step in result.steps)


def simplified(count, seed=0):
    for number, expr in enumerate(expressions(count, seed)):
        try:
            yield al.simplify(expr, assume=ASSUMED[number % 4])
        except al.Error:  # It lacks the names that are assumed.
            yield al.simplify(expr)


def test_every_step_on_an_expression_replays():
    assert replayed(simplified(120)) > 150
    assert replayed(map(al.divide_by_symbols, expressions(60))) > 20
    assert replayed(map(al.flatten, expressions(12))) > 100


def test_every_proof_in_a_step_on_a_program_replays():
    programs = [al.parse(str(random_program(seed))) for seed in range(12)]
    tilings = [al.parse(text) for _, text in list(every_tiling())[::6]]
    assert replayed(each(p) for p in programs + tilings for each in PROGRAM_PASSES) > 100


def test_there_is_no_change_without_a_step():
    unbracketed = al.parse("d1 + ((d0 floordiv s0) * s0 - 1)")
    for result in [*simplified(200, seed=1), al.simplify(unbracketed)]:
        assert bool(result.steps) == (result.program is not result.original), result.original


def test_a_step_says_nothing_false_about_the_normal_form():
    for step in (step for result in simplified(120) for step in result.steps):
        if any("both have the normal form" in line for line in step.because):
            assert al.check(step.before, step.after, assume=signs(step))
    step = al.simplify(al.parse("(d0*8 + d1) floordiv 8"), assume="0 <= d1 < 8").steps[0]
    assert [line.source for line in step.because if not line.depth and line.source] == [
        "by move_out",
        "by small",
    ]
    assert "normal form" not in str(step) and al.verify(step.proof.text)
    assert str(pickle.loads(pickle.dumps(step))) == str(step)


def signs(step):
    return [str(each) for each in step.statement.givens if str(each).endswith("> 0")]


def test_the_normal_form_can_be_shown():
    found = al.normal_form("((d0 * 6 + 3) floordiv 4) floordiv 3")
    assert str(found.form) == "d0 floordiv 2" and found == al.normal_form("(d0 * 5) floordiv 10")
    assert {line.source for line in found.because} >= {"by merge", "by drop_small"}


@pytest.mark.parametrize("n", [3, 4, 5, 8])
def test_a_run_of_quotients_adds_up(n):
    x = al.parse("d0 + d1 * s0")
    result = al.simplify(sum(((x + k) // n for k in range(1, n)), x // n))
    assert result.program.cost == x.cost and al.check(result).status == "proved"


def test_a_fault_in_the_normal_form_is_caught(monkeypatch):
    real = normal_form.reduce_fraction

    def drops_the_constant(p, *rest):
        return real(p - p.constant, *rest)

    monkeypatch.setattr(normal_form, "reduce_fraction", drops_the_constant)
    wrong = al.simplify(al.parse("(d0 + 1) floordiv 100003 - d0 floordiv 100003"))
    assert wrong.program is al.Const(0) and al.check(wrong).status == "refuted"
    with pytest.raises(Invalid):
        replayed([wrong])


def rounds_too_far(fact, real=elimination.tightened):
    new = real(fact)
    return new if new is fact else Fact(new.poly - 1, *new[1:])


def loses_a_term(unknown, low, high, real=elimination._sum_without):
    new = real(unknown, low, high)
    return Fact(new.poly - 1, *new[1:])


@pytest.mark.parametrize(
    ("module", "name", "fault"),
    [
        (elimination, "tightened", rounds_too_far),
        (elimination, "_sum_without", loses_a_term),
    ],
)
def test_a_fault_in_the_prover_is_caught(module, name, fault, monkeypatch):
    monkeypatch.setattr(module, name, fault)
    with pytest.raises(Invalid):
        for _, text in list(every_tiling(miss=1))[::5]:
            al.fold_min(text)  # No one asks for the theorems.
