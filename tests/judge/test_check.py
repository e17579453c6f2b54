import random
import stat
import sys

import pytest

import affine_lessons as al
from affine_lessons.passes import rewriting
from support.expressions import DISGUISES, disguised, random_tree, value
from support.programs import constants, function, use
from support.tilings import tiling


def test_it_proves_the_identities_and_refutes_each_when_it_is_off_by_one():
    rng = random.Random(3)
    pairs = [disguised(rng, kind) for kind in DISGUISES for _ in range(6)]
    assert sum(al.check(a, b).status == "proved" for a, b in pairs) >= 0.98 * len(pairs)
    assert all(al.check(a, b + 1).status == "refuted" for a, b in pairs)


def test_a_counterexample_is_real():
    rng, refuted = random.Random(0), 0
    for _ in range(60):
        a, b = random_tree(rng, 2), random_tree(rng, 2)
        if (example := al.check(a, b).counterexample) and example.rewritten != "undefined":
            assert value(a, example.inputs) == example.original != value(b, example.inputs)
            refuted += 1
    assert refuted > 30


@pytest.mark.parametrize(
    ("a", "b", "assume", "inputs"),
    [
        ("d0 mod 1000003", "d0", "d0 >= 0", {"d0": 1000003}),
        (
            "(d0 mod 7919 + 1) floordiv 7919 * ((s0 mod 104729 + 1) floordiv 104729)",
            "0",
            "d0 >= 0, s0 >= 0",
            {"d0": 7918, "s0": 104728},
        ),
        ("x floordiv 7", "(x * 9363) floordiv 65536", "0 <= x < 65536", {"x": 13110}),
    ],
)
def test_a_difference_far_from_the_origin_is_found_and_shrunk(a, b, assume, inputs):
    assert al.check(a, b, assume=assume).counterexample.inputs == inputs


def test_the_text_of_an_expression_may_have_min_and_max():
    verdict = al.check("min(x floordiv c, y floordiv c)", "min(x, y) floordiv c", proof=True)
    assert verdict.status == "proved" and al.verify(verdict.proof.text)
    assert not al.check("max(x mod 4, y mod 4)", "max(x, y) mod 4")


def test_a_rewrite_may_be_more_defined_but_not_less():
    assert al.check("(d0 * s0) floordiv s0", "d0").status == "proved"
    assert al.check("d0", "(d0 * s0) floordiv s0").counterexample.rewritten == "undefined"
    assert al.check("d0", "(d0 * s0) floordiv s0", assume="s0 > 0").status == "proved"


def test_maps_pair_by_position_and_sets_compare_by_membership():
    assert (
        al.check("affine_map<(a, b) -> (a - b)>", "affine_map<(b, a) -> (b - a)>").status
        == "proved"
    )
    assert (
        al.check("affine_set<(i) : (2 * i - 1 >= 0)>", "affine_set<(i) : (i - 1 >= 0)>").status
        == "proved"
    )
    assert not al.check("affine_set<(i) : (i >= 0)>", "affine_set<(i) : (i - 1 >= 0)>")


@pytest.mark.parametrize(
    ("a", "b", "assume", "words"),
    [
        ("d0", "d0", "d0 > 5, d0 < 2", "contradict"),
        ("d0 mod s0", "0", "s0 < 0", "contradict"),
        ("d0 floordiv 0", "1", None, "undefined everywhere"),
        ("d0", "d0", "d9 > 0", "no d9"),
        ("d0", "d0", "d0", "expected a comparison"),
        ("affine_map<(i) -> (i, i)>", "affine_map<(i) -> (i)>", None, "result"),
        (function(""), "d0", None, "only be compared with a program"),
        (function(""), function("", "%n: i8"), None, "different types"),
        (function(""), function(""), "%n * 2 == 1", "contradict"),
    ],
)
def test_a_question_without_an_answer_is_an_error(a, b, assume, words):
    with pytest.raises(al.Error, match=words):
        al.check(a, b, assume=assume)


