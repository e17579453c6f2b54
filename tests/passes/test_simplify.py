import itertools
import random

import pytest

import affine_lessons as al
from affine_lessons.expr.maps import IntegerSet
from fuzz import runs_natively, simplifies_rightly, through_the_passes
from support import mlir
from support.expressions import DISGUISES, assert_refines, disguised, random_tree, z3_verdict
from support.programs import assert_same_behaviour, constants, function, use


def simplified(expr):
    result = al.simplify(expr).program
    assert assert_refines(expr, result)
    assert result.cost <= expr.cost and result.is_writable
    assert al.simplify(al.parse(str(result))).program is result
    return result


def test_disguised_computations_reach_their_short_form():
    rng = random.Random(0)
    pairs = [disguised(rng, kind) for kind in DISGUISES for _ in range(30)]
    assert all(assert_refines(expr, short) for expr, short in pairs)
    assert sum(simplified(expr).cost <= short.cost for expr, short in pairs) >= 0.97 * len(pairs)


def test_random_expressions_keep_their_value_and_z3_finds_no_difference():
    rng = random.Random(0)
    exprs = [random_tree(rng, 4) for _ in range(600)]
    changed = [(expr, result) for expr in exprs if (result := simplified(expr)) is not expr]
    verdicts = [z3_verdict(expr, result) for expr, result in changed[:80]]
    assert "sat" not in verdicts and verdicts.count("unsat") > 50


def test_tangled_expressions_keep_their_value():
    assert sum(map(simplifies_rightly, range(800))) > 500


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("(d0 - d0 mod s0) floordiv s0", "d0 floordiv s0"),
        ("((s0 floordiv 2) * s0) floordiv s0", "s0 floordiv 2"),
        ("(d0 * s0) floordiv s0 floordiv s0", "d0 floordiv s0"),
        ("(s0 floordiv s0 + s0) floordiv s0", "2 ceildiv s0"),
        ("((d0 - (d0 + 2)) floordiv 8) mod 8", "7"),
        ("(s0 * 11) mod (s0 * 4)", "s0 * 3"),
        ("d0 * 10 - (d0 floordiv 6) * 60", "(d0 mod 6) * 10"),
        ("(d0 ceildiv s0) * s0 - d0", "(-d0) mod s0"),
        ("((d0 mod s0) * s1) mod s0", "(d0 * s1) mod s0"),
        ("((d0 mod s0) * s1) mod (s0 + 1)", "((d0 mod s0) * s1) mod (s0 + 1)"),
        ("d0 + ((d0 floordiv s0) * s0 - 1)", "d0 + (d0 floordiv s0) * s0 - 1"),
    ],
)
def test_inputs_that_mlir_gets_wrong_or_misses(text, wanted):
    assert str(simplified(al.parse(text))) == wanted


