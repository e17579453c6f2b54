"""Each file in `wrong/` hides a difference from the tests, and names its verdict in line 1.

Those in `right/` have no difference, but tempt a run to see one.
"""

import re
from pathlib import Path

import pytest

import affine_lessons as al
from support import mlir, pairs


def files_in(*folders):
    return [path for name in folders for path in sorted(Path(__file__).with_name(name).iterdir())]


@pytest.mark.parametrize("path", files_in("wrong", "right"), ids=lambda path: path.stem)
def test_a_hard_pair_gets_its_verdict(path):
    text = path.read_text()
    status = pairs.status(*text.split(mlir.BREAK), assume=re.findall("// Assume: (.*)", text))
    assert status == text.removeprefix("// ").partition(":")[0]


@pytest.mark.parametrize(
    "text", ["n == 0 or n > 0 and no-alias", "not (n > 0 and no-alias, n < 9)"]
)
def test_an_assumption_about_the_whole_program_cannot_be_one_case(text):
    with pytest.raises(al.Error, match="by itself"):
        al.simplify("n", assume=text)


@pytest.mark.parametrize(
    "op",
    [
        "arith.cmpi slt, %a, %a {predicate = 0 : i64} : i32",
        "arith.addi %a, %a overflow<nsw> {overflowFlags = #arith.overflow<nuw>} : i32",
        "arith.addi %a, %a overflow<nsw> {overflowFlags = #arith.overflow<none>} : i32",
    ],
)
def test_a_part_of_an_op_cannot_be_given_twice(op):
    with pytest.raises(al.Error, match="own syntax"):
        al.parse(f"func.func @f(%a: i32) {{\n%r = {op}\nreturn\n}}")


def test_the_number_of_a_result_is_not_lost_in_an_unknown_op():
    program = '%r:2 = "test.two"() : () -> (i32, i32)\n%x = math.absi %r #1 : i32'
    with pytest.raises(al.Error, match="%r#1"):
        al.parse(f"func.func @f() {{\n{program}\nreturn\n}}")


@pytest.mark.parametrize("path", files_in("refused"), ids=lambda path: path.stem)
def test_text_that_mlir_would_read_in_another_way_is_refused(path):
    message, _, text = path.read_text().removeprefix("// ").partition("\n")
    with pytest.raises(al.Error, match=message):
        al.check(text, text)


def test_a_proof_says_when_it_leaves_out_large_inputs():
    plain = "func.func @f(%n: index) -> index {\nreturn %n : index\n}"
    scaled = f"%r = affine.apply affine_map<(d0) -> ((d0 * {2**40}) floordiv {2**40})>(%n)"
    verdict = al.check(plain.replace("return %n", f"{scaled}\nreturn %r"), plain)
    assert verdict.status == "proved" and "beyond 32 bits" in verdict.detail


@pytest.mark.parametrize(("was", "now"), [("", "nested"), ("", "private"), ("nested", "private")])
def test_a_function_may_not_be_hidden_from_its_callers(was, now):
    wider, narrower = (f"func.func {v} @f(%a: i8) -> i8 {{ return %a : i8 }}" for v in (was, now))
    assert al.check(narrower, wider).status == "proved"
    with pytest.raises(al.Error, match=f"made @f {now}"):
        al.check(wider, narrower)
