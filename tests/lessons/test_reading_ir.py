"""What lesson 0's figures show, what its prose claims, and which answers its exercises reject."""

import math
import re

import nbformat
import pytest

import affine_lessons as al
from affine_lessons.course.workspace import lessons
from affine_lessons.lessons.reading_ir import exercises, figures

i, j = al.dims("i j")
CELLS = [cell.source for cell in nbformat.read(lessons()[0], as_version=4).cells]


def test_the_grid_finds_the_row_and_column():
    assert "row 1 and column 2" in repr(figures.grid(3, 4, mark=6))


@pytest.mark.parametrize(
    ("operator", "places"),
    [
        ("floordiv", "-9, -7, -6, -5, -3, -2, -1"),
        ("mod", "-9, -7, -6, -5, -3, -2, -1"),
        ("ceildiv", "1, 2, 3, 5, 6, 7, 9"),
    ],
)
def test_where_truncation_differs(operator, places):
    assert f"differ at i = {places}." in figures.explore_divisions(operator=operator).text
    assert "agree everywhere" in figures.explore_divisions(operator=operator, divisor=1).text


def test_a_fixed_symbol_gives_a_straight_line():
    chart = figures.fixed_symbol(i * al.Sym("n") + 1, n=(-1, 1, 3))
    assert "At n = 3: [1, 4, 7, 10, 13, 16]" in repr(chart)


def test_the_counter_stays_below_the_bound():
    assert "3 trips, at [0, 3, 6]" in repr(figures.counters(0, 9, 3))


def test_the_widget_steps_through_the_loop_that_the_lesson_shows():
    assert f"%%mlir loop\n{figures.SUM_OF_ROWS}" in CELLS


def test_stepping_shows_the_carried_value_and_reaches_the_end():
    text = figures.step_through(ops_run=10, ub=10).text
    assert ">     %next = arith.addi" in text and "defines `%next = 3`" in text
    assert [line.split() for line in text.splitlines()[-2:]] == [list("36011"), list("49123")]
    end = figures.step_through.controls["ops_run"].values[-1]
    assert "`%total = 3`" in figures.step_through(ops_run=end, ub=12).text
    assert "`%total = 0`" in figures.step_through(ops_run=end, ub=0).text


def test_splitting_a_sum_loses_a_carry():
    assert "They agree" in figures.explore_split().text
    assert "differ at i = 3, 7, 11." in figures.explore_split(j=5).text
    carries = sum(a % 4 + b % 4 >= 4 for a in range(12) for b in range(8))
    assert f"at {carries} of 96" in repr(figures.agreement((i + j) // 4, i // 4 + j // 4))


def test_the_loop_to_be_read_means_what_the_judge_expects():
    (text,) = re.findall(r"```mlir\n(.*?)```", "\n".join(CELLS), re.DOTALL)
    mystery = al.parse(text)
    assert exercises.reading.check(lambda lb, ub: al.run(mystery, None, lb, ub).results[0])


def mod_rule(replace):
    @al.rule("one-mod", "an answer to exercise 5")
    def one_mod(expr):
        match expr:
            case al.Mod(al.Mod(a, al.Const(p)), al.Const(q)):
                return replace(a, p, q)

    return one_mod


WRONG = {
    "rounding": [
        lambda a, b: a // b + 1,
        lambda a, b: (a + b) // b,
        lambda a, b: -(a // -b) + (a < 0),
        lambda a, b: math.ceil(a / b),
    ],
    "mirror": [
        "affine_map<(p)[n] -> (p floordiv n, n - p mod n)>",
        "affine_map<(p)[n] -> (p floordiv 4, 3 - p mod 4)>",
        "affine_map<(p)[n] -> (p floordiv n, -p mod n)>",
        "affine_map<(p, n) -> (p floordiv n, n - 1 - p mod n)>",
        "affine_map<(p)[n] -> (n - 1 - p mod n)>",
        "n - 1 - p mod n",
    ],
    "reading": [
        lambda lb, ub: sum((a - 1) % 3 for a in range(lb, ub, 2)),
        lambda lb, ub: 1 + sum((a - 1) % 3 for a in range(lb, ub + 1, 2)),
        lambda lb, ub: 1 + sum(a - 1 % 3 for a in range(lb, ub, 2)),
    ],
    "breaking": [(9, 8, 4), (3, 0, 2), (3, -3, 2), (3, 3), (3.5, 3, 2)],
    "merging": [
        mod_rule(lambda a, p, q: None),
        mod_rule(lambda a, p, q: a % q),
        mod_rule(lambda a, p, q: a % min(p, q)),
        mod_rule(lambda a, p, q: a % q if p % q == 0 else None),
        mod_rule(lambda a, p, q: a % min(p, q) if p % q == 0 or q % p == 0 else None),
        mod_rule(lambda a, p, q: (a % p) % q + 0),
    ],
}


@pytest.mark.parametrize(
    ("name", "answer"), [(name, answer) for name, answers in WRONG.items() for answer in answers]
)
def test_plausible_mistakes_are_caught(name, answer):
    assert getattr(exercises, name).check(answer).status == "wrong"


def test_other_right_answers_pass():
    assert exercises.rounding.check(lambda a, b: -(-a // b))
    assert exercises.mirror.check("affine_map<(d0)[s0] -> (d0 floordiv s0, (-d0 - 1) mod s0)>")
    assert exercises.breaking.check((-1, 3, 2))
    assert exercises.merging.check(
        mod_rule(lambda a, p, q: a % min(p, q) if p % q == 0 or p < q else None)
    )


def test_a_slip_in_a_map_is_pointed_at():
    text = "affine_map<(p)[n] -> (p / n, p mod n)>"
    assert repr(exercises.mirror.check(text)).endswith(f"{text}\n{' ' * text.index('/')}^")
