"""Problem set 1."""

from itertools import product

from affine_lessons.problem_sets import task
from affine_lessons.problem_sets.draw import BOUNDS, CALLEES, DIVISORS, SIZES, Draw

TITLE = "Folding a min"
MOTTO = "A min costs a little on every trip. Can this one go, and how would you know?"
NEEDS = ("0", "1")


def full_count(draw: Draw) -> task.Task:
    n = draw.name(SIZES)
    step, window, start = draw.number(3, 13), draw.number(14, 48), draw.number(1, 9)
    reach = start + window
    return task.formula(
        "full_count",
        "count the full windows",
        f"""
        A filter slides a window of {window} cells along an array, {step} cells at a time. Near the
        end, a min cuts the window short. The function counts the trips on which the window is full.

        Give an affine expression in `{n}` for what it returns whenever `{n} >= {reach}`.
        """,
        given=[
            f"""
            %%mlir sliding
            func.func @sliding(%{n}: index) -> index {{
              %c0 = arith.constant 0 : index
              %lb = arith.constant {start} : index
              %step = arith.constant {step} : index
              %full = scf.for %i = %lb to %{n} step %step iter_args(%sum = %c0) -> (index) {{
                %seen = affine.min affine_map<(d0)[s0] -> ({window}, s0 - d0)>(%i)[%{n}]
                %next = affine.apply affine_map<(d0, d1) -> (d0 + d1 floordiv {window})>(%sum, %seen)
                scf.yield %next : index
              }}
              return %full : index
            }}
            """,
            f"""
            def run_sliding({n}):
                return al.run(sliding, "sliding", {n}).results[0]
            """,
        ],
        real="run_sliding",
        model=f"({n} - {reach}) floordiv {step} + 1",
        examples=[reach + step, reach + 4 * step],
        kinds={
            "A window ends at the last cell": f"range({reach}, {reach + 20 * step}, {step})",
            "No window ends there": f"[k for k in range({reach}, 120) if (k - {reach}) % {step}]",
        },
    )


def in_line(draw: Draw) -> task.Task:
    (lb, _), step, header = draw.name(BOUNDS), draw.name(DIVISORS), draw.number(5, 199)
    return task.condition(
        "in_line",
        "state the missing condition",
        f"""
        Memory is fetched in lines of `line` cells. A loop starts its counter `i` at `{lb}`, and on
        each trip reads `{step}` cells from the address `i + {header}`, and adds `{step}` to `i`.
        A read must not cross from one line into the next, so its size is
        `min({step}, line - (i + {header}) mod line)`. A patch folds that to `{step}`.

        Both `{step}` and `line` are positive, and `{lb}` is any integer. The loop may make any
        number of trips. For which `{lb}`, `{step}` and `line` is the fold right?
        """,
        given=f'''
            def stays_in_line({lb}, {step}, line):
                """Is the fold right? After `line` trips, the sizes repeat."""
                trips = range({lb}, {lb} + line * {step}, {step})
                return all(line - (i + {header}) % line >= {step} for i in trips)
        ''',
        judge="stays_in_line",
        model=f"line mod {step} == 0 and ({lb} + {header}) mod {step} == 0",
        near_miss=f"line mod {step} == 0",
        examples=[(-header % 16, 4, 16), (-header % 16 + 8, 8, 32), (-header % 16, 3, 16)],
        grid=f"""
            sizes = [(s, line) for s in (3, 4, 5, 7, 8, 11) for line in (2, s, s + 1, 2 * s, 6 * s)]
            starts = [*range(-12, 13), -{header}, 55440 - {header}]
            grid = [(start, *each) for start in starts for each in sizes] + [(0, 1, 4), (-3, 1, 1)]
        """,
        kinds={
            "The first read starts a line": f"({lb} + {header}) % line == 0 and {lb} >= 0",
            "The first read starts inside a line": f"({lb} + {header}) % line != 0 and {lb} >= 0",
            "The counter starts below zero": f"{lb} < 0",
        },
    )


