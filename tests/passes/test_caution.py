"""Where a rewrite that looks right is wrong, or is right and yet refused by MLIR."""

import pytest

import affine_lessons as al
from support import mlir
from support.programs import assert_same_behaviour, constants, function, use


def counting(step, test="slt", bound="%n", type_="index", flag="", body=""):
    return f"""%r = scf.while (%i = %start) : ({type_}) -> {type_} {{
      %go = arith.cmpi {test}, %i, {bound} : {type_}
      scf.condition(%go) %i : {type_}
    }} do {{
    ^bb0(%j: {type_}):
      {body}
      %next = arith.addi %j, {step} {flag} : {type_}
      scf.yield %next : {type_}
    }}"""


@pytest.mark.parametrize(
    ("around", "is_narrow"),
    [
        ("module attributes {my.tile = {index = 16}}", False),
        ('module attributes {note = "<index = 16>"}', False),
        ("module attributes {dlti.dl_spec = #dlti.dl_spec<index = 8 : i32>}", True),
        (
            "#l = #dlti.dl_spec<#dlti.dl_entry<index, 32>>\nmodule attributes {dlti.dl_spec = #l}",
            True,
        ),
    ],
)
def test_only_a_data_layout_narrows_index(around, is_narrow):
    body = f"{constants(0, 1, type_='i64')}\nscf.for %i = %c0 to %n step %c1 : i64 {{ }}"
    program = al.parse(f"{around} {{\n{function(body, '%n: i64')}\n}}")
    assert bool(al.raise_affine(program).declined) == is_narrow


POISON = {
    "a shift": "%p = arith.shli %c1, %k : index",
    "nsw on index": "%p = arith.addi %n, %k overflow<nsw> : index",
    "a shift to the right": "%p = index.shru %n, %k",
    "nuw on index": "%p = arith.subi %n, %k overflow<nuw> : index",
    "exact": "%p = arith.divsi %k, %c2 exact : index",
    "disjoint": "%p = affine.linearize_index disjoint [%n, %k] by (4) : index",
    "a float": "%f = arith.constant 1.0e30 : f32\n%w = arith.fptosi %f : f32 to i64\n"
    "%p = arith.index_cast %w : i64 to index",
    "a new cell": "%a = memref.alloca() : memref<index>\n%p = memref.load %a[] : memref<index>",
    "a cell": "%s = index.shl %c1, %k\nmemref.store %s, %cell[] : memref<index>\n"
    "%p = memref.load %cell[] : memref<index>",
    "a loop": "%p = scf.for %t = %c1 to %c2 step %c1 iter_args(%x = %c1) -> (index) {\n"
    "%s = index.shl %x, %k\nscf.yield %s : index }",
    "a call": "%p = func.call @power(%k) : (index) -> index",
}
SAFE = {
    "a fixed shift": "%p = arith.shli %k, %c2 : index",
    "nsw that is kept": "%h = arith.shrsi %n, %c1 : index\n"
    "%p = arith.addi %h, %c2 overflow<nsw> : index",
    "the caller's cell": "%p = memref.load %cell[] : memref<index>",
}


@pytest.mark.parametrize("kind", [*POISON, *SAFE])
def test_a_step_that_may_be_poison_is_not_given_to_a_for_loop(kind):
    step = f"{(POISON | SAFE)[kind]}\n%step = arith.maxsi %p, %c1 : index"
    body = f"{constants(1, 2)}\n{step}\n{counting('%step', flag='overflow<nsw>')}"
    text = function(body, "%start: index, %n: index, %k: index, %cell: memref<index>")
    power = "\nfunc.func @power(%k: index) -> index { %p = index.shl %k, %k\nreturn %p : index }"
    result = al.uplift_while(al.parse(text + power))
    assert ["poison" in each.reason for each in result.declined] == [True] * (kind in POISON)


@pytest.mark.parametrize(
    ("up", "down", "amount"),
    [
        ("shli", "shrsi", 56),
        ("shli", "shrsi", 8),
        ("shli", "divsi", 0),
        ("muli", "floordivsi", 2**32),
    ],
)
def test_index_is_not_taken_to_fit_where_it_is_meant_to_wrap(up, down, amount):
    first, second = (amount, amount) if amount else (48, 2**48)
    body = f"""%c = arith.constant {first} : index
    %d = arith.constant {second} : index
    %high = arith.{up} %n, %c : index
    %low = arith.{down} %high, %d : index
    %m = affine.min affine_map<()[s0, s1] -> (s0, s1)>()[%n, %low]
    {use("%m")}"""
    program = al.parse(function(body))
    for each in (al.fold_min, al.simplify):
        assert len(each(program).program.walk("affine.min")[0].operands) == 2
    assert not al.fold_min(program, assume="0 <= %n < 100").program.walk("affine.min")


