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
