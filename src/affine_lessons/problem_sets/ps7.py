"""Problem set 7."""

from affine_lessons.problem_sets import task
from affine_lessons.problem_sets.draw import CALLEES, Draw

TITLE = "Writing a pass"
MOTTO = "A pass will meet programs that its author never saw."
NEEDS = ("0", "1", "7")


def _loops(work: str) -> str:
    """Code that writes programs. A bound is an expression in `m` and `n`."""
    return f'''
        def loop(lb, ub, step, body="%x = arith.addi %i, %m : index", carries=False):
            at = "affine.apply affine_map<()[m, n] -> ({{}})>()[%m, %n]"
            start, end = "scf.for %i = %lb to %ub step %step", ""
            if carries:
                start = f"%total = {{start}} iter_args(%sum = %m) -> index"
                end = "%next = arith.subi %x, %sum : index\\n scf.yield %next : index"
            return al.parse(f"""
                func.func private @{work}(index)
                func.func @f(%m: index, %n: index) -> index {{{{
                  %lb = {{at.format(lb)}}
                  %ub = {{at.format(ub)}}
                  %step = {{at.format(step)}}
                  {{start}} {{{{
                    {{body}}
                    func.call @{work}(%x) : (index) -> ()
                    {{end}}
                  }}}}
                  return {{"%total" if carries else "%n"}} : index
                }}}}""")
    '''


def unroll_all(draw: Draw) -> task.Task:
    trips, step = draw.number(2, 9), draw.number(2, 5)
    others = f"(loop(0, {trips - 1}, 1), False), (loop(0, {trips + 1}, 1), False)"
    return task.pattern(
        "unroll_all",
        "unroll a short loop",
        f"""
        A processor has room for just {trips} copies of a loop's body. Write a pattern that replaces an
        `scf.for` by copies of its body, if it can be proved to make exactly {trips} trips. Leave
        every other loop alone. `at.inline(loop, i, *carried)` builds one copy, and gives the values
        that it carries on.
        """,
        points=6,
        given=_loops(draw.name(CALLEES)),
        is_done='not after.walk("scf.for")',
        model=f"""
            @al.pattern("scf.for")
            def unroll_all(loop, at):
                last = loop.lower + {trips - 1} * loop.step
                if not at.proves(last < loop.upper, loop.upper <= last + loop.step):
                    return None
                state = loop.initial
                for trip in range({trips}):
                    state = at.inline(loop, loop.lower + trip * loop.step, *state)
                return state
        """,
        slip=(
            "last < loop.upper, loop.upper <= last + loop.step",
            "loop.upper.equals(last + loop.step)",
        ),
        examples=f"[(loop(0, {trips}, 1), True), (loop(0, 'n', 1), False)]",
        kinds={
            "Constant bounds": f"[(loop(-3, {trips * step - 3}, {step}), True), {others}]",
            "A short last step": f"[(loop(1, {(trips - 1) * step + 2}, {step}), True), {others}]",
            "Bounds that are symbols": f"[(loop('m', 'm + {trips} * n', 'n'), True), {others}]",
            "A carried value": f"[(loop(0, {trips}, 1, carries=True), True), {others}]",
        },
    )


def count_from(draw: Draw) -> task.Task:
    first = draw.number(2, 60)
    return task.pattern(
        "count_from",
        "count as the hardware does",
        f"""
        A processor's loop counter always starts at {first}, and goes up by 1. Write a pattern that
        replaces each `scf.for` by one that counts in that way, and that works out the old counter
        on each trip. It must make as many trips as the old loop, even if that is none.
        `at.loop(lower, upper, step, body, initial)` builds a loop, and calls `body(counter, *carried)`
        to fill it.
        """,
        points=7,
        given=_loops(draw.name(CALLEES)),
        is_done=f"marks.counters(after, 1, 9)[:2] == [{first}, {first + 1}]",
        model=f"""
            @al.pattern("scf.for")
            def count_from(loop, at):
                laps = (loop.upper - loop.lower).ceildiv(loop.step)

                def shifted(k, *state):
                    return at.inline(loop, loop.lower + (k - {first}) * loop.step, *state)

                return at.loop({first}, {first} + laps, 1, shifted, loop.initial)
        """,
        slip=(").ceildiv(loop.step)", ") // loop.step"),
        examples="[(loop(0, 12, 4), True)]",
        kinds={
            "Whole steps": "[(loop(-6, 6, 3), True), (loop('m', 'n', 1), True)]",
            "A short last step": "[(loop(1, 11, 4), True), (loop('m', 'n', 3), True)]",
            "A step that is a symbol": "[(loop(0, 12, 'm'), True), (loop('m', 20, 'n'), True)]",
            "A carried value": "[(loop('m', 'm + 8', 2, carries=True), True)]",
        },
    )


def no_remainder(draw: Draw) -> task.Task:
    laps, size = draw.number(2, 9), draw.number(3, 9)
    bodies = f"""
        by_number = "%c = arith.constant {size} : index\\n %x = arith.remsi %i, %c : index"
        by_symbol = "%x = arith.remsi %i, %n : index"
    """
    others = f"(loop(0, {laps * size + 1}, 1, by_number), False)"
    return task.pattern(
        "no_remainder",
        "take a remainder without dividing",
        f"""
        A ring of `n` cells is indexed by `arith.remsi x, n`, which is slow. If `x` is less than
        {laps} times `n`, a few subtractions do as well. Write a pattern that replaces such an op
        wherever it can prove `0 <= x < {laps} * n`, and that leaves the others alone. Use no division
        of any kind. `at.op` builds an op such as `arith.cmpi` or `arith.select` from a line of MLIR.
        """,
        points=7,
        given=f"{task.tidy(_loops(draw.name(CALLEES)))}\n\n\n{task.tidy(bodies)}",
        is_done='not any(word in str(after) for word in ("div", "rem", " mod "))',
        model=f"""
            @al.pattern("arith.remsi")
            def no_remainder(op, at):
                place, ring = op.operands
                if not at.proves(place >= 0, place < {laps} * ring):
                    return None
                for _ in range({laps - 1}):
                    beyond = at.op(f"arith.cmpi sge, {{place}}, {{ring}} : index")
                    back = at.op(f"arith.subi {{place}}, {{ring}} : index")
                    place = at.op(f"arith.select {{beyond}}, {{back}}, {{place}} : index")
                return place
        """,
        slip=("place >= 0, ", ""),
        examples=f"[(loop(0, {laps * size}, 1, by_number), True), (loop(0, 'n', 1, by_number), False)]",
        kinds={
            "A ring of constant size": f"[(loop(1, {laps * size}, 1, by_number), True), {others}]",
            "A size that is a symbol": f"[(loop(0, '{laps} * n', 1, by_symbol), True), {others}]",
            "Places below zero": f"[(loop(1, {laps * size}, 2, by_number), True),\n        "
            f"(loop({-size - 1}, 2, 1, by_number), False), {others}]",
        },
    )


TASKS = (unroll_all, count_from, no_remainder)