def peeled(draw: Draw) -> task.Task:
    n, work = draw.name(SIZES), draw.name(CALLEES)
    tile = draw.number(4, 24)
    start = tile * draw.number(0, 2) + draw.number(1, tile - 1)
    whole = f"{start} + ((n - {start}) floordiv {tile}) * {tile}"
    call = "func.call @{}(%{}, %{}) : (index, index) -> ()"
    rest = f"""scf.for %j = %cut to %{n} step %tile {{
                {call.format(work, "j", "rest")}
              }}"""

    def write(cut: str = whole, size: str = "n - cut", last: str = rest) -> str:
        return f"""
            func.func private @{work}(index, index)
            func.func @tiles(%{n}: index) {{
              %lb = arith.constant {start} : index
              %tile = arith.constant {tile} : index
              %cut = affine.apply affine_map<()[n] -> ({cut})>()[%{n}]
              scf.for %i = %lb to %cut step %tile {{
                {call.format(work, "i", "tile")}
              }}
              %rest = affine.apply affine_map<()[n, cut] -> ({size})>()[%{n}, %cut]
              {last}
              return
            }}
        """

    uneven = [start + 2 * tile + 1, start + 4 * tile - 1]
    return task.mend_program(
        draw,
        "peeled",
        "mend a loop without its min",
        f"""
        In the loop below, the min matters on the last trip at most. So a patch cuts the loop in
        two: the full tiles, with the min folded, and then what is left. The result should make the
        original's calls whenever `{n} >= {start}`, and run no min more than once. Should you need an
        `if`, remember that a loop can make no trip. The answer cell holds the result.
        """,
        original=f"""
            func.func private @{work}(index, index)
            func.func @tiles(%{n}: index) {{
              %lb = arith.constant {start} : index
              %tile = arith.constant {tile} : index
              scf.for %i = %lb to %{n} step %tile {{
                %part = affine.min affine_map<(d0)[s0] -> ({tile}, s0 - d0)>(%i)[%{n}]
                {call.format(work, "i", "part")}
              }}
              return
            }}
        """,
        assume=[f"%{n} >= {start}"],
        trial=f"""
            def try_peeled({n}):
                ran = grading.same_run(peeled_original, peeled, {n})
                choices = ("min", "max", "select", ".if")
                return sum(ran[op] for op in ran if any(word in op for word in choices)) <= 1
        """,
        write=write,
        loud=[{"cut": f"(n floordiv {tile}) * {tile}"}, {"cut": whole.replace("(n - ", "(n + ")}],
        quiet=[
            ({"last": call.format(work, "cut", "rest")}, uneven),
            ({"size": f"(n - cut) mod {tile - 1}"}, [start + 2 * tile + 1, start + 3 * tile + 2]),
        ],
        kinds={
            "Only full tiles": f"range({start + 2 * tile}, {start + 9 * tile}, {tile})",
            "A last tile of one or two": f"[{start} + {tile} * k + r for k in (2, 5, 6) for r in (1, 2)]",
            "A longer last tile": f"range({start + 3 * tile + 3}, {start + 4 * tile})",
        },
    )


def extreme(draw: Draw) -> task.Task:
    lb, ub = draw.name(BOUNDS)
    step, skip, margin = draw.number(3, 16), draw.number(1, 30), draw.number(1, 12)
    word, first = draw.pick(("least", "a >= 0"), ("greatest", "a <= 0"))
    loop = f"range({lb} + {skip}, {ub} - {margin}, {step})"
    last = f"first_i + (({ub} - {margin + 1} - first_i) // {step}) * {step}"
    pick = "min" if word == "least" else "max"
    return task.function(
        "extreme",
        f"find the {word} value on any trip",
        f"""
        To fold a min, a pass asks how far each result can go. Here the loop is `for i in {loop}`,
        and it makes at least one trip. A result is `a * i + b`, where `a` and `b` are Python
        integers of either sign.

        Write `extreme`, which returns an expression for the {word} value of that result on any
        trip. It must be exact. Build it from the symbols `{lb}` and `{ub}` below, with Python's
        operators.
        """,
        given=f"""
            {lb}, {ub} = al.Sym("{lb}"), al.Sym("{ub}")


            def try_extreme(a, b, {lb}, {ub}):
                answer = grading.expression(grading.call(extreme, a, b))
                yours = al.evaluate(answer, {lb}={lb}, {ub}={ub})
                real = {pick}(a * i + b for i in {loop})
                grading.require(yours == real, f"Yours is {{answer}}, which gives {{yours}}, not {{real}}.")
                return True
        """,
        model=f"""
            def extreme(a, b):
                first_i = {lb} + {skip}
                last_i = {last}
                return (first_i if {first} else last_i) * a + b
        """,
        slip=(last, f"{ub} - {margin + step}"),
        examples=[(a, 5, 0, skip + margin + 3 * step) for a in (2, -1)],
        setup=f"""
            def loops(slopes, starts, lengths):
                cases = itertools.product(slopes, [0, -7], starts, lengths)
                return [(a, b, start, start + {skip + margin} + length) for a, b, start, length in cases]


            ends = {"[-1, -4]" if word == "least" else "[1, 4]"}
        """,
        kinds={
            "The first trip decides": ("loops([-ends[0], -ends[1], 0], [0, 3, -50], [1, 40])"),
            "The step divides the distance": f"loops(ends, [0, 5, -50], [{step}, {step * 7}])",
            "The step leaves a remainder": f"loops(ends, [0, 5], range({step + 1}, {2 * step}))",
            "One trip, or a start below zero": f"loops(ends, [-50, -{skip + 1}], [1, 2, {step + 2}])",
        },
    )


