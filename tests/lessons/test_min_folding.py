"""What lesson 1's figures show, what its prose claims, and which answers its exercises reject."""

import math
from itertools import product

import pytest

import affine_lessons as al
from affine_lessons.history.min_folding import Case, by_proof, divides, endpoints, i
from affine_lessons.lessons.min_folding import exercises, figures
from support.other_proofs import rewritten


def test_the_last_tile_is_short():
    assert "[4, 4, 2]" in repr(figures.tiles(10, 12, tile=4))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "right on every trip"),
        ({"ub": 13}, "at i = 12 the min is 0"),
        ({"n": 10}, "The rule declines."),
        ({"tile": 3}, "though the min is always 3"),
        ({"lb": 8, "ub": 8}, "no trips"),
        ({"ub": 13, "rule": endpoints}, "The rule declines."),
    ],
)
def test_the_sliders_reach_every_outcome(settings, words):
    assert words in figures.explore_trips(**settings).text


def test_the_book_can_reach_the_counterexample():
    assert {"lb": 0, "ub": 13, "step": 4, "tile": 4, "n": 12} in (
        figures.explore_trips.book_settings()
    )


def seen_on_the_map(rule, other):
    maps = [figures.outcomes(rule, other, *sizes) for sizes in product(range(1, 5), repeat=2)]
    return {name for found in maps for name, places in found.items() if places}


@pytest.mark.parametrize("other", ["12 - i", "ub - i", "i mod 4"])
def test_where_the_map_has_crosses(other):
    assert ("differ" in seen_on_the_map(divides, other)) == (other != "ub - i")
    assert ("differ" in seen_on_the_map(endpoints, other)) == (other == "i mod 4")
    assert seen_on_the_map(by_proof, other) == {"agree", "declines"}


def test_crosses_begin_where_the_loop_passes_the_end_of_the_array():
    assert min(ub for ub, _ in figures.outcomes(divides, "12 - i", 2, 2)["differ"]) == 13


def test_the_scorecard_tells_a_wrong_fold_from_a_missed_one():
    cases = [Case(range(0, 6, 2), 2, 4 - i), Case(range(0, 6, 2), 2, 7 - i)]
    wrong, missed = figures.scorecard(cases, divides=divides).text.splitlines()[2:]
    assert "✗ folds to 2" in wrong and "misses the fold" in missed


def last(lb, ub, step):
    return range(lb, ub, step)[-1]


def bounds_with(**changes):
    """The solution to `mend`, with other bounds for some operators."""
    operators = {
        "Add": lambda a, b, c, d: (a + c, b + d),
        "Sub": lambda a, b, c, d: (a - d, b - c),
        "Mul": lambda a, b, c, d: (
            min(a * c, a * d, b * c, b * d),
            max(a * c, a * d, b * c, b * d),
        ),
        "Mod": lambda a, b, m, _: (a % m, b % m) if a // m == b // m else (0, m - 1),
    } | changes

    def bounds(expr, low, high):
        if not expr.children:
            return (expr.value,) * 2 if isinstance(expr, al.Const) else (low, high)
        return operators[type(expr).__name__](
            *bounds(expr.lhs, low, high), *bounds(expr.rhs, low, high)
        )

    return bounds


