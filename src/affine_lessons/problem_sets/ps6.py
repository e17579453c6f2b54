"""Problem set 6."""

from collections.abc import Callable
from itertools import product
from math import trunc

from affine_lessons.problem_sets import task
from affine_lessons.problem_sets.draw import DIVISORS, SIZES, VALUES, Draw

TITLE = "Reordering loops, and reviewing a patch"
MOTTO = "A new order must make each trip, once, and no other, and keep conflicting trips in order."
NEEDS = ("0", "1", "8")


def handover(draw: Draw) -> task.Task:
    n = draw.name(SIZES)
    start, step, factor = draw.number(1, 30), draw.number(2, 9), draw.number(2, 8)
    group = step * factor
    return task.formula(
        "handover",
        "find where an unrolled loop stops",
        f"""
        The loop `for i in range({start}, {n}, {step})` is unrolled by {factor}. The main loop does the
        trips in whole groups of {factor}, and a second loop does any that are left. Give an affine
        expression in `{n}` for the counter at which the second loop starts, whenever `{n} >= {start}`.
        """,
        given=[
            f"""
            def first_left_over({n}):
                i = {start}
                while len(range(i, {n}, {step})) >= {factor}:
                    i += {group}
                return i
            """
        ],
        real="first_left_over",
        model=f"{start} + ((({n} - {start}) ceildiv {step}) floordiv {factor}) * {group}",
        examples=[start + group, start + 3 * group + step],
        kinds={
            "The step divides the distance": f"range({start}, {start + 5 * group}, {step})",
            "The step leaves a remainder": f"[k for k in range({start}, {start + 90}) if (k - {start}) % {step}]",
        },
    )


def may_swap(draw: Draw) -> task.Task:
    a, b = draw.name((("a", "b"), ("p", "q"), ("u", "v"), ("di", "dj"), ("dy", "dx"), ("r", "c")))
    up, left = draw.number(2, 60), draw.number(2, 60)
    down, across = f"{a} - {up}", f"{b} + {left}"
    return task.condition(
        "may_swap",
        "state the missing condition",
        f"""
        Each trip of this nest reads one cell and writes another. The array has room on every side.

        ```python
        for i in range(rows):
            for j in range(columns):
                A[i, j] = 2 * A[i + {down}, j + {across}] + 1
        ```

        A patch swaps the two loops. Both `{a}` and `{b}` are any integers. For which is the swap right,
        whatever `rows`, `columns` and the array's contents are?
        """,
        given=f'''
            def swap_is_right({a}, {b}):
                """Do both orders leave the same array? The nest is large enough to tell."""
                down, across = {down}, {across}
                trips = list(itertools.product(range(abs(down) + 2), range(abs(across) + 2)))

                def final(order):
                    cells = {{}}
                    for i, j in order:
                        cells[i, j] = 2 * cells.get((i + down, j + across), 0) + 1
                    return cells

                return final(trips) == final(sorted(trips, key=lambda trip: trip[::-1]))
        ''',
        judge="swap_is_right",
        model=f"{down} <= 0 and {across} <= 0 or {down} >= 0 and {across} >= 0",
        near_miss=f"{down} <= 0 and {across} <= 0",
        examples=[(up - 1, -left - 1), (up - 2, -left), (up - 1, -left + 1)],
        grid=f"""
            near = [*range(-3, 4), -20, 20]
            grid = [({up} + down, -{left} + across) for down in near for across in near]
        """,
        kinds={
            "The cell read is in an earlier row, or this one": f"{a} <= {up}",
            "It is in a later row, or this one": f"{a} >= {up}",
            "It is next to the cell written": f"max(abs({down}), abs({across})) <= 1",
        },
    )


