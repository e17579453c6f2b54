"""Every fact holds on every run."""

import itertools

import pytest

import affine_lessons as al
from affine_lessons.mlir import types
from affine_lessons.mlir.dialects import arith
from support.facts import check_run, claims, holds_on_every_run
from support.programs import function


def test_the_facts_of_generated_programs_hold():
    assert sum(map(holds_on_every_run, range(40))) > 600


@pytest.mark.parametrize(
    "name", arith.INTEGER_BINARY + [f"arith.cmpi {p}," for p in ("ult", "sge", "ne")]
)
def test_each_row_is_read_rightly_at_the_edges_of_a_type(name):
    """With both operands unknown, and with each of them a constant."""
    edges = (-8, -7, -4, -1, 0, 1, 3, 7)
    pairs = [
        ("%a", "%b"),
        *(pair for k in (-4, -1, 1, 2, 3) for pair in (("%a", f"%c{k}"), (f"%c{k}", "%b"))),
    ]
    lines = [f"%c{k} = arith.constant {k} : i4" for k in (-4, -1, 1, 2, 3)]
    checked = 0
    for a, b in pairs:
        module = al.parse(
            function("\n".join([*lines, f"%r = {name} {a}, {b} : i4"]), "%a: i4, %b: i4")
        )
        said = dict(list(claims(module).items())[-1:])
        points = itertools.product(edges if a == "%a" else [0], edges if b == "%b" else [0])
        checked += sum(check_run(module, said, point) for point in points)
    assert checked > 50


def test_a_false_fact_would_be_noticed(monkeypatch):
    monkeypatch.setattr(types, "signed_range", lambda bits: (0, 1 << bits))
    module = al.parse(function("%r = arith.extsi %a : i8 to i16", "%a: i8"))
    said = claims(module)
    monkeypatch.undo()
    with pytest.raises(AssertionError):
        check_run(module, said, [-3])
