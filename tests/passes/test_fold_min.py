import itertools

import pytest

import affine_lessons as al
from support import mlir
from support.programs import assert_same_behaviour, constants, function, use
from support.tilings import KINDS, every_tiling, tiling

# n, lb, t, p, np
INPUTS = list(itertools.product((-3, 0, 5, 8, 14), (0, 3, -2), (3, 1, -2), (0, 1), (2, -1)))[::3]


@pytest.mark.parametrize("kind", KINDS)
def test_every_foldable_case_folds_and_no_near_miss_changes_behaviour(kind):
    compared = 0
    for miss in (0, 1):
        for name, text in every_tiling(miss):
            if name.startswith(f"{kind}, ") and name.count(",") == kind.count(",") + 3:
                result = al.fold_min(al.parse(text))
                # With a single trip, a near miss just makes the other result the winner.
                stays = miss == 1 and kind != "one tile"
                assert ("%size = affine.m" in str(result.program)) == stays, name
                assert result.declined if stays else result.steps[-1].because
                compared += assert_same_behaviour(result.original, result.program, INPUTS)
    assert compared > 100


def test_mlir_verifies_every_folded_program():
    mlir.opt_each([al.fold_min(al.parse(text)).program for _, text in every_tiling()])


def folded(body, arguments="%n: index", **options):
    result = al.fold_min(al.parse(function(body, arguments)), **options)
    inputs = itertools.product(range(-3, 10), repeat=arguments.count("%"))
    assert options or assert_same_behaviour(result.original, result.program, inputs)
    return result


def loop(lower, upper, step, results):
    return f"""{constants(*{lower, upper, step})}
    scf.for %i = %c{lower} to %c{upper} step %c{step} {{
      %r = affine.min affine_map<(i)[n] -> ({results})>(%i)[%n]
      {use("%r")}
    }}"""


@pytest.mark.parametrize(
    "body",
    [
        loop(0, 6, 2, "2, 4 - i"),
        loop(0, 8, 2, "2, i"),
        loop(3, 6, 1, "2, i mod 4"),
        loop(0, 4, 1, "0, i * n"),
    ],
)
def test_what_the_threads_rules_fold_wrongly_is_kept(body):
    result = folded(body)
    assert not result.steps
    assert "from winning at %" in result.declined[0].reason


def test_a_result_goes_even_if_no_single_other_one_always_beats_it():
    result = folded(loop(0, 8, 1, "i, 6 - i, 3"))
    assert "-> (i, 6 - i)>" in str(result.program)


def test_each_counter_of_a_parallel_loop_has_its_own_step():
    body = f"""{constants(0, 1, 4, 8)}
    scf.parallel (%i, %j) = (%c0, %c0) to (%c8, %c8) step (%c1, %c4) {{
      %a = affine.min affine_map<(d0) -> (4, 8 - d0)>(%i)
      %b = affine.min affine_map<(d0) -> (4, 8 - d0)>(%j)
      {use("%a")}
      {use("%b")}
    }}"""
    assert [op.result.name for op in folded(body).program.walk("affine.min")] == ["%a"]


@pytest.mark.parametrize(
    "guard",
    [
        "%t = arith.cmpi slt, %n, %c4 : index\nscf.if %t",
        "affine.if affine_set<()[n] : (3 - n >= 0)>()[%n]",
    ],
)
def test_each_arm_knows_its_side_of_the_condition_and_no_one_else_does(guard):
    arm = f"%r = affine.min affine_map<()[n] -> (4, n)>()[%n]\n{use('%r')}"
    program = folded(f"{constants(4)}\n{guard} {{\n{arm}\n}} else {{\n{arm}\n}}\n{arm}").program
    assert [op.operands[0].name for op in program.walk("func.call")] == ["%n", "%r", "%r"]
    assert len(program.walk("affine.min")) == 1


def test_an_unsigned_counter_may_look_negative():
    body = f"""{constants(0, 2**62)}
    scf.for unsigned %i = %c0 to %n step %c{2**62} {{
      %r = affine.min affine_map<(d0) -> (0, d0)>(%i)
      {use("%r")}
    }}"""
    assert not al.fold_min(al.parse(function(body))).steps


