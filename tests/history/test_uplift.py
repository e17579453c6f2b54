from itertools import islice, product

import pytest

import affine_lessons as al
from affine_lessons.history import recorded, uplift

LOOP = """
func.func private @work(index)
func.func @count(%lb: index, %ub: index, %step: index) -> index {
  %exit = scf.while (%i = %lb) : (index) -> index {
    %go = arith.cmpi slt, %i, %ub : index
    scf.condition(%go) %i : index
  } do {
  ^bb0(%j: index):
    func.call @work(%j) : (index) -> ()
    %next = arith.addi %j, %step : index
    scf.yield %next : index
  }
  return %exit : index
}"""
SMALL = list(product(range(-9, 10), range(-9, 10), range(1, 6)))
EDGES = (-128, -100, -1, 0, 7, 100, 127)
NARROW = [
    loop for loop in product(EDGES, EDGES, (1, 3, 40, 127)) if uplift.stays_in_range(*loop, 8)
]


@pytest.mark.parametrize(
    ("bits", "loop", "real", "old", "proposed"),
    [
        (64, (5, 5, 1), 5, 4, 5),
        (64, (5, 3, 1), 5, 2, 5),
        (64, (0, 10, 3), 12, 9, 12),
        (64, (6, 5, -2), 6, 4, 2),
        (64, (9, 2, -3), 9, 3, 0),
        (8, (-100, 100, 1), 100, 99, -100),
        (8, (0, 120, 40), 120, -120, 0),
        (8, (100, -100, 1), 100, -101, -100),
    ],
)
def test_the_known_values(bits, loop, real, old, proposed):
    assert uplift.exit_value(*loop) == real
    assert (uplift.old(*loop, bits), uplift.proposed(*loop, bits)) == (old, proposed)


@pytest.mark.parametrize("formula", [uplift.old, uplift.proposed])
def test_a_step_of_zero_divides_by_zero(formula):
    with pytest.raises(al.Undefined):
        formula(5, 3, 0)


def test_division_truncates():
    assert [uplift.divsi(a, b) for a, b in product((7, -7), (2, -2))] == [3, -3, -3, 3]


def test_the_exit_value_is_the_last_one_tested():
    for loop in product(range(-4, 5), range(-4, 5), range(-2, 4)):
        values = list(islice(uplift.tested_values(*loop), 50))
        assert uplift.exit_value(*loop) == (values[-1] if len(values) < 50 else None)


def test_only_both_halves_together_are_right():
    for lb, ub, step in SMALL:
        real = uplift.exit_value(lb, ub, step)
        assert uplift.proposed(lb, ub, step) == real
        assert uplift.old(lb, ub, step) != real
        assert uplift.clamp_only(lb, ub, step) == real - step
        assert (uplift.without_minus_one(lb, ub, step) == real) == (ub - lb > 1 - 2 * step)


def test_the_old_formula_is_what_mlir_22_emits():
    narrow = al.parse(LOOP.replace("index", "i8"))
    shipped = recorded.mlir_22(narrow, "--test-scf-uplift-while-to-for").program
    for loop in NARROW:
        assert al.run(shipped, "count", *loop).results == (uplift.old(*loop, 8),)


def test_the_unsigned_span_is_what_our_pass_emits():
    text = LOOP.replace("index", "i8").replace("%j, %step", "%j, %step overflow<nsw>")
    result = al.uplift_while(al.parse(text), assume="%step > 0")
    assert result.steps
    for loop in NARROW:
        assert al.run(result.program, "count", *loop).results == (uplift.unsigned_span(*loop, 8),)


def test_the_census_of_i8():
    assert uplift.census(uplift.proposed, 8) == (2_016_438, 7_354_666)
    assert uplift.census(uplift.unsigned_span, 8).wrong == 0


@pytest.mark.parametrize("formula", [uplift.old, uplift.without_minus_one, uplift.proposed])
def test_the_census_equals_a_count_of_every_loop(formula):
    every = product(range(-16, 16), range(-16, 16), range(1, 16))
    loops = [loop for loop in every if uplift.stays_in_range(*loop, 5)]
    wrong = sum(formula(*loop, 5) != uplift.exit_value(*loop) for loop in loops)
    assert uplift.census(formula, 5) == (wrong, len(loops))