WRONG = {
    "last": [
        lambda lb, ub, step: ub - 1,
        lambda lb, ub, step: ub - step,
        lambda lb, ub, step: lb + step * ((ub - lb) // step),
        lambda lb, ub, step: step * ((ub - 1) // step),
    ],
    "early": [
        Case(range(0, 6, 2), 2, 4 - i),
        Case(range(0, 8, 2), 2, i - 2),
        Case(range(0, 8, 2), 2, i + 1),
        Case(range(1), 2, i),
        Case(range(10**12), 1, i),
        Case(range(4), 1, i * al.Sym("n")),
    ],
    "full": [
        lambda lb, ub, step, tile, n: False,
        lambda lb, ub, step, tile, n: (n - lb) % tile == 0 and step % tile == 0,
        lambda lb, ub, step, tile, n: lb >= ub or n - (ub - 1) >= tile,
        lambda lb, ub, step, tile, n: lb < ub and n - last(lb, ub, step) >= tile,
        lambda lb, ub, step, tile, n: lb >= ub or n - last(lb, ub, step) > tile,
    ],
    "peel": ["n - step", "n - n mod step", "n - n - lb mod step", "ub - 1", "n % step", "lb"],
    "mend": [
        bounds_with(Sub=lambda a, b, c, d: (a - c, b - d)),
        bounds_with(Mul=lambda a, b, c, d: (a * c, b * d)),
        bounds_with(Mul=lambda a, b, c, d: (min(a * c, b * d), max(a * c, b * d))),
        bounds_with(Mod=lambda a, b, m, _: (a % m, b % m)),
        bounds_with(Mod=lambda a, b, m, _: (0, m - 1)),
        bounds_with(Mod=lambda a, b, m, _: (a % m, b % m) if a % m <= b % m else (0, m - 1)),
        lambda expr, low, high: low,
    ],
}


@pytest.mark.parametrize(
    ("name", "answer"), [(name, answer) for name, answers in WRONG.items() for answer in answers]
)
def test_plausible_mistakes_are_caught(name, answer):
    assert getattr(exercises, name).check(answer).status == "wrong"


def at(counters, join=all):
    """The endpoint rule, trying these values of the counter."""
    return lambda lb, ub, step, tile, other: join(other(i) >= tile for i in counters(lb, ub, step))


def divides_if(holds):
    return lambda lb, ub, step, tile, other: holds(other(lb), other(lb + step), step, tile)


@pytest.mark.parametrize(
    ("name", "answer", "message"),
    [
        ("last", last, "no `range`"),
        ("last", lambda lb, ub, step: max(range(lb, ub, step)), "no `range`"),
        ("last", lambda lb, ub, step: ub - step, "only if `step` divides"),
        ("last", lambda lb, ub, step: (ub - 1 - lb) // step, "That is `k`"),
        ("divides_step", divides_if(lambda a, b, step, t: a % t == 0), "first trip only"),
        ("divides_step", divides_if(lambda a, b, step, t: (b - a) % t == 0), "change only"),
        (
            "divides_step",
            divides_if(lambda a, b, step, t: a % t == step % t == 0),
            "twice the step",
        ),
        ("divides_step", divides_if(lambda a, b, _, t: a % t == b % t == 0 < a), "as it was"),
        ("endpoint_step", at(lambda lb, ub, step: [lb]), "first trip only"),
        ("endpoint_step", at(lambda *loop: [last(*loop)]), "last trip only"),
        ("endpoint_step", at(lambda lb, ub, step: [lb, ub]), "never reaches `ub`"),
        ("endpoint_step", at(lambda *loop: [loop[0], last(*loop)], any), "One end is not enough"),
        ("endpoint_step", at(range), "none between them"),
        ("break_divides", (0, 12, 4, 4, 12), "right on every trip"),
        ("break_divides", (0, 12, 4, 4, 10), "declines"),
        ("break_divides", (8, 8, 4, 4, 4), "no trips"),
        ("break_divides", (0, 20, 0, 4, 12), "at least 1"),
        ("break_divides", (0, 10**12, 4, 4, 12), "1000 trips"),
        ("break_endpoints", (3, 6, 1, 2, "i mod 4"), "declines"),
        ("break_endpoints", (4, 9, 1, 2, "i floordiv 2"), "must dip"),
        ("break_endpoints", (3, 7, 1, 2), "and an expression"),
        ("break_endpoints", (3, 7, 1, 2, "i mod n"), "numbers only"),
        ("full", lambda lb, ub, s, t, n: lb < ub and n - last(lb, ub, s) >= t, "no short tile"),
        ("full", lambda lb, ub, s, t, n: lb >= ub or n - (ub - 1) >= t, "may step over"),
        ("peel", "lb + step * (n - lb) floordiv step", "lb + ((step * (n - lb)) floordiv step)"),
        ("full", lambda lb, ub, s, t, n: lb >= ub or n - max(range(lb, ub, s)) >= t, "too slow"),
        ("peel", "n - n mod step", "start at `lb`"),
        (
            "mend",
            bounds_with(Sub=lambda a, b, c, d: (a - c, b - d), Mod=lambda a, b, m, _: (0, m - 1)),
            "outside your bounds",
        ),
    ],
)
def test_the_feedback_names_the_mistake(name, answer, message):
    feedback = getattr(exercises, name).check(answer)
    assert feedback.status == "wrong" and message in repr(feedback)


@pytest.mark.parametrize(
    ("name", "lines", "status"),
    [
        ("unknown_step", "k < 42 by cancel; step*(42 - k) >= step by multiply", "right"),
        ("unknown_step", "42 - k >= 1 by cancel; step*k <= 41*step by multiply", "right"),
        ("unknown_step", "42 - k > 1 by cancel; step*(41 - k) >= 0 by multiply", "wrong"),
        ("unknown_step", "42*step - i >= step by algebra", "wrong"),
        (
            "mended_rule",
            "let p, u = divide(n - lb, tile); let q, v = divide(step, tile); let m = p - q*k;"
            "n - i == tile*m; m > 0 by cancel; tile*m >= tile by multiply",
            "right",
        ),
        (
            "mended_rule",
            "let a, r = divide(n - lb, tile); let b, t = divide(step, tile);"
            "n - i == tile*(a - b*k); (n - i) mod tile == 0 by quotient;"
            "n - i >= tile by first_multiple",
            "right",
        ),
        ("mended_rule", "n - i >= tile by first_multiple", "wrong"),
        ("mended_rule", "let a, r = divide(n - lb, tile); n - i == tile*(a - k)", "wrong"),
    ],
)
def test_other_proofs(name, lines, status):
    exercise = getattr(exercises, name)
    assert exercise.check(rewritten(exercise, lines)).status == status


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("(-change)*(last - k) >= 0", "right"),
        ("change*last <= change*k", "right"),
        ("change*k <= change*last", "wrong"),
        ("...", "unanswered"),
    ],
)
def test_other_lines_for_the_falling_case(line, status):
    proof = exercises.straight_line.source.replace("change*k >= change*last", line)
    assert exercises.straight_line.check(proof).status == status


def test_the_maps_run_the_rule_that_they_are_given():
    for widget in (figures.map_of_lines, figures.map_of_shapes):
        assert "differs: 0" in widget.using(rule=lambda *_: False)().text
        assert "differs: 0" not in widget.using(rule=lambda *_: True)().text
    assert "Wrong" in figures.one_loop.using(rule=lambda *_: True)(n=10).text


@pytest.mark.parametrize("other", figures.OTHERS)
def test_trying_both_ends_fails_only_on_a_remainder(other):
    rule = figures.as_version(exercises.endpoint_step.model_answer())
    assert ("differ" in seen_on_the_map(rule, other)) == (other == "i mod 4")


def test_other_right_answers_pass():
    assert exercises.mend.check(bounds_with())
    assert exercises.early.check(Case(range(3, 9), 1, i - 3))
    assert exercises.last.check(lambda lb, ub, step: ub - 1 - (ub - 1 - lb) % step)
    assert exercises.last.check(lambda lb, ub, step: lb + divmod(ub - lb - 1, step)[0] * step)
    assert exercises.full.check(lambda lb, ub, step, t, n: lb >= ub or n >= t + last(lb, ub, step))
    assert exercises.divides_step.check(
        lambda lb, ub, step, tile, other: not (other(lb) % tile or other(lb + step) % tile)
    )
    assert exercises.endpoint_step.check(at(lambda lb, ub, step: (last(lb, ub, step), lb)))
    assert exercises.break_divides.check([1, 9.0, 1, 1, 5])
    assert exercises.break_endpoints.check((1, 6, 1, 1, "i % 4"))
    assert exercises.break_endpoints.check((1, 5, 1, 1, i - i // 3 * 3))
    assert exercises.peel.check("n - (n - lb) % step")
    for split in ("lb + ((n - lb) floordiv step) * step", "n - (n - lb) mod step"):
        assert "proves that every tile is full" in repr(exercises.peel.check(split))


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("divides_step", eval("lambda lb, ub, step, tile, other: k % tile == 0"), "no `k` to try"),
        ("divides_step", lambda lb, ub, step, tile, other: tile % other(lb) == 0, "`x % tile"),
        (
            "endpoint_step",
            lambda lb, ub, step, tile, other: min(other(lb), other(ub - 1)) >= tile,
            "jump over",
        ),
        ("break_endpoints", (3, 7, 1, 2, lambda i: i % 4), "as text"),
        ("break_endpoints", (-2, 3, 1, 2, "i * i"), "No map can hold"),
    ],
)
def test_a_beginners_slip_is_named(name, answer, words):
    feedback = getattr(exercises, name).check(answer)
    assert feedback.status == "wrong" and words in repr(feedback)


@pytest.mark.parametrize(
    ("folds", "status"),
    [
        ("all(other(i) % tile == 0 for i in range(lb, ub, step))", "wrong"),
        ("all(other(i) % tile == 0 for i in range(lb, ub + 1, step))", "wrong"),
        ("first % tile == change % tile == 0 and change != 0", "wrong"),
        ("first % tile == change % tile == 0 and first >= -6", "wrong"),
        ("first % tile == change % tile == 0 and lb < ub", "wrong"),
        ("all((first + change * k) % tile == 0 for k in range(9))", "right"),
        ("math.gcd(first, change) % tile == 0", "right"),
    ],
)
def test_only_the_divides_rule_is_taken_for_it(folds, status):
    def answer(lb, ub, step, tile, other):
        first, change = other(lb), other(lb + step) - other(lb)
        return eval(folds, {"math": math, **locals(), "first": first, "change": change})

    assert exercises.divides_step.check(answer).status == status
