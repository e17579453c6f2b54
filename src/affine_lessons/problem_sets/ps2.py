"""Problem set 2."""

from itertools import product

import affine_lessons as al
from affine_lessons.problem_sets import task
from affine_lessons.problem_sets.draw import DIVISORS, VALUES, Draw

TITLE = "Dividing by a symbol"
MOTTO = "School algebra is a poor guide once division rounds. Find out how much of it survives."
NEEDS = ("0", "2")


def settled_form(draw: Draw) -> task.Task:
    s = draw.name(DIVISORS)
    square, up, down = draw.number(2, 12), draw.number(2, 40), draw.number(2, 40)
    b, c, e = draw.number(1, 9), draw.number(1, 9), draw.number(1, 9)
    least, constant = max(b, c, e) + 1, up - down - e
    written = (
        f"({s} * {s} * {square} + {s} * {up} - {b}) floordiv {s}"
        f" + ({c} - {s} * {down}) ceildiv {s} + ({s} * {s} - {e}) mod {s}"
    )
    made = task.formula(
        "settled_form",
        "say where it settles",
        f"""
        No dividend below is a multiple of `{s}`, but each is close to one. From `{s} = {least}` on,
        the value follows a simple pattern. Give it with no `floordiv`, `ceildiv` or `mod`.
        """,
        given=[
            f"""
            unsettled = al.parse(
                "{written}"
            )


            def value_at({s}):
                return al.evaluate(unsettled, {s}={s})
            """
        ],
        real="value_at",
        model=(model := f"{s} * {square + 1} {'-' if constant < 0 else '+'} {abs(constant)}"),
        examples=[least + 3],
        kinds={f"From {least} on": f"[*range({least}, 40), 10**9]"},
        divides=False,
    )
    made.verdicts = lambda: [al.check(al.parse(written), al.parse(model), assume=f"{s} >= {least}")]
    return made


def droppable(draw: Draw) -> task.Task:
    x, a = draw.name(VALUES), draw.name(DIVISORS)
    shift, whole, op = draw.number(2, 60), draw.number(1, 9), draw.pick("floordiv", "ceildiv")
    small = f"b - {shift}"
    exact = f"{whole} * {a}"
    rounded, sign, model = {
        "floordiv": ("{} // {}", 1, f"{exact} <= {small} < {whole + 1} * {a}"),
        "ceildiv": ("-(-{} // {})", -1, f"{whole - 1} * {a} < {small} <= {exact}"),
    }[op]
    return task.condition(
        "droppable",
        "state the missing condition",
        f"""
        A rule turns `({x} * {a} + {small}) {op} ({a} * c)` into `({x} + {whole}) {op} c`. It cancels
        `{a}`, and takes `{small}` to be worth {whole} after that. Both `{a}` and `c` are positive,
        and `b` is any integer. For which `{a}`, `b` and `c` is the rule right at every `{x}`?
        """,
        given=f'''
            def may_drop({a}, b, c):
                """Is the rule right? After `c` values of {x}, both sides have grown by 1."""
                before = [{rounded.format(f"({x} * {a} + {small})", f"({a} * c)")} for {x} in range(c)]
                return before == [{rounded.format(f"({x} + {whole})", "c")} for {x} in range(c)]
        ''',
        judge="may_drop",
        model=model,
        near_miss=f"{small} == {exact}",
        examples=[(4, shift + 4 * whole + sign * more, 3) for more in (0, 1, -1, 9)],
        grid=f"""
            near = itertools.product([1, 2, 3, 4, 5, 7, 12, 25], range(-30, 31), [1, 2, 5])
            grid = [(a, {shift} + {whole} * a + more, c) for a, more, c in near]
        """,
        kinds={
            "The term is a multiple of the factor": f"({small}) % {a} == 0",
            "It is no multiple of a small factor": f"({small}) % {a} != 0 and {a} < 6",
            "It is no multiple of a large one": f"({small}) % {a} != 0 and {a} >= 6",
        },
    )


