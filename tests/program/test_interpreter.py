import itertools
import math
import re

import numpy as np
import pytest
import sympy

import affine_lessons as al
from affine_lessons.mlir.dialects import arith
from fuzz import native_hash
from support.programs import constants, function, use


def run(body, *arguments, signature="%n: index", results="", **options):
    return al.run(al.parse(function(body, signature, results)), "f", *arguments, **options)


@pytest.mark.parametrize("name", arith.INTEGER_BINARY)
def test_integer_ops_compute_what_llvm_does(name):
    pairs = itertools.product(
        (-128, -7, -1, 0, 6, 7, 127), (1, 2, 7) if ".sh" in name else (-128, -2, 1, 3, 127)
    )
    lines = []
    for n, (a, b) in enumerate(pairs):
        lines += [f"%a{n} = arith.constant {a} : i8", f"%b{n} = arith.constant {b} : i8"]
        lines += [
            f"%r{n} = {name} %a{n}, %b{n} : i8",
            f"%w{n} = arith.index_cast %r{n} : i8 to index",
        ]
        lines.append(use(f"%w{n}"))
    program = al.parse(function("\n".join(lines), ""))
    ours, theirs = native_hash(program, program, [()])
    assert ours == theirs


def test_effects_are_recorded_in_order():
    body = f"""{constants(0)}
    memref.store %n, %m[%c0] : memref<2xindex>
    {use("%n")}
    "test.op"(%n, %c0) : (index, index) -> ()"""
    outcome = run(body, 5, [1, 2], signature="%n: index, %m: memref<2xindex>")
    assert list(map(repr, outcome.effects)) == [
        "store %m[0] = 5",
        "call @use(5)",
        "op test.op(5, 0)",
    ]
    assert outcome.memory == {"%m": [5, 2]}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("%r = affine.apply affine_map<()[s] -> (9 floordiv (s - 4))>()[%n]", "must be positive"),
        ("%r = arith.remsi %n, %c0 : index", "divides 1 by 0"),
        (
            "scf.for %i = %c0 to %n step %c0 {}\n%r = arith.addi %n, %n : index",
            "step must be positive",
        ),
        (
            "%m = memref.alloc() : memref<1xindex>\n%r = memref.load %m[%n] : memref<1xindex>",
            "outside",
        ),
        (
            "%m = memref.alloc() : memref<2xindex>\n%r = memref.load %m[%n] : memref<2xindex>",
            "before it is written",
        ),
        (
            f"{constants(2**63 - 1)}\n%r = arith.addi %c{2**63 - 1}, %n overflow<nsw> : index",
            "overflows",
        ),
    ],
)
def test_undefined_behaviour_is_reported_with_its_place(body, words):
    with pytest.raises(al.Undefined, match=words) as caught:
        run(f"{constants(0)}\n{body}\nreturn %r : index", 1, results="index")
    assert re.match(r"<text>:\d+:\d+: error: undefined behaviour", str(caught.value))


def test_poison_that_is_never_observed_is_harmless():
    body = """%big = arith.muli %a, %a overflow<nsw> : i8
    %no = arith.constant false
    %r = arith.select %no, %big, %a : i8
    return %r : i8"""
    assert run(body, 100, signature="%a: i8", results="i8").results == (100,)


def test_an_unknown_result_is_never_made_up():
    with pytest.raises(al.Error, match="is not known: it comes from tensor.rank"):
        run("%r = tensor.rank %n : index\nreturn %r : index", 1, results="index")


def test_an_endless_loop_and_an_endless_recursion_stop():
    forever = (
        "%t = arith.constant true\nscf.while : () -> () { scf.condition(%t) } do { scf.yield }"
    )
    with pytest.raises(al.Error, match="never ends"):
        run(forever, 0)
    with pytest.raises(al.Error, match="limit of 1,000 steps"):
        run(forever.replace("do {", "do { func.call @use(%n) : (index) -> ()\n"), 0, max_steps=1000)
    with pytest.raises(al.Error, match="nest"):
        run("func.call @f(%n) : (index) -> ()", 0)


def test_a_huge_loop_over_a_huge_memref_stops_at_the_step_limit():
    body = f"""{constants(0, 1)}
    %m = memref.alloc(%n) : memref<?xindex>
    scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {{
      memref.store %i, %m[%j] : memref<?xindex>
    }}"""
    with pytest.raises(al.Error, match="steps"):
        run(body, 2**62, max_steps=1000)


def test_floats_round_to_their_own_width():
    body = "%s = arith.addf %a, %b : f32\n%q = arith.divf %a, %z : f32\nreturn %s, %q : f32, f32"
    outcome = run(body, 2.0**24, 1, 0, signature="%a: f32, %b: f32, %z: f32", results="f32, f32")
    assert outcome.results == (2.0**24, math.inf)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((1,), "is given 1"),
        ((300, [1]), "does not fit"),
        ((1.5, [1]), "is i8"),
        ((1, [1, 2]), "shape"),
    ],
)
def test_wrong_arguments_are_explained(arguments, words):
    with pytest.raises(al.Error, match=words):
        run("", *arguments, signature="%a: i8, %m: memref<1xi8>")


def test_watch_sees_each_op_with_its_result():
    sizes = []
    body = """affine.for %i = 0 to %n step 4 {
      %s = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%n]
    }"""
    run(
        body,
        10,
        watch=lambda visit: visit.op.name == "affine.min" and sizes.append(visit.values["%s"]),
    )
    assert sizes == [4, 4, 2]


def test_one_meaning_serves_integers_grids_and_sympy():
    expr = al.parse("d0 floordiv s0 * 100 + d0 ceildiv s0 * 10 + d0 mod s0")
    assert al.evaluate(expr, d0=-7, s0=2) == -400 - 30 + 1
    assert al.evaluate(expr, d0=np.array([-7, 7]), s0=np.array([2, 2])).tolist() == [-429, 341]
    d0, s0 = sympy.symbols("d0 s0", integer=True)
    assert al.to_sympy(expr).subs({d0: -7, s0: 2}).doit() == -429
    with pytest.raises(al.Undefined):
        al.evaluate(expr, d0=1, s0=np.array([1, 0]))


def test_a_counter_that_never_starts_cannot_overflow():
    program = """func.func @f(%n: index, %m: index) {
      affine.parallel (%i, %j) = (0, 0) to (symbol(%n), symbol(%m)) step (1, 2) { }
      return
    }"""
    assert al.run(program, "f", 0, 2**63 - 1).results == ()
    with pytest.raises(al.Undefined, match="the counter would pass"):
        al.run(program, "f", 1, 2**63 - 1)
