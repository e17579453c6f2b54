from itertools import product

import pytest

import affine_lessons as al
from affine_lessons.course.workspace import notebooks
from affine_lessons.history.recorded import mlir_22
from affine_lessons.lessons.reordering import exercises, figures, trips
from support.notebooks import code_cells, read

NOTEBOOKS = [read(path) for name, path in notebooks().items() if "07_" in name]


def program(name):
    head = f"%%mlir {name}\n"
    (text,) = [
        c.source for book in NOTEBOOKS for c in code_cells(book) if c.source.startswith(head)
    ]
    return al.parse(text.removeprefix(head))


def tiled_with(stop=min, more=0, by_columns=False):
    def tiled(rows, columns, tile):
        corners = product(range(0, rows, tile), range(0, columns, tile))
        return [
            (i, j)
            for top, left in sorted(corners, key=lambda at: at[::-1] if by_columns else at)
            for i in range(top, stop(top + tile + more, rows))
            for j in range(left, stop(left + tile + more, columns))
        ]

    return tiled


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("turning", lambda o, arrows: [a for a in arrows[::-1] if a[1] in o[: o.index(a[0])]]),
        ("swapping", lambda directions: all(inner != ">" for _, inner in directions)),
        ("turning", lambda order, arrows: set(trips.turned_round(order, arrows))),
        ("turning", lambda order, arrows: list(map(list, trips.turned_round(order, arrows)))),
        ("tiling", tiled_with()),
        ("tiling", lambda *size: map(list, trips.tiled(*size))),
        ("culprits", [(3, 4), (2, 5)]),
        ("culprits", ([0, 5], [1, 4])),
        ("extra_trip", {"i": -7, "n": -5.0}),
        ("mending", lambda lb, ub, step: lb + max(0, ub - lb) // step * step),
        ("mending", lambda lb, ub, step: ub if ub < lb else ub - (ub - lb) % step),
    ],
)
def test_right_answers_in_other_spellings(name, answer):
    feedback = getattr(exercises, name).check(answer)
    assert feedback, feedback


@pytest.mark.parametrize(
    ("name", "answer", "said"),
    [
        ("turning", lambda o, xs: [x for x in xs if o.index(x[0]) < o.index(x[1])], "are kept"),
        ("turning", lambda _, arrows: [(a, b) for a, b in arrows if a > b], "their places"),
        ("swapping", lambda directions: ("<", ">") in directions, "when the swap is wrong"),
        ("turning", lambda *given: [x[::-1] for x in trips.turned_round(*given)], "as it was"),
        ("turning", lambda *given: trips.turned_round(*given) * 2, "should give"),
        ("swapping", lambda directions: ">" not in directions, "is a pair"),
        ("swapping", lambda directions: directions != [("<", ">")], "not alone"),
        ("tiling", tiled_with(by_columns=True), "Your tiled(4, 6, 2)"),
        ("tiling", tiled_with(stop=lambda end, _: end), "Your tiled(4, 6, 3)"),
        ("swapping", lambda directions: not directions, "does no harm"),
        ("swapping", lambda directions: all(a == "<" != b for a, b in directions), "should give"),
        ("tiling", tiled_with(stop=lambda end, _: end), "adds the trip (4, 0)"),
        ("tiling", tiled_with(more=1), "repeats"),
        ("tiling", tiled_with(more=-1), "skips the trip (0, 1)"),
        ("tiling", tiled_with(by_columns=True), "place 5 should go to (0, 2)"),
        ("tiling", lambda *size: [trips.tiled(*size)], "one flat list"),
        ("culprits", [(0, 2), (1, 1)], "in the tiles too"),
        ("culprits", [(0, 4), (1, 1)], "neither touches"),
        ("culprits", [(0, 0), (1, 1)], "no trip"),
        ("culprits", [3, 7], "Give two trips"),
        ("extra_trip", {"n": 11, "i": 9}, "the same calls"),
        ("extra_trip", {"n": -3, "i": -3}, "the same calls"),
        ("extra_trip", {"n": 0, "i": 1}, "second loop start"),
        ("mending", lambda lb, ub, step: ub - (ub - lb) % step, "adds the trip -3"),
        ("mending", lambda lb, ub, step: max(lb, ub - ub % step), "adds the trip 8"),
        ("mending", lambda lb, ub, step: ub, "is short"),
        ("mending", lambda lb, ub, step: lb, "is full"),
    ],
)
def test_wrong_answers_are_diagnosed(name, answer, said):
    feedback = getattr(exercises, name).check(answer)
    assert feedback.status == "wrong" and said in repr(feedback)


def test_a_proof_of_order_needs_the_multiplication():
    without = exercises.in_order.source.rsplit("\n", 1)[0]
    assert exercises.in_order.check(without).status == "wrong"


@pytest.mark.parametrize(("reads", "distance"), figures.DISTANCES.items())
def test_the_pictures_agree_with_the_engine(reads, distance):
    i, j = al.dependences(
        al.parse(f"""
        func.func @f(%A: memref<9x9xi32>) {{
          affine.for %i = 1 to 5 {{
            affine.for %j = 1 to 7 {{
              %x = affine.load %{reads.replace("][", ", %").replace("[", "[%")} : memref<9x9xi32>
              affine.store %x, %A[%i, %j] : memref<9x9xi32>
            }}
          }}
          return
        }}""")
    )
    assert ("round: 0 of" in figures.explore_swap(reads=distance).text) == bool(i.can_swap(j))
    assert ("round: 0 of" in figures.explore_tiles(reads=distance).text) == bool(i.can_tile(j))


def test_the_picture_of_the_sweeps_is_the_order_that_mlir_chose():
    smooth = program("smooth")
    tiled = mlir_22(smooth, "--affine-loop-tile=tile-size=2").program
    order = []

    def note(visit):
        if visit.op.name == "affine.store":
            order.append((visit.values["%arg3"], visit.values["%arg4"]))

    al.run(tiled, "smooth", [0] * 8, watch=note)
    assert order == figures.sweeps_in_tiles()
    assert al.check(smooth, tiled).status == "refuted"


def test_the_guard_that_the_feedback_offers_rescues_the_peeling():
    rest = program("rest")
    peeled = mlir_22(rest, "--scf-for-loop-peeling").program
    assert 'assume="n >= 1"' in repr(exercises.extra_trip.check({"n": 0, "i": -3}))
    assert al.check(rest, peeled, assume="n >= 1").status == "proved"


@pytest.mark.parametrize("n", range(-6, 12))
def test_the_judge_of_peeling_agrees_with_mlirs_program(n):
    rest = program("rest")
    peeled = mlir_22(rest, "--scf-for-loop-peeling").program
    differs = al.run(rest, "rest", n).effects != al.run(peeled, "rest", n).effects
    assert any(exercises.extra_trip.check({"n": n, "i": i}) for i in range(-9, 12)) == differs
