import math

import pytest

import affine_lessons as al
from affine_lessons.history.flattening import as_submitted, sort_key
from affine_lessons.lessons.flattening import exercises, figures
from affine_lessons.lessons.flattening.rows import add, add_up, number, scale, spell
from support.other_proofs import rewritten
from support.threads import FLATTENING

(d0,), (s0,) = al.dims("d0"), al.symbols("s0")


def test_the_gaps_are_the_remainders():
    assert "[0, 1, 2, 0, 1, 2, 0, 1, 2, 0]" in repr(figures.quotient_and_remainder(3))


def test_the_stack_names_the_part_that_each_row_stands_for():
    rows = [line.split("  ")[0] for line in figures.step_through(step=7).text.splitlines()]
    assert rows[4:7] == ["d0 * s0 + d1", "d0", "s0"]


@pytest.mark.parametrize("text", [*figures.TO_FLATTEN.values(), *FLATTENING])
def test_the_slider_reaches_each_examples_result(text):
    last = figures.step_through(text=text, step=99).text
    assert f"That gives `{flat(text)}`" in last


def flat(text):
    return al.flatten(al.parse(text)).program


@pytest.mark.parametrize(("name", "text"), figures.TO_REBUILD.items())
def test_the_patch_is_wrong_just_where_an_untidy_input_shares_a_key(name, text):
    shares = "share the keys" in figures.filing(text=text).text
    assert shares == (name in ("two digits", "two digits and d0", "a constant divisor"))
    assert bool(al.check(as_submitted(al.parse(text)))) == (not shares or name == "two digits")


@pytest.mark.parametrize(("text", "message"), [("5", "no term"), ("d0 +", "error")])
def test_text_with_no_keys_gets_a_message(text, message):
    assert message in figures.filing.frame(text=text).text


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


def linear_but(changed, row):
    right = exercises.linear_step.model_answer()
    return lambda word, a, b: row(a, b) if word == changed else right(word, a, b)


def by_number(row, factor):
    return None if number(factor) is None else scale(row, number(factor))


def by_true_number(a, b):
    return scale(a, number(b)) if number(b) else scale(b, number(a)) if number(a) else None


def subtract_keeping_zeros(a, b):
    return {column: a.get(column, 0) - b.get(column, 0) for column in a | b}


def remainder_is(row):
    def attempt(word, dividend, divisor):
        local = spell(dividend) // divisor
        return row(dividend, local, divisor) if word == "mod" else {local: 1}

    return attempt


def key_but(change):
    right = exercises.key_step.model_answer()
    return lambda term: right(term) and change(right(term))


def place(term):
    return sort_key(term, figures.INPUTS) or (99, 99)


def one_for_each_key(row):
    filed = {place(term): (term, c) for term, c in row.items()}
    return add_up(filed[key] for key in sorted(filed))


