"""Problem set 5."""

from itertools import product
from math import fmod, trunc

from affine_lessons.problem_sets import task
from affine_lessons.problem_sets.draw import BOUNDS, CALLEES, DIVISORS, SIZES, VALUES, Draw

TITLE = "Raising SCF to affine"
MOTTO = "Affine form lets a compiler answer questions about a loop, if it is still the same loop."
NEEDS = ("0", "1", "4", "5")


def both_ways(draw: Draw) -> task.Task:
    n = draw.name(SIZES)
    times, load, gap = draw.number(3, 13), draw.number(1, 20), draw.number(2, 60)
    return task.formula(
        "both_ways",
        "count the overlap",
        f"""
        This loop stores to some cells and loads from others. For a small `{n}` they are all different,
        so the loop is parallel. Give an affine expression in `{n}` for the number of cells that are
        both stored to and loaded from, whenever `{n} >= {gap}`.
        """,
        given=[
            f"""
            %%mlir scatter
            func.func @scatter(%A: memref<?xi32>, %{n}: index) {{
              affine.for %i = 0 to %{n} {{
                %value = affine.load %A[%i + {load}] : memref<?xi32>
                affine.store %value, %A[%i * {times} + {load + gap}] : memref<?xi32>
              }}
              return
            }}
            """,
            f"""
            def count_overlap({n}):
                loaded = {{i + {load} for i in range({n})}}
                return len(loaded & {{i * {times} + {load + gap} for i in range({n})}})
            """,
        ],
        real="count_overlap",
        model=f"({n} - {gap}) ceildiv {times}",
        examples=[gap + times, gap + 3 * times],
        kinds={
            "The loads stop just short of a store": f"range({gap}, {gap + 20 * times}, {times})",
            "They stop elsewhere": f"[k for k in range({gap}, 150) if (k - {gap}) % {times}]",
        },
    )


def rows_apart(draw: Draw) -> task.Task:
    width, stride = draw.name(SIZES), draw.name(DIVISORS)
    border, less = draw.number(1, 40), draw.number(1, 40)
    rises = f"{stride} - {less} >= {width} + {border}"
    return task.condition(
        "rows_apart",
        "state the missing condition",
        f"""
        A nest fills a picture that is kept in one flat array:

        ```python
        for i in range(rows):
            for j in range({width} + {border}):
                A[base + i * ({stride} - {less}) + j] = colour(i, j)
        ```

        A patch marks the outer loop as parallel, since each trip has a row to itself. Both `rows` and
        `{width}` are positive, and `{stride}` is any integer. For which `rows`, `{width}` and
        `{stride}` is the patch right?
        """,
        given=f'''
            def is_parallel(rows, {width}, {stride}):
                """Is no cell stored to twice?"""
                trips = itertools.product(range(rows), range({width} + {border}))
                stored = [i * ({stride} - {less}) + j for i, j in trips]
                return len(set(stored)) == len(stored)
        ''',
        judge="is_parallel",
        model=f"rows == 1 or {rises} or {stride} - {less} <= -{width} - {border}",
        near_miss=f"rows == 1 or {rises}",
        examples=[(3, 8, 8 + border + less + more) for more in (0, 5, -1)],
        grid=f"""
            def is_telling(rows, width, stride):  # Wrong, or only just right.
                return not all(is_parallel(rows, width, stride + k) for k in (-3, 0, 3))


            grid = itertools.product([2, 4], [1, 2, 5, 9, 20], range(-70, 110))
            grid = [case for case in grid if is_telling(*case)]
            grid += [(1, 6, {less}), (1, 6, {less - 1}), (3, 4, 500), (3, 4, -500)]
        """,
        kinds={
            "Two rows that rise through memory": f"{stride} >= {less} and rows <= 2",
            "More rows that rise": f"{stride} >= {less} and rows > 2",
            "Rows that fall": f"{stride} < {less}",
        },
    )


