import pytest

import affine_lessons as al
from affine_lessons.lessons.semi_affine import exercises, figures
from affine_lessons.lessons.semi_affine.tasks import CANDIDATES
from affine_lessons.passes.divisibility import exact_quotient
from support.other_proofs import rewritten

(d0,), (s0,) = al.dims("d0"), al.symbols("s0")


@pytest.mark.parametrize(("name", "text"), (figures.TESTS | figures.MORE_EXAMPLES).items())
def test_only_test_4_shows_a_difference(name, text):
    assert ("differ" in figures.explore_values(text=text).text) == (name == "test 4")


def test_the_47_is_right_at_1_and_nowhere_else():
    assert al.check(figures.TESTS["test 4"], 47, assume="s0 == 1")
    expr = al.parse(figures.TESTS["test 4"])
    assert {al.evaluate(expr, s0=size) for size in range(2, 500)} == {45, 46}


def test_the_first_node_to_pass_wrongly_is_the_inner_ceildiv():
    def passes_wrongly(step):
        lines = figures.walk_the_tree(step=step).text.splitlines()
        return "` gets a ✓" in lines[1] and " no" in lines[-1]

    first = next(filter(passes_wrongly, range(1, 12)))
    assert "`(s0 * 2) ceildiv 4` gets a ✓" in figures.walk_the_tree(step=first).text
    sound = figures.walk_the_tree(step=first, version="the sound test")
    assert "`(s0 * 2) ceildiv 4` gets a ✗" in sound.text


def test_the_walk_ends_with_the_result():
    assert "comes out as `47`" in figures.walk_the_tree(step=18).text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("d0 + 1", "by one symbol"),
        ("affine_map<(i) -> (i)>", "bare expression"),
        ("(s0 floordiv s0) floordiv s0", "would crash"),
        (f"({' + '.join(f's{n}' for n in range(30))}) mod s0", "has room for"),
    ],
)
def test_text_that_cannot_be_walked_gets_a_message(text, message):
    assert message in figures.walk_the_tree.frame(text=text, step=18).text


def test_an_undefined_value_leaves_a_gap():
    assert "agree" in figures.explore_values(text="d0 floordiv (s0 - 3)").text


def as_rule(function):
    return al.rule("attempt", "a learner's rule")(function)


def peeled_with(replace, same=lambda x, y, s, divisor: x is y and s is divisor):
    def attempt(expr):
        match expr.children:
            case al.Sub(x, al.Mod(y, s)), divisor if expr.price == 4 and same(x, y, s, divisor):
                return replace(type(expr), x, s)
        return None

    return as_rule(attempt)


def peel(kind, x, s):
    return 0 if kind is al.Mod else x // s


@as_rule
def split_the_first_term_only(expr):
    match expr.children:
        case al.Add(a, rest), s if expr.price == 4 and (whole := exact_quotient(a, s)):
            return rest % s if isinstance(expr, al.Mod) else whole + type(expr)(rest, s)
    return None


@as_rule
def split_with_the_minus_outside(expr):
    match expr:
        case al.FloorDiv(al.Sub(a, rest), s) if whole := exact_quotient(a, s):
            return whole - rest // s
    return None


def changed(name, old, new):
    """An exercise's solution, with a piece of its text replaced."""
    exercise, namespace = getattr(exercises, name), {}
    assert old in exercise.source
    exec(exercise.source.replace(old, new), namespace)
    return namespace[exercise.name]


def with_case(pattern, result):
    return changed(
        "sound_walk", "case al.Neg", f"case {pattern}: return {result}\n        case al.Neg"
    )


