"""What lesson 0's figures show, what its prose claims, and which answers its exercises reject."""

import math
import re

import nbformat
import pytest

import affine_lessons as al
from affine_lessons.course.workspace import notebooks
from affine_lessons.lessons.reading_ir import exercises, figures

i, j = al.dims("i j")
CELLS = [
    cell.source
    for cell in nbformat.read(
        notebooks()["practice/00_reading_affine_ir.ipynb"], as_version=4
    ).cells
]


def test_the_screen_shows_what_the_formula_fetches():
    assert any(figures.HOUSE in cell for cell in CELLS)
    right = figures.screen(figures.HOUSE, lambda row, column: row * 10 + column, "")
    assert right.alt.endswith(" ".join(figures.HOUSE.split()))
    sheared = figures.screen(figures.HOUSE, lambda row, column: row * 9 + 1 + column, "")
    rows = zip(sheared.alt.split()[-7:], figures.HOUSE.split(), strict=True)
    assert [n for n, (a, b) in enumerate(rows) if a == b] == [exercises.lucky_row.right]
    assert "#" not in figures.screen(figures.HOUSE, lambda *_: 999, "").alt.split(":")[1]


def test_memory_holds_the_rows_end_to_end():
    assert "Row 1, column 2 is at position 6" in repr(figures.in_memory(3, 4, mark=6))


def test_the_blocks_overshoot_below_zero():
    assert "-7 = 4 * -2 + 1" in figures.explore_blocks(a=-7).text


def test_the_total_is_handed_from_trip_to_trip():
    end = figures.follow_the_total.controls["ops_run"].values[-1]
    text = figures.follow_the_total(ops_run=end).text
    assert "`%total = 126`" in text and text.split()[-4:] == ["4", "11", "115", "126"]
    assert "`%total = 100`" in figures.follow_the_total(ops_run=end, ub=0).text


def listed(name):
    texts = re.findall(r"```mlir\n(.*?)```", "\n".join(CELLS), re.DOTALL)
    return al.parse(next(text for text in texts if f"@{name}(" in text))


def test_the_questions_agree_with_the_listings():
    assert al.run(listed("puzzle"), None, 5, 2).results == (exercises.two_ops.right,)
    assert al.run(listed("in_box"), None, 8, 11).results == (exercises.last_box.right,)
    last = al.run(listed("shift"), None, [10, 20, 30, 40]).effects[-1]
    assert str(last) == f"store %A[3] = {exercises.stored.right}"


def test_the_loop_to_be_read_means_what_the_judge_expects():
    mystery = listed("mystery")
    assert exercises.reading.check(lambda lb, ub: al.run(mystery, None, lb, ub).results[0])


def position(*ops):
    body = "".join(f"{op} : index\n" for op in ("%c1 = arith.constant 1", *ops, "return %p"))
    return f"func.func @position(%r: index, %c: index, %w: index) -> index {{\n{body}}}"


def flip(results):
    return f"affine_map<(p)[n] -> ({results})>"


@pytest.mark.parametrize(
    ("name", "answer", "said"),
    [
        ("rounding", lambda a, b: a // b, "rounds down"),
        ("rounding", lambda a, b: a // b + 1, "unless `b` divides `a`"),
        ("rounding", lambda a, b: (a + b) // b, "one too many"),
        ("rounding", lambda a, b: -(a // -b) + (a < 0), "should give"),
        ("rounding", lambda a, b: math.ceil(a / b), "float"),
        ("locating", position("%s = arith.muli %r, %w", "%p = arith.addi %s, %c"), "newline"),
        ("locating", position("%l = arith.addi %w, %c1", "%p = arith.muli %r, %l"), "the column"),
        ("rounding", lambda a, b: a / b, "does not round"),
        ("rounding", lambda a, b: -a // b, "not the sign"),
        ("locating", position("%p = arith.addi %w, 1"), "write `%c1`"),
        ("locating", position("%p = %r * %w"), "one op"),
        ("locating", position("%p = arith.addi %w, %r\n%q = arith.addi %p, %c"), "its type"),
        ("mirror", flip("p floordiv n, 3 - p mod 4"), "only for 4 columns"),
        ("reading", lambda lb, ub: 1 + (lb - 1) % 3, "after the first trip"),
        ("reading", lambda lb, ub: 1 + (range(lb, ub, 2)[-1] - 1) % 3, "hand its `%next` on"),
        ("locating", position("%p = arith.addi %w, %c1", "%p = arith.muli %r, %p"), "%p"),
        ("mirror", flip("p floordiv n, n - p mod n"), "not `n`"),
        ("mirror", flip("p floordiv n, p mod n"), "unflipped"),
        ("mirror", flip("p floordiv 4, 3 - p mod 4"), "should give"),
        ("mirror", flip("p floordiv n, -p mod n"), "one column off"),
        ("mirror", flip("n - 1 - p mod n"), "two results"),
        ("mirror", "affine_map<(p, n) -> (p floordiv n, n - 1 - p mod n)>", "refused"),
        ("mirror", "(p floordiv n, n - 1 - p mod n)", "a whole map"),
        ("reading", lambda lb, ub: sum((a - 1) % 3 for a in range(lb, ub, 2)), "starts as"),
        ("reading", lambda lb, ub: 1 + sum((a - 1) % 3 for a in range(lb, ub + 1, 2)), "never"),
        ("reading", lambda lb, ub: 1 + sum(a - 1 % 3 for a in range(lb, ub, 2)), "brackets"),
    ],
)
def test_plausible_mistakes_are_named(name, answer, said):
    feedback = getattr(exercises, name).check(answer)
    assert feedback.status == "wrong" and said in repr(feedback)


def test_other_right_answers_pass():
    assert exercises.rounding.check(lambda a, b: -(-a // b))
    assert exercises.rounding.check(lambda a, b: a // b + (a % b > 0))
    ops = ["%s = arith.muli %w, %r", "%t = arith.addi %s, %r", "%p = arith.addi %c, %t"]
    assert exercises.locating.check(position(*ops))
    assert exercises.mirror.check("affine_map<(d0)[s0] -> (d0 floordiv s0, (-d0 - 1) mod s0)>")
    assert exercises.mirror.check(al.parse(flip("p floordiv n, n - p mod n - 1")))


def test_a_right_map_is_drawn_flipped():
    said = repr(exercises.mirror.check(exercises.mirror.model_answer()))
    assert " ".join(row[::-1] for row in figures.HOUSE.split()) in said


def test_a_slip_in_a_map_is_pointed_at():
    text = "affine_map<(p)[n] -> (p / n, p mod n)>"
    assert repr(exercises.mirror.check(text)).endswith(f"{text}\n{' ' * text.index('/')}^")