def fold_proof(draw: Draw) -> task.Task:
    step, k = draw.name(DIVISORS), draw.name(("k", "trip", "nth", "turn", "lap"))
    first, trips, tile = draw.number(2, 19), draw.number(11, 90), draw.number(2, 9)
    bound = first + trips
    room = f"{bound + tile - 1}*{step} - i"
    return task.proof(
        "fold_proof",
        "prove a fold",
        f"""
        A loop runs from `{first}*{step}` to `{bound}*{step}` in steps of `{step}`, so its counter is
        `i` on trip number `{k}`. Show how large `{k}` can be. Then show that the min may be folded.
        """,
        given=f"{step} >= 1, i == {first}*{step} + {step}*{k}, i < {bound}*{step}",
        claims=[f"{k} <= {trips - 1}", f"min({tile}*{step}, {room}) == {tile}*{step}"],
        steps=[
            f"""
            1. {step}*({trips} - {k}) > 0  by algebra
            2. {trips} - {k} > 0  by cancel from 1
            3. {trips} - {k} >= 1  by round from 2
            """,
            f"""
            4. {step}*({trips - 1} - {k}) >= 0  by multiply from 3
            5. min({tile}*{step}, {room}) == {tile}*{step}  by min from 4
            """,
        ],
    )


def nest_breaker(draw: Draw) -> task.Task:
    n, (_, ub) = draw.name(SIZES), draw.name(BOUNDS)
    inner = draw.number(5, 13)
    outer, tile, least = draw.number(2, inner - 2), draw.number(3, 16), draw.number(3, 90) * 10
    also = draw.pick(False, True)

    def tried(bound: int) -> int:
        last = range(range(0, bound, outer)[-1], bound, inner)[-1]
        return max(last, range(0, bound, inner)[-1]) if also else last

    def greatest(bound: int) -> int:
        return max(range(i, bound, inner)[-1] for i in range(0, bound, outer))

    bound, size = draw.witness(
        (bound, size)
        for bound, size in product(range(least, least + 30), range(least, least + 50))
        if tried(bound) + tile <= size < greatest(bound) + tile
    )
    looked_at = f"last(last(0, {outer}), {inner})"
    if also:
        looked_at = f"max({looked_at}, last(0, {inner}))"
    return task.review(
        "nest_breaker",
        "break a fold in a nest",
        f"""
        A patch folds the min in this nest to {tile}:

        ```python
        for i in range(0, {ub}, {outer}):
            for j in range(i, {ub}, {inner}):
                part = min({tile}, {n} - j)
        ```

        The author reasons that `{n} - j` is least when `j` is greatest, and that `j` is greatest on
        the very last trip of the nest{", or else at the end of the first outer trip" * also}. Give
        `({ub}, {n})` on which the patch folds wrongly, with `{ub}` from {least} to {least + 29}.
        """,
        given=f"""
            def patch_folds({ub}, {n}):
                def last(first, step):
                    return range(first, {ub}, step)[-1]

                return {n} - {looked_at} >= {tile}


            def least_part({ub}, {n}):
                grading.require({least} <= {ub} <= {least + 29}, "Keep {ub} in its range.")
                grading.require(patch_folds({ub}, {n}), "The patch declines, so it does no harm.")
                counters = [j for i in range(0, {ub}, {outer}) for j in range(i, {ub}, {inner})]
                return min(min({tile}, {n} - j) for j in counters), {tile}
        """,
        both="least_part",
        witness=(bound, size),
        written=f"""
            With `{ub} = {bound}` and `{n} = {size}`, `j` reaches {greatest(bound)}, where the min is
            {size - greatest(bound)}, but the patch folds it to {tile}. It looks no further than
            `j = {tried(bound)}`. The last `j` of an inner loop depends on `i mod {inner}`, so it does
            not grow with `i`: an earlier outer trip can end nearer to `{ub}`. Could you use the bound
            `j <= {ub} - 1`, and fold only if `{n} - ({ub} - 1) >= {tile}`? Please add the input above
            as a test in which the min must stay.
        """,
    )


TASKS = (full_count, in_line, peeled, extreme, fold_proof, nest_breaker)
