"""Fusion shrinks a buffer and computes some of its cells twice. The loops are too long to run."""

import pytest

import affine_lessons as al
from support import pairs

ROW = "memref<?xf32>"
HEAD = f"func.func @f(%A: {ROW} {{llvm.noalias}}, %B: {ROW}) {{"
STENCIL = f"""{HEAD}
  %t = memref.alloc() : memref<9000xf32>
  affine.for %i = 0 to 9000 {{
    %a = affine.load %A[%i] : {ROW}
    %x = arith.mulf %a, %a : f32
    affine.store %x, %t[%i] : memref<9000xf32>
  }}
  affine.for %j = 5 to 8000 {{
    %l = affine.load %t[%j] : memref<9000xf32>
    %r = affine.load %t[%j + 2] : memref<9000xf32>
    %s = arith.subf %l, %r : f32
    affine.store %s, %B[%j] : {ROW}
  }}
  return
}}"""
FUSED = f"""{HEAD}
  %t = memref.alloc() : memref<3xf32>
  affine.for %j = 5 to 8000 {{
    affine.for %k = 0 to 3 {{
      %a = affine.load %A[%j + %k] : {ROW}
      %x = arith.mulf %a, %a : f32
      affine.store %x, %t[%k] : memref<3xf32>
    }}
    %l = affine.load %t[0] : memref<3xf32>
    %r = affine.load %t[2] : memref<3xf32>
    %s = arith.subf %l, %r : f32
    affine.store %s, %B[%j] : {ROW}
  }}
  return
}}"""
SLIPS = [
    ("0 to 3 {", "0 to 2 {"),
    ("0 to 3 {", "1 to 3 {"),
    ("%t[%k]", "%t[2 - %k]"),
    ("%t[%k]", "%t[0]"),
    ("%t[2]", "%t[1]"),
    ("%j + %k", "%j + %k + 1"),
    ("affine.for %j = 5 to 8000", "affine.parallel (%j) = (5) to (8000)"),
]


def test_a_window_on_a_buffer_is_proved():
    assert "by instances" in al.check(STENCIL, FUSED).detail


@pytest.mark.parametrize(("right", "wrong"), SLIPS)
def test_a_slip_in_the_window_gets_no_proof(right, wrong):
    assert not pairs.has_proof(STENCIL, FUSED.replace(right, wrong))


def calls(outer, inner, operands=""):
    kinds = "index" if operands else ""
    return f"""func.func private @g({kinds})
    func.func @f(%m: index, %n: index) {{
      affine.for {outer} {{ affine.for {inner} {{
        func.call @g({operands}) : ({kinds}) -> ()
      }} }}
      return
    }}"""


ROWS, COLUMNS = "%i = 0 to %m", "%j = 0 to %n"


def test_calls_that_are_alike_may_change_places():
    assert pairs.has_proof(calls(ROWS, COLUMNS), calls(COLUMNS, ROWS))
    assert not pairs.has_proof(calls(ROWS, COLUMNS, "%i"), calls(COLUMNS, ROWS, "%i"))
    assert not pairs.has_proof(calls(ROWS, COLUMNS), calls(ROWS, "%j = 0 to %m"))


@pytest.mark.parametrize(("cell", "is_right"), [("%i * 4 + %j", True), ("%i + %j * 2", False)])
def test_a_reshape_lists_the_same_cells_row_by_row(cell, is_right):
    def load(line):
        head = "func.func @f(%A: memref<8xi32>, %i: index, %j: index) -> i32 {"
        return f"{head}\n{line}\nreturn %r : i32\n}}"

    shaped = """%v = memref.expand_shape %A [[0, 1]] output_shape [2, 4]
        : memref<8xi32> into memref<2x4xi32>
      %r = affine.load %v[%i, %j] : memref<2x4xi32>"""
    flat = f"%r = affine.load %A[{cell}] : memref<8xi32>"
    assert pairs.status(load(shaped), load(flat)) == ("proved" if is_right else "refuted")


def with_scratch(outer, inner, is_argument, start="affine.store %zero, %t[0] : memref<1xf32>"):
    grid, cell = "memref<?x?xf32>", "memref<1xf32>"
    given = f", %t: {cell} {{llvm.noalias}}" * is_argument
    return f"""func.func @f(%A: {grid}, %m: index, %n: index{given}) {{
      {f"%t = memref.alloca() : {cell}" * (not is_argument)}
      %zero = arith.constant 0.0 : f32
      affine.for {outer} {{ affine.for {inner} {{
        {start}
        %a = affine.load %A[%i, %j] : {grid}
        %old = affine.load %t[0] : {cell}
        %new = arith.addf %old, %a : f32
        affine.store %new, %t[0] : {cell}
        affine.store %new, %A[%i, %j] : {grid}
      }} }}
      return
    }}"""


@pytest.mark.parametrize("is_argument", [False, True])
def test_trips_may_change_places_only_if_each_starts_its_scratch_afresh(is_argument):
    orders = (ROWS, COLUMNS), (COLUMNS, ROWS)
    assert pairs.has_proof(*(with_scratch(*order, is_argument) for order in orders))
    assert not pairs.has_proof(*(with_scratch(*order, is_argument, "") for order in orders))


@pytest.mark.parametrize("is_argument", [False, True])
def test_the_caller_sees_which_trip_used_its_scratch_last(is_argument):
    forwards = with_scratch(ROWS, "%j = 0 to 100000", is_argument)
    backwards = forwards.replace("%i, %j]", "%i, 99999 - %j]")
    assert pairs.has_proof(forwards, backwards) != is_argument


SWEEP = """func.func @f(%n: index, %m: memref<11xi32>) {
  LOOP {
    %first = affine.load %m[CELL] : memref<11xi32>
    affine.for %j = 0 to %n {
      %x = affine.load %m[%i] : memref<11xi32>
      %y = arith.addi %x, %x : i32
      affine.store %y, %m[%i] : memref<11xi32>
    }
  }
  return
}"""


@pytest.mark.parametrize(("cell", "status"), [("%i", "proved"), ("%i + 1", "refuted")])
def test_an_unused_load_may_become_parallel_only_if_no_other_trip_writes_its_cell(cell, status):
    loops = "affine.for %i = 0 to 10", "affine.parallel (%i) = (0) to (10)"
    pair = [SWEEP.replace("LOOP", loop).replace("CELL", cell) for loop in loops]
    assert al.check(*pair).status == status
