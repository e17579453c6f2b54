"""Problem set 3."""

from itertools import product
from math import gcd

import affine_lessons as al
from affine_lessons.problem_sets import task
from affine_lessons.problem_sets.draw import DIVISORS, VALUES, Draw, Unsuitable

TITLE = "Flattening"
MOTTO = "A row of coefficients is only as good as the locals behind it."
NEEDS = ("0", "2", "3")


def flat_form(draw: Draw) -> task.Task:
    x = draw.name(VALUES)
    a, b, q, common = draw.number(2, 9), draw.number(1, 20), draw.number(5, 13), draw.number(2, 5)
    times, moved, extra = draw.number(2, 7), draw.number(1, 4), draw.number(1, 30)
    written = (
        f"(({x} * {a * common} + {b * common + common - 1}) floordiv {q * common}) * {q * times}"
        f" + (({x} * {a + q * moved} + {b}) mod {q}) * {times} + {extra}"
    )
    model = f"{x} * {a * times} + {b * times + extra}"
    made = task.formula(
        "flat_form",
        "flatten on paper",
        """
        Flatten the expression below on paper. Cancel the common factor in one local, move a multiple
        out of the other, and see what is left. Give the result with no `floordiv` or `mod`.
        """,
        given=[
            f"""
            staircase = al.parse(
                "{written}"
            )


            def height({x}):
                return al.evaluate(staircase, {x}={x})
            """
        ],
        real="height",
        model=model,
        examples=[1],
        kinds={"Any integer": "[*range(-30, 31), 10**9]"},
        divides=False,
    )
    made.verdicts = lambda: [al.check(al.parse(written), al.parse(model))]
    return made


def cancelling(draw: Draw) -> task.Task:
    x, q = draw.name(VALUES), draw.name(DIVISORS)
    shift, times, op = draw.number(1, 60), draw.number(2, 7), draw.pick("floordiv", "ceildiv")
    rounded = "({}) // {}" if op == "floordiv" else "-(-({}) // {})"
    dividends = f"{x} + b - {shift}", f"c * {times} - {x}"
    sign = 1 if op == "floordiv" else -1
    rest = f"{q} - 1" if op == "floordiv" else f"1 - {q}"
    total = f"b - {shift} + c * {times}"
    return task.condition(
        "cancelling",
        "state the missing condition",
        f"""
        The sum `({dividends[0]}) {op} {q} + ({dividends[1]}) {op} {q}` gets two locals. One rises as
        the other falls, so a patch drops both, and leaves the constant `k` in the row. The divisor
        `{q}` is positive, and the rest are any integers. For which `b`, `c`, `k` and `{q}` is that
        right at every `{x}`?
        """,
        given=f'''
            def is_constant(b, c, k, {q}):
                """Is the rewrite right? After `{q}` values of {x}, the sum repeats."""
                rising = [{rounded.format(dividends[0], q)} for {x} in range({q})]
                falling = [{rounded.format(dividends[1], q)} for {x} in range({q})]
                return all(up + down == k for up, down in zip(rising, falling, strict=True))
        ''',
        judge="is_constant",
        model=f"{total} == k * {q} + {rest}",
        near_miss=f"{total} == {rest} and k == 0",
        examples=[
            (shift + 3 * sign, 0, 0, 4),
            (shift + 4 + 3 * sign - times, 1, 1, 4),
            (shift, 0, 0, 4),
        ],
        grid=f"""
            near = itertools.product(range(-10, 11), [-3, 0, 2], range(-2, 3), [1, 2, 3, 5, 8])
            grid = [({shift} - c * {times} + k * q + more, c, k, q) for more, c, k, q in near]
        """,
        kinds={
            "The constant is 0": "k == 0",
            "The constant is positive": "k > 0",
            "The constant is negative": "k < 0",
        },
    )