def normalised(draw: Draw) -> task.Task:
    (lb, ub), work, s = draw.name(BOUNDS), draw.name(CALLEES), draw.name(DIVISORS)
    skip, times = draw.number(1, 40), draw.number(2, 9)
    head = f"""func.func private @{work}(index)
            func.func @strided(%{lb}: index, %{ub}: index, %{s}: index) {{"""
    distance = f"(ub - lb - {skip})"

    def write(
        trips: str = f"{distance} ceildiv (s * {times})",
        counter: str = f"lb + {skip} + k * s * {times}",
    ) -> str:
        return f"""
            {head}
              affine.for %k = 0 to affine_map<()[lb, ub, s] -> ({trips})>
                  ()[%{lb}, %{ub}, %{s}] {{
                %i = affine.apply affine_map<(k)[lb, s] -> ({counter})>(%k)[%{lb}, %{s}]
                func.call @{work}(%i) : (index) -> ()
              }}
              return
            }}
        """

    def loops(lengths: object) -> str:
        return f"[(b, b + {skip} + k, s) for b in (0, 7, -50) for s in (1, 3) for k in {lengths}]"

    exact = [(1, 1 + skip + 3 * times, 1), (4, 4 + skip + 4 * times, 2)]
    uneven = [(lb_, ub_ + 1, step) for lb_, ub_, step in exact]
    return task.mend_program(
        draw,
        "normalised",
        "mend a raised loop",
        f"""
        The step of an `affine.for` must be a number, and this loop's is not. So a patch raises it to a
        loop that counts the trips, and works the old counter out from the new. The answer cell holds
        the result. It should run no `scf` op, and make the original's calls whenever its arguments
        are within a billion of 0. `{s}` is positive.
        """,
        assume=task.within_a_billion(lb, ub, s),
        original=f"""
            {head}
              %skip = arith.constant {skip} : index
              %times = arith.constant {times} : index
              %from = arith.addi %{lb}, %skip overflow<nsw> : index
              %step = arith.muli %{s}, %times overflow<nsw> : index
              scf.for %i = %from to %{ub} step %step {{
                func.call @{work}(%i) : (index) -> ()
              }}
              return
            }}
        """,
        trial=f"""
            def try_normalised({lb}, {ub}, {s}):
                ran = grading.same_run(normalised_original, normalised, {lb}, {ub}, {s})
                return not any(op.startswith("scf.") for op in ran)
        """,
        write=write,
        loud=[
            {"counter": f"lb + k * s * {times}"},
            {"counter": f"{skip} + k * s * {times}"},
            {"counter": f"(lb + {skip} + k) * s * {times}"},
        ],
        quiet=[
            ({"trips": f"{distance} floordiv (s * {times})"}, exact),
            ({"trips": f"{distance} floordiv (s * {times}) + 1"}, uneven),
        ],
        kinds={
            "Whole steps": loops(f"({times} * s, {4 * times} * s)"),
            "A part of a step": loops(f"({times} * s + 1, {3 * times} * s - 1)"),
            "One trip or none": loops((1, -1, -99)),
        },
    )


def guard_bounds(draw: Draw) -> task.Task:
    start, step = draw.number(1, 40), draw.number(2, 12)
    return task.function(
        "guard_bounds",
        "write a pass that turns a guard into bounds",
        f"""
        A guard on the counter can often become a bound. A loop has been raised to count its trips `k`,
        so that the old counter is `i = {start} + {step} * k`. Its body is guarded by a comparison of
        `a * i` with `limit`. Here `a` is a Python integer, `limit` is an expression in `s0`, and
        `relation` is one of the keys below.

        Write `guard_bounds`, which returns `(lower, upper)` such that the guard holds exactly when
        `lower <= k < upper`, for any integer `k`. Each is an expression, or `None` for no bound on that
        side. Return a bare `None` to decline. It should answer whenever `a` is not 0 and the relation
        is not `"!="`, and must never be wrong. `e.ceildiv(3)` rounds up.
        """,
        given=f"""
            s0 = al.Sym("s0")
            relations = {{"<": operator.lt, "<=": operator.le, "==": operator.eq}}
            relations |= {{">": operator.gt, ">=": operator.ge, "!=": operator.ne}}


            def try_guard_bounds(a, relation, limit):
                answer = grading.call(guard_bounds, a, relation, limit)
                if answer is None:
                    return False
                sides = [None if side is None else grading.expression(side) for side in answer]
                for s0 in [0, *range(a * {start} - {2 * step}, a * {start} + {2 * step})]:
                    lower, upper = (None if e is None else al.evaluate(e, s0=s0) for e in sides)
                    value = al.evaluate(limit, s0=s0)
                    for k in range(-45, 45):
                        inside = (lower is None or lower <= k) and (upper is None or k < upper)
                        if inside != relations[relation](a * ({start} + {step} * k), value):
                            raise grading.Failed(f"Yours gives {{answer}}: wrong at s0 = {{s0}}, k = {{k}}.")
                return True
        """,
        model=f"""
            def guard_bounds(a, relation, limit):
                if a == 0 or relation == "!=":
                    return None
                if a < 0:
                    return guard_bounds(-a, relation.translate(str.maketrans("<>", "><")), -limit)
                rest, factor = limit - a * {start}, a * {step}
                reaches, passes = rest.ceildiv(factor), rest // factor + 1  # The first k that does.
                lower = {{">=": reaches, "==": reaches, ">": passes}}.get(relation)
                upper = {{"<=": passes, "==": passes, "<": reaches}}.get(relation)
                return lower, upper
        """,
        slip=('relation.translate(str.maketrans("<>", "><"))', "relation"),
        examples='[(1, "<", s0), (2, ">=", s0 + 1)]',
        setup="""
            def guards(factors, words):
                return list(itertools.product(factors, words, [s0, s0 + 3]))
        """,
        kinds={
            "< and >=": 'guards([1, 3], ["<", ">="])',
            "<= and >": 'guards([1, 3], ["<=", ">"])',
            "==": 'guards([1, 2], ["=="])',
            "A negative factor": 'guards([-1, -2], ["<", "<=", "==", ">", ">="])',
        },
        traps={"No bounds will do": 'guards([1, -2], ["!="]) + guards([0], relations)'},
    )


