from itertools import product

import pytest

import affine_lessons as al
from affine_lessons.history import accesses
from affine_lessons.history.accesses import Touch

SHIFTED_SIZE = 9  # Leaves two cells round the counters' range, so that a shift stays inside.
MATRIX = accesses.numbered(SHIFTED_SIZE)


def shifted_nest(di, dj, step=1):
    """`A[i, j] = A[i + di, j + dj]` for i and j from 2 to 6. The loop over j has this step."""
    outer, inner = ["scf.for %i = %lb to %ub step %one", "scf.for %j = %lb to %ub step %step"]
    matrix = f"memref<{SHIFTED_SIZE}x{SHIFTED_SIZE}xi32>"
    numbers = {"one": 1, "lb": 2, "ub": SHIFTED_SIZE - 2, "step": step, "di": di, "dj": dj}
    constants = "\n".join(f"%{name} = arith.constant {n} : index" for name, n in numbers.items())
    return al.parse(f"""
        func.func @shift(%A: {matrix}) {{
          {constants}
          {outer} {{
            {inner} {{
              %row = arith.addi %i, %di : index
              %column = arith.addi %j, %dj : index
              %value = memref.load %A[%row, %column] : {matrix}
              memref.store %value, %A[%i, %j] : {matrix}
            }}
          }}
          return
        }}""")


def test_a_trace_has_each_access_in_order():
    trace = accesses.touches(shifted_nest(-1, 2), ["%i", "%j"], MATRIX)
    assert trace[:2] == [Touch((2, 2), ("%A", (1, 4)), False), Touch((2, 2), ("%A", (2, 2)), True)]
    assert len(trace) == 2 * 25


def test_a_conflict_needs_a_write_and_two_iterations():
    cell = ("%A", (0,))
    reads = [Touch((0,), cell, False), Touch((1,), cell, False)]
    assert accesses.conflicts(reads) == []
    assert accesses.conflicts([*reads, Touch((1,), cell, True)]) == [((0,), (1,))]


@pytest.mark.parametrize(("di", "dj", "step"), list(product(range(-2, 3), range(-2, 3), (1, 2))))
def test_the_dependence_test_agrees_with_the_real_accesses(di, dj, step):
    nest = shifted_nest(di, dj, step)
    pairs = accesses.conflicts(accesses.touches(nest, ["%i", "%j"], MATRIX))
    outer, inner = al.dependences(al.raise_affine(nest).program)
    for depth, verdict in enumerate((outer, inner)):
        carried = [pair for pair in pairs if accesses.carrier(*pair) == depth]
        assert verdict.status == ("carries" if carried else "parallel")
        if carried:
            assert (tuple(verdict.first.values()), tuple(verdict.second.values())) in carried