@pytest.mark.parametrize(
    ("text", "assume", "wanted"),
    [
        ("(d0 * 8 + d1) floordiv 8", "0 <= d1 < 8", "d0"),
        ("(d0 * s0 + d1) mod s0", "0 <= d1 and d1 < s0", "d1"),
        ("(d0 * 4 + d1) floordiv 8", "0 <= d1 < 4", "d0 floordiv 2"),
        ("d0 ceildiv 8", "1 <= d0 <= 8", "1"),
        ("d0 mod 8", "8 <= d0 < 16", "d0 - 8"),
        ("d0 floordiv s0", "s0 == 1", "d0"),
        ("(d0 floordiv 4) * 4", "d0 mod 8 == 0", "d0"),
        ("(d0 ceildiv s0) * s0", "d0 mod s0 == 0", "d0"),
        ("(d0 ceildiv s0) * s0", "d0 mod s0 == 2", "d0 + s0 - 2"),
        ("(d0 ceildiv 4) * 4", "d0 mod 4 == 1", "d0 + 3"),
        ("(d0 + d1) mod s0", "d0 mod s0 == 0", "d1 mod s0"),
        ("(d0 * s0) floordiv (s0 * s1)", "s0 > 0", "d0 floordiv s1"),
        ("(d0 * 8 + d1) floordiv 8", "0 <= d1 <= 8", "d0 + d1 floordiv 8"),
    ],
)
def test_known_ranges_are_used(text, assume, wanted):
    expr = al.parse(text)
    result = al.simplify(expr, assume=assume).program
    assert str(result) == wanted
    python = assume.replace(" mod ", " % ")
    assert assert_refines(expr, result, lambda p: eval(python, {}, p), points=900)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("((d0 * 144 + d1 * 12 + d2) floordiv 4) mod 3", "(d2 floordiv 4) mod 3"),
        ("d0 - (d0 floordiv (s0 ceildiv 4)) * (s0 ceildiv 4)", "d0 mod (s0 ceildiv 4)"),
        ("((d0 floordiv 8) ceildiv 8) * 8 - d0 floordiv 8", "(-(d0 floordiv 8)) mod 8"),
        ("d1 * 7 + d0 - (d1 * 7 + d0) mod 8", "((d0 + d1 * 7) floordiv 8) * 8"),
        (
            "(d0 + d1 floordiv 7) mod 4 + d2 + (((d0 + d1 floordiv 7) floordiv 4) mod 3) * 4",
            "d2 + (d0 + d1 floordiv 7) mod 12",
        ),
        ("63 - (d0 - 1) mod 64", "(-d0) mod 64"),
    ],
)
def test_terms_that_help_each_other_are_not_overlooked(text, wanted):
    assert str(simplified(al.parse(text))) == wanted


def test_an_answer_that_has_lost_its_known_variable_is_still_final():
    result = al.simplify("(-(d2 ceildiv s1)) mod 2", assume="s1 == 2")
    assert str(result) == "(d2 ceildiv 2) mod 2"


@pytest.mark.parametrize(
    "text",
    [
        "((s0*s0*s0*s0*s0*s0*s0) mod 5) * s1*s1*s1*s1*s1*s1",
        "d0 floordiv (X mod 3 * (X mod 5) * (X mod 7) * (X mod 11))",
    ],
)
def test_a_product_that_is_too_large_is_left_and_the_limit_is_named(text):
    expr = al.parse(text.replace("X", "(s0 + s1 + s2 + s3 + 1)"))
    result = al.simplify(expr)
    assert result.limits and assert_refines(expr, result.program)


def test_a_factor_whose_sign_is_not_known_does_not_cancel():
    """Both symbols may be negative, and then `d0 floordiv s1` would be undefined."""
    assert "s0" in str(simplified(al.parse("(d0 * s0) floordiv (s0 * s1)")))


def test_a_map_keeps_its_inputs_and_an_undefined_result_stays():
    result = al.simplify(al.parse("affine_map<(a, b)[n] -> (a + 0, b * 0 + a ceildiv -1)>"))
    assert str(result) == "affine_map<(a, b)[n] -> (a, b * 0 + a ceildiv -1)>"
    assert "undefined" in result.declined[0].reason
    assert isinstance(al.simplify(al.parse("affine_set<(i) : (i + i >= 0)>")).program, IntegerSet)


def test_a_long_sum_is_simplified_and_what_would_blow_up_is_left():
    assert str(al.simplify(al.parse(" + ".join(["d0"] * 1500)))) == "d0 * 1500"
    for text in (" * ".join(f"(a{k} + b{k})" for k in range(40)), "d0" + " * 4294967296" * 3):
        assert al.simplify(al.parse(text)).program is al.parse(text)


def simplified_program(body, arguments="%n: index"):
    original = al.parse(function(body, arguments))
    program = al.simplify(original).program
    inputs = itertools.product(range(-3, 9), repeat=arguments.count("%"))
    assert assert_same_behaviour(original, program, inputs)
    assert al.simplify(program).program == program
    mlir.opt(str(program))
    return str(program)


def apply(name, expr, *operands):
    names = ", ".join("abc"[: len(operands)])
    return f"%{name} = affine.apply affine_map<({names}) -> ({expr})>({', '.join(operands)})\n"


