"""Problem set 4."""

from collections.abc import Callable
from itertools import product

from affine_lessons.problem_sets import task
from affine_lessons.problem_sets.draw import BOUNDS, CALLEES, DIVISORS, SIZES, VALUES, Draw

TITLE = "Uplifting a while loop"
MOTTO = "A loop leaves values behind. Whoever replaces the loop owes the same values."
NEEDS = ("0", "1", "4")


def left_at(draw: Draw) -> task.Task:
    n = draw.name(SIZES)
    up, down, start = draw.number(2, 11), draw.number(2, 11), draw.number(1, 30)
    both = up + down
    return task.formula(
        "left_at",
        "say where two counters meet",
        f"""
        This loop has two counters, which walk towards each other. The function below returns the exit
        value of the one that falls, as this Python does:

        ```python
        low, high = {start}, {n}
        while low < high:
            low, high = low + {up}, high - {down}
        return high
        ```

        Give an affine expression in `{n}` for that, whenever `{n} >= {start}`.
        """,
        given=[
            f"""
            %%mlir closing_in
            func.func @closing_in(%{n}: index) -> index {{
              %lb = arith.constant {start} : index
              %up = arith.constant {up} : index
              %down = arith.constant {down} : index
              %end:2 = scf.while (%low = %lb, %high = %{n}) : (index, index) -> (index, index) {{
                %apart = arith.cmpi slt, %low, %high : index
                scf.condition(%apart) %low, %high : index, index
              }} do {{
              ^bb0(%i: index, %j: index):
                %risen = arith.addi %i, %up overflow<nsw> : index
                %fallen = arith.subi %j, %down overflow<nsw> : index
                scf.yield %risen, %fallen : index, index
              }}
              return %end#1 : index
            }}
            """,
            f"""
            def run_closing_in({n}):
                return al.run(closing_in, "closing_in", {n}).results[0]
            """,
        ],
        real="run_closing_in",
        model=f"{n} - (({n} - {start}) ceildiv {both}) * {down}",
        examples=[start + both, start + 3 * both],
        kinds={
            "The counters land on one number": f"range({start}, {start + 12 * both}, {both})",
            "They pass each other": f"[k for k in range({start}, 90) if (k - {start}) % {both}]",
        },
    )


def same_trips_if(draw: Draw) -> task.Task:
    (lb, ub), step, reach = draw.name(BOUNDS), draw.name(DIVISORS), draw.number(2, 199)
    exact = f"({ub} - {reach} - {lb}) mod {step} == 0"
    return task.condition(
        "same_trips_if",
        "state the missing condition",
        f"""
        A loop runs while `i + {reach} <= {ub}`, but `scf.for` stops short of its upper bound. To make
        room for the last trip, a patch uplifts it to a loop from `{lb}` to `{ub} - {reach} + {step}`.
        The step, `{step}`, is positive, the bounds are any integers, and nothing overflows. For which
        `{lb}`, `{ub}` and `{step}` do the two loops make the same trips?
        """,
        given=f"""
            def makes_same_trips({lb}, {ub}, {step}):
                counters, i = [], {lb}
                while i + {reach} <= {ub}:
                    counters.append(i)
                    i += {step}
                return counters == list(range({lb}, {ub} - {reach} + {step}, {step}))
        """,
        judge="makes_same_trips",
        model=f"{exact} or {ub} - {reach} + {step} <= {lb}",
        near_miss=exact,
        examples=[(0, reach + 12, 4), (1, reach + 7, 3), (0, reach + 10, 4), (1, reach + 9, 3)],
        grid=f"""
            near = itertools.product([-9, -4, 0, 1, 6], [*range(-16, 24), -60], [3, 4, 5, 7, 11])
            grid = [(start, start + {reach} + more, step) for start, more, step in near]
            grid += [(0, {reach + 5}, 1), (0, {reach - 1}, 1), (-2, {reach + 1}, 2)]
        """,
        kinds={
            "The loop runs": f"0 <= {lb} <= {ub} - {reach}",
            "The loop runs from below zero": f"{lb} < 0 and {lb} <= {ub} - {reach}",
            "The loop makes no trip": f"{lb} > {ub} - {reach}",
        },
    )


