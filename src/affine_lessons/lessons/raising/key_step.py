"""The key step of raising, which the reader of lesson 5 writes, breaks and guards."""

from __future__ import annotations

from itertools import product
from typing import Any

from affine_lessons.course import Exercise, Wrong, answers, require, require_callable
from affine_lessons.course.answers import rejection
from affine_lessons.course.guard import Unanswered
from affine_lessons.expr import Const, Dim, Expr, Sym
from affine_lessons.history.uplift import divsi
from affine_lessons.judge import check
from affine_lessons.lessons.raising.chains import Recipe
from affine_lessons.views import Chart, table
from affine_lessons.views.marks import Colour

_RECIPES: dict[str, Recipe] = {
    "%i": Dim("i"),
    "%n": Sym("n"),
    "%c3": Const(3),
    "%back": ("arith.subi", "%n", "%i"),
    "%row": ("arith.divsi", "%back", "%c3"),
    "%start": ("arith.muli", "%n", "%row"),
    "%column": ("arith.remsi", "%i", "%c3"),
    "%cell": ("arith.addi", "%start", "%column"),
}
_WANTED = {
    "%back": "n - i",
    "%row": "(n - i) floordiv 3",
    "%cell": "n * ((n - i) floordiv 3) + i mod 3",
    "%i": "i",
}


def _judge_chain(answer: Any) -> str:
    require_callable(answer, "name, recipes")
    recipes = table(["name", "recipe"], [[name, str(each)] for name, each in _RECIPES.items()])
    for name, wanted in _WANTED.items():
        try:
            given = answer(name, dict(_RECIPES))
        except TypeError as error:
            advice = "An operand is only a name, such as `'%i'`. Turn it into an expression first."
            if "argument" in str(error):
                advice = "`as_affine` takes a name and `recipes`. A twin takes two expressions."
            raise Wrong(f"For `{name}` it raised TypeError: {error}. {advice}", recipes) from None
        if given is None:
            raise Unanswered
        require(isinstance(given, Expr), f"For `{name}` it gives `{given!r}`, not an expression.")
        if not check(answers.expression(wanted), given):
            advice = "Keep the operands in order, and follow each back as far as it goes."
            raise Wrong(f"For `{name}` it gives `{given}`, not `{wanted}`. {advice}", recipes)
    return "It follows chains of one, two and four ops."


chain = Exercise(
    "as_affine",
    title="Turn a chain of ops into an expression",
    judge=_judge_chain,
    hints=[
        "`TWIN[op]` builds a node from two expressions, as in `al.Sub(x, y)`.",
        "`left` and `right` are names. You have a function that turns a name into an expression.",
    ],
    solution="""
        import affine_lessons as al

        TWIN = {
            "arith.addi": al.Add,
            "arith.subi": al.Sub,
            "arith.muli": al.Mul,
            "arith.divsi": al.FloorDiv,
            "arith.remsi": al.Mod,
        }


        def as_affine(name, recipes):
            if not isinstance(recipes[name], tuple):
                return recipes[name]
            op, left, right = recipes[name]
            return TWIN[op](as_affine(left, recipes), as_affine(right, recipes))
    """,
)


def _judge_broken_zoom(answer: object) -> str:
    shape = "The answer should be two whole numbers: `(centre, i)`."
    centre, i = answers.whole_numbers(answer, 2, shape)
    require(0 <= centre < 12 and 0 <= i < 12, "Both are columns of the picture: 0 to 11.")
    offset = i - centre
    real, raised = centre + divsi(offset, 2), centre + offset // 2
    if real == raised:
        why = "it divides exactly, so nothing is rounded" if offset < 0 else "it is not negative"
        raise Wrong(f"Both read `A[{real}]`. `%offset` is {offset} there: {why}.")
    return (
        f"`%offset` is {offset}. `divsi` halves it to {divsi(offset, 2)} and `floordiv` to "
        f"{offset // 2}, so the program reads `A[{real}]` and the raised one `A[{raised}]`."
    )


broken_zoom = Exercise(
    "verdict",
    title="Review the key step",
    judge=lambda answer: _judge_broken_zoom(rejection(answer)),
    hints=[
        "Go through the five pairs of `TWIN`. Which two ops round, and which way?",
        "The subscript is never negative. Is that true of each value on the way to it?",
    ],
    solution="verdict = (6, 3)",
)


def _judge_guard(answer: object) -> str:
    holds = answers.condition(answer, ["a", "b"])
    sizes = answers.telling_numbers(answer)
    pairs = [(7, 2), (-7, 2), (7, -2), (-7, -2), *product(sizes, sizes)]
    for a, b in (pair for pair in pairs if holds({"a": pair[0], "b": pair[1]})):
        if b == 0:  # `divsi` is undefined too, so the rewrite may do anything.
            continue
        allows = f"It allows `a = {a}`, `b = {b}`"
        undefined = "`floordiv` is undefined unless its divisor is positive."
        require(b > 0, f"{allows}. `divsi` has a value there, but {undefined}")
        if divsi(a, b) != a // b:
            raise Wrong(f"{allows}, where `divsi` gives {divsi(a, b)} and `floordiv` {a // b}.")
    for a, b in (pair for pair in pairs if pair[0] >= 0 and pair[1] > 0):
        advice = f"That is safe, but it turns down `a = {a}`, `b = {b}`, where the two agree."
        require(holds({"a": a, "b": b}), advice)
    return "It allows no pair that was tried and goes wrong, and all that the proof covers."


def _draw_guard(answer: object) -> Chart:
    holds = answers.condition(answer, ["a", "b"])
    kinds: dict[Colour, list[tuple[int, int]]] = {"green": [], "red": [], "grey": []}
    for a, b in product(range(-8, 9), range(-3, 5)):
        is_safe = b == 0 or (b > 0 and divsi(a, b) == a // b)
        kinds["grey" if not holds({"a": a, "b": b}) else "green" if is_safe else "red"] += [(a, b)]
    alt = f"It allows {len(kinds['green'])} safe pairs and {len(kinds['red'])} unsafe ones."
    chart = Chart("What your guard allows", x="a", y="b", alt=alt, height=170)
    labels = ("allowed, and right", "allowed, but wrong", "turned down")
    for label, (colour, places) in zip(labels, kinds.items(), strict=True):
        chart.cells(places, label, colour)
    return chart


sign_guard = Exercise(
    "sign_guard",
    title="Guard the shortcut",
    judge=_judge_guard,
    picture=_draw_guard,
    hints=[
        "When can the remainder of `divsi` not be negative?",
        "`floordiv` asks something of its divisor too.",
    ],
    solution='sign_guard = "a >= 0 and b > 0"',
    why="A negative multiple of `b` is safe as well, but a pass can seldom know that it has one.",
)
