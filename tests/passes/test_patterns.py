"""Patterns as the manual's reader writes them, and the book's four examples."""

from pathlib import Path

import pytest

import affine_lessons as al
from affine_lessons.passes import load
from support import mlir
from support.programs import constants, function

EXAMPLES = Path(__file__).parents[2] / "book" / "examples"
SUM = function(
    f"""{constants(0, 1, 2)}
    %r = scf.for %i = %lb to %n step %c1 iter_args(%s = %c0) -> index {{
      %twice = arith.muli %k, %c2 : index
      %term = arith.muli %i, %twice : index
      %t = arith.addi %s, %term : index
      scf.yield %t : index
    }}
    return %r : index""",
    "%lb: index, %n: index, %k: index",
    "index",
)


def nest(body, upper="8", before=""):
    loops = f"affine.for %i = 1 to %n {{\naffine.for %j = 1 to {upper} {{\n{body}\n}}\n}}"
    return function(f"{before}\n{loops}", "%n: index, %m: index, %A: memref<?x?xindex>")


FILL = "affine.store %n, %A[%j, %i] : memref<?x?xindex>"
SKEW = f"%v = affine.load %A[%j + 1, %i - 1] : memref<?x?xindex>\n{FILL.replace('%n', '%v')}"


def example(name, program):
    return al.rewrite(program, load(EXAMPLES / f"{name}.py"))


@pytest.mark.parametrize("name", ["hoist", "peel", "unroll"])
def test_an_example_keeps_a_sum_for_every_number_of_trips(name):
    result = example(name, SUM)
    assert result.steps
    for lb, n in [(0, 0), (3, -2), (-1, 0), (-3, 3), (2, 7)]:
        assert al.run(result.program, None, lb, n, 5).results == (sum(range(lb, n)) * 10,)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hoist", "peel", "unroll", "interchange"])
def test_no_generated_program_breaks_an_example(name):
    (pattern,) = load(EXAMPLES / f"{name}.py")
    assert al.check(pattern).status == "tested"


def test_hoisting_leaves_a_division_in_a_loop_that_may_be_empty():
    assert not example("hoist", SUM.replace("muli %k, %c2", "divsi %c2, %k")).steps


def test_interchange_is_proved_or_declined():
    assert al.check(example("interchange", nest(FILL))).status == "proved"
    assert not example("interchange", nest(SKEW)).steps
    poison = "%c1 = arith.constant 1 : index\n%p = arith.shli %c1, %m : index"
    assert not example("interchange", nest(FILL, "%p", poison)).steps


SPIN = "scf.while : () -> () { scf.condition(%t) } do { scf.yield }"
TEST = "%t = arith.cmpi eq, %j, %m : index\n"
CUBE = "%p = affine.apply affine_map<()[s] -> (s * s * s)>()[%m]"


@pytest.mark.parametrize(
    "program",
    [
        nest(f"{TEST}{SPIN}\n{FILL}"),
        f"func.func private @spin(%t: i1) {{ {SPIN}\nreturn }}\n"
        + nest(f"{TEST}func.call @spin(%t) : (i1) -> ()\n{FILL}"),
        nest(FILL, f"{2**63 - 1} step 5"),
        nest(FILL, "%p", CUBE),
        nest(FILL, "affine_map<()[s] -> (s * s * s)>()[%m]"),
        nest(FILL, "%p", "%u = llvm.mlir.poison : i64\n%p = arith.index_cast %u : i64 to index"),
    ],
)
def test_interchange_moves_nothing_undefined_above_an_endless_or_an_empty_loop(program):
    result = example("interchange", program)
    assert result.declined and not result.steps


def narrow(program):
    return f"module attributes {{dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>}} {{ {program} }}"


def test_unrolling_minds_the_width_of_index():
    result = example("unroll", narrow(SUM.replace("step %c1", "step %k")))
    assert result.steps and al.run(result.program, None, 0, 5, 1).results == (20,)


@pytest.mark.parametrize(("divisor", "is_safe"), [(2**32, False), (2**32 - 1, False), (256, True)])
def test_a_narrow_index_may_make_a_divisor_0_or_minus_1(divisor, is_safe):
    program = SUM.replace("constant 2 ", f"constant {divisor} ").replace("muli %k", "divsi %k")
    assert bool(example("hoist", narrow(program)).steps) == is_safe


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hoist", "peel", "unroll"])
def test_what_an_example_does_to_a_real_kernel_is_proved(name, need):
    need("mlir-opt-22")
    kernel = (mlir.public_inputs("mlir-tests/polybench") / "trisolv.mlir").read_text()
    assert al.check(example(name, mlir.opt(kernel, "--lower-affine"))).status == "proved"


def test_a_check_finds_the_empty_loop_and_accepts_the_mended_pattern():
    def one_trip(*claims):
        @al.pattern("scf.for")
        def drop_loop(loop, at):
            if at.proves(*(claim(loop) for claim in claims)):
                return at.inline(loop, loop.lower, *loop.initial)
            return None

        return al.check(drop_loop)

    def at_most(loop):
        return loop.upper <= loop.lower + loop.step

    broken = one_trip(at_most)
    assert broken.status == "refuted" and len(str(broken.program).splitlines()) < 15
    assert one_trip(at_most, lambda loop: loop.lower < loop.upper).status == "tested"


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("scf.for", lambda op, at: op.counter, "scope"),
        ("arith.addi", lambda op, at: at.op("arith.constant 1 : i32"), "i32"),
        ("arith.addi", lambda op, at: 1 // 0, "ZeroDivisionError"),
        pytest.param("arith.addi", lambda op, at: at.copy(op), "settle", marks=pytest.mark.slow),
    ],
)
def test_a_mistake_names_the_pattern_its_line_and_the_op(name, body, cause):
    @al.pattern(name, repeat=True)
    def mine(op, at):
        return body(op, at)

    with pytest.raises(al.Error, match=cause) as raised:
        al.rewrite(SUM, [mine])
    assert all(word in str(raised.value) for word in ("mine", "line", name))


def test_a_check_writes_the_ops_that_a_pattern_looks_for():
    @al.pattern("scf.for")
    def reduce_strength(loop, at):  # It forgets that the factor may change from trip to trip.
        squares = [op for op in loop.body if op.operands == [loop.counter] * 2]
        if not squares or squares[0].name != "arith.muli":
            return None
        swap = {squares[0].result: at.op(f"arith.muli {loop.lower}, {loop.lower} : index")}
        return at.copy(loop, body=lambda *values: at.inline(loop, *values, replacing=swap))

    assert al.check(reduce_strength).status == "refuted"


def test_a_function_that_is_no_pattern_yet_is_told_so():
    with pytest.raises(al.Error, match=r"@al\.pattern"):
        al.check(lambda op, at: None)
