"""`evaluate` gives the right integers or an error, whatever kind of number it is handed."""

import numpy as np
import pytest

import affine_lessons as al

i, j = al.dims("i j")


@pytest.mark.parametrize("value", ["7", 7.5, None, [1, 2], np.array([0.5]), np.array(["7"])])
def test_only_whole_numbers_are_values(value):
    with pytest.raises(al.Error, match="expected an integer"):
        al.evaluate(i * 2, i=value)


@pytest.mark.parametrize("value", [7, 7.0, np.int8(7), np.float32(7), np.array(7)])
def test_a_whole_number_of_any_kind_gives_a_plain_integer(value):
    assert repr(al.evaluate(i * np.int64(100), i=value)) == "700"


@pytest.mark.parametrize("kind", ["uint8", "uint32", "int32", "int64", "uint64", "float64"])
def test_arrays_do_not_wrap_round(kind):
    numbers = [0, 3, 200]
    for expr in (i.ceildiv(2), -i % 7, i * 2**62 // 3, i - 2**70):
        wanted = [al.evaluate(expr, i=number) for number in numbers]
        assert al.evaluate(expr, i=np.array(numbers, dtype=kind)).tolist() == wanted


def test_a_set_is_evaluated_on_a_grid():
    holds = al.evaluate("affine_set<(i) : (i - 1 >= 0, 2 - i >= 0)>", i=np.arange(4))
    assert holds.tolist() == [False, True, True, False]
    with pytest.raises(al.Error, match="shapes"):
        al.evaluate(i + j, i=np.arange(2), j=np.arange(3))


def test_text_paths_and_results_stand_for_what_they_hold(tmp_path):
    (tmp_path / "a.mlir").write_text("d0 + d0")
    for subject in ("d0 + d0", tmp_path / "a.mlir", al.simplify(al.parse(tmp_path / "a.mlir"))):
        assert al.evaluate(subject, d0=4) == 8
        assert str(al.to_sympy(subject)) == "2*d0"


def test_sympy_gets_only_what_it_can_print():
    deep = long = i
    for _ in range(400):
        deep, long = deep // 2, long + j
    assert str(al.to_sympy(long)) == "i + 400*j"
    with pytest.raises(al.Error, match="nested at most"):
        al.to_sympy(deep)
    while deep.size > 129:
        deep = deep.lhs
    assert str(al.to_sympy(deep)).count("floor") == 64
