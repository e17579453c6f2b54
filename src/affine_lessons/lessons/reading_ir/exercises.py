"""The exercises of lesson 0, on reading affine IR."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product

from affine_lessons.checker.judge import check
from affine_lessons.course import Exercise, Wrong, compare
from affine_lessons.ir.expr import Dim, Expr, Sym
from affine_lessons.ir.maps import AffineMap
from affine_lessons.ir.syntax.parser import parse
from affine_lessons.passes.rules import Rule
from affine_lessons.semantics.evaluate import evaluate

i, j, n = Dim("i"), Dim("j"), Sym("n")


def _judge_ceildiv(answer: Callable[..., object]) -> str:
    # The last dividend is too large for a float to hold exactly.
    dividends = [*range(-12, 13), 10**18 + 1]
    return compare(answer, lambda a, b: evaluate(i.ceildiv(b), i=a), a=dividends, b=range(1, 7))


rounding = Exercise(
    "ceildiv",
    judge=_judge_ceildiv,
    hints=[
        "`a // b + 1` is one too many when `b` divides `a`.",
        "Add something to `a` first: enough to reach the next multiple, unless `a` is one already.",
    ],
    solution="""
        def ceildiv(a, b):
            return (a + b - 1) // b
    """,
    why="`-(-a // b)` works too. `math.ceil(a / b)` does not: a float drops a large `a`'s digits.",
)


def _judge_map(answer: object) -> str:
    found = parse(answer) if isinstance(answer, str) else answer
    if not isinstance(found, AffineMap):
        raise Wrong('The answer should be the text of a map: "affine_map<(p)[n] -> (...)>".')
    if (len(found.dims), len(found.symbols), len(found.results)) != (1, 1, 2):
        raise Wrong("The map should have one dim, one symbol and two results.")
    names = [var.name for var in found.inputs]
    return compare(
        lambda *point: evaluate(found, **dict(zip(names, point, strict=True))),
        lambda p, n: (p // n, range(n)[::-1][p % n]),
        p=range(30),
        n=range(1, 7),
    )


mirror = Exercise(
    "mirrored",
    judge=_judge_map,
    hints=[
        "The row is as before. Start from the ordinary column, `p mod n`.",
        "Column 0 should become `n - 1`, and column `n - 1` should become 0.",
    ],
    solution='mirrored = "affine_map<(p)[n] -> (p floordiv n, n - 1 - p mod n)>"',
    why="It divides by a symbol, so the map is semi-affine.",
)


def _judge_reading(answer: Callable[..., object]) -> str:
    def meaning(lb: int, ub: int) -> int:
        return 1 + sum((counter - 1) % 3 for counter in range(lb, ub, 2))

    return compare(answer, meaning, lb=range(-5, 6), ub=range(-5, 12))


reading = Exercise(
    "in_python",
    judge=_judge_reading,
    hints=[
        "`iter_args(%acc = %c1)` gives the carried value its start. What if there are no trips?",
        "The map's `d0` is `%i`, and its `s0` is `%c1`.",
    ],
    solution="""
        def in_python(lb, ub):
            acc = 1
            for i in range(lb, ub, 2):
                acc += (i - 1) % 3
            return acc
    """,
    why="A carried value is a variable that the loop updates. `scf.yield` is the assignment.",
)


def _judge_counterexample(answer: object) -> str:
    match answer:
        case (int(), int(p), int(q)) if min(p, q) <= 0:
            raise Wrong("The original is undefined there, so the rewrite may do anything.")
        case (int(a), int(p), int(q)) if a % p % q == a % q:
            raise Wrong(f"Both sides give {a % q} there.")
        case (int(a), int(p), int(q)):
            return f"The original gives {a % p % q}, and the rewrite gives {a % q}."
    raise Wrong("The answer should be three integers, `(a, p, q)`.")


breaking = Exercise(
    "counterexample",
    judge=_judge_counterexample,
    hints=[
        "The inner `mod` takes some multiple of `p` off `a`. When does the outer one notice?",
        "Try `a = p`, so that the original is 0.",
    ],
    solution="counterexample = (3, 3, 2)",
    why="`(3 mod 3) mod 2` is 0, but `3 mod 2` is 1.",
)

_OTHER_SHAPES = [i % 4, (i // 4) % 2, (i % 4) // 2, (i % n) % 2, (i % 4) % n, (i % 4 + j) % 8]


def _judge_rule(answer: object) -> str:
    if not isinstance(answer, Rule):
        raise Wrong("The answer should be a rule. Keep the `@al.rule` line above your function.")
    for inner, p, q in product((i, i * 3 - j), range(1, 9), range(1, 9)):
        expr = (inner % p) % q
        if not _fires_soundly(answer, expr) and (p % q == 0 or p <= q):
            raise Wrong(f"Your rule declines `{expr}`, where one `mod` is enough.")
    for expr in _OTHER_SHAPES:
        _fires_soundly(answer, expr)
    return "It is sound on every case tried, and it fires wherever it should."


def _fires_soundly(rule: Rule, expr: Expr) -> bool:
    """False if the rule declines. Raises `Wrong` if what it returns is no good."""
    new = rule(expr)
    if not isinstance(new, Expr):
        return False
    if not (verdict := check(expr, new)):
        raise Wrong(f"Your rule turns `{expr}` into `{new}`.", verdict)
    if new.cost >= expr.cost:
        raise Wrong(f"Your rule turns `{expr}` into `{new}`, which is no simpler.")
    return True


merging = Exercise(
    "one_mod",
    judge=_judge_rule,
    hints=[
        "The pattern is `al.Mod(al.Mod(a, al.Const(p)), al.Const(q))`.",
        "There are two cases. In one the inner `mod` can go, and in the other the outer.",
        "The inner `mod` takes off a multiple of `p`. When is that always a multiple of `q` too?",
        "`a mod p` is below `p`. When does `mod q` leave all such numbers alone?",
    ],
    solution="""
        import affine_lessons as al


        @al.rule("one-mod", "(a mod p) mod q needs one mod, if q divides p or p <= q")
        def one_mod(expr):
            match expr:
                case al.Mod(al.Mod(a, al.Const(p)), al.Const(q)):
                    if p % q == 0:
                        return a % q
                    if p <= q:
                        return a % p
                    return al.Declined("both mods matter")
    """,
    why="Taking off a multiple of `q` changes no remainder by `q`. And a number from 0 to `q - 1` "
    "is its own remainder.",
)
