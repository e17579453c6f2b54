from itertools import product

import pytest

import affine_lessons as al
from affine_lessons.history import raising


def reading_at(division):
    return al.parse(f"""
        func.func @read(%a: index, %A: memref<12xi32>) -> i32 {{
          %c2 = arith.constant 2 : index
          %c5 = arith.constant 5 : index
          %part = arith.{division} %a, %c2 : index
          %at = arith.addi %part, %c5 : index
          %value = memref.load %A[%at] : memref<12xi32>
          return %value : i32
        }}""")


@pytest.mark.parametrize(("division", "real", "claimed"), [("divsi", -3, -4), ("remsi", -1, 1)])
def test_the_shortcut_is_wrong_only_below_zero(division, real, claimed):
    program, cells = reading_at(division), list(range(-5, 7))
    raised = raising.raise_without_sign_check(program)
    assert raised.walk("affine.load") and not raised.walk(f"arith.{division}")
    assert al.run(program, "read", -7, cells).results == (real,)
    assert al.run(raised, "read", -7, cells).results == (claimed,)
    assert al.check(program, raised, assume="%a >= 0")


def test_the_floored_bound_gives_the_real_trips():
    for loop in product(range(-15, 16), range(-15, 16), range(1, 9)):
        assert len(range(raising.floored_trips(*loop))) == len(range(*loop))


def test_the_unsigned_bound_fails_on_an_empty_loop():
    assert raising.unsigned_trips(2, 13, 3) == 4
    assert raising.unsigned_trips(9, 3, 2) == 2**63 - 3
