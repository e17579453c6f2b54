"""`check` on programs: what it proves, what it refutes, and where it declines."""

import pytest

import affine_lessons as al
from support import mlir, nests, pairs, verdicts
from support.programs import PASSES, constants, function, random_program, use
from support.tilings import every_tiling

GRID = "memref<?x?xi32>"


def on_a_grid(loops, read="%i - 1, %j"):
    body = f"""%x = affine.load %g[{read}] : {GRID}
    %y = affine.load %g[%i, %j] : {GRID}
    %z = arith.addi %x, %y : i32
    affine.store %z, %g[%i, %j] : {GRID}"""
    head = "".join(f"affine.for {loop} {{\n" for loop in loops)
    return function(head + body + "}" * len(loops), f"%g: {GRID}, %n: index, %m: index")


ROWS, COLUMNS = "%i = 1 to %n", "%j = 0 to %m"
SAME = "affine_map<(d0) -> (d0)>"


def tiles(size, reach):
    upper = f"min affine_map<(d0)[s0] -> (d0 + {reach}, s0)>(%t)[%m]"
    return [f"%t = 0 to %m step {size}", ROWS, f"%j = {SAME}(%t) to {upper}"]


def test_the_order_of_stores_is_not_visible_unless_asked_for():
    before, after = on_a_grid([ROWS, COLUMNS]), on_a_grid([COLUMNS, ROWS])
    assert al.check(before, after).detail.startswith("by instances")
    assert al.check(before, after, same_order=True).status == "refuted"
    assert al.check(before, mlir.opt(before, "--lower-affine"), same_order=True).status == "proved"


@pytest.mark.parametrize(
    ("read", "loops", "words"),
    [
        ("%i - 1, %j", tiles(100, 99), "skips the store to %g[1, 99], on the original's trip"),
        ("%i - 1, %j", tiles(4, 5), "repeats the store to %g[1, 4]"),
        ("%i - 1, %j + 1", tiles(4, 4), "reorders the trips (%i = 1, %j = 4) and (%i = 2, %j = 3)"),
        ("%i, %j", ["%i = 0 to %n", COLUMNS], "%g[0, 0]"),
    ],
)
def test_a_refutation_names_the_trip(read, loops, words):
    verdict = al.check(on_a_grid([ROWS, COLUMNS], read), on_a_grid(loops, read))
    assert verdict.status == "refuted" and words in str(verdict)


def test_a_race_is_refuted_with_its_two_trips():
    before = on_a_grid([ROWS, COLUMNS])
    rows = before.replace(f"affine.for {ROWS}", "affine.parallel (%i) = (1) to (symbol(%n))")
    columns = before.replace(f"affine.for {COLUMNS}", "affine.parallel (%j) = (0) to (symbol(%m))")
    assert "the trip (%i = 1) writes %g[1, 0] and the trip (%i = 2) reads it" in str(
        al.check(before, rows)
    )
    assert al.check(before, columns).status == "proved"


def counting(loops, body, results=""):
    head = "".join(f"{loop} {{\n" for loop in loops)
    arguments = "%n: index, %t: index, %u: index, %a: memref<?xindex>"
    return function(f"{constants(0, 1)}\n{head}{body}{'}' * len(loops)}", arguments, results)


def test_calls_may_be_reordered_only_in_a_parallel_loop():
    forwards = counting(["scf.for %i = %c0 to %n step %c1"], use("%i"))
    anyhow = counting(["scf.forall (%i) in (%n)"], use("%i"))
    mirror = "%j = affine.apply affine_map<(d0)[s0] -> (s0 - 1 - d0)>(%i)[%n]\n"
    backwards = counting(["scf.for %i = %c0 to %n step %c1"], mirror + use("%j"))
    assert al.check(anyhow, forwards).status == al.check(anyhow, backwards).status == "proved"
    assert al.check(forwards, anyhow).status == al.check(forwards, backwards).status == "refuted"