def test_a_small_shift_is_still_a_product():
    body = f"""{constants(0, 3, 8)}
    %end = arith.shli %n, %c3 : index
    scf.for %i = %c0 to %end step %c8 {{
      %m = affine.min affine_map<(d0)[s0] -> (8, s0 - d0)>(%i)[%end]
      {use("%m")}
    }}"""
    assert not al.fold_min(al.parse(function(body))).program.walk("affine.min")


@pytest.mark.parametrize(("type_", "last"), [("i32", 2**31 - 1), ("index", 2**63 - 1)])
def test_a_loop_that_only_a_call_can_end_stays(type_, last):
    loop = counting("%c1", "sle", f"%c{last}", type_, "overflow<nsw>", use("%n"))
    body = f"{constants(1, last, type_=type_)}\n{loop}"
    result = al.uplift_while(al.parse(function(body, f"%start: {type_}, %n: index")))
    assert "never fails" in result.declined[0].reason


@pytest.mark.parametrize(
    ("test", "flag"), [("sle", "nsw"), ("slt", "nsw"), ("ule", "nuw"), ("sge", "nsw")]
)
def test_the_trips_before_an_overflow_still_run_since_a_call_need_not_return(test, flag):
    step, last = (-3, -128) if test == "sge" else (3, -1 if flag == "nuw" else 127)
    body = f"%w = arith.index_cast %j : i8 to index\n{use('%w')}"
    loop = counting("%step", test, "%n", "i8", f"overflow<{flag}>", body)
    text = f"%step = arith.constant {step} : i8\n{loop}\nreturn %r : i8"
    program = al.parse(function(text, "%start: i8, %n: i8", "i8"))
    uplifted = al.uplift_while(program).program
    assert not uplifted.walk("scf.while") and mlir.opt(str(uplifted))
    calls = [each.values[0] for each in al.run(uplifted, "f", last - 7 * step // 3, last).effects]
    assert calls == [last - k * step // 3 for k in (7, 4, 1)]
    pairs = [(a, b) for a in range(-128, 128, 31) for b in range(-128, 128, 29)]
    assert assert_same_behaviour(program, uplifted, pairs) > 40


@pytest.mark.parametrize(
    "step",
    ["arith.subi %c4, %c4 : index", "arith.minsi %c0, %c4 : index", "index.add %c0, %c0",
     "affine.min affine_map<()[s0] -> (s0 - 6, 4)>()[%c4]"],
)  # fmt: skip
def test_a_step_of_scf_parallel_never_becomes_a_constant_below_one(step):
    body = f"""{constants(0, 4)}
    %step = {step}
    scf.if %never {{ scf.parallel (%i) = (%c0) to (%n) step (%step) {{ {use("%i")} }} }}"""
    program = al.parse(function(body, "%n: index, %never: i1"))
    mlir.opt_each([program, al.simplify(program).program, al.fold_min(program).program])


@pytest.mark.parametrize("fixed", ["math.absi %n : index", "vector.vscale", "index.add %n, %n"])
@pytest.mark.parametrize("result", ["s0 * 2", "s0 * s0"])
def test_what_may_become_a_dim_does_not_stay_in_a_symbols_place(fixed, result):
    body = f"""{constants(0, 1)}
    scf.for %j = %c0 to %n step %c1 {{
      %x = {fixed}
      %t = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%j, %x)
      %u = affine.apply affine_map<()[s0] -> ({result})>()[%t]
      {use("%u")}
    }}"""
    program = al.parse(function(body))
    raised = al.raise_affine(program).program
    assert raised.walk("affine.for") and mlir.opt_each(
        [program, raised, al.simplify(raised).program]
    )


@pytest.mark.parametrize(
    "user",
    [
        f"scf.forall (%i) in (%m) {{ {use('%i')} }}",
        f"scf.index_switch %m default {{ {use('%n')}\nscf.yield }}",
    ],
)
@pytest.mark.parametrize("value", ["arith.addi %n, %n : index", "arith.minsi %n, %n : index"])
def test_a_value_from_a_later_block_stays_alive(user, value):
    text = function(f"cf.br ^def\n^use:\n{user}\nreturn\n^def:\n%m = {value}\ncf.br ^use\n^end:")
    program = al.parse(text)
    mlir.opt_each([text, al.simplify(program).program, al.fold_min(program).program])


@pytest.mark.parametrize("where", ["%n", "%early", "%late"])
def test_an_assumption_holds_in_every_block_that_its_value_reaches(where):
    body = f"""cf.br ^early
    ^early:
      %early = arith.muli %n, %n : index
      cf.br ^late
    ^loop:
      {counting(where, bound="%early", flag="overflow<nsw>")}
      return
    ^late:
      %late = arith.muli %n, %start : index
      cf.br ^loop
    ^end:"""
    program = al.parse(function(body, "%start: index, %n: index"))
    assert al.uplift_while(program).declined
    uplifted = al.uplift_while(program, assume=f"{where} > 0").program
    assert not uplifted.walk("scf.while") and mlir.opt(str(uplifted))


def test_an_assumption_in_one_arm_says_nothing_in_the_other():
    body = f"""cf.cond_br %c, ^one, ^other
    ^one:
      %less = arith.subi %n, %start : index
      return
    ^other:
      %m = affine.min affine_map<()[s0, s1] -> (s0, s1)>()[%n, %start]
      {use("%m")}"""
    program = al.parse(function(body, "%start: index, %n: index, %c: i1"))
    assert not al.fold_min(program, assume="%less > 0").steps


def test_two_sizes_that_are_asked_under_one_name_stay_two():
    kind = "memref<?x?xf32>"
    asked = "".join(f"scf.if %c {{ %dim = memref.dim %a, %c{k} : {kind} }}\n" for k in (0, 1))
    body = f"""{constants(0, 1)}\n{asked}
    %rows = memref.dim %a, %c0 : {kind}
    %columns = memref.dim %a, %c1 : {kind}
    %m = affine.min affine_map<()[s0, s1] -> (s0, s1)>()[%rows, %columns]
    {use("%m")}"""
    assert not al.fold_min(al.parse(function(body, f"%a: {kind}, %c: i1"))).steps


@pytest.mark.parametrize(
    "user",
    [
        "%t = arith.cmpi slt, %n, %last : index\nscf.if %t { }",
        "%t = arith.cmpi eq, %last, %n : index\nscf.if %t { }",
        "%m = arith.minsi %last, %k : index\n%t = arith.cmpi slt, %n, %m : index\nscf.if %t { }",
        "scf.for %i = %n to %last step %k { }",
    ],
)
def test_nothing_is_subtracted_from_a_sentinel_unless_that_fits(user):
    body = f"%last = arith.constant {2**63 - 1} : index\n{user}"
    program = al.parse(function(body, "%n: index, %k: index"))
    assert "may not fit index" in al.raise_affine(program).declined[0].reason
    assert not al.raise_affine(program, assume="%n >= 0").declined


@pytest.mark.parametrize("result", ["d1 mod 8", "d1 mod 8 + d0 * 0"])
def test_a_promise_counts_only_for_what_uses_its_value(result):
    body = f"""%l = affine.linearize_index disjoint [%n, %j] by (8) : index
    %r = affine.apply affine_map<(d0, d1) -> ({result})>(%l, %j)
    {use("%r")}"""
    assert "mod 8" in str(al.simplify(al.parse(function(body, "%n: index, %j: index"))).program)


NSW = "overflow<nsw>"


def counting_by(value):
    """A while loop that makes no trip survives a step that is poison. An `scf.for` does not."""
    return f"""%start = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %step = arith.maxsi {value}, %one : i32
    {counting("%step", type_="i32", flag=NSW)}"""


LOADED = "%p = memref.load %A[] : memref<i32>\n" + counting_by("%p")
FRESH = "%T = memref.alloca() : memref<i32>\n"
POISONED = {
    "a copy": f"{FRESH} memref.copy %T, %A : memref<i32> to memref<i32>\n{LOADED}",
    "a chosen memref": f"{FRESH} %B = arith.select %g, %T, %A : memref<i32>\n"
    + LOADED.replace("%A", "%B"),
    "a cell of another type": f"""%x = arith.extsi %n : i32 to i64
    %y = arith.muli %x, %w {NSW} : i64
    memref.store %y, %W[] : memref<i64>
    {LOADED}""",
    "an unknown op": f"""%y = arith.addi %n, %n {NSW} : i32
    linalg.fill ins(%y : i32) outs(%A : memref<i32>)
    {LOADED}""",
    "the trip before": f"""{constants(0, 1, 2)}
    %ten = arith.constant 10 : i32
    %last = scf.for %trip = %c0 to %c2 step %c1 iter_args(%p = %ten) -> i32 {{
      %v = func.call @next() : () -> i32
      %following = arith.addi %v, %ten {NSW} : i32
      %is_small = arith.cmpi slt, %v, %ten : i32
      scf.if %is_small {{ {counting_by("%p")} }}
      scf.yield %following : i32
    }}""",
}
ARGUMENTS = "%n: i32, %w: i64, %g: i1, %A: memref<i32>, %W: memref<i64>"


@pytest.mark.parametrize("name", POISONED)
def test_poison_is_followed_to_a_step(name):
    program = "func.func private @next() -> i32\n" + function(POISONED[name], ARGUMENTS)
    assert "may be poison" in al.uplift_while(program).declined[0].reason


def test_a_cell_that_nothing_writes_is_no_poison():
    assert al.uplift_while(function(LOADED, ARGUMENTS)).steps


@pytest.mark.parametrize(("mark", "is_uplifted"), [("", True), (NSW, False)])
def test_a_callee_may_be_handed_poison(mark, is_uplifted):
    callee = f"func.func private @g(%p: i32, %n: i32) {{ {counting_by('%p')}\nreturn }}\n"
    body = f"%p = arith.addi %n, %n {mark} : i32\nfunc.call @g(%p, %n) : (i32, i32) -> ()"
    assert bool(al.uplift_while(callee + function(body, "%n: i32")).steps) == is_uplifted


INSIDE_UNKNOWN_OPS = [
    """%r:2 = affine.delinearize_index %n into (4, 8) : index, index
    %x = affine.apply affine_map<(d0) -> (d0)>(%r#1)
    affine.prefetch %A[%r#0, %x], read, locality<3>, data : memref<?x?xindex>""",
    f"""{constants(0, 1)}
    scf.for %i = %c0 to %n step %c1 {{
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                 threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {{
        %x = arith.addi %i, %c0 : index
        affine.store %x, %A[0, symbol(%x)] : memref<?x?xindex>
        gpu.terminator
      }}
    }}""",
]


@pytest.mark.parametrize("body", INSIDE_UNKNOWN_OPS)
def test_what_is_simplified_around_an_unknown_op_can_be_read_again(body, need):
    need("mlir-opt-22")
    result = al.simplify(function(body, "%n: index, %A: memref<?x?xindex>"))
    assert result.steps and al.parse(str(result.program)) == result.program
    assert mlir.opt(str(result.program))


def test_a_promise_that_is_never_kept_stops_no_pass():
    body = f"""%minus = arith.constant -3 : index
    affine.for %i = 0 to %n {{
      %x = arith.subi %i, %minus overflow<nuw> : index
      %y = affine.min affine_map<(d0) -> (d0, 4)>(%x)
      {use("%i")}
    }}"""
    for each in (al.simplify, al.fold_min):
        assert al.check(each(function(body))).status == "proved"


@pytest.mark.parametrize(("assume", "is_uplifted"), [("%n >= %step", False), ("%step > 0", True)])
def test_what_is_assumed_inside_a_loop_stays_there(assume, is_uplifted):
    loop = counting("%step", flag=NSW, body="%step = arith.constant 4 : index")
    result = al.uplift_while(function(loop, "%start: index, %n: index"), assume=assume)
    assert bool(result.steps) == is_uplifted


def test_no_reduction_is_cut_down_to_64_bits():
    body = f"""{constants(0, 1)}
    %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {{
      scf.reduce(%i : index) {{
      ^bb0(%a: index, %b: index):
        %both = arith.addi %a, %b : index
        scf.reduce.return %both : index
      }}
    }}"""
    layout = "module attributes {dlti.dl_spec = #dlti.dl_spec<index = 128 : i64>}"
    (refusal,) = al.raise_affine(f"{layout} {{ {function(body)} }}").declined
    assert "index is wider" in refusal.reason