def flat_row(draw: Draw) -> task.Task:
    x = draw.name(VALUES)
    a, b, p, times = draw.number(2, 9), draw.number(1, 15), draw.number(10, 17), draw.number(2, 6)
    d, e, q = draw.number(2, 9), draw.number(1, 20), draw.number(4, 11)
    if gcd(d, q) > 1:
        raise Unsuitable

    def write(
        first: int = a * times,
        local: int = -p * times,
        constant: int = b * times,
        offset: int = q - 1 - e,
    ) -> str:
        return f"""
            flat_row = ({first}, {local}, 1, {constant})
            flat_locals = [(({a}, 0, 0, {b}), {p}), (({d}, 0, 0, {offset}), {q})]
        """

    def at(test: str) -> str:
        return f"[k for k in range(-40, 41) if (k * {d} - {e}) % {q} {test}]"

    examples = [k for k in range(2 * p, 4 * p) if (k * d - e) % q > 1][:3]
    return task.mend(
        draw,
        "flat_row",
        "mend a flattening",
        f"""
        A patch has flattened `(({x} * {a} + {b}) mod {p}) * {times} + ({x} * {d} - {e}) ceildiv {q}`,
        and the answer cell holds the result. A row has a column for `{x}`, one for each local, and
        then the constant. Each local is a pair of a row and a positive divisor, and stands for their
        `floordiv`.
        """,
        given=[
            f"""
            def try_flat_row({x}):
                columns = [{x}, *[0] * len(flat_locals), 1]

                def total(row):
                    grading.require(len(row) == len(columns), f"{{row}} is of the wrong width.")
                    return sum(entry * column for entry, column in zip(row, columns, strict=True))

                for place, (dividend, divisor) in enumerate(flat_locals, start=1):
                    columns[place] = total(dividend) // divisor
                real = ({x} * {a} + {b}) % {p} * {times} + math.ceil(({x} * {d} - {e}) / {q})
                yours = total(flat_row)
                grading.require(yours == real, f"Your row gives {{yours}}, not {{real}}.")
                return True
            """
        ],
        write=write,
        loud=[{"first": a}, {"local": -p}, {"local": p * times}],
        quiet=[({"offset": q - e}, examples), ({"offset": q - 2 - e}, examples)],
        kinds={
            "The ceildiv is exact": at("== 0"),
            "Its remainder is 1": at("== 1"),
            "Its remainder is larger": at("> 1"),
        },
    )


def row_of(draw: Draw) -> task.Task:
    q = draw.number(7, 23)
    a, b = draw.number(2, q - 1), draw.number(1, q - 1)
    if gcd(a, q) > 1:
        raise Unsuitable
    base = f"d0 * {a} + {b}"
    local = f"({base}) floordiv {q}"
    return task.function(
        "row_of",
        "write a flattener that reuses a local",
        f"""
        A flattener already has one local, `q = {local}`, and may not make another. Write `row_of`,
        which returns the row `(x, y, z)` such that `expr` equals `x * d0 + y * q + z`, or `None` if
        it finds none.

        It should handle `d0`, numbers, sums, differences, and `e * number`. It should also handle
        `e floordiv {q}` and `e mod {q}` whenever the row of `e` differs from `({a}, 0, {b})` only by
        multiples of {q}. It may decline all else, and must never be wrong.
        """,
        given=f"""
            def try_row_of(expr):
                row = grading.call(row_of, expr)
                if row is None:
                    return False
                x, y, z = row
                for d0 in sorted(range(-{2 * q}, {2 * q}), key=abs):
                    yours, real = x * d0 + y * (({base}) // {q}) + z, al.evaluate(expr, d0=d0)
                    grading.require(yours == real, f"Your row {{row}} gives {{yours}} at d0 = {{d0}}, not {{real}}.")
                return True
        """,
        model=f"""
            def row_of(expr):
                match expr:
                    case al.Const(value):
                        return 0, 0, value
                    case al.Dim():
                        return 1, 0, 0
                    case al.Mul(e, al.Const(factor)) if row := row_of(e):
                        return [entry * factor for entry in row]
                    case al.Add(e, f) | al.Sub(e, f) if (left := row_of(e)) and (right := row_of(f)):
                        sign = 1 if isinstance(expr, al.Add) else -1
                        return [u + sign * v for u, v in zip(left, right, strict=True)]
                    case al.FloorDiv(e, al.Const({q})) | al.Mod(e, al.Const({q})) if row := row_of(e):
                        moved = row[0] - {a}, row[1], row[2] - {b}
                        if any(entry % {q} for entry in moved):
                            return None
                        if isinstance(expr, al.Mod):
                            return {a}, -{q}, {b}
                        return moved[0] // {q}, moved[1] // {q} + 1, moved[2] // {q}
                return None
        """,
        slip=(f"any(entry % {q} for entry in moved)", "any(moved)"),
        examples=task.expressions(f"{local} + d0", f"({base}) mod {q}"),
        setup=f"plain = {task.expressions(f'({local}) * 3 - d0 + 2', f'5 - ({b} + d0 * {a}) floordiv {q}')}",
        kinds={
            "The local itself": "plain",
            "Its remainder": task.expressions(
                f"(({base}) mod {q}) * -2", f"({local}) * {q} + ({base}) mod {q} - 1"
            ),
            "A multiple moves out": task.expressions(
                f"(d0 * {a + 2 * q} + {b}) floordiv {q}",
                f"(d0 * {a} - {q - b}) floordiv {q}",
                f"(d0 * {a - q} + {b + 3 * q}) mod {q}",
            ),
            "A division inside a division": task.expressions(
                f"(({base}) mod {q}) floordiv {q} + {local}",
                f"(({local}) * {q} + {base}) floordiv {q}",
            ),
        },
        traps={
            "Another local is needed": task.expressions(
                *(f"({base}) floordiv {q + 1}", f"({base} + 1) floordiv {q}", f"d0 mod {q}"),
                *(f"({base}) ceildiv {q}", f"({base} + {local}) mod {q}", "(d0 floordiv 29) * 2"),
            )
        },
    )


