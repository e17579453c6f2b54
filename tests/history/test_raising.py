from itertools import product

from affine_lessons.history import raising


def test_the_floored_bound_gives_the_real_trips():
    for loop in product(range(-15, 16), range(-15, 16), range(1, 9)):
        assert len(range(raising.floored_trips(*loop))) == len(range(*loop))


def test_the_unsigned_bound_fails_on_an_empty_loop():
    assert raising.unsigned_trips(2, 13, 3) == 4
    assert raising.unsigned_trips(9, 3, 2) == 2**63 - 3