def do_while(draw: Draw) -> task.Task:
    (lb, ub), work = draw.name(BOUNDS), draw.name(CALLEES)
    step, margin = draw.number(3, 16), draw.number(1, 30)
    head = f"""func.func private @{work}(index)
            func.func @repeat(%{lb}: index, %{ub}: index) -> index {{
              %step = arith.constant {step} : index"""
    rounded = f"lb + ((stop - lb) ceildiv {step}) * {step}"

    def write(stops: str = f"lb + 1, ub - {margin}", end: str = rounded) -> str:
        return f"""
            {head}
              %bound = affine.max affine_map<()[lb, ub] -> ({stops})>()[%{lb}, %{ub}]
              scf.for %i = %{lb} to %bound step %step {{
                func.call @{work}(%i) : (index) -> ()
              }}
              %exit = affine.apply affine_map<()[lb, stop] -> ({end})>()[%{lb}, %bound]
              return %exit : index
            }}
        """

    def loops(lengths: object) -> str:
        return f"[(lb, lb + {margin} + k) for lb in (0, 5, -40) for k in {lengths}]"

    exact, uneven = (0, margin + 3 * step), (2, margin + 2 * step + 3)
    return task.mend_program(
        draw,
        "do_while",
        "mend an uplifted do-while",
        f"""
        The loop below does its work in the first region, ahead of the test, as C's `do ... while`
        does. The answer cell holds what a patch makes of it; `affine.max` is `affine.min`'s opposite.
        The result should have no `scf.while`, and should make the original's calls and return its
        value for every `{lb}` and `{ub}` within a billion of 0.
        """,
        assume=task.within_a_billion(lb, ub),
        original=f"""
            {head}
              %margin = arith.constant {margin} : index
              %exit = scf.while (%i = %{lb}) : (index) -> index {{
                func.call @{work}(%i) : (index) -> ()
                %next = arith.addi %i, %step overflow<nsw> : index
                %reach = arith.addi %next, %margin overflow<nsw> : index
                %again = arith.cmpi slt, %reach, %{ub} : index
                scf.condition(%again) %next : index
              }} do {{
              ^bb0(%j: index):
                scf.yield %j : index
              }}
              return %exit : index
            }}
        """,
        trial=f"""
            def try_do_while({lb}, {ub}):
                return "scf.while" not in grading.same_run(do_while_original, do_while, {lb}, {ub})
        """,
        write=write,
        loud=[
            {"end": f"lb + ((stop - lb - 1) floordiv {step}) * {step}"},
            {"end": f"((stop - lb) ceildiv {step}) * {step}"},
            {"end": f"stop + {step}"},
        ],
        quiet=[
            ({"stops": f"lb, ub - {margin}"}, [exact, uneven]),
            ({"stops": f"lb + 1, ub - {margin - 1}"}, [uneven, (7, margin + step + 8)]),
            ({"stops": f"lb + 1, ub - {margin + 1}"}, [exact, (7, margin + 2 * step + 7)]),
        ],
        kinds={
            "The step divides the distance": loops([step, 2 * step, 5 * step]),
            "The step leaves a remainder": loops(f"range({step + 1}, {2 * step})"),
            "The first test fails": loops([0, -1, -step, -90]),
        },
    )