def strips(draw: Draw) -> task.Task:
    m = draw.name(SIZES)
    tile = draw.number(3, 7)
    top = draw.number(1, 4)
    side = draw.number(2, 6)
    weight = draw.number(2, 30)
    head = f"""func.func @sweep(%A: memref<?x?xi32>, %rows: index, %{m}: index) {{
              %weight = arith.constant {weight} : i32"""
    body = """%above = affine.load %A[%i - 1, %j] : memref<?x?xi32>
                    %beside = affine.load %A[%i, %j - 1] : memref<?x?xi32>
                    %scaled = arith.muli %above, %weight : i32
                    %sum = arith.addi %scaled, %beside : i32
                    affine.store %sum, %A[%i, %j] : memref<?x?xi32>"""
    shallower = body.replace("\n  ", "\n")

    def write(
        strip: int = side,
        row: int = top,
        first: str = "d0",
        ends: str = f"d0 + {tile}, s0",
        stop: str = "s0",
    ) -> str:
        return f"""
            {head}
              affine.for %strip = {strip} to affine_map<()[s0] -> ({stop})>()[%{m}] step {tile} {{
                affine.for %i = {row} to %rows {{
                  affine.for %j = affine_map<(d0) -> ({first})>(%strip)
                      to min affine_map<(d0)[s0] -> ({ends})>(%strip)[%{m}] {{
                    {body}
                  }}
                }}
              }}
              return
            }}
        """

    def sizes(widths: object) -> str:
        return f"[(rows, {side} + k) for rows in ({top + 2}, {top + 3}) for k in {widths}]"

    whole = [(top + 2, side + 2 * tile), (top + 3, side + 3 * tile)]
    return task.mend_program(
        draw,
        "strips",
        "mend a tiling",
        f"""
        A patch tiles the inner loop of this nest by {tile}, and moves the loop over tiles to the
        outside. So the result finishes one strip of {tile} columns before it starts the next. The
        answer cell holds it. It should keep that order, and leave the array as the original does for
        all sizes. A lower bound may be a map too, and a bound written `to min` is the least of its
        map's results.
        """,
        original=f"""
            {head}
              affine.for %i = {top} to %rows {{
                affine.for %j = {side} to %{m} {{
                  {shallower}
                }}
              }}
              return
            }}
        """,
        trial=f"""
            def try_strips(rows, {m}):
                array = [[i * 7 + j * j for j in range({m} + {tile})] for i in range(rows + 1)]
                stored = marks.same_memory(strips_original, strips, array, rows, {m})
                order = [(j - {side}) // {tile} for i, j in stored]
                return order == sorted(order)
        """,
        write=write,
        loud=[{"strip": side - 1}, {"row": top + 1}, {"first": "d0 + 1"}],
        quiet=[
            ({"ends": f"d0 + {tile}, s0 + 1"}, whole),
            ({"stop": f"s0 - {tile - 1}"}, whole),
            ({"stop": "s0 - 1"}, [*whole, (top + 2, side + tile + 2)]),
        ],
        kinds={
            "Whole strips": sizes((2 * tile, 4 * tile)),
            "A last strip of one column": sizes((tile + 1, 3 * tile + 1)),
            "A wider last strip": sizes(f"range({tile + 2}, {2 * tile})"),
        },
    )


def new_trip(draw: Draw) -> task.Task:
    start, lanes = draw.number(1, 60), draw.number(2, 12)
    old, lane, point = draw.pick(
        (f"p * {lanes} + lane", f"inside % {lanes}", f"inside // {lanes}"),
        ("lane * t + p", "inside // t", "inside % t"),
    )
    return task.function(
        "new_trip",
        "show that every trip is reached",
        f"""
        A patch turns `for i in range({start}, n)` into this nest, where the tile size `t` is positive:

        ```python
        for base in range({start}, n, t * {lanes}):
            for lane in range({lanes}):
                for p in range(t):
                    i = base + {old}
                    if i < n:
                        work(i)
        ```

        To show that it skips no trip, name the new trip that does each old one. Write `new_trip`,
        which takes `i` and `t` as expressions, and returns expressions for `(base, lane, p)`. Each of
        the three earns points by itself; return `None` for one that you cannot find.
        """,
        given=f"""
            def try_new_trip(counter, i, t):
                bases = range({start}, i + 1, t * {lanes})
                trips = itertools.product(bases, range({lanes}), range(t))
                real = next((base, lane, p) for base, lane, p in trips if base + {old} == i)
                place = ["base", "lane", "p"].index(counter)
                answer = grading.call(new_trip, al.Dim("i"), al.Sym("t"))[place]
                if answer is None:
                    return False
                yours = al.evaluate(grading.expression(answer), i=i, t=t)
                grading.require(yours == real[place], f"{{answer}} gives {{yours}}, not {{real[place]}}.")
                return True
        """,
        model=f"""
            def new_trip(i, t):
                inside = (i - {start}) % (t * {lanes})
                return i - inside, {lane}, {point}
        """,
        slip=("return i - inside", f"return i - {start} - inside"),
        examples=[(counter, start + 5 * lanes + 1, 2) for counter in ("base", "lane", "p")],
        setup=f"trips = list(itertools.product(range({start}, {start + 11 * lanes}, {lanes + 1}), [1, 2, 5]))",
        kinds={
            f"The counter {name}": f'[("{name}", *trip) for trip in trips]'
            for name in ("base", "lane", "p")
        },
    )