@pytest.mark.parametrize(
    ("name", "answer", "message"),
    [
        ("row", [3, -2, -11, -4], "column `1`"),
        ("row", [3, -2, -3, 4], "column `q0`"),
        ("row", [3, -2, -11], "four whole numbers"),
        ("cancel", cancel_by(lambda row, divisor: math.gcd(*row)), "the divisor too"),
        ("cancel", cancel_by(lambda row, divisor: math.gcd(divisor, *row[:-1])), "the constant"),
        ("cancel", lambda row, divisor: (row, divisor), "smallest input"),
        ("twins", ("d0 floordiv s0", "d0 mod s0"), "keys differ"),
        ("twins", ("s0 * d1", "d0 * s1"), "keys differ"),
        ("twins", ("d0 floordiv 1", "d0 floordiv 2"), "keys differ"),
        ("twins", ("d0 * s0", "d0 * s0"), "are equal"),
        ("twins", ("d0 * s0", "s0 * d0"), "are equal"),
        ("twins", ("d0 * 2", "d0 * 3"), "not a term itself"),
        ("twins", ("d0 mod 2", "d0 mod 3"), "not a term itself"),
        ("twins", ("(d0 + 1) * s0", "d0 * s0"), "has no key"),
        ("twins", ("d0 * n", "d0 * s0"), "no variables but"),
        ("twins", ("d0 floordiv 0", "d0 floordiv 2"), "must be positive"),
        ("find_mod", find_mod_if(lambda e, a, q: is_floor(a) and a.lhs is e), "not sound"),
        ("find_mod", find_mod_if(lambda e, a, q: is_floor(a) and a.rhs is q), "not sound"),
        ("find_mod", find_mod_if(lambda e, a, q: a.children == (e, q)), "not sound"),
        ("find_mod", find_mod_if(lambda e, a, q: a is e // q, either_order=False), "should fire"),
        ("polynomial", polynomial_but(lambda row: {(): 0} | row), "coefficient is 0"),
        ("linear_step", linear_but("-", lambda a, b: add(b, scale(a, -1))), "the right row by -1"),
        ("linear_step", linear_but("*", lambda a, b: by_number(a, b)), "on the left"),
        ("linear_step", linear_but("*", by_true_number), "0 is a number"),
        ("linear_step", linear_but("-", subtract_keeping_zeros), "coefficient is 0"),
        ("local_step", remainder_is(lambda row, q, c: {q: -c}), "whole dividend"),
        ("local_step", remainder_is(lambda row, q, c: add(row, {q: -1})), "`divisor` times"),
        ("key_step", key_but(lambda key: (key[0], min(key[1], 2))), "and then 9"),
        ("key_step", key_but(lambda key: key[::-1] if 0 <= key[1] < 9 else key), "comes first"),
        ("collision", "d0 * s0 + d0 * s1", "no two of its terms"),
        ("collision", "d0 * s0 + s0 * d0", "no two of its terms"),
        ("collision", "d0 * s0 + d0 mod s0 - d0 mod s0", "no two of its terms"),
        ("collision", "i * n + i mod n", "no position"),
        ("mended_rebuild", lambda row: add_up(row.items()), "sort by the keys"),
        ("mended_rebuild", lambda row: add_up((term, 1) for term in row), "another value"),
        ("mended_rebuild", one_for_each_key, "another value"),
        ("mended_rebuild", lambda row: list(row.items()), "return an expression"),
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


@pytest.mark.parametrize(
    "pair",
    [
        (d0 // 2, d0 // 3),
        ("d1 mod s0", "s1 mod s0"),
        ("s1 * d0", "s0 * s1"),
        (d0 * 2 // 4, d0 // 3),
    ],
)
def test_other_collisions_pass(pair):
    assert exercises.twins.check(pair).status == "right"


def test_cancel_is_given_a_list_as_in_the_example_and_may_change_it():
    def in_place(coefficients, divisor):
        common = math.gcd(divisor, *coefficients)
        coefficients[:] = [each // common for each in coefficients]
        return coefficients, divisor // common

    assert exercises.cancel.check(in_place)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("row", (3.0, -2, -11, 4)),
        ("linear_step", linear_but("-", lambda a, b: scale(add(b, scale(a, -1)), -1))),
        ("local_step", remainder_is(lambda row, q, c: add(scale({q: c}, -1), row))),
        ("key_step", lambda term: sort_key(term, figures.INPUTS)),
        ("collision", d0 // 2 + d0),
        ("collision", "d1 % s0 + s0 * d1"),
        ("mended_rebuild", lambda row: add_up(sorted(row.items(), key=lambda t: place(t[0])))),
        ("find_mod", find_mod_if(lambda e, a, q: a is e // q)),
    ],
)
def test_other_right_answers_pass(name, answer):
    assert getattr(exercises, name).check(answer).status == "right"


def test_the_obvious_collision_is_accepted_though_the_real_patch_escapes_it():
    feedback = exercises.collision.check("d0 floordiv s0 + d0 mod s0")
    assert feedback and "escapes" in repr(feedback)
    assert "escapes" not in repr(exercises.collision.check("d0 floordiv s0 + d0 mod s0 + d0"))


def test_a_position_is_the_number_in_the_name():
    assert "Each term has a key to itself" in figures.filing(text="d1 * s0 + s0 * s0").text


def test_a_row_is_spelt_with_its_value_whatever_its_order():
    row = {1: -6, s0: -1, d0 // 4: 3, d0: 1}
    assert spell(row) is spell(dict(reversed(row.items())))
    assert al.evaluate(spell(row), d0=9, s0=2) == -6 - 2 + 3 * 2 + 9


@pytest.mark.parametrize(
    ("name", "lines", "status"),
    [
        (
            "common_factor",
            "let q, r = divide(2*x + 4, 6); let p, t = divide(x + 2, 3); 2x + 4 = 6p + 2t;"
            "(2*x + 4) floordiv 6 == p by quotient",
            "right",
        ),
        ("common_factor", "let q, r = divide(x + 2, 3); 2*x + 4 == 6*q + r", "wrong"),
        (
            "two_digits",
            "let a, b = divide(x, 4); let c, d = divide(x // 4, 2); x == 8c + (b + 4d); "
            "x % 8 == b + 4d by quotient",
            "right",
        ),
        ("two_digits", "let q, r = divide(x, 4); x mod 8 == r by quotient", "wrong"),
    ],
)
def test_other_proofs(name, lines, status):
    exercise = getattr(exercises, name)
    assert exercise.check(rewritten(exercise, lines)).status == status


def test_the_order_of_the_alphabet_is_not_the_order_of_the_keys():
    feedback = exercises.mended_rebuild.check(spell)
    assert not feedback and "sort by the keys" in repr(feedback)


def test_a_key_in_a_list_is_told_to_be_a_tuple():
    key_of = exercises.key_step.model_answer()
    assert "Use a tuple" in repr(exercises.key_step.check(lambda term: list(key_of(term))))


def test_a_collision_that_the_real_patch_escapes_is_said_to_be_one():
    assert "escapes" in repr(exercises.collision.check("d0 mod 4"))
    assert "escapes" not in repr(exercises.collision.check(exercises.collision.model_answer()))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("d0 floordiv 0", "divides by 0, so it is undefined"),
        ("d1 + d0 mod (s0 - s0)", "divides by 0, so it is undefined"),
        ("d0 ceildiv (2 - 3)", "divides by -1"),
        ("q0 + d0 floordiv 2", "q0 is the name of a local"),
    ],
)
def test_the_stepper_makes_no_local_that_has_no_meaning(text, said):
    assert said in figures.step_through.frame(text=text, step=99).text