def returning(body, type_="index"):
    return function(
        f"{constants(1, 2, type_=type_)}\n{body}\nreturn %r : {type_}", f"%n: {type_}", type_
    )


def test_functions_without_loops_are_proved_or_refuted():
    floor = returning("%r = affine.apply affine_map<(d0) -> (d0 floordiv 2)>(%n)")
    assert al.check(floor, returning("%r = arith.floordivsi %n, %c2 : index")).status == "proved"
    truncating = returning("%r = arith.divsi %n, %c2 : index")
    assert al.check(floor, truncating).counterexample.inputs == {"%n": -1}
    assert al.check(floor, truncating, assume="%n >= 0").status == "proved"


def test_wrapping_is_seen():
    there_and_back = returning(
        "%d = arith.muli %n, %c2 : i32\n%r = arith.divsi %d, %c2 : i32", "i32"
    )
    same = returning("%r = arith.muli %n, %c1 : i32", "i32")
    assert al.check(there_and_back, same).counterexample.inputs == {"%n": 2**30}
    assert al.check(there_and_back.replace("%c2 : i32\n%r", "%c2 overflow<nsw> : i32\n%r"), same)


def test_loops_are_proved_and_calls_count_in_order():
    result = al.fold_min(al.parse(tiling("n tiles", "t")))
    assert al.check(result).status == "proved"
    assert not al.check(result.original, tiling("n tiles", "t", miss=1))
    calls = [use("%n"), use("%m")]
    assert not al.check(
        *(function("\n".join(c), "%n: index, %m: index") for c in (calls, calls[::-1]))
    )


def test_a_rewrite_that_never_ends_is_refuted():
    forever = (
        "%t = arith.constant true\nscf.while : () -> () { scf.condition(%t) } do { scf.yield }"
    )
    only_sometimes = (
        f"{constants(3)}\n%at = arith.cmpi eq, %n, %c3 : index\nscf.if %at {{\n{forever}\n}}"
    )
    verdict = al.check(function(""), function(only_sometimes))
    assert "the original gives a normal return, the rewrite gives an endless loop" in str(verdict)
    assert verdict.counterexample.inputs == {"%n": 3}
    noisy = only_sometimes.replace("do {", "do { " + use("%n"))
    assert al.check(function(""), function(noisy)).counterexample.inputs == {"%n": 3}


@al.rule("split-mod", "(a + b) mod c = a mod c + b mod c")
def split_mod(expr):
    match expr:
        case al.Mod(al.Add(a, b), c):
            return a % c + b % c
    return None


@al.rule("drop-zero", "a + 0 = a")
def drop_zero(expr):
    return expr.lhs if isinstance(expr, al.Add) and expr.rhs == al.Const(0) else None


def test_a_students_rule_is_judged():
    assert al.check(drop_zero).status == "tested"
    assert al.check(split_mod).step.rule == "split-mod"
    with pytest.raises(al.Error, match="never fired"):
        al.check(al.rule("idle", "")(lambda expr: None))
    with pytest.raises(al.Error, match="never finish"):
        al.rewrite(al.parse("d0"), [al.rule("grow", "")(lambda expr: expr + 0)])


def test_a_trace_names_the_first_step_that_changed_the_meaning():
    trace = al.rewrite(al.parse("(d0 + 0 + d1) mod 4 + 0"), [drop_zero, split_mod])
    assert al.check(trace).detail.startswith("step 2 (split-mod)")
    assert al.check(["d0 * 2", "d0 + d0", "d0 + 2", "d0"]).detail.startswith("step 2")


def test_a_trace_of_a_program_names_its_step_too(monkeypatch):
    honest = rewriting.constant
    monkeypatch.setattr(
        rewriting.building, "constant", lambda result, n, op: honest(result, n + (n == 7), op)
    )
    mins = [f"%r{n} = affine.min affine_map<() -> ({n}, 9)>()\n{use(f'%r{n}')}" for n in (4, 7, 8)]
    result = al.fold_min(al.parse(function("\n".join(mins))))
    assert al.check(result).step == result.steps[1]


