import pytest

import affine_lessons as al
from affine_lessons.history.submissions import newcomer


def newcomer_is_wrong(expr):
    after = newcomer(expr).program
    points = [{"d0": d0, "s0": s0} for d0 in (7, -5) for s0 in (1, 2)]
    return any(al.evaluate(expr, **at) != al.evaluate(after, **at) for at in points)


@pytest.mark.parametrize(
    "text", ["(d0 * -2) mod 4 + s0", "((d0 * -2) mod 4) * 9 + d0 floordiv (s0 * 2 - 1)"]
)
def test_a_divisor_spoilt_on_the_way_does_not_stop_it(text):
    small = al.shrink(al.parse(text), newcomer_is_wrong)
    assert small.size == 5 and newcomer_is_wrong(small)


def test_it_does_not_drift_to_an_expression_that_is_never_defined():
    assert str(al.shrink(al.parse("d0 mod 4 + s0"), lambda e: "d0 mod" in str(e))) == "d0 mod 1"


def test_another_error_is_not_hidden():
    with pytest.raises(KeyError):
        al.shrink(al.parse("d0 + 1"), lambda expr: {}[expr])
