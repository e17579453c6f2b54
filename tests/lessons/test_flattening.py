import math

import pytest

import affine_lessons as al
from affine_lessons.history.flattening import as_submitted
from affine_lessons.lessons.flattening import exercises, figures

(d0,), (s0,) = al.dims("d0"), al.symbols("s0")


def test_the_gaps_are_the_remainders():
    assert "[0, 1, 2, 0, 1, 2, 0, 1, 2, 0]" in repr(figures.quotient_and_remainder(3))


def test_the_stack_names_the_part_that_each_row_stands_for():
    rows = [line.split("  ")[0] for line in figures.step_through(step=7).text.splitlines()]
    assert rows[4:7] == ["d0 * s0 + d1", "d0", "s0"]


@pytest.mark.parametrize("text", figures.TO_FLATTEN.values())
def test_the_slider_reaches_each_examples_result(text):
    last = figures.step_through(text=text, step=20).text
    assert f"`rebuild`: the terms are put in sorted order. That gives `{flat(text)}`" in last


def flat(text):
    return al.flatten(al.parse(text)).program


@pytest.mark.parametrize(("name", "text"), figures.TO_REBUILD.items())
def test_the_patch_is_wrong_just_where_an_untidy_input_shares_a_key(name, text):
    shares = "share the keys" in figures.explore_keys(text=text).text
    assert shares == (name in ("two digits", "two digits and d0", "a constant divisor"))
    assert bool(al.check(as_submitted(al.parse(text)))) == (not shares or name == "two digits")


def test_the_collision_is_right_only_where_the_digits_are_equal():
    digits = d0 // s0 + d0 % s0 + d0
    equal = sum(x // s == x % s for x in range(16) for s in range(1, 8))
    assert f"at {equal} of 112" in repr(figures.agreement(digits, as_submitted(digits).program))


@pytest.mark.parametrize(("text", "message"), [("5", "no term"), ("d0 +", "error")])
def test_text_with_no_keys_gets_a_message(text, message):
    assert message in figures.explore_keys.frame(text=text).text


def cancel_by(find_factor):
    def attempt(coefficients, divisor):
        common = find_factor(coefficients, divisor) or 1
        return [c // common for c in coefficients], divisor // common

    return attempt


def find_mod_if(accepts, either_order=True):
    def attempt(expr):
        match expr:
            case al.Sub(e, al.Mul(a, b)):
                for quotient, q in [(a, b), (b, a)][: 1 + either_order]:
                    if accepts(e, quotient, q):
                        return e % q
        return None

    return al.rule("attempt", "a learner's rule")(attempt)


def is_floor(expr):
    return isinstance(expr, al.FloorDiv)


def polynomial_but(change):
    right = exercises.polynomial.model_answer()
    return lambda expr: change(right(expr))


@pytest.mark.parametrize(
    ("name", "answer", "message"),
    [
        ("row", [3, -2, -11, -4], "something else"),
        ("row", [3, -2, -3, 4], "something else"),
        ("row", [3, -2, -11], "four whole numbers"),
        ("cancel", cancel_by(lambda row, divisor: math.gcd(*row)), "smallest input"),
        ("cancel", cancel_by(lambda row, divisor: math.gcd(divisor, *row[:-1])), "smallest input"),
        ("cancel", lambda row, divisor: (row, divisor), "smallest input"),
        ("twins", ("d0 floordiv s0", "d0 mod s0"), "keys differ"),
        ("twins", ("d0 * s0", "d0 * s0"), "are equal"),
        ("twins", ("d0 * s0", "s0 * d0"), "are equal"),
        ("twins", ("d0 * 2", "d0 * 3"), "linear"),
        ("twins", ("d0 mod 2", "d0 mod 3"), "not a term itself"),
        ("twins", ("(d0 + 1) * s0", "d0 * s0"), "has no key"),
        ("twins", ("d0 * n", "d0 * s0"), "no variables but"),
        ("twins", ("d0 floordiv 0", "d0 floordiv 2"), "must be positive"),
        ("find_mod", find_mod_if(lambda e, a, q: is_floor(a) and a.lhs is e), "not sound"),
        ("find_mod", find_mod_if(lambda e, a, q: is_floor(a) and a.rhs is q), "not sound"),
        ("find_mod", find_mod_if(lambda e, a, q: a.children == (e, q)), "not sound"),
        ("find_mod", find_mod_if(lambda e, a, q: a is e // q, either_order=False), "should fire"),
        ("polynomial", polynomial_but(lambda row: {(): 0} | row), "smallest input"),
        (
            "polynomial",
            polynomial_but(lambda row: {tuple(sorted(set(k))): c for k, c in row.items()}),
            "smallest input",
        ),
    ],
)
def test_plausible_mistakes_are_caught(name, answer, message):
    feedback = getattr(exercises, name).check(answer)
    assert feedback.status == "wrong" and message in repr(feedback)


@pytest.mark.parametrize("pair", [(d0 // 2, d0 // 3), ("d1 mod s0", "s1 mod s0")])
def test_other_collisions_pass(pair):
    assert exercises.twins.check(pair).status == "right"


def test_cancel_is_given_a_list_as_in_the_example_and_may_change_it():
    def in_place(coefficients, divisor):
        common = math.gcd(divisor, *coefficients)
        coefficients[:] = [each // common for each in coefficients]
        return coefficients, divisor // common

    assert exercises.cancel.check(in_place)
