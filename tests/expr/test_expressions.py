import copy
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import affine_lessons as al
from support import mlir
from support.expressions import as_map, assert_refines

d0, d1 = al.dims("d0 d1")
s0, s1 = al.symbols("s0 s1")
NUMBERS = st.integers(-9, 9).map(al.Const)
FACTORS = st.sampled_from([s0, s1, s0 + 1, -s1, s0 * 2]) | NUMBERS
TREES = st.recursive(
    st.sampled_from([d0, d1, s0]) | NUMBERS,
    lambda inner: (
        st.builds(al.Neg, inner)
        | st.one_of(*(st.builds(kind, inner, inner) for kind in (al.Add, al.Sub)))
        | st.one_of(
            *(st.builds(k, inner, FACTORS) for k in (al.Mul, al.FloorDiv, al.CeilDiv, al.Mod))
        )
    ),
    max_leaves=10,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TREES)
def test_printing_then_reading_gives_the_same_tree(expr):
    assert al.parse(str(expr)) is expr


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TREES)
def test_simplify_is_right_on_odd_divisors_and_signs_too(expr):
    simpler = al.simplify(expr).program
    assert_refines(expr, simpler)
    assert simpler.cost <= expr.cost and al.simplify(simpler).program is simpler


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("-d0 floordiv 4", (-d0) // 4),
        ("0 - d0 mod 4", 0 - d0 % 4),
        ("2 * d0 floordiv 4 * 3", 2 * d0 // 4 * 3),
        ("d0 -1", d0 - 1),
        ("d0 * -3 ceildiv s0", (d0 * -3).ceildiv(s0)),
        ("--d0", al.Neg(-d0)),
        ("0x10", al.Const(16)),
    ],
)
def test_precedence_is_mlirs(text, tree):
    assert al.parse(text) is tree
    mlir.need("mlir-opt-22")
    assert assert_refines(tree, al.mlir_opt(text).program)


def test_constructors_never_simplify():
    assert str((d0 + 0) * 1 - d0) == "(d0 + 0) * 1 - d0"


def test_cost_counts_four_for_a_division_and_one_for_the_rest():
    assert al.parse("(d0 floordiv 4) * 4 + d0 mod -2 - -d1").cost == 4 + 1 + 1 + 4 + 1 + 1


def test_any_names_will_do():
    text = "affine_map<(mod, row)[floordiv] -> (mod mod floordiv, row)>"
    assert str(al.parse(text)) == text
    assert al.evaluate(al.parse(text), mod=7, row=1, floordiv=4) == (3, 1)


def test_a_set_takes_each_comparison():
    found = al.parse("affine_set<(i)[n] : (i >= 2, i <= n, i mod 2 == 1)>")
    assert [i for i in range(9) if al.evaluate(found, i=i, n=6)] == [3, 5]


def test_depth_is_no_problem():
    deep = al.parse("d0 + (" * 5000 + "d1" + ")" * 5000)
    assert al.evaluate(deep, d0=1, d1=2) == 5002
    assert al.parse(str(deep)) == deep
    assert str(al.simplify(deep)) == "d0 * 5000 + d1"


def test_the_most_negative_constant_prints_so_that_mlir_reads_it():
    text = f"#m = {as_map([d0 + -(2**63)])}"
    assert al.evaluate(al.parse(text[5:]), d0=8) == (8 - 2**63,)
    mlir.opt(text)


def test_expressions_are_values():
    expr = (d0 + s0) // 2
    assert pickle.loads(pickle.dumps(expr)) is copy.deepcopy(expr) is expr
    with pytest.raises(AttributeError):
        expr.lhs = d1
    with pytest.raises(TypeError, match="ceildiv"):
        d0 / 2
