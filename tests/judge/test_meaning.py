"""What "right" means by default: machine arithmetic, shared memory, and programs that stop."""

import pytest

import affine_lessons as al
from affine_lessons.judge import functions
from affine_lessons.judge.proving import Proof
from support import mlir, pairs, verdicts
from support.programs import constants, function, use

BOTH = ["no-overflow", "no-alias"]
ROW = "memref<8xi32>"
STOP = "func.func private @stop()\n"


def returning(body, arguments="%a: index"):
    return function(f"{constants(0, 1, 3, 8)}\n{body}\nreturn %r : index", arguments, "index")


def apply(expr, name="%r"):
    return f"{name} = affine.apply affine_map<(a) -> ({expr})>(%a)"


def on_rows(body, marks="", second=ROW):
    return STOP + function(
        f"{constants(0, 1, 3, 8)}\n{body}",
        f"%p: {ROW} {marks}, %q: {second}, %v: i32, %n: index, %on: i1",
    )


def counting(body, loop="scf.for %i = %c0 to %n step %c1"):
    return on_rows(f"{loop} {{\n{body}\n}}")


SAME = returning("%r = arith.maxsi %a, %a : index")
STORE, CALL = f"memref.store %v, %p[%i] : {ROW}", "func.call @stop() : () -> ()"
DIVIDE = "%d = arith.divui %c8, %n : index"
GUARD = f"%past = arith.cmpi sge, %i, %c8 : index\nscf.if %past {{\n{CALL}\n}}"
SPIN = "scf.while : () -> () { scf.condition(%on) } do { scf.yield }"
COPY = f"%x = affine.load %q[%i] : {ROW}\naffine.store %x, %p[%i] : {ROW}"
NEVER_FREED = f"%no = arith.constant false\nscf.if %no {{ memref.dealloc %q : {ROW} }}\n"
PUT = f"affine.store %v, %p[{{}}] : {ROW}\n"
RARELY = (
    f"{constants(424242)}\n%is = arith.cmpi eq, %n, %c424242 : index\nscf.if %is {{{{\n{{}}\n}}}}\n"
)
WRONG = {
    "one operand of a subscript": [
        on_rows(
            f"%k = arith.addi %n, %c1 : index\naffine.store %v, %p[%n + %k - {last} * 2] : {ROW}"
        )
        for last in ("%n", "%k")
    ],
    "a guard that stops the program": [counting(f"{GUARD}\n{STORE}"), counting(STORE)],
    "a division above a call": [on_rows(f"{CALL}\n{DIVIDE}"), on_rows(f"{DIVIDE}\n{CALL}")],
    "a division above a loop of calls": [
        on_rows(f"affine.for %i = 0 to 3 {{\n{CALL}\n{DIVIDE}\n}}"),
        on_rows(f"{DIVIDE}\naffine.for %i = 0 to 3 {{\n{CALL}\n}}"),
    ],
    "a division above a loop that may not end": [
        on_rows(
            f"{SPIN}\n%z = arith.select %on, %c0, %c1 : index\n%d = arith.divui %c8, %z : index"
        ),
        on_rows(
            f"%z = arith.select %on, %c0, %c1 : index\n%d = arith.divui %c8, %z : index\n{SPIN}"
        ),
    ],
    "an endless loop is dropped": [on_rows(f"{SPIN}\n{CALL}"), on_rows(CALL)],
    "an endless loop is added": [on_rows(PUT.format(0)), on_rows(PUT.format(0) + SPIN)],
    "a dead map that overflows": [
        SAME,
        returning(f"{apply(f'a * {2**62}', '%dead')}\n%r = arith.minsi %a, %c8 : index"),
    ],
    "a map that is not chosen, and overflows": [
        SAME,
        returning(
            f"{apply(f'a * {2**62}', '%big')}\n%m = arith.minsi %a, %c8 : index\n"
            "%no = arith.constant false\n%r = arith.select %no, %big, %m : index"
        ),
    ],
    "a dividend that overflows": [SAME, returning(apply(f"(a * {2**40} + 1) floordiv {2**40}"))],
    "a product that wraps": [
        returning("%m = arith.muli %a, %c8 : index\n%r = arith.divsi %m, %c8 : index"),
        SAME,
    ],
    "a new counter that overflows": [
        on_rows(
            "%e = arith.addi %n, %c1 overflow<nsw> : index\n"
            f"scf.for %i = %n to %e step {step} {{\n{use('%i')}\n}}"
        )
        for step in ("%c1", "%c8")
    ],
    "an outer bound is gained": [
        returning(f"%r, %s = affine.delinearize_index %a into ({basis}) : index, index")
        for basis in ("8", "3, 8")
    ],
    "a copy runs backwards": [
        counting(COPY, "affine.for %i = 0 to 8"),
        counting(COPY.replace("%i", "7 - %i"), "affine.for %i = 0 to 8"),
    ],
    "a store that a call sees, beside a free that never runs": [
        on_rows(f"{NEVER_FREED}{RARELY.format(f'func.call @see(%p) : ({ROW}) -> ()')}"),
        on_rows(
            f"%was = affine.load %p[0] : {ROW}\n{PUT.format(0)}"
            f"{RARELY.format(f'func.call @see(%p) : ({ROW}) -> ()')}"
            f"affine.store %was, %p[0] : {ROW}"
        ),
    ],
}