def test_chains_compose_and_constants_dead_ops_and_repeated_operands_go():
    body = constants(3, 5) + "\n%sum = arith.addi %c3, %c5 : index\n"
    body += apply("x", "a + b", "%n", "%sum") + apply("dead", "a * 7", "%x")
    body += apply("y", "a * 2 + b - c", "%x", "%n", "%n") + use("%y")
    text = simplified_program(body)
    assert "affine_map<()[s0] -> ((s0 + 8) * 2)>()[%n]" in text
    assert text.count(" = ") == 1


def test_a_shared_link_is_not_copied_into_each_user():
    body = apply("x", "a floordiv 3 + a mod 5", "%n")
    body += apply("y", "a + 1", "%x") + apply("z", "a * 2", "%x") + use("%y") + use("%z")
    assert simplified_program(body).count("floordiv") == 1


def test_a_link_that_becomes_shared_on_the_way_is_not_copied_either():
    body = apply("x", "a floordiv 3 + a mod 5", "%n") + apply("same", "a", "%x")
    body += "".join(apply(f"y{k}", f"a * {k}", "%same") + use(f"%y{k}") + "\n" for k in (2, 3, 4))
    assert simplified_program(body).count("floordiv") == 1


def test_loop_facts_undo_a_linearisation():
    body = f"""affine.for %i = 0 to %n {{ affine.for %j = 0 to %m {{
      %flat = affine.apply affine_map<(i, j)[m] -> (i * m + j)>(%i, %j)[%m]
      %row = affine.apply affine_map<(f)[m] -> (f floordiv m)>(%flat)[%m]
      %column = affine.apply affine_map<(f)[m] -> (f mod m)>(%flat)[%m]
      {use("%row")} {use("%column")}
    }} }}"""
    text = simplified_program(body, "%n: index, %m: index")
    assert "affine.apply" not in text and "@use(%i)" in text and "@use(%j)" in text


def test_steps_bounds_and_sets_are_used_and_simplified():
    body = f"""affine.for %i = 0 to affine_map<()[n] -> ((n * 4) floordiv 2)>()[%n] step 4 {{
      affine.for %j = 0 to 4 {{
        affine.if affine_set<(i, j) : (i >= 0, (i + j) mod 4 - 1 >= 0)>(%i, %j) {{
          {apply("r", "(a + b) floordiv 4 * 4", "%i", "%j")} {use("%r")}
    }} }} }}"""
    text = simplified_program(body)
    assert "(n * 2)" in text and "affine_set<(j) : (j - 1 >= 0)>(%j)" in text and "@use(%i)" in text


def test_an_operand_that_makes_a_divisor_zero_is_left_for_the_interpreter_to_report():
    body = f"{constants(1)}\n%r = affine.apply affine_map<(x)[k] -> (x mod (k * 8 - 8))>(%n)[%c1]"
    result = al.simplify(al.parse(function(body + "\n" + use("%r"))))
    assert result.program == result.original and result.declined


@pytest.mark.parametrize(
    "first", [0, pytest.param(40, marks=pytest.mark.slow), pytest.param(80, marks=pytest.mark.slow)]
)
def test_generated_programs_keep_their_behaviour_through_all_passes(first):
    outcomes = [through_the_passes(seed) for seed in range(first, first + 40)]
    assert sum(compared for _, compared in outcomes) > 500
    mlir.opt_each([program for made, _ in outcomes for program in made])


def test_generated_programs_compute_the_same_when_real_mlir_compiles_them():
    assert sum(map(runs_natively, range(16))) > 8


def test_an_unsigned_remainder_of_a_negative_number_is_not_congruent_to_it():
    body = f"""{constants(3, type_="i8")}
    %rest = arith.remui %x, %c3 : i8
    %p = arith.index_cast %rest : i8 to index
    %q = arith.index_cast %x : i8 to index
    {apply("r", "(a - b) mod 3", "%p", "%q")} {use("%r")}"""
    assert "mod 3" in simplified_program(body, "%x: i8")
