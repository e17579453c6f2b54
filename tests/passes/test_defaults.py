"""Unless a program or its user says otherwise, `index` wraps and memref arguments may overlap."""

import pytest

import affine_lessons as al
from affine_lessons.passes.pipeline import in_turn
from support.programs import assert_same_behaviour, constants, function, use
from support.tilings import every_tiling

TOP = 2**63 - 1
NSW = "overflow<nsw>"
FLAG = "--assume no-overflow"


def tiles(size, mark=""):
    body = f"""{constants(0, size)}
    %end = arith.muli %n, %c{size} {mark} : index
    scf.for %i = %c0 to %end step %c{size} {{
      %m = affine.min affine_map<(i)[end] -> ({size}, end - i)>(%i)[%end]
      {use("%m")}
    }}"""
    return al.parse(function(body))


def test_a_product_that_wraps_need_not_be_a_multiple():
    result = al.fold_min(tiles(3))
    wraps_to_two = (2**64 + 2) // 3
    assert repr(al.run(result.program, "f", wraps_to_two).effects[0]) == "call @use(2)"
    assert NSW in result.declined[0].reason and FLAG in result.declined[0].reason


@pytest.mark.parametrize(
    ("size", "mark", "assume"),
    [(3, NSW, None), (3, "", "no-overflow"), (3, "", "0 <= %n < 1000"), (4, "", None)],
)
def test_tiles_fold_where_no_wrap_can_spoil_them(size, mark, assume):
    assert not al.fold_min(tiles(size, mark), assume=assume).program.walk("affine.min")


def test_most_unmarked_tilings_fold_and_all_do_if_nothing_overflows():
    def folded(assume):
        programs = (al.fold_min(text, assume=assume) for _, text in every_tiling(arith="arith"))
        return sum("%size = affine.m" not in str(each.program) for each in programs)

    assert folded(None) > 100 and folded("no-overflow") == 144


def test_no_assumption_is_offered_that_would_not_help():
    body = f"%m = affine.min affine_map<()[n] -> (n, 4)>()[%n]\n{use('%m')}"
    assert "assume" not in al.fold_min(function(body)).declined[0].reason


def test_the_words_reach_every_pass_and_its_result():
    words = iter(["no-alias", "%n > 0, no-overflow"])
    *_, last = in_turn([al.uplift_while, al.fold_min], tiles(3), words)
    assert last.assumed == ("%n > 0", "no-alias", "no-overflow") and last.steps
    assert str(al.simplify("d0 + d0 - d0", assume="no-overflow")) == "d0"


def test_simplify_keeps_a_test_for_overflow_and_says_why():
    body = f"""{constants(1)}
    %next = arith.addi %n, %c1 : index
    %wraps = arith.cmpi slt, %next, %n : index
    %back = arith.subi %next, %c1 : index
    return %wraps, %back : i1, index"""
    result = al.simplify(function(body, results="i1, index"))
    assert al.run(result.program, "f", TOP).results == (True, TOP)
    assert any(FLAG in each.reason for each in result.declined)


def test_simplify_writes_no_dividend_that_may_overflow():
    found = "affine_map<()[s0] -> ((s0 + s0 floordiv 5) floordiv 7)>"
    sources = {"%n: index": "index.add %n, %c0", "%n: i64": "arith.index_cast %n : i64 to index"}
    for arguments, source in sources.items():
        body = f"{constants(0)}\n%x = {source}\n%r = affine.apply {found}()[%x]\n{use('%r')}"
        simpler = str(al.simplify(function(body, arguments)).program)
        assert ("floordiv 7" in simpler) == ("i64" in arguments)


@pytest.mark.parametrize("assume", [None, "no-overflow"])
@pytest.mark.parametrize(
    "large", ["arith.shrui %n, %c1 : index", "arith.index_cast %w : i64 to index"]
)
def test_nothing_is_subtracted_from_a_value_that_is_large_on_small_inputs(large, assume):
    body = f"""{constants(1)}
    %h = {large}
    %t = arith.cmpi sle, %h, %n : index
    scf.if %t {{ {use("%n")} }}"""
    (refusal,) = al.raise_affine(function(body, "%n: index, %w: i64"), assume=assume).declined
    assert "may not fit index" in refusal.reason and FLAG not in refusal.reason


