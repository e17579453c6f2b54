"""The exercises on `(a mod p) mod q`."""

from __future__ import annotations

from itertools import product

from affine_lessons.course import Exercise, Wrong, require
from affine_lessons.course.answers import exact_guard, rewrites, text
from affine_lessons.expr import Dim, Sym
from affine_lessons.judge import check
from affine_lessons.simplifier import rule

i, j, n = Dim("i"), Dim("j"), Sym("n")


def _judge_counterexample(answer: object) -> str:
    match answer:
        case (int(), int(p), int(q)) if min(p, q) <= 0:
            raise Wrong("The original is undefined there, so the rewrite may do anything.")
        case (int(a), int(p), int(q)) if a % p % q == a % q:
            why = " They always agree when `q` divides `p`." if p % q == 0 else ""
            raise Wrong(f"Both sides give {a % q} there.{why}")
        case (int(a), int(p), int(q)):
            return f"The original gives {a % p % q}, and the rewrite gives {a % q}."
    raise Wrong("The answer should be three integers, `(a, p, q)`.")


breaking = Exercise(
    "counterexample",
    title="Reject a patch",
    judge=_judge_counterexample,
    hints=[
        "The inner `mod` takes some multiple of `p` off `a`. When does the outer one notice?",
        "Try `a = p`, so that the original is 0.",
    ],
    solution="counterexample = (3, 3, 2)",
    why="The inner `mod` takes a multiple of `p` off `a`, and the outer one may notice.",
)


def _judge_guard(answer: object) -> object:
    def fault(p: int, q: int) -> str:
        harm = f". But at a = {p} the original gives 0, and the rewrite gives {p % q}."
        return harm if p % q else ""

    pairs = [(8, 4), (6, 4), (4, 8), (12, 4), *product(range(24, 0, -1), repeat=2)]
    exact_guard(answer, ["p", "q"], pairs, fault)
    verdict = check(rule("one-mod", before="(a mod p) mod q", after="a mod q", guard=text(answer)))
    require(verdict, "With that guard the rule is not sound.", verdict)
    return verdict


guarding = Exercise(
    "guard",
    title="Give that patch a guard",
    judge=_judge_guard,
    hints=[
        "What do the pairs in its tests have in common, which your counterexample lacks?",
        "The inner `mod` takes off a multiple of `p`. When is that always a multiple of `q` too?",
    ],
    solution='guard = "p mod q == 0"',
    why="Taking off a multiple of `q` changes no remainder by `q`.",
)

_OTHER_SHAPES = [i % 4, (i // 4) % 2, (i % 4) // 2, (i % n) % 2, (i % 4) % n, (i % 4 + j) % 8]


def _judge_rule(answer: object) -> str:
    pairs = [(8, 4), (6, 4), (3, 5), *product(range(8, 0, -1), repeat=2)]
    needs_one = {(a % p) % q: p % q == 0 or p <= q for a in (i, i * 3 - j) for p, q in pairs}
    wanted = [expr for expr in needs_one if needs_one[expr]]
    for old, new in rewrites(answer, wanted, [*needs_one, *_OTHER_SHAPES]).items():
        require(new.cost < old.cost, f"Your rule turns `{old}` into `{new}`, which is no simpler.")
    return "It is sound on every case tried, and it fires wherever it should."


merging = Exercise(
    "one_mod",
    title="Drop either `mod`",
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