@pytest.mark.parametrize(
    ("name", "answer", "message"),
    [
        ("multiples", "ac", "left out"),
        ("multiples", "acef", "Expression e"),
        ("multiples", "acdf", "Expression d"),
        ("multiples", "z", "no expression z"),
        (
            "first_walk",
            changed("first_walk", "word) or divisible", "word) and divisible"),
            "either",
        ),
        ("first_walk", changed("first_walk", "(x, s, word) and", "(x, s, word) or"), "both of"),
        ("first_walk", changed("first_walk", 'word == "ceildiv" and ', ""), "rounds as"),
        ("second_walk", changed("second_walk", "word) * y", "word) * divide(y, s, word)"), "one f"),
        (
            "second_walk",
            changed("second_walk", "word) + divide(y, s, word)", "word) + y"),
            "both t",
        ),
        ("second_walk", changed("second_walk", "// y", "// divide(y, s, word)"), "dividend only"),
        ("second_walk", changed("second_walk", "return x * divide(y, s, word)", "return"), "None"),
        ("sound_walk", changed("sound_walk", "return a * y", "return a"), "breaks the promise"),
        ("sound_walk", changed("sound_walk", "return a % b", "return a % y"), "breaks the promise"),
        ("sound_walk", changed("sound_walk", "return x * b", "return None"), "`d0 * s0`"),
        ("sound_walk", with_case("al.FloorDiv() if a is not None", "a // y"), "breaks the promise"),
        ("sound_walk", changed("sound_walk", "return a * y", "return a * b"), "there is `y`"),
        ("mixed", (3, 2, 1), "division by 1"),
        ("mixed", (2, 2, 2), "Both sides are 1"),
        ("mixed", (1, 0, 2), "must be positive"),
        ("sleeper", figures.TESTS["test 4"], "tests would notice"),
        ("sleeper", "((s0 floordiv 8) * 8) floordiv s0", "tests would notice"),
        ("sleeper", "(s0 * 9) floordiv s0", "no value of"),
        ("sleeper", "(s0 floordiv s0) floordiv s0", "crashes"),
        ("sleeper", "s0 floordiv (s0 - 9)", "must be defined"),
        ("sleeper", "d0 mod s0", "no other variable"),
        ("peeled", peeled_with(lambda kind, x, s: 0), "not sound"),
        (
            "peeled",
            peeled_with(lambda kind, x, s: 0 if kind is al.Mod else kind(x, s)),
            "not sound",
        ),
        ("peeled", peeled_with(peel, lambda x, y, s, divisor: s is divisor), "not sound"),
        ("peeled", peeled_with(peel, lambda x, y, s, divisor: x is y), "not sound"),
        ("peeled", peeled_with(lambda kind, x, s: kind(x // s * s, s)), "more than it needs"),
        ("peeled", as_rule(lambda expr: None), "should fire"),
        (
            "peeled",
            peeled_with(peel, lambda x, y, s, divisor: x is y and s in (divisor, al.Const(4))),
            "not sound",
        ),
        (
            "split",
            changed("split", "al.FloorDiv | al.CeilDiv", "al.Mul | al.FloorDiv"),
            "not sound",
        ),
        ("split", split_the_first_term_only, "should fire"),
        ("split", split_with_the_minus_outside, "not sound"),
    ],
)
def test_plausible_mistakes_are_caught(name, answer, message):
    feedback = getattr(exercises, name).check(answer)
    assert feedback.status == "wrong" and message in repr(feedback)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("multiples", ["f", "c", "a"]),
        ("mixed", [3, 2, 5]),
        ("sleeper", (s0 // 99 * 99) // s0),
        ("first_walk", changed("first_walk", 'word == "ceildiv"', "word == expr.word")),
        ("second_walk", changed("second_walk", "divide(x, s, word) * y", "y * divide(x, s, word)")),
        ("sound_walk", changed("sound_walk", "return al.Const(1)", "return 1")),
        ("sound_walk", with_case("al.Sub(u, al.Mod(v, t)) if u == v and t == s", "u // s")),
        ("peeled", peeled_with(peel)),
    ],
)
def test_other_right_answers_pass(name, answer):
    assert getattr(exercises, name).check(answer).status == "right"


def test_the_first_hint_rules_out_all_that_is_no_multiple():
    assert "2, 3 and 4" in exercises.multiples.hints[0]
    left = [
        letter
        for letter, text in CANDIDATES.items()
        if all(al.evaluate(al.parse(text), d0=1, s0=s, s1=9) % s == 0 for s in (2, 3, 4))
    ]
    assert exercises.multiples.check(left)


@pytest.mark.parametrize("text", (figures.TESTS | figures.MORE_EXAMPLES).values())
def test_the_slider_changes_the_picture_or_says_why_not(text):
    one, other = (figures.explore_values(text=text, others=value) for value in (3, 11))
    assert one.html != other.html or "its slider changes nothing" in one.text


def test_the_widget_runs_the_patch_that_it_is_given():
    assert "differ" in figures.explore_values.using(patch=lambda expr: 0)().text


@pytest.mark.parametrize(
    ("name", "lines", "status"),
    [
        (
            "scaled_remainder",
            "b > 0 by cancel; let q, r = divide(a, b); a*s = b*s*q + s*r; 0 <= s*r by multiply;"
            "r*s < b*s by multiply; (a*s) mod (b*s) == r*s by quotient",
            "right",
        ),
        (
            "scaled_remainder",
            "b > 0 by cancel; let q, r = divide(a, b); a*s == (b*s)*q + r",
            "wrong",
        ),
        (
            "eggs",
            "let q, r = divide(-x, b); let p, t = divide(q, s); x ceildiv b == -q by quotient;"
            "(x ceildiv b) ceildiv s == -p by quotient; 0 <= b*t <= b*(s - 1) by multiply;"
            "x ceildiv (b*s) == -p by quotient",
            "right",
        ),
        ("eggs", "(x ceildiv b) ceildiv s == x ceildiv (b*s) by merge", "wrong"),
        ("eggs", "(x ceildiv b) ceildiv s == x ceildiv (b*s) by divide_twice", "wrong"),
        ("eggs", "let c = x ceildiv b; let d = c ceildiv s; x == b*s*d", "wrong"),
    ],
)
def test_other_proofs(name, lines, status):
    exercise = getattr(exercises, name)
    assert exercise.check(rewritten(exercise, lines)).status == status