def gap_rule(draw: Draw) -> task.Task:
    k, is_up = draw.number(2, 99), draw.pick(False, True)
    if is_up:
        shape = "(({a} + {k}) ceildiv {s}) * {s} - {a}"
        story = "up to the least multiple of `s` that is at least"
        pattern = f"al.Sub(al.Mul(al.CeilDiv(al.Add(a, al.Const({k})), s), t), b)"
        right, wrong = f"(-a - {k}) % s + {k}", [f"(a + {k}) % s + {k}", f"(-a - {k}) % s"]
    else:
        shape = "{a} - (({a} - {k}) floordiv {s}) * {s}"
        story = "down to the greatest multiple of `s` that is at most"
        pattern = f"al.Sub(b, al.Mul(al.FloorDiv(al.Sub(a, al.Const({k})), s), t))"
        right, wrong = f"(a - {k}) % s + {k}", [f"(a - {k}) % s - {k}", f"(a - {k}) % s"]

    def write(guard: str = "a == b and s == t", result: str = right) -> str:
        return f"""
            @al.rule("gap", "the gap to a multiple of s is a remainder")
            def gap_rule(expr):
                match expr:
                    case {pattern} if {guard}:
                        return {result}
                return None
        """

    def shapes(*pairs: tuple[str, str]) -> str:
        return task.expressions(*(shape.format(a=a, s=s, k=k) for a, s in pairs))

    examples = shapes(("d0", "s0"), ("d1", "8"))
    return task.mend(
        draw,
        "gap_rule",
        "mend a rule",
        f"""
        The expression `{shape.format(a="a", s="s", k=k)}` is the gap from `a` {story}
        `a {"+" if is_up else "-"} {k}`. The rule in the answer cell should say that with one `mod`
        and no other division, whatever expressions `a` and `s` are. It must do no harm to any other
        expression.
        """,
        given=[
            """
            def try_gap_rule(expr):
                result = marks.rewritten(gap_rule, expr)
                return result is not None and str(result).count("div") < str(expr).count("div")
            """
        ],
        write=write,
        loud=[{"result": each} for each in wrong],
        quiet=[({"guard": guard}, examples) for guard in ("a == b", "s == t")],
        setup=f"plain = {shapes(('d1', 's1'), ('d0', '101'))}",
        kinds={
            "Names and numbers": "plain",
            "Larger parts": shapes(("(d0 * 3 - s1)", "s0"), ("d0", "(s0 + 2)")),
        },
        traps={"Lookalikes": "grading.near_misses(plain)"},
    )


def known_remainder(draw: Draw) -> task.Task:
    m = draw.number(7, 31)
    r0, r1 = draw.number(2, m - 1), draw.number(2, m - 1)
    return task.function(
        "known_remainder",
        "write a walk that knows remainders",
        f"""
        A caller promises that `s0 mod {m} == {r0}` and `s1 mod {m} == {r1}`. Nothing is known of
        `d0`. Write `known_remainder`, which returns `expr mod {m}` as a Python integer if the promise
        settles it, and otherwise `None`.

        It should answer for whatever is built from numbers, `s0` and `s1` by `al.Add`, `al.Sub` and
        `al.Mul`. It should also know that a product is a multiple of {m} if either factor is, even
        when the other is unknown. It may decline all else, and must never be wrong. The pattern
        `al.Sym(name)` matches a symbol, and gives its name as text.
        """,
        given=f"""
            def try_known_remainder(expr):
                yours = grading.call(known_remainder, expr)
                if yours is None:
                    return False
                for d0, j, k in itertools.product([0, 1, -5, 10**7 + 1], [0, 1, -2, 10**6], [0, 3]):
                    point = {{"d0": d0, "s0": {m} * j + {r0}, "s1": {m} * k + {r1}}}
                    real = al.evaluate(expr, **point) % {m}
                    grading.require(yours == real, f"Yours gives {{yours}}, but it is {{real}} at {{point}}.")
                return True
        """,
        model=f"""
            def known_remainder(expr):
                match expr:
                    case al.Const(value):
                        return value % {m}
                    case al.Sym(name):
                        return {{"s0": {r0}, "s1": {r1}}}.get(name)
                    case al.Add(a, b) | al.Sub(a, b) | al.Mul(a, b):
                        x, y = known_remainder(a), known_remainder(b)
                        if isinstance(expr, al.Mul) and 0 in (x, y):
                            return 0
                        if x is not None and y is not None:
                            return {{al.Add: x + y, al.Sub: x - y, al.Mul: x * y}}[type(expr)] % {m}
                return None
        """,
        slip=("0 in (x, y)", "False"),
        examples=task.expressions(f"s0 + {m}", "s0 * s1 + 1"),
        kinds={
            "Sums": task.expressions("s0 + s1 + 40", "s1 + (s1 + 3)", "s0", "77 + s0 + s0"),
            "Differences": task.expressions("s0 - s1 - 50", "1 - s1", "s1 - (s0 - 9)", "s0 + -64"),
            "Products": task.expressions("s0 * s0 * s1", "(s1 + 2) * 17", "s0 * -3 + s1 * s1"),
            "An unknown factor": task.expressions(
                f"d0 * {3 * m} + s1",
                f"(s0 - {r0}) * d0 - 2",
                f"(d0 floordiv 2) * (s1 + {m - r1}) + s0",
            ),
        },
        traps={
            "Nothing is settled": task.expressions(
                *("d0", "d0 * s0", "s0 + d0 * 37", "s0 floordiv 2", f"s1 mod {m + 1}"),
                *(f"(s0 * {m}) floordiv {m}", "s0 + d0 floordiv 1000000", f"(d0 * {m}) mod 37"),
            )
        },
    )


