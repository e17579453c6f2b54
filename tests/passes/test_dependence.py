"""The dependence test, against the accesses that the interpreter really makes."""

import itertools
import random
from collections import Counter

import pytest

import affine_lessons as al
from affine_lessons.ir.ops import applied_maps
from support.programs import function, use

TYPE = "memref<?x?xindex>"


def nest(*statements, outer="0 to %n", inner="0 to %n"):
    body = "\n".join(
        [f"affine.for %i = {outer} {{", f"affine.for %j = {inner} {{", *statements, "} }"]
    )
    return al.parse(function(body, f"%n: index, %a: {TYPE}, %b: {TYPE}"))


def random_nest(rng):
    def subscript():
        i, j = (rng.choice((0, 0, 1, 1, 2, -1)) for _ in "ij")
        text = f"%i * {i} + %j * {j} + {rng.randint(16, 18)}"
        return rng.choice([text] * 6 + [f"({text}) floordiv 2", f"({text}) mod 3"])

    def cell():
        return f"{rng.choice(['%a', '%a', '%b'])}[{subscript()}, {subscript()}] : {TYPE}"

    store = f"affine.store %n, {cell()}"
    guarded = (
        f"affine.if affine_set<(i, j) : (i - j {rng.choice(['==', '>='])} 0)>(%i, %j) {{ {store} }}"
    )
    inner = rng.choice(["0 to %n", "0 to 6 step 2", "affine_map<(i) -> (i)>(%i) to %n"])
    outer = rng.choice(["0 to %n", "1 to %n step 3"])
    return nest(
        f"%v = affine.load {cell()}", rng.choice([store, store, guarded]), outer=outer, inner=inner
    )


def real_conflicts(program, n):
    """Each (earlier iteration, later iteration, cell) where one of the two accesses is a store."""
    touches = {}

    def watch(visit):
        if visit.op.name in ("affine.load", "affine.store"):
            ((found, operands),) = applied_maps(visit.op)
            point = {
                var.name: visit.values[v.name]
                for var, v in zip(found.inputs, operands, strict=True)
            }
            is_store = visit.op.name == "affine.store"
            cell = visit.op.operands[is_store].name, al.evaluate(found, **point)
            touches.setdefault(cell, []).append(
                ((visit.values["%i"], visit.values["%j"]), is_store)
            )

    al.run(program, "f", n, *[[[0] * (24 + 4 * max(n, 6))] * (24 + 4 * max(n, 6))] * 2, watch=watch)
    pairs = (
        (cell, a, b) for cell, seen in touches.items() for a, b in itertools.combinations(seen, 2)
    )
    return {(a[0], b[0], cell) for cell, a, b in pairs if a[0] != b[0] and (a[1] or b[1])}


def test_each_answer_agrees_with_the_interpreters_accesses():
    rng, answers = random.Random(0), Counter()
    for _ in range(100):
        program = random_nest(rng)
        conflicts = real_conflicts(program, 7)
        for level, answer in enumerate(al.dependences(program, assume="%n <= 8")):
            answers[answer.status] += 1
            if answer.status == "parallel":
                assert not [
                    1 for a, b, _ in conflicts if a[:level] == b[:level] and a[level] != b[level]
                ]
            if answer.status == "carries":
                first, second = tuple(answer.first.values()), tuple(answer.second.values())
                assert first[:level] == second[:level] and first[level] < second[level]
                assert (first, second, answer.cell) in real_conflicts(program, answer.symbols["%n"])
    assert min(answers["parallel"], answers["carries"]) > 40 and answers["cannot tell"] < 10


@pytest.mark.parametrize(
    ("statement", "statuses"),
    [
        (f"affine.store %n, %a[%i, %j] : {TYPE}", ["parallel", "parallel"]),
        (f"affine.store %n, %a[%i, 0] : {TYPE}", ["parallel", "carries"]),
        (f"affine.store %n, %a[%i * symbol(%n) + %j, 0] : {TYPE}", ["parallel", "parallel"]),
        (
            "%t = memref.alloca() : memref<index>\naffine.store %n, %t[] : memref<index>",
            ["parallel"] * 2,
        ),
        (
            "%s = affine.for %k = 0 to 2 iter_args(%x = %n) -> (index) { affine.yield %k : index }",
            ["parallel", "parallel", "carries"],
        ),
        (f"memref.store %n, %a[%i, %j] : {TYPE}", ["cannot tell"] * 2),
        (use("%i"), ["cannot tell"] * 2),
    ],
)
def test_typical_nests(statement, statuses):
    assert [answer.status for answer in al.dependences(nest(statement))] == statuses


def test_a_witness_never_rests_on_a_value_that_a_symbol_cannot_have():
    body = f"""%one = arith.constant 1 : index
    %odd = arith.ori %n, %one : index
    affine.for %i = 0 to 9 {{
      %v = affine.load %a[%i * 2, 0] : {TYPE}
      affine.store %v, %a[%i * 2 + symbol(%odd), 0] : {TYPE}
    }}"""
    (answer,) = al.dependences(al.parse(function(body, f"%n: index, %a: {TYPE}")))
    assert answer.status == "cannot tell"


def test_a_layout_may_put_two_subscripts_in_one_cell():
    halved = "memref<10xindex, affine_map<(d) -> (d floordiv 2)>>"
    body = f"affine.for %i = 0 to 10 {{ affine.store %i, %a[%i] : {halved} }}"
    assert al.dependences(al.parse(function(body, f"%a: {halved}")))[0].status == "cannot tell"
