import pytest

import affine_lessons as al
from affine_lessons.simplifier import IDENTITIES


@pytest.mark.parametrize("rule", IDENTITIES, ids=lambda rule: rule.name)
def test_the_kernel_proves_it_and_simplify_runs_it(rule):
    assert repr(al.check(rule)) == "proved: for all values, by the kernel"
    for shape in rule.pattern.shapes:
        assert al.simplify(shape).steps[0].rule == rule.name