def local_proof(draw: Draw) -> task.Task:
    x = draw.name(VALUES)
    g, a, c, b = draw.number(2, 9), draw.number(2, 9), draw.number(10, 19), draw.number(1, 12)
    p, m, n = draw.number(2, 12), draw.number(1, 9), draw.name(DIVISORS)
    wide = f"{g * a}*{x} + {g * b + draw.number(1, g - 1)}"
    left = int(wide.rpartition(" ")[2]) % g
    inner = f"{x} floordiv {p} + {m}"
    return task.proof(
        "local_proof",
        "prove that two locals are one",
        """
        A flattener may give two quotients one local only if they are always equal. The first pair
        differs by a common factor. In the second, a quotient of a quotient becomes a single one.
        """,
        given=f"{n} >= 1",
        claims=[
            f"({wide}) floordiv {g * c} == ({a}*{x} + {b}) floordiv {c}",
            f"({inner}) floordiv {n} == ({x} + {m * p}) floordiv ({p}*{n})",
        ],
        steps=[
            f"""
            let q, r = divide({a}*{x} + {b}, {c})
            1. {wide} == {g * c}*q + ({g}*r + {left})  by algebra
            2. ({wide}) floordiv {g * c} == q  by quotient from 1
            """,
            f"""
            let j, e = divide({x}, {p})
            let k, f = divide(j + {m}, {n})
            3. {x} + {m * p} == {p}*{n}*k + ({p}*f + e)  by algebra
            4. ({x} + {m * p}) floordiv ({p}*{n}) == k  by quotient from 3
            """,
        ],
    )


def key_breaker(draw: Draw) -> task.Task:
    x, q = draw.name(VALUES), draw.pick(2, 3, 5) * draw.pick(7, 11, 13, 17)
    least = draw.number(3, 90) * 10
    offset, reasoning, cause = draw.pick(
        (
            "math.trunc(b / common)",
            "It models C++, where `/` truncates.",
            "C++'s `/` rounds a negative constant up to 0, though `floordiv` rounds it down. So "
            "constants on both sides of 0 share a key whenever the common factor is above 1.",
        ),
        (
            "-(-b // common)",
            "It rounds the constant up, so that, says the author, nothing is lost.",
            "The constant is rounded up, though `floordiv` rounds it down. So a multiple of the "
            "common factor shares a key with the constants just below it.",
        ),
    )
    a, d0 = draw.witness(
        (a, d0)
        for a, d0 in product(range(least, least + 30), range(1, q + 1))
        if 1 < gcd(a, q) < q and a * d0 % q == 0
    )
    return task.review(
        "key_breaker",
        "break the reuse of locals",
        f"""
        A patch looks up the quotient `({x} * a + b) floordiv {q}` under a key, and reuses the local
        that it finds there. The key cancels the common factor of `a` and {q}. {reasoning}

        Give `(a, b1, b2, {x})` such that the quotients with `b1` and with `b2` share a local, and yet
        differ at `{x}`. Keep `a` from {least} to {least + 29}.
        """,
        given=f"""
            def key(a, b):
                common = math.gcd(a, {q})
                return a // common, {offset}, {q} // common


            def own_and_reused(a, b1, b2, {x}):
                grading.require({least} <= a <= {least + 29}, "Keep a in its range.")
                grading.require(key(a, b1) == key(a, b2), "The keys differ, so no local is reused.")
                return ({x} * a + b2) // {q}, ({x} * a + b1) // {q}
        """,
        both="own_and_reused",
        witness=(a, 0, -1, d0),
        written=f"""
            `({x} * {a}) floordiv {q}` and `({x} * {a} - 1) floordiv {q}` get the same key. At
            `{x} = {d0}` the second is {a * d0 // q - 1}, but the reused local gives {a * d0 // q}.
            {cause} Could you divide the constant with floor division? Cancelling is then exact for
            every sign. Please add the difference of these two quotients as a test: it must not become 0.
        """,
    )


TASKS = (flat_form, cancelling, flat_row, row_of, local_proof, key_breaker)