def test_tiles_of_any_size_are_proved():
    store = "memref.store %i, %a[%i] : memref<?xindex>"
    inner = "%e = affine.min affine_map<(d0)[s0, s1] -> (d0 + s0, s1)>(%ii)[%t, %n]\n"
    inner += "scf.for %i = %ii to %e step %c1"
    before = counting(["scf.for %i = %c0 to %n step %c1"], store)
    after = counting(["scf.for %ii = %c0 to %n step %t", inner], store)
    assert al.check(before, after, assume="%t > 0").status == "proved"
    assert al.check(before, after).counterexample.inputs["%t"] == 0


SUM = """func.func @f(%n: index, %a: memref<?xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = affine.for %i = 0 to %n iter_args(%sum = %zero) -> f32 {
    %x = affine.load %a[%i] : memref<?xf32>
    %new = arith.addf %sum, %x : f32
    affine.yield %new : f32
  }
  return %r : f32
}"""


def test_a_sum_may_be_unrolled_but_not_reversed():
    unrolled = mlir.opt(SUM, nests.in_function("affine-loop-unroll{unroll-factor=3}"))
    assert al.check(SUM, unrolled, assume="%n >= 0").status == "proved"
    assert not al.check(SUM, SUM.replace("%a[%i]", "%a[symbol(%n) - 1 - %i]"))


def straight(body, type_="index"):
    numbers = constants(4, 7, 8, 63, type_=type_)
    return function(f"{numbers}\n{body}\nreturn %r : {type_}", f"%a: {type_}", type_)


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ("%r = arith.remui %a, %c8 : i8", "%r = arith.andi %a, %c7 : i8", "proved"),
        (
            "%x = arith.xori %a, %c63 : i8\n%r = arith.ori %x, %c63 : i8",
            "%x = arith.andi %a, %c63 : i8\n%y = arith.subi %a, %x : i8\n"
            "%r = arith.addi %y, %c63 : i8",
            "proved",
        ),
        (
            "%t = arith.trunci %a overflow<nsw> : i8 to i4\n%r = arith.extsi %t : i4 to i8",
            "%r = arith.ori %a, %a : i8",
            "proved",
        ),
        (
            "%m = memref.alloca() : memref<i8>\n%d = arith.addi %a, %a overflow<nsw> : i8\n"
            "memref.store %d, %m[] : memref<i8>\n%r = arith.ori %a, %a : i8",
            "%r = arith.minsi %a, %c63 : i8",
            "refuted",
        ),
    ],
)
@pytest.mark.parametrize("type_", ["i8", "i64"])
def test_bits_and_poison(before, after, status, type_):
    texts = [straight(text.replace("i8", type_), type_) for text in (before, after)]
    assert al.check(*texts).status == status


def test_a_failed_proof_finds_the_one_value_in_memory_that_matters():
    load = "%x = affine.load %m[2] : memref<4xi32>\n%odd = arith.constant 123456 : i32\n"
    pick = "%is = arith.cmpi eq, %x, %odd : i32\n%o = arith.xori %x, %x : i32\n"
    pick += "%r = arith.select %is, %o, %x : i32\nreturn %r : i32"
    texts = [function(load + end, "%m: memref<4xi32>", "i32") for end in ("return %x : i32", pick)]
    assert "say that %m[2] is 123456" in al.check(*texts).detail


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ('%r = "my.size"() : () -> index', '%r = "my.size"() {odd} : () -> index', "my.size"),
        (
            '%s = "my.size"() : () -> index\n%r = arith.maxsi %s, %c4 : index',
            '%r = "my.size"() : () -> index',
            "rests on my.size",
        ),
        ("%r = arith.addi %a, %a : index", "%r = arith.addi %a, %a {odd} : index", "'odd'"),
    ],
)
def test_it_does_not_judge_by_invented_values(before, after, words):
    with pytest.raises(al.Error, match=f"cannot tell.*{words}"):
        al.check(straight(before), straight(after))