def carried_exit(draw: Draw) -> task.Task:
    n, start, step = draw.name(SIZES), draw.number(1, 40), draw.number(2, 16)
    test, trips = draw.pick(
        ("<", f"({n} - {start}).ceildiv({step})"), ("<=", f"({n} - {start}) // {step} + 1")
    )
    return task.function(
        "carried_exit",
        "write the exit value of a carried value",
        f"""
        A loop often carries more than its counter: a pointer, say, that moves on by the same amount on
        each trip. Its exit value needs no loop either. Here `i` starts at {start} and rises by {step}
        while `i {test} {n}`, and `{n}` is at least {start}.

        You are given `update`, the value that a trip yields, as an expression. In it, `d0` is the
        carried value, and `s0` and `s1` are fixed. Write `carried_exit`, which returns an expression
        for the exit value in `{n}`, `s0`, `s1` and `d0`, which now means the value at the start. Or
        return `None` to decline.

        It should answer whenever `d0` occurs once, with only `al.Add` and `al.Sub` above it, and with
        a positive sign overall. It must never be wrong. `expr.has_dim` says whether `d0` occurs.
        """,
        given=f"""
            d0, {n} = al.Dim("d0"), al.Sym("{n}")


            def try_carried_exit(update):
                answer = grading.call(carried_exit, update)
                if answer is None:
                    return False
                answer = grading.expression(answer)
                bounds = [{start}, {start + 1}, {start + step}, {start + 3 * step - 1}, {start + 5 * step + 1}]
                for bound, (d0, s0, s1) in itertools.product(bounds, [(0, 1, 2), (-7, 3, 5), (1001, 7, -2)]):
                    real, i = d0, {start}
                    while i {test} bound:
                        real, i = al.evaluate(update, d0=real, s0=s0, s1=s1), i + {step}
                    point = {{"{n}": bound, "d0": d0, "s0": s0, "s1": s1}}
                    yours = al.evaluate(answer, **point)
                    grading.require(yours == real, f"{{answer}} gives {{yours}} at {{point}}, not {{real}}.")
                return True
        """,
        model=f'''
            def taken_apart(expr):
                """(k, rest) such that expr is k * d0 + rest. None if that is unclear."""
                if not expr.has_dim:
                    return 0, expr
                match expr:
                    case al.Dim():
                        return 1, al.Const(0)
                    case al.Add(a, b) | al.Sub(a, b) if (x := taken_apart(a)) and (y := taken_apart(b)):
                        sign = 1 if isinstance(expr, al.Add) else -1
                        return x[0] + sign * y[0], type(expr)(x[1], y[1])
                return None


            def carried_exit(update):
                match taken_apart(update):
                    case 1, amount:
                        return d0 + amount * ({trips})
                return None
        ''',
        slip=("case 1, amount", "case _, amount"),
        examples=task.expressions("d0 + 4", "s0 + d0"),
        kinds={
            "One addition": task.expressions("d0 + 9", "d0 + s1", "5 + d0", "s0 * s1 + d0"),
            "Several": task.expressions("d0 + s0 * 2 + 1", "s1 + (d0 + s0 mod 3)", "2 + d0 + s0"),
            "Subtraction": task.expressions("d0 - s1", "s0 - (4 - d0)", "s0 - (4 - (d0 - s1)) - 1"),
        },
        traps={
            "The amount is not fixed": task.expressions(
                *("d0 + d0", "s0 - d0", "d0 * 2 + 1", "(d0 + 3) mod 8", "s1 + 1"),
                *("d0 + d0 floordiv 100", "s0 - (d0 + 4)", "d0 * s0 + 1", "-d0"),
            )
        },
    )