def test_the_mark_on_an_op_that_a_loop_does_not_use_says_nothing_of_its_bounds():
    body = f"""{constants(0, 2)}
    %s = arith.muli %a, %b {NSW} : index
    %ub = arith.muli %s, %c2 {NSW} : index
    %lb = arith.subi %c0, %ub {NSW} : index
    %unused = arith.subi %ub, %lb {NSW} : index
    scf.for %i = %lb to %ub step %s {{ {use("%i")} }}"""
    (refusal,) = al.raise_affine(function(body, "%a: index, %b: index")).declined
    assert "may not fit index" in refusal.reason


@pytest.mark.parametrize(
    ("write", "is_raised"),
    [
        ("", True),
        ("linalg.fill ins(%big : index) outs(%A : memref<2xindex>)", False),
        ("memref.store %wide, %B[%c0] : memref<2xi64>", False),
        ("memref.store %big, %A[%c0] : memref<2xindex>", False),
    ],
)
def test_a_cell_that_the_function_may_have_written_is_no_small_input(write, is_raised):
    body = f"""{constants(0)}
    %big = arith.constant {TOP} : index
    %wide = arith.constant {TOP} : i64
    {write}
    %x = memref.load %A[%c0] : memref<2xindex>
    %t = arith.cmpi sgt, %x, %n : index
    scf.if %t {{ {use("%x")} }}"""
    program = function(body, "%A: memref<2xindex>, %B: memref<2xi64>, %n: index")
    assert bool(al.raise_affine(program).program.walk("affine.if")) == is_raised


@pytest.mark.parametrize(("mark", "is_raised"), [("", False), (NSW, True)])
def test_a_sum_that_may_wrap_is_a_subscript_but_no_side_of_a_comparison(mark, is_raised):
    body = f"""{constants(0, 1, 4)}
    scf.for %i = %c0 to %c4 step %c1 {{
      %at = arith.addi %i, %n {mark} : index
      %t = arith.cmpi slt, %at, %m : index
      scf.if %t {{ {use("%i")} }}
      scf.for %j = %c0 to %k step %c1 {{ memref.store %i, %mem[%at] : memref<64xindex> }}
    }}"""
    program = al.parse(function(body, "%n: index, %m: index, %k: index, %mem: memref<64xindex>"))
    raised = al.raise_affine(program).program
    assert raised.walk("affine.store") and bool(raised.walk("affine.if")) == is_raised
    assert assert_same_behaviour(program, raised, [(TOP - 1, TOP, 0), (1, 3, 1)])


@pytest.mark.parametrize(("compared", "is_raised"), [("%i", False), ("%sum", True)])
def test_a_select_is_no_min_if_what_it_passes_over_may_be_poison(compared, is_raised):
    body = f"""{constants(0, 1, 4)}
    scf.for %i = %c0 to %c4 step %c1 {{
      %sum = arith.addi %i, %n {NSW} : index
      %room = affine.apply affine_map<()[n] -> (4 - n)>()[%n]
      %t = arith.cmpi slt, {compared}, {"%c4" if is_raised else "%room"} : index
      %end = arith.select %t, %sum, %c4 : index
      scf.for %j = %c0 to %end step %c1 {{ {use("%j")} }}
    }}"""
    program = al.parse(function(body))
    raised = al.raise_affine(program).program
    assert len(raised.walk("affine.for")) == 1 + is_raised
    assert assert_same_behaviour(program, raised, [(1,), (TOP,)])


def counting(step, mark=""):
    body = f"""{constants(step)}
    %r = scf.while (%i = %from) : (index) -> index {{
      %go = arith.cmpi slt, %i, %to : index
      scf.condition(%go) %i : index
    }} do {{
    ^bb0(%j: index):
      memref.store %j, %mem[%j] : memref<64xindex>
      %next = arith.addi %j, %c{step} {mark} : index
      scf.yield %next : index
    }}"""
    return al.parse(function(body, "%from: index, %to: index, %mem: memref<64xindex>"))


def test_a_counter_must_be_shown_not_to_wrap():
    assert FLAG in al.uplift_while(counting(2)).declined[0].reason
    assert FLAG in al.dependences(counting(2))[0].reason
    for program, assume in [
        (counting(1), None),
        (counting(2, NSW), None),
        (counting(2), "%to < 9"),
    ]:
        assert al.uplift_while(program, assume=assume).steps
        assert al.dependences(program, assume=assume)[0].status == "parallel"


def copying(first="", second=""):
    body = """affine.for %i = 0 to 8 { affine.for %j = 0 to 8 {
      %v = affine.load %a[%i, %j] : memref<8x8xf32>
      affine.store %v, %b[%i, %j] : memref<8x8xf32>
    } }"""
    return function(body, f"%a: memref<8x8xf32> {first}, %b: memref<8x8xf32> {second}")