def raising_proof(draw: Draw) -> task.Task:
    x, width = draw.name(VALUES), draw.name(SIZES)
    a, b, pad, rows = draw.number(2, 19), draw.number(1, 60), draw.number(1, 30), draw.number(1, 9)
    cell, pitch = f"(i + {rows})*({width} + {pad}) + j", f"{width} + {pad}"
    return task.proof(
        "raising_proof",
        "prove a subscript, and a bound",
        f"""
        The first claim says that a cell of a flat picture tells its row, so that two rows share no
        cell. The second turns the guard `{a}*k + {b} > {x}` into a lower bound on `k`.
        """,
        given=f"0 <= j < {width}, {a}*k + {b} > {x}",
        claims=[f"({cell}) floordiv ({pitch}) == i + {rows}", f"k >= ({x} - {b}) floordiv {a} + 1"],
        steps=[
            f"""
            1. 0 <= j < {pitch}  by algebra
            2. ({cell}) floordiv ({pitch}) == i + {rows}  by quotient from 1
            """,
            f"""
            let q, r = divide({x} - {b}, {a})
            3. {a}*(k - q) > 0  by algebra
            4. k - q >= 1  by round from 3
            """,
        ],
    )


def raising_breaker(draw: Draw) -> task.Task:
    row, column = draw.name((("i", "j"), ("y", "x"), ("row", "col"), ("r", "c"), ("u", "v")))
    m, times, least = draw.number(3, 17), draw.number(2, 9), draw.number(3, 90) * 10
    in_c, op, real, patch = draw.pick(
        ("%", "mod", "int(math.fmod(index, {m}))", "index % {m}"),
        ("/", "floordiv", "math.trunc(index / {m})", "index // {m}"),
    )

    def both(index: int) -> tuple[int, int]:
        return (int(fmod(index, m)), index % m) if op == "mod" else (trunc(index / m), index // m)

    points = product(range(least, least + 10), range(2000))
    i, j = draw.witness((i, j) for i, j in points if len(set(both(i - j * times))) == 2)
    index = f"{row} - {column} * {times}"
    return task.review(
        "raising_breaker",
        "break a raising",
        f"""
        A C program computes the subscript `({index}) {in_c} {m}`, where C's division truncates. A
        patch raises it to `({index}) {op} {m}`. The author knows that the two differ on negative
        numbers, and has checked that both loop counters start at 0 and rise.

        Give `({row}, {column})` on which the patch is wrong, with `{row}` from {least} to {least + 9}.
        """,
        given=f"""
            def in_c_and_raised({row}, {column}):
                grading.require({least} <= {row} <= {least + 9}, "Keep {row} in its range.")
                grading.require(0 <= {column} <= 10**6, "Keep {column} from 0 to a million.")
                index = {index}
                return {real.format(m=m)}, {patch.format(m=m)}
        """,
        both="in_c_and_raised",
        witness=(i, j),
        written=f"""
            At `{row} = {i}` and `{column} = {j}`, C gives {both(i - j * times)[0]} and the raised
            subscript gives {both(i - j * times)[1]}. The counters are not negative, but their
            difference can be, and then the two differ unless {m} divides it. Could you raise it only
            where the loop bounds prove `{index} >= 0`? Please add a nest that reaches this input as a
            test in which the subscript must stay as it is.
        """,
    )


TASKS = (both_ways, rows_apart, normalised, guard_bounds, raising_proof, raising_breaker)