def parsed(text):
    return al.parse(f"func.func private @see({ROW})\n{text}")


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_rewrite_is_not_proved_even_by_the_prover_alone(name):
    before, after = map(parsed, WRONG[name])
    assert not verdicts.is_proved(before, after)
    assert pairs.status(before, after) == "refuted"


TILES = "affine.for %t = 0 to %n step 4 {\naffine.for %i = affine_map<(t) -> (t)>(%t) to min "
TILES += "affine_map<(t)[n] -> (t + 4, n)>(%t)[%n]"
COUNT_UP = """%end = scf.while (%i = %c0) : (index) -> index {
  %go = arith.cmpi slt, %i, %n : index
  scf.condition(%go) %i : index
} do {
^bb0(%i: index):
  %next = arith.addi %i, %c1 : index
  scf.yield %next : index
}"""
RIGHT = {
    "a guarded loop is tiled": [
        counting(f"{GUARD}\n{STORE}", "affine.for %i = 0 to %n"),
        on_rows(f"{TILES} {{\n{GUARD}\n{STORE}\n}}\n}}"),
    ],
    "a division sinks below a call": [on_rows(f"{DIVIDE}\n{CALL}"), on_rows(f"{CALL}\n{DIVIDE}")],
    "an idle loop that ends is dropped": [on_rows(f"{COUNT_UP}\n{CALL}"), on_rows(CALL)],
    "a flag rules out the overflow": [
        returning(
            "%m = arith.muli %a, %c8 overflow<nsw> : index\n%r = arith.divsi %m, %c8 : index"
        ),
        SAME,
    ],
    "a mark rules out the overlap": [
        on_rows(f"affine.for %i = 0 to 8 {{\n{body}\n}}", "{llvm.noalias}")
        for body in (COPY, COPY.replace("%i", "7 - %i"))
    ],
    "a large map is simplified": [returning(apply(f"(a * {2**40}) floordiv {2**40}")), SAME],
    "an outer bound is lost": WRONG["an outer bound is gained"][::-1],
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_rewrite_is_proved_with_no_assumption(name):
    assert al.check(*RIGHT[name]).status == "proved"


@pytest.mark.parametrize(
    ("name", "word"),
    [("a product that wraps", "no-overflow"), ("a copy runs backwards", "no-alias")],
)
def test_a_refutation_names_the_assumption_that_lifts_it(name, word):
    assert str(al.check(*WRONG[name])).endswith(f"add --assume {word}.")
    assert al.check(*WRONG[name], assume=word).status == "proved"
    assert not al.check(*WRONG[name], assume=set(BOTH) - {word})


def test_no_assumption_is_offered_that_would_not_help():
    assert "--assume" not in str(al.check(*WRONG["a division above a call"]))
    always = returning(f"{constants(2**63 - 1)}\n%r = arith.addi %c{2**63 - 1}, %c3 : index")
    assert "gives no proof" in al.check(SAME, always).advice
    assert pairs.status(SAME, always, assume=BOTH) == "never defined"


def test_memrefs_of_two_types_may_overlap_too():
    floats = "memref<8xf32>"
    lines = [f"%x = affine.load %q[0] : {floats}\n", PUT.format(0)]
    end = f"affine.store %x, %q[1] : {floats}"
    verdict = al.check(*(on_rows("".join(x) + end, "", floats) for x in (lines, lines[::-1])))
    assert verdict.status == "tested" and "--assume no-alias" in verdict.advice


def test_a_proof_says_when_it_leaves_out_large_inputs():
    added = returning("%r = arith.addi %a, %c3 : index")
    assert "affine map overflows" in al.check(added, returning(apply("a + 3"))).detail
    assert al.check(added, returning("%r = arith.addi %c3, %a : index")).detail == "by z3"


LOCAL = f"%t = memref.alloca() : {ROW}\naffine.store %v, %t[0] : {ROW}"


@pytest.mark.parametrize(
    "text",
    [
        on_rows(LOCAL),
        counting(STORE, "scf.for %i = %c3 to %c1 step %c1"),
        counting(f"%z = arith.divui %c8, %c0 : index\n{STORE}"),
        returning("%t = memref.alloca() : memref<index>\n%r = affine.load %t[] : memref<index>"),
    ],
)
def test_a_proof_of_what_no_one_can_see_is_no_proof(text):
    for rewrite in (text, text.replace("return", "%u = arith.addi %c1, %c1 : index\nreturn")):
        verdict = al.check(text, rewrite)
        assert verdict.status == "tested" and verdict.detail.startswith("nothing that @f does")


@pytest.mark.parametrize("size", [8, 10**9])
def test_an_original_that_is_never_defined_proves_nothing(size):
    text = counting(STORE, f"affine.for %i = 0 to {size + 1}").replace("<8x", f"<{size}x")
    for rewrite in (text, text.replace(f"to {size + 1}", f"to {size + 2}")):
        assert pairs.status(text, rewrite) == "never defined"


def test_a_run_that_contradicts_a_proof_is_an_internal_error(monkeypatch):
    monkeypatch.setattr(functions, "prove", lambda *_: Proof("on trust", []))
    for name in ("a product that wraps", "a copy runs backwards"):
        with pytest.raises(al.Error, match="internal error"):
            al.check(*WRONG[name])


def test_a_private_function_whose_address_gets_out_is_judged_on_all_inputs():
    text = """func.func private @twice(%x: i8) -> i8 {{
      %y = arith.{} %x, %x : i8
      return %y : i8
    }}
    func.func @f() -> (i8, (i8) -> i8) {{
      %two = arith.constant 2 : i8
      %four = func.call @twice(%two) : (i8) -> i8
      %itself = func.constant @twice : (i8) -> i8
      return %four, %itself : i8, (i8) -> i8
    }}"""
    assert al.check(text.format("addi"), text.format("muli")).status == "refuted"


def test_an_id_means_something_else_inside_an_unknown_region():
    read, region = "%i = gpu.block_id y\n", '"my.launch"() ({{\n{}' + use("%i") + "\n}}) : () -> ()"
    before, after = function(region.format(read)), function(read + region.format(""))
    assert pairs.status(before, after) == "cannot tell"


def test_an_attribute_does_not_follow_its_op_to_other_values():
    load = "%x = affine.load %p[{}] {{alignment = 64}} : " + ROW + "\n" + PUT.format(5)
    assert al.check(on_rows(load.format(0)), on_rows(load.format(1))).status == "tested"


def test_a_check_that_runs_out_of_time_says_so():
    try:
        said = str(al.check(*RIGHT["a guarded loop is tiled"], timeout=1e-6))
    except al.Error as error:
        said = str(error)
    assert "the time limit" in said and "proved" not in said


def test_a_run_that_is_bound_to_be_too_long_is_refused_at_once():
    size = 10**7
    texts = [
        counting(STORE, f"affine.for %i = 0 to {end}").replace("<8x", f"<{size}x")
        for end in (size, size - 1)
    ]
    with pytest.raises(al.Error, match="a run would take about 20,000,0.. steps"):
        al.check(*texts)


def test_every_public_fault_is_caught():
    for name, (before, after, options, right) in pairs.every("faults", assume=[]).items():
        assert pairs.status(before, after, **options) in right, name


def test_an_unrolled_loop_may_share_memory():
    before = counting(COPY, "affine.for %i = 0 to %n")
    flag = "--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=4}))"
    assert al.check(before, mlir.opt(before, flag), assume="%n >= 0").status == "proved"