def division_proof(draw: Draw) -> task.Task:
    x, s = draw.name(VALUES), draw.name(DIVISORS)
    a, b, c, e = draw.number(2, 19), draw.number(2, 19), draw.number(2, 19), draw.number(1, 30)
    first, second = f"{a}*{x}*{s} + {b}*{s} + e", f"{c}*a - {e}"
    return task.proof(
        "division_proof",
        "prove two divisions",
        f"""
        The first claim moves multiples of `{s}` out of a quotient. In the second, `a` is a multiple
        of `{s}`, so the dividend falls just short of one.
        """,
        given=f"{s} >= {e}, a mod {s} == 0",
        claims=[
            f"({first}) floordiv {s} == {a}*{x} + {b} + e floordiv {s}",
            f"({second}) mod {s} == {s} - {e}",
        ],
        steps=[
            f"""
            let q, r = divide(e, {s})
            1. {first} == {s}*({a}*{x} + {b} + q) + r  by algebra
            2. ({first}) floordiv {s} == {a}*{x} + {b} + q  by quotient from 1
            """,
            f"""
            let k, zero = divide(a, {s})
            3. {second} == {s}*({c}*k - 1) + ({s} - {e})  by algebra
            4. ({second}) mod {s} == {s} - {e}  by quotient from 3
            """,
        ],
    )


def rule_breaker(draw: Draw) -> task.Task:
    x, s = draw.name(VALUES), draw.name(DIVISORS)
    k, least = draw.number(3, 17), draw.number(3, 90) * 10
    before, after, reasoning, cause, remedy = draw.pick(
        (
            f"({x} mod ({s} * {k})) ceildiv {s}",
            f"({x} ceildiv {s}) mod {k}",
            "The author has proved the same rule for `floordiv`, and takes rounding up to be alike.",
            f"Rounding up can reach {k}, which the `mod` on the right turns into 0. That happens "
            f"whenever `{x} mod ({s} * {k})` is above `{s} * {k - 1}`.",
            "Could you keep the rule to `floordiv`, where the quotient stays below the modulus?",
        ),
        (
            f"({x} * {k} - 1) ceildiv {s}",
            f"({x} * {k} - 1) floordiv {s} + 1",
            f"The author reasons that the dividend is one short of a multiple of {k}, so that the "
            "division is never exact, and rounding up always adds 1.",
            f"Being no multiple of {k} says nothing about multiples of `{s}`. Whenever `{s}` divides "
            "the dividend, both roundings agree, and the added 1 is wrong.",
            f"`({x} * {k} - 2) floordiv {s} + 1` is right for all inputs; could you use that?",
        ),
    )

    def sides(*point: int) -> list[int]:
        values = dict(zip((x, s), point, strict=True))
        return [al.evaluate(al.parse(side), **values) for side in (before, after)]

    points = product(range(least, least + 30), range(3, 20))
    point = draw.witness(each for each in points if len(set(sides(*each))) == 2)
    return task.review(
        "rule_breaker",
        "break a rule",
        f"""
        A patch turns `{before}` into `{after}`, and its tests pass. {reasoning}

        Give `({x}, {s})` on which it is wrong, with `{x}` from {least} to {least + 29}.
        """,
        given=f"""
            def before_and_after({x}, {s}):
                grading.require({least} <= {x} <= {least + 29}, "Keep {x} in its range.")
                sides = "{before}", "{after}"
                return [al.evaluate(al.parse(side), {x}={x}, {s}={s}) for side in sides]
        """,
        both="before_and_after",
        witness=point,
        written=f"""
            At `{x} = {point[0]}` and `{s} = {point[1]}`, the original is {sides(*point)[0]} and the
            rewrite is {sides(*point)[1]}. {cause} {remedy} Please add this input as a test.
        """,
    )


TASKS = (settled_form, droppable, gap_rule, known_remainder, division_proof, rule_breaker)
