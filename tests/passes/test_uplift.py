import itertools

import numpy as np
import pytest

import affine_lessons as al
from affine_lessons.mlir import types
from fuzz import native_hash
from support import mlir
from support.programs import assert_same_behaviour, function, use

NSW = "overflow<nsw>"
PREDICATES = ["slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


def counting(predicate="slt", step=1, update="addi", type_="index", flag="", swap=False, body=""):
    """A loop from %from to %to. Its step is the argument %step if none is given."""
    stride = f"%step = arith.constant {step} : {type_}" if step is not None else ""
    text = f"""{stride}
    %r = scf.while (%i = %from) : ({type_}) -> {type_} {{
      %go = arith.cmpi {predicate}, {"%to, %i" if swap else "%i, %to"} : {type_}
      scf.condition(%go) %i : {type_}
    }} do {{
    ^bb0(%j: {type_}):
      {body}
      %next = arith.{update} %j, %step {flag} : {type_}
      scf.yield %next : {type_}
    }}
    return %r : {type_}"""
    names = ["%from", "%to"] + ["%step"] * (step is None)
    return al.parse(function(text, ", ".join(f"{name}: {type_}" for name in names), type_))


def uplifted(program, **options):
    result = al.uplift_while(program, **options)
    assert not result.program.walk("scf.while"), result.explain()
    return result.program


@pytest.mark.parametrize(
    ("lb", "ub", "step", "exit_value"), [(5, 5, 1, 5), (5, 3, 1, 5), (0, 10, 3, 12)]
)
def test_the_threads_three_rows(lb, ub, step, exit_value):
    assert al.run(uplifted(counting(step=step, flag=NSW)), "f", lb, ub).results == (exit_value,)


@pytest.mark.parametrize("predicate", PREDICATES[:4])
@pytest.mark.parametrize("update", ["addi", "subi"])
@pytest.mark.parametrize("swap", [False, True])
def test_each_direction_bound_and_operand_order(predicate, update, swap):
    sign = 1 if ((predicate[1] == "l") != swap) == (update == "addi") else -1
    inputs = list(itertools.product(range(-4, 6), repeat=2))
    loop = counting(predicate, 3 * sign, update, flag=NSW, swap=swap, body=use("%j"))
    assert assert_same_behaviour(loop, uplifted(loop), inputs) == len(inputs)
    symbolic = counting(predicate, None, update, swap=swap, body=use("%j"))
    program = uplifted(symbolic, assume=["no-overflow", "%step > 0" if sign > 0 else "%step < 0"])
    assert assert_same_behaviour(symbolic, program, [(*pair, 2 * sign) for pair in inputs])
    assert not al.uplift_while(counting(predicate, -3 * sign, update, swap=swap)).steps


def test_the_exit_value_is_right_where_the_span_overflows():
    loop = counting(step=2**61, flag=NSW)
    for pair in [(-(2**62) - 5, 2**62), (2**63 - 1, -(2**63))]:
        assert al.run(uplifted(loop), "f", *pair).results == al.run(loop, "f", *pair).results


def i8_loops():
    flags = ["", "overflow<nsw>", "overflow<nuw>"]
    for form in itertools.product(PREDICATES, (1, -1, 3, -40, 127, -128), ("addi", "subi"), flags):
        result = al.uplift_while(counting(*form[:3], "i8", form[3]))
        if result.steps:
            yield form, result.program


def simulate(predicate, step, update, flag):
    """The while loop on all 65,536 pairs of i8 bounds: exits, trips, and where it is defined."""
    counter, bound = (grid.ravel() for grid in np.mgrid[-128:128, -128:128])
    read = (lambda x: x % 256) if predicate[0] == "u" else (lambda x: x)
    test = {"lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal}[
        predicate[1:]
    ]
    sign, trips, defined = 1 if update == "addi" else -1, 0 * bound, np.ones(len(bound), bool)
    for _ in range(257):
        runs = test(read(counter), read(bound)) & defined
        if not runs.any():
            return counter, trips, defined
        exact = counter % 256 + sign * (step % 256) if "nuw" in flag else counter + sign * step
        fits = (exact >= 0) & (exact < 256) if "nuw" in flag else (exact >= -128) & (exact < 128)
        defined &= fits | ~runs | (not flag)
        counter, trips = np.where(runs, types.wrap(exact, 8), counter), trips + runs
    pytest.fail("a loop that can run for ever was uplifted")


def on_all_pairs(program):
    """The uplifted program on the same pairs, with each op written out again in NumPy."""
    entry = program.functions()["f"].body
    known = dict(
        zip(entry.arguments, (g.ravel() for g in np.mgrid[-128:128, -128:128]), strict=True)
    )
    ops = {"addi": np.add, "subi": np.subtract, "muli": np.multiply, "maxsi": np.maximum}
    ops |= {
        "maxui": lambda a, b: np.maximum(a % 256, b % 256),
        "ceildivui": lambda a, b: -(-(a % 256) // (b % 256)),
    }
    for op in entry.ops[:-1]:
        operands = [known[value] for value in op.operands]
        if op.name == "scf.for":
            lower, upper, step = (x % 256 if op.attributes["unsigned"] else x for x in operands)
            trips = np.maximum(0, -((lower - upper) // step))
            fits = lower + trips * step <= (255 if op.attributes["unsigned"] else 127)
        else:
            exact = ops[op.name[6:]](*operands) if operands else op.attributes["value"]
            known[op.result] = types.wrap(exact, 8)
    return known[entry.ops[-1].operands[0]], trips, fits


def test_on_i8_it_is_exact_for_every_pair_of_bounds_or_it_declines():
    loops = list(i8_loops())
    for form, program in loops:
        exits, trips, defined = simulate(*form)
        our_exits, our_trips, fits = on_all_pairs(program)
        assert ((our_exits == exits) & (our_trips == trips) & fits)[defined].all(), form
    assert len(loops) >= 50
    mlir.opt_each([program for _, program in loops])


@pytest.mark.parametrize(
    ("predicate", "update"), [("ult", "addi"), ("ugt", "subi"), ("sgt", "subi")]
)
def test_real_mlir_runs_the_uplifted_loop_through_the_same_counters(predicate, update):
    body = f"%wide = arith.index_cast %j : i8 to index\n{use('%wide')}"
    text = str(counting(predicate, 1, update, "i8", body=body))
    loop = al.parse(
        text.replace("-> i8 {\n  %step", "{\n  %step").replace(
            "return %r : i8", body.replace("%j", "%r") + "\nreturn"
        )
    )
    expected, found = native_hash(
        loop, uplifted(loop), itertools.product((-128, -3, 0, 100, 127), repeat=2)
    )
    assert expected == found != 0


def test_a_range_for_the_bound_rules_out_wrapping():
    loop = counting(step=40, type_="i8")
    assert "may wrap" in al.uplift_while(loop).declined[0].reason
    assert al.run(uplifted(loop, assume="%to <= 88"), "f", 0, 88).results == (120,)
    assert not al.uplift_while(loop, assume="%to <= 89").steps


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("slt", "ne", "'ne'"),
        ("arith.addi %j, %step", "arith.muli %j, %step", "not an arith.addi"),
        ("arith.addi %j, %step", "arith.subi %step, %j", "plus or minus"),
        ("arith.addi %j, %step", "arith.addi %j, %j", "may be changing"),
        (
            "%go = arith.cmpi slt, %i, %to",
            "%b = arith.subi %to, %i : index\n%go = arith.cmpi slt, %i, %b",
            "changing",
        ),
        ("%go =", use("%i") + "\n%go =", "runs before each test"),
    ],
)
def test_what_is_not_a_counting_loop_is_declined_with_its_reason(old, new, words):
    result = al.uplift_while(al.parse(str(counting()).replace(old, new)))
    assert result.program == result.original
    assert words in result.declined[0].reason


def test_an_unknown_sign_is_declined_with_the_assumption_that_would_help():
    assert "'%step > 0'" in al.uplift_while(counting(step=None)).declined[0].reason
    with pytest.raises(al.Error, match="contradicts"):
        al.uplift_while(counting(step=-3), assume="%step > 0")


def test_other_carried_values_may_be_forwarded_in_any_order():
    body = """%r:3 = scf.while (%sum = %n, %i = %from, %last = %n)
        : (index, index, index) -> (index, index, index) {
      %go = arith.cmpi sgt, %n, %i : index
      scf.condition(%go) %i, %last, %sum : index, index, index
    } do {
    ^bb0(%j: index, %previous: index, %total: index):
      %two = arith.constant 2 : index
      %more = arith.addi %total, %previous : index
      %next = arith.addi %two, %j overflow<nsw> : index
      scf.yield %more, %next, %j : index, index, index
    }
    return %r#0, %r#1, %r#2 : index, index, index"""
    loop = al.parse(function(body, "%from: index, %n: index", "index, index, index"))
    raised = al.raise_affine(uplifted(loop)).program
    assert raised.walk("affine.for")
    assert assert_same_behaviour(
        loop, al.parse(mlir.opt(str(raised))), itertools.product(range(-2, 8), repeat=2)
    )


CARRIES_ALL = """%r:3 = scf.while (%i = %from, %b = %to, %s = %step)
    : (index, index, index) -> (index, index, index) {
  %go = arith.cmpi slt, %i, %b : index
  scf.condition(%go) %s, %i, %b : index, index, index
} do {
^bb0(%by: index, %j: index, %bound: index):
  %next = arith.addi %j, %by overflow<nsw> : index
  scf.yield %next, {} : index, index, index
}
return %r#0, %r#1, %r#2 : index, index, index"""


def carries_all(yielded):
    body = CARRIES_ALL.replace("{}", yielded)
    return al.parse(function(body, "%from: index, %to: index, %step: index", "index, index, index"))


@pytest.mark.parametrize("yielded", ["%bound, %by", "%to, %step"])
def test_a_bound_and_a_step_may_be_carried_unchanged(yielded):
    loop = carries_all(yielded)
    program = al.parse(mlir.opt(str(uplifted(loop, assume="%step > 0"))))
    inputs = list(itertools.product(range(-2, 5), range(-2, 5), (1, 3)))
    assert assert_same_behaviour(loop, program, inputs) == len(inputs)


@pytest.mark.parametrize("yielded", ["%by, %bound", "%from, %by", "%bound, %j", "%next, %by"])
def test_a_carried_bound_or_step_that_changes_is_declined(yielded):
    result = al.uplift_while(carries_all(yielded), assume="%step > 0")
    assert not result.steps and "changing" in result.declined[0].reason


def test_a_step_that_is_positive_only_if_it_did_not_overflow_is_declined():
    step = """%one = arith.constant 1 : i8
    %least = arith.maxsi %to, %one : i8
    %step = arith.addi %least, %one overflow<nsw> : i8"""
    text = str(counting(type_="i8", flag="overflow<nsw>"))
    loop = al.parse(text.replace("%step = arith.constant 1 : i8", step))
    assert al.run(loop, "f", 127, 127).results == (127,)
    assert "poison" in al.uplift_while(loop).declined[0].reason


def test_a_new_value_never_takes_a_name_that_an_assumption_uses():
    other = "func.func @g(%span: index) { return }"
    program = uplifted(al.parse(f"{counting()}\n{other}"), assume="%span >= 8")
    assert str(program).count("%span:") == 1 and "%span =" not in str(program)
