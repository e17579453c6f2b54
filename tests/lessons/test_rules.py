"""What lesson 0b's figures show, and which answers its exercises accept and reject."""

import pytest

import affine_lessons as al
from affine_lessons.lessons.rules import exercises, figures

i, j = al.dims("i j")
(n,) = al.symbols("n")


def test_a_tree_shows_the_bracketing():
    assert "`((i floordiv 4) * 4)`" in figures.explore_trees(text="i floordiv 4 * 4").text
    assert "`((-i) mod 4)`" in figures.explore_trees(text="-i mod 4").text
    marked = [each.text for each in figures.tree(i + j // 4).series if "root" in each.text]
    assert marked == ["+ (root)"]
    assert figures.bracketed(exercises.building.model_answer()) in figures.tree_to_build.alt


def test_the_questions_have_the_right_answers():
    late = [m for m in range(60) if (540 + m + 40) // 60 != (540 + m) // 60 + 40 // 60]
    assert late[0] == exercises.first_late.right
    assert al.evaluate(al.parse("3 * 5 floordiv 2")) == exercises.left_first.right
    for letter, (option, _) in exercises.direction.options.items():
        old, new = map(al.parse, option.strip("`").split("` to `"))
        if option.startswith("`i floordiv 0`"):  # `check` has nothing to compare.
            continue
        assert bool(al.check(old, new)) == (letter != exercises.direction.right)


def rule(function):
    return al.rule("answer", "an answer")(function)


def cancel(replace):
    def function(expr):
        match expr:
            case al.FloorDiv(al.Mul(a, b), c):
                return replace(a, b, c)

    return rule(function)


def split(replace):
    def function(expr):
        match expr:
            case al.FloorDiv(al.Add(a, al.Const(c)), al.Const(d)):
                return replace(a, c, d)

    return rule(function)


def one_mod(replace):
    def function(expr):
        match expr:
            case al.Mod(al.Mod(a, al.Const(p)), al.Const(q)):
                return replace(a, p, q)

    return rule(function)


@rule
def without_const(expr):
    match expr:
        case al.Mod(al.Mod(a, p), q) if p % q == 0:
            return a % q


def value_with(cases):
    def value_of(expr, x):
        if not expr.children:
            return al.evaluate(expr, i=x)
        known = {al.Add: lambda a, b: a + b, al.Mul: lambda a, b: a * b} | cases
        if type(expr) in known:
            return known[type(expr)](*(value_of(each, x) for each in expr.children))
        return None

    return value_of


@pytest.mark.parametrize(
    ("name", "answer", "said"),
    [
        ("building", 4 * (i + 3) // 4, "read as `((4 * (i + 3)) floordiv 4)`"),
        ("building", 4 * (i + 3 // 4), "should give 8"),
        ("building", 4 * ((j + 3) // 4), "only `i`"),
        ("evaluating", value_with({}), "al.FloorDiv"),
        ("evaluating", value_with({al.FloorDiv: lambda a, b: a / b, al.Mod: int.__mod__}), "1.75"),
        ("evaluating", lambda expr, x: expr, "the tree"),
        ("cancelling", cancel(lambda a, b, c: a), "not sound"),
        ("cancelling", cancel(lambda a, b, c: b if b == c else None), "not sound"),
        ("cancelling", cancel(lambda a, b, c: a if b == c == al.Const(4) else None), "declines"),
        ("cancelling", cancel(lambda a, b, c: (b * a) // c), "still divides"),
        ("cancelling", lambda expr: None, "@al.rule"),
        ("cancelling", cancel(lambda a, b, c: a if b == c and c > 0 else None), "on a tree"),
        ("assuming", "0 <= i < 4 or i == 50", "i = 50"),
        ("assuming", "i < 4", "allows i = -3"),
        ("assuming", "i >= 0", "allows i = 6"),
        ("assuming", "0 <= i <= 4", "allows i = 4"),
        ("assuming", "0 < i < 4", "leaves out i = 0"),
        ("mending", split(lambda a, c, d: a // d + c // d), "not sound"),
        ("mending", split(lambda a, c, d: a // d + c // d if d % c == 0 else None), "not sound"),
        ("mending", split(lambda a, c, d: a // d + c if c % d == 0 else None), "not sound"),
        ("mending", split(lambda a, c, d: a // d + 1 if c == d else None), "declines"),
        ("breaking", (9, 8, 4), "always agree"),
        ("breaking", (3, 0, 2), "undefined"),
        ("breaking", (3, -3, 2), "undefined"),
        ("breaking", (3, 3), "three integers"),
        ("breaking", (3.5, 3, 2), "three integers"),
        ("guarding", "q mod p == 0", "allows p = 4, q = 8"),
        ("guarding", "p >= q", "allows p = 6, q = 4"),
        ("guarding", "p == 2 * q", "leaves out p = 12, q = 4"),
        ("guarding", "a < p", "there is no a"),
        ("guarding", "p mod q == 0 or p == 101", "not sound"),
        ("merging", without_const, "al.Const"),
        ("merging", one_mod(lambda a, p, q: None), "declines"),
        ("merging", one_mod(lambda a, p, q: a % q), "not sound"),
        ("merging", one_mod(lambda a, p, q: a % min(p, q)), "not sound"),
        ("merging", one_mod(lambda a, p, q: a % q if p % q == 0 else None), "(i mod 3) mod 5"),
        ("merging", one_mod(lambda a, p, q: (a % p) % q + 0), "no simpler"),
    ],
)
def test_plausible_mistakes_are_named(name, answer, said):
    feedback = getattr(exercises, name).check(answer)
    assert feedback.status == "wrong" and said in repr(feedback)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("building", al.Mul(4, al.FloorDiv(al.Add(i, 3), 4))),
        ("building", "(i + 3) floordiv 4 * 4"),
        ("evaluating", value_with({al.FloorDiv: int.__floordiv__, al.Mod: int.__mod__})),
        ("cancelling", cancel(lambda a, b, c: a if b == c else b if a == c else al.Declined("no"))),
        ("assuming", "i >= 0, i <= 3"),
        ("assuming", "i floordiv 4 == 0"),
        ("mending", split(lambda a, c, d: a // d + al.Const(c) // d if not c % d else None)),
        ("mending", split(lambda a, c, d: (a + c % d) // d + c // d)),
        ("breaking", (-1, 3, 2)),
        ("guarding", "p % q == 0"),
        ("guarding", "q divides p"),
        ("guarding", "p == q * (p floordiv q) and p >= q"),
        ("merging", one_mod(lambda a, p, q: a % min(p, q) if p % q == 0 or p < q else None)),
    ],
)
def test_other_right_answers_pass(name, answer):
    assert getattr(exercises, name).check(answer)


def test_an_equal_tree_of_another_shape_is_told_so():
    assert "not quite the same tree" in repr(exercises.building.check((i + 3) // 4 * 4))
    assert "not quite" not in repr(exercises.building.check("4 * ((i + 3) floordiv 4)"))


@pytest.mark.parametrize("fact", ["i mod 4 == i", "i == i % 4", "i - i mod 4 == 0"])
def test_the_question_restated_is_no_assumption(fact):
    assert "with no `mod`" in repr(exercises.assuming.check(fact))