def exit_proof(draw: Draw) -> task.Task:
    (lb, ub), step, x = draw.name(BOUNDS), draw.name(DIVISORS), draw.name(VALUES)
    reach, add, bits = draw.number(2, 60), draw.number(3, 99), draw.pick(4, 8, 16)
    size, half = 2**bits, 2 ** (bits - 1)
    distance = f"{ub} - {reach} - {lb}"
    times = draw.number(2, 9)
    twice = f"{times}*(({x} + {half}) mod {size} - {half}) + {add + half}"
    once = f"{times}*{x} + {add + half}"
    return task.proof(
        "exit_proof",
        "prove an exit value, and a wrap",
        f"""
        A loop runs from `{lb}` in steps of `{step}` while `i + {reach} <= {ub}`, and a patch says that
        it makes `trips` trips. Show that the test fails after that many, and not one trip sooner.

        The second claim is about an `i{bits}`: to compute `{times} * {x} + {add}`, it makes no
        difference whether `{x}` was wrapped first.
        """,
        given=f"{step} >= 1, trips == ({distance}) floordiv {step} + 1",
        claims=[
            f"{ub} < {lb} + trips*{step} + {reach} <= {ub} + {step}",
            f"({twice}) mod {size} == ({once}) mod {size}",
        ],
        steps=[
            f"""
            let q, r = divide({distance}, {step})
            1. {lb} + trips*{step} + {reach} == {ub} + {step} - r  by algebra
            """,
            f"""
            let j, e = divide({x} + {half}, {size})
            let k, f = divide({once}, {size})
            2. {twice} == {size}*(k - {times}*j) + f  by algebra
            3. ({twice}) mod {size} == f  by quotient from 2
            """,
        ],
    )


def uplift_breaker(draw: Draw) -> task.Task:
    lb, ub = draw.name(BOUNDS)
    step, least = 2 * draw.number(1, 15) + 1, draw.number(-11, 9) * 10
    patches: list[tuple[str, str, Callable[[int, int], bool], str]] = [
        (
            f"({ub} - {lb}) % {step} == 0",
            "the step divides the distance, so that the counter lands on the bound",
            lambda a, b: (b - a) % step == 0,
            f"If `{ub}` is below `{lb}`, the `for` loop is empty, but the counter wraps and goes on.",
        ),
        (
            f"{lb} <= {ub}",
            "the bounds are in order, so that the counter rises towards the bound",
            lambda a, b: a <= b,
            "Unless the step divides the distance, the counter jumps the bound, wraps and goes on.",
        ),
    ]
    guard, words, holds, cause = draw.pick(*patches)

    def trips(a: int, b: int) -> tuple[int, int]:
        return [(a + k * step + 128) % 256 - 128 for k in range(256)].index(b), len(
            range(a, b, step)
        )

    pairs = product(range(least, least + 10), range(-128, 128))
    a, b = draw.witness(each for each in pairs if holds(*each) and len(set(trips(*each))) == 2)
    return task.review(
        "uplift_breaker",
        "break an uplift of !=",
        f"""
        C programmers often write `while (i != {ub})`. A patch uplifts such a loop as if the test were
        `i < {ub}`. The counter is an `i8`, so it wraps from 127 to -128, and its step is {step}. The
        patch fires only if {words}.

        Give `({lb}, {ub})` on which it fires, and the uplifted loop makes the wrong number of trips.
        Keep `{lb}` from {least} to {least + 9}.
        """,
        given=f"""
            def real_and_uplifted({lb}, {ub}):
                grading.require({least} <= {lb} <= {least + 9}, "Keep {lb} in its range.")
                grading.require(-128 <= {ub} <= 127, "{ub} must fit in an i8.")
                grading.require({guard}, "The patch declines, so it does no harm.")
                counters = [({lb} + trip * {step} + 128) % 256 - 128 for trip in range(256)]
                return f"{{counters.index({ub})}} trips", f"{{len(range({lb}, {ub}, {step}))}} trips"
        """,
        both="real_and_uplifted",
        witness=(a, b),
        written=f"""
            With `{lb} = {a}` and `{ub} = {b}`, the `while` loop makes {trips(a, b)[0]} trips and the
            uplifted one makes {trips(a, b)[1]}. {cause} Could you require both that
            `{lb} <= {ub}` and that {step} divides `{ub} - {lb}`? Then the counter meets the bound before
            it can wrap. Please add this input as a test in which the loop must stay a `while`.
        """,
    )


TASKS = (left_at, same_trips_if, do_while, carried_exit, exit_proof, uplift_breaker)