def order_proof(draw: Draw) -> task.Task:
    t, x = draw.name(DIVISORS), draw.name(VALUES)
    start, tiles, more = draw.number(1, 60), draw.number(2, 9), draw.number(1, 30)
    later = f"{x} + {tiles}*{t} + {more}"
    return task.proof(
        "order_proof",
        "prove that a tiling keeps order",
        f"""
        A loop from {start} is tiled by `{t}`, and its old counter `{x}` is point `p` of tile `k`. First
        show that `{x}` tells its tile, so that no trip is made twice. Then take a trip `j` that depends
        on it, and show that `j` lies at least {tiles} tiles later.
        """,
        given=f"0 <= p < {t}, {x} == {start} + {t}*k + p, j == {later}",
        claims=[f"({x} - {start}) floordiv {t} == k", f"(j - {start}) floordiv {t} >= k + {tiles}"],
        steps=[
            f"""
            1. {x} - {start} == {t}*k + p  by algebra
            2. ({x} - {start}) floordiv {t} == k  by quotient from 1
            """,
            f"""
            let q, r = divide(j - {start}, {t})
            3. {t}*(q - k - {tiles - 1}) > 0  by algebra
            4. q - k - {tiles - 1} > 0  by cancel from 3
            5. q >= k + {tiles}  by round from 4
            """,
        ],
    )


def pattern_breaker(draw: Draw) -> task.Task:
    n = draw.name(SIZES)
    factor, least = draw.number(3, 13), draw.number(3, 90) * 10
    patches: list[tuple[str, str, Callable[[int, int], int], str]] = [
        (
            "(*ub - *lb) / *step",
            "math.trunc((ub - lb) / step)",
            lambda distance, step: trunc(distance / step),
            "The quotient is rounded down, so a last, partial step is not counted. That goes wrong "
            "whenever the step does not divide the distance.",
        ),
        (
            "(*ub - *lb) / *step + 1",
            "math.trunc((ub - lb) / step) + 1",
            lambda distance, step: trunc(distance / step) + 1,
            "Adding 1 rounds up only if there is a remainder. It counts a trip too many whenever the "
            "step divides the distance.",
        ),
    ]
    in_c, in_python, counts, cause = draw.pick(*patches)
    lb, ub, step = draw.witness(
        (lb, ub, step)
        for lb, ub, step in product([0], range(least, least + 30), range(2, 9))
        if counts(ub - lb, step) % factor == 0 and len(range(lb, ub, step)) % factor
    )
    real = len(range(lb, ub, step))
    return task.review(
        "pattern_breaker",
        "break a C++ pattern",
        f"""
        This pattern unrolls a loop by {factor}, and leaves out the loop for left-over trips when it
        finds that there are none. Each trip of the unrolled loop does {factor} of the old ones.
        `*lb` is the number that `lb` holds.

        ```cpp
        LogicalResult matchAndRewrite(scf::ForOp loop, PatternRewriter &rewriter) const override {{
          std::optional<int64_t> lb = getConstantIntValue(loop.getLowerBound());
          std::optional<int64_t> ub = getConstantIntValue(loop.getUpperBound());
          std::optional<int64_t> step = getConstantIntValue(loop.getStep());
          if (!lb || !ub || !step || *lb >= *ub)
            return rewriter.notifyMatchFailure(loop, "needs constant bounds, and a trip");
          int64_t {n} = {in_c};
          if ({n} % {factor} != 0)
            return rewriter.notifyMatchFailure(loop, "some trips would be left over");
          // Keeps both bounds, multiplies the step, and copies the body.
          unrollInPlace(rewriter, loop, /*factor=*/{factor});
          return success();
        }}
        ```

        Give `(lb, ub, step)` on which it fires and changes the number of times that the body runs.
        Keep `ub` from {least} to {least + 29}.
        """,
        given=f"""
            def bodies_run(lb, ub, step):
                grading.require({least} <= ub <= {least + 29}, "Keep ub in its range.")
                grading.require(abs(lb) <= 10**6 and step >= 1, "Keep lb modest, and step positive.")
                fires = lb < ub and ({in_python}) % {factor} == 0
                grading.require(fires, "The pattern does not fire, so it does no harm.")
                return len(range(lb, ub, step)), {factor} * len(range(lb, ub, step * {factor}))
        """,
        both="bodies_run",
        witness=(lb, ub, step),
        written=f"""
            From {lb} to {ub} in steps of {step}, the body runs {real} times, but the pattern counts
            {counts(ub - lb, step)} and fires, and then the body runs
            {factor * len(range(lb, ub, step * factor))} times. {cause} Could you count with a division
            that rounds up, `(*ub - *lb + *step - 1) / *step`? Please add this loop as a FileCheck test
            that expects the step to stay {step}.
        """,
    )


TASKS = (handover, may_swap, strips, new_trip, order_proof, pattern_breaker)