@pytest.mark.parametrize(("flag", "folds"), [("", False), ("overflow<nsw>", True)])
def test_narrow_arithmetic_is_looked_through_only_if_it_cannot_wrap(flag, folds):
    body = f"""{constants(1, type_="i8")}
    %next = arith.addi %x, %c1 {flag} : i8
    %a = arith.index_cast %x : i8 to index
    %b = arith.index_cast %next : i8 to index
    %r = affine.min affine_map<(a, b) -> (a, b)>(%a, %b)
    {use("%r")}"""
    assert bool(folded(body, "%x: i8").steps) == folds


def test_a_fold_that_makes_a_dim_leaves_its_users_valid():
    body = f"""affine.for %i = 0 to 8 {{
      %r = affine.min affine_map<()[s0] -> (s0 + 1, 9)>()[%i]
      %linear = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%r]
      %divides = affine.apply affine_map<()[s0] -> (12 floordiv s0)>()[%r]
      {use("%linear")}
      {use("%divides")}
    }}"""
    result = folded(body)
    assert result.steps
    mlir.opt(str(result.program))


def test_an_assumption_is_used_and_a_bad_one_is_an_error():
    body = f"%r = affine.max affine_map<()[n] -> (n, 0)>()[%n]\n{use('%r')}"
    assert not folded(body, assume="%n >= 0").program.walk("affine.max")
    for assume, words in [("%m > 0", "no %m"), ("n > 1, n < 1", "contradict")]:
        with pytest.raises(al.Error, match=words):
            folded(body, assume=assume)


def test_a_pass_leaves_its_input_alone():
    program = al.parse(tiling("n tiles", "t"))
    text = str(program)
    assert al.fold_min(program).program == al.fold_min(program).program != program
    assert str(program) == text


@pytest.mark.parametrize(
    ("derived", "enough", "too_little"),
    [
        ("affine.min affine_map<()[n] -> (8, n)>()[%n]", "eq, %d, %c8", "sge, %d, %c7"),
        ("arith.minsi %n, %m : index", "sge, %d, %c8", "sge, %d, %c7"),
        ("arith.maxsi %n, %m : index", "sle, %d, %c8", "sge, %d, %c8"),
        ("arith.divsi %n, %c4 : index", "sgt, %d, %c1", "sge, %d, %c1"),
        ("arith.maxsi %low, %c1 : index", "sge, %d, %c8", "sge, %d, %c7"),
    ],
)
def test_a_guard_on_a_derived_value_tells_of_its_operands(derived, enough, too_little):
    for test in (enough, too_little):
        body = f"""{constants(1, 4, 7, 8)}
        %low = arith.minsi %n, %m : index
        %d = {derived}
        %t = arith.cmpi {test} : index
        %before = affine.min affine_map<()[n] -> (8, n)>()[%n]
        scf.if %t {{
          %inside = affine.min affine_map<()[n] -> (8, n)>()[%n]
          {use("%inside")}
        }}
        %after = affine.min affine_map<()[n] -> (8, n)>()[%n]
        {use("%before")}
        {use("%after")}"""
        left = {
            op.result.name for op in folded(body, "%n: index, %m: index").program.walk("affine.min")
        }
        assert left >= {"%before", "%after"}
        assert ("%inside" in left) == (test is too_little)


@pytest.mark.parametrize(("rest", "folds"), [("%c0", True), ("%c1", False)])
def test_a_guard_on_an_unsigned_remainder_shows_that_tiles_are_full(rest, folds):
    body = f"""{constants(0, 1)}
    %rest = arith.remui %n, %t : index
    %whole = arith.cmpi eq, %rest, {rest} : index
    scf.if %whole {{
      scf.for %i = %c0 to %n step %t {{
        %r = affine.min affine_map<(i)[n, t] -> (t, n - i)>(%i)[%n, %t]
        {use("%r")}
      }}
    }}"""
    assert bool(folded(body, "%n: index, %t: index").steps) == folds


@pytest.mark.parametrize(
    ("extreme", "results", "folds"),
    [("minui", "8, u", True), ("minui", "n, u", False), ("maxui", "8, u", False)],
)
def test_an_unsigned_min_or_max_reads_a_negative_number_as_huge(extreme, results, folds):
    body = f"""{constants(8)}
    %u = arith.{extreme} %n, %c8 : index
    %r = affine.min affine_map<()[n, u] -> ({results})>()[%n, %u]
    {use("%r")}"""
    assert bool(folded(body).steps) == folds