def test_two_arguments_may_overlap():
    i, j = al.dependences(copying())
    for answer in (i, j, i.can_swap(j), i.can_tile(j)):
        assert answer.status == "cannot tell" and FLAG not in answer.reason
        assert "llvm.noalias" in answer.reason and "--assume no-alias" in answer.reason


@pytest.mark.parametrize(
    ("marks", "assume"),
    [(["{llvm.noalias}"], None), (["", "{llvm.noalias}"], None), ([], "no-alias")],
)
def test_one_mark_keeps_two_arguments_apart(marks, assume):
    i, j = al.dependences(copying(*marks), assume=assume)
    assert i.status == j.status == "parallel" and i.can_tile(j)


def test_a_subscript_that_wraps_may_meet_itself():
    body = f"""{constants(0, 1, 8, 2**62)}
    scf.for %i = %c0 to %c8 step %c1 {{
      %at = arith.muli %i, %c{2**62} : index
      %t = arith.cmpi eq, %at, %c0 : index
      scf.if %t {{ memref.store %i, %mem[%at] : memref<64xindex> }}
    }}"""
    assert al.dependences(function(body, "%mem: memref<64xindex>"))[0].status != "parallel"


EITHER = "n == 0 or x mod n == 0"


def test_a_divisor_is_positive_only_on_its_own_side_of_an_or():
    body = f"{constants(1)}\n%r = arith.minsi %n, %c1 : index\n{use('%r')}"
    program = function(body, "%x: index, %n: index")
    assert not al.fold_min(program, assume=EITHER).steps
    assert al.fold_min(program, assume="n == 1 or x mod n == 0").steps
    verdict = al.check("(n - 1) floordiv 8", "0", assume=f"n < 5, {EITHER}")
    assert verdict.counterexample.inputs["n"] == 0
    assert not al.verify(f"given {EITHER}\nclaim n > 0\n1. n > 0 by algebra")
    assert al.verify(f"given {EITHER}\nclaim n >= 0\n1. n >= 0 by algebra")


def test_work_that_would_not_end_soon_is_refused():
    with pytest.raises(al.Error, match="never finish"):
        al.rewrite("d0", [al.rule("grow", before="a", after="a + 0")])
    assert "at most" in al.verify("claim x == x\n" + "x == x by algebra\n" * 600).message
    loops = "".join(f"affine.for %i{k} = 0 to 4 {{" for k in range(12))
    body = f"{loops} affine.store %n, %a[%i0] : memref<4xindex> {'}' * 12}"
    first, *_, last = al.dependences(function(body, "%n: index, %a: memref<4xindex>"))
    assert first.status == "parallel" and "deep" in first.can_swap(last).reason


BRANCH = f"scf.if %t {{ {use('%n')} }}"
TOO_LARGE = {
    "a type wider than index": f"""
    %x = arith.extsi %w : i64 to i128
    %zero = arith.constant 0 : i128
    %twice = arith.addi %x, %x : i128
    %t = arith.cmpi sge, %twice, %zero : i128
    {BRANCH}""",
    "the argument of a later block": f"""
    %top = arith.constant {TOP} : index
    cf.br ^next(%top : index)
    ^next(%x: index):
    %t = arith.cmpi sle, %n, %x : index
    {BRANCH}""",
    "the size of a view": f"""{constants(0, 2**20)}
    %size = arith.muli %n, %c{2**20} : index
    %v = memref.reinterpret_cast %A to offset: [0], sizes: [%size], strides: [0]
        : memref<?xi8> to memref<?xi8, strided<[0]>>
    %d = memref.dim %v, %c0 : memref<?xi8, strided<[0]>>
    %x = arith.muli %d, %c{2**20} {NSW} : index
    %low = arith.constant {-(2**62)} : index
    %t = arith.cmpi sge, %x, %low : index
    {BRANCH}""",
    "what an unknown op computes": f"""
    %x, %carry = arith.addui_extended %n, %n : index, i1
    %t = arith.cmpi sle, %n, %x : index
    {BRANCH}""",
    "an unsigned counter": f"""
    %zero = arith.constant 0 : i64
    %step = arith.constant {2**62} : i64
    %end = arith.maxsi %w, %zero : i64
    scf.for unsigned %i = %zero to %end step %step : i64 {{ {use("%n")} }}""",
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_nothing_is_raised_that_may_not_fit_on_small_inputs(name):
    result = al.raise_affine(function(TOO_LARGE[name], "%n: index, %w: i64, %A: memref<?xi8>"))
    assert not result.steps and "fit" in result.declined[0].reason
