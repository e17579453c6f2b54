import pytest

import affine_lessons as al
from affine_lessons.simplifier import IDENTITIES


@pytest.mark.parametrize("rule", IDENTITIES, ids=lambda rule: rule.name)
def test_the_kernel_proves_it_and_simplify_runs_it(rule):
    assert repr(al.check(rule)) == "proved: for all values, by the kernel"
    for shape in rule.pattern.shapes:
        assert al.simplify(shape).steps[0].rule == rule.name


def test_a_false_rule_never_reaches_a_program(monkeypatch):
    false = al.rule("false", before="(a + 1) floordiv 7", after="a")
    monkeypatch.setattr("affine_lessons.simplifier.expression.IDENTITIES", (false,))
    program = al.parse("""func.func @f(%a: index) -> index {
      %r = affine.apply affine_map<(d0) -> ((d0 + 1) floordiv 7)>(%a)
      return %r : index
    }""")
    result = al.simplify(program)
    assert str(result.program) == str(program)
    assert "the kernel got no proof" in result.explain()