def test_a_failed_proof_finds_an_input_on_which_a_long_loop_is_short():
    loop = f"{constants(-1, 4, 2, 0)}\nscf.for unsigned %i = %n to %c-1 step %c4 {{\n"
    calls = [function(loop + use(name) + "\n}") for name in ("%c2", "%c0")]
    # As unsigned numbers, these starts lie whole steps before the bound, so nothing wraps.
    assert al.check(*calls).counterexample.inputs["%n"] % 4 == 3


def test_a_fold_among_unknown_ops_is_proved():
    text = """func.func @f(%t: tensor<?xf32>, %n: index) -> tensor<?xf32> {
      %end = affine.apply affine_map<()[s0] -> (s0 * 4)>()[%n]
      %r = scf.forall (%i) = (0) to (%end) step (4) shared_outs(%o = %t) -> tensor<?xf32> {
        %size = affine.min affine_map<(d0)[s0] -> (4, s0 - d0)>(%i)[%end]
        %e = tensor.extract_slice %o[%i] [%size] [1] : tensor<?xf32> to tensor<?xf32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %e into %o[%i] [%size] [1] : tensor<?xf32> into tensor<?xf32>
        }
      }
      return %r : tensor<?xf32>
    }"""
    result = al.fold_min(al.parse(text))
    assert result.steps and al.check(result).status == "proved"
    with pytest.raises(al.Error, match="cannot tell"):
        al.check(text, text.replace("(4, s0", "(3, s0"))


def test_tested_says_how_far_it_got():
    squares = "%s = arith.addi %sum, %odd : index\n%o = arith.addi %odd, %c2 : index"
    loop = f"""{constants(0, 1, 2)}
    %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0, %odd = %c1) -> (index, index) {{
      {squares}
      scf.yield %s, %o : index, index
    }}
    return %r#0 : index"""
    product = "%r = arith.muli %n, %n : index\nreturn %r : index"
    verdict = al.check(*(function(f, results="index") for f in (loop, product)), assume="%n >= 0")
    assert verdict.status == "tested" and "with %n up to" in verdict.detail


@pytest.mark.slow
def test_our_own_passes_are_proved():
    texts = [text for _, text in every_tiling()][::13] + list(map(random_program, range(8)))
    results = [each(program) for program in map(al.parse, texts) for each in PASSES]
    found = [pairs.status(r.original, r.program) for r in results if r.original != r.program]
    assert set(found) <= {"proved", "tested", "never defined"}
    assert found.count("proved") >= 0.95 * (len(found) - found.count("never defined")) > 30


@pytest.mark.parametrize("is_damaged", [False, True])
@pytest.mark.slow
def test_verdicts_on_mlirs_loop_passes_agree_with_native_runs(is_damaged):
    found = [each for seed in range(14) if (each := verdicts.on_a_nest(seed, is_damaged))]
    assert len(found) >= 9 and not [each for each in found if each.is_false]
    right = [each.status for each in found if not each.differs]
    assert is_damaged or right.count("proved") >= 0.9 * len(right) > 4


@pytest.mark.slow
def test_verdicts_on_programs_with_a_slip_agree_with_native_runs():
    found = [each for seed in range(24) if (each := verdicts.on_a_program(seed))]
    assert {"proved", "refuted"} <= {each.status for each in found}
    assert not [each for each in found if each.is_false]


@pytest.mark.slow
def test_every_public_pair_gets_a_right_verdict():
    for name, (before, after, options, right) in pairs.every().items():
        assert pairs.status(before, after, **options) in right, name


@pytest.mark.parametrize(("kernel", "status"), [("gemm", "proved"), ("seidel-2d", "refuted")])
def test_mlirs_tiling_of_polybench(kernel, status):
    text = mlir.public_inputs(f"mlir-tests/polybench/{kernel}.mlir").read_text()
    assert al.check(text, mlir.opt(text, "--affine-loop-tile=tile-size=5")).status == status