def test_shrinking_keeps_the_failure():
    big = al.parse("(d0 * 5 + s0 floordiv 3) mod 7 + d1 * 4")
    assert al.shrink(big, lambda expr: "floordiv" in str(expr)).size == 3


def test_real_mlir_can_be_run_and_judged(need, monkeypatch):
    monkeypatch.setenv("MLIR_OPT", need("mlir-opt-22"))
    wrong = al.parse("(d0 - d0 mod s0) floordiv s0")
    run = al.mlir_opt(wrong, "--canonicalize")
    assert (run.status, run.version[:3], run.program) == ("ok", "22.", al.Const(0))
    assert al.check(wrong, run).status == "refuted"
    assert al.mlir_opt("(s0 floordiv s0 + s0) floordiv s0", "--canonicalize").status == "crashed"
    assert al.mlir_opt(function(""), "--no-such-pass").status == "rejected"


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_a_versioned_name_is_found_and_a_time_out_is_reported(tmp_path, monkeypatch):
    monkeypatch.delenv("MLIR_OPT", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(al.Error, match="not found"):
        al.mlir_opt("d0")
    tool = tmp_path / "mlir-opt-19"
    tool.write_text('#!/bin/sh\n[ "$2" = --version ] && echo "version 19.1" || exec /bin/sleep 9\n')
    tool.chmod(stat.S_IRWXU)
    assert repr(al.mlir_opt("d0", timeout=0.2)) == "mlir-opt 19.1 timed out: no answer in 0.2 s"


def on_a_bit(body, results=""):
    return function(body, "%c: i1", results)


FILLED = """%m = memref.alloca() : memref<i32>
%v = arith.constant NUMBER : i32
%r = scf.if %c -> i32 {
  "test.fill"(%v, %m) : (i32, memref<i32>) -> ()
  %x = memref.load %m[] : memref<i32>
  scf.yield %x : i32
} else {
  %zero = arith.constant 0 : i32
  scf.yield %zero : i32
}
return %r : i32"""


@pytest.mark.parametrize(
    "text",
    [
        on_a_bit('"test.emit"(%c) {k = NUMBER} : (i1) -> ()'),
        on_a_bit(FILLED, "i32"),
        on_a_bit("") + "\nmemref.global @g : memref<i32> = dense<NUMBER>",
    ],
    ids=["attribute", "unknown store", "global"],
)
def test_a_difference_whose_meaning_is_not_known_gets_no_verdict(text):
    with pytest.raises(al.Error, match="cannot tell"):
        al.check(text.replace("NUMBER", "1"), text.replace("NUMBER", "2"))


def test_the_shape_of_a_returned_memref_counts():
    body = "%n = arith.constant NUMBER : index\n%m = memref.alloc(%n) : memref<?xi8>\n"
    text = on_a_bit(body + "return %m : memref<?xi8>", "memref<?xi8>")
    assert not al.check(text.replace("NUMBER", "1"), text.replace("NUMBER", "2"))


def test_dividing_the_least_integer_by_minus_one_is_undefined_for_z3_too():
    start = f"{constants(0, -1, 1234567, type_='i32')}\n%w = arith.addi %n, %c1234567 : i32\n"
    negated = returning(start + "%r = arith.subi %c0, %w : i32", "i32")
    divided = returning(start + "%r = arith.divsi %w, %c-1 : i32", "i32")
    assert al.check(negated, divided).counterexample.inputs == {"%n": 2**31 - 1234567}


def test_z3_is_given_a_coefficient_of_thousands_of_digits(monkeypatch):
    monkeypatch.setattr("affine_lessons.judge.expressions.find", lambda *_: None)
    product = "d0" + f" * {2**63 - 1}" * 260
    verdict = al.check(f"({product}) floordiv 8 floordiv 3", f"({product}) floordiv 24")
    assert verdict.status == "proved"
