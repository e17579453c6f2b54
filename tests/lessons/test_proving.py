"""Lesson 0c: its worked proofs, other proofs of its levels, and a beginner's slips."""

import re

import pytest

import affine_lessons as al
from affine_lessons.course import ProofExercise
from affine_lessons.course.workspace import notebooks
from affine_lessons.lessons.proving import exercises, figures
from support.notebooks import read

CELLS = read(notebooks()["practice/00_writing_proofs.ipynb"]).cells
X = "let q, r = divide(x, n); "
XY = X + "let p, s = divide(y, n); "
NESTED = "let q, r = divide(x, a); let p, s = divide(q, b); "

# For each level: another proof, and a slip. A semicolon ends a line.
ATTEMPTS = {
    "odd_plus_odd": ("x + y = 2k + 1 + 2m + 1", "x + y == 2*k + 2*m + 1"),
    "two_remainders": ("r + s <= 2(n - 1) by algebra", "r + s < n"),
    "less_than_a_block": (X + "r < n", "n*(x floordiv n) == x"),
    "plus_eight": (
        "let a, b = divide(x, 4); x + 8 = 4(a + 2) + b; (x + 8)//4 = a + 2 by quotient",
        X + "r < 4",
    ),
    "pull_out": (
        "let q, r = divide(x*n + y, n); y == n*(q - x) + r; y floordiv n == q - x by quotient",
        "(x*n + y) floordiv n == x + y floordiv n by move_out",
    ),
    "mod_twice": (
        "let q, r = divide(x, 8); x floordiv 4 == 2*q + r floordiv 4 by pull_out",
        "let q, r = divide(x, 8); x == 4*(2*q) + r; x mod 4 == r by quotient",
    ),
    "rows_apart": (
        "let q, r = divide(c, n); a*n + c == n*(a + q) + r; b*n + c == n*(b + q) + r; "
        "(a*n + c) floordiv n == a + q by quotient; (b*n + c) floordiv n == b + q by quotient",
        "(a*n + c) floordiv n == a by pull_out",
    ),
    "at_most_two": (
        "let q, r = divide(x, 4); 4q < 12; q < 3 by round",
        "let q, r = divide(x, 4); q <= 2 by algebra",
    ),
    "in_the_picture": ("(row + 1)*width <= height*width by multiply", "row*width < height*width"),
    "row_exists": (
        X + "suppose q >= height:;   n*q >= n*height by multiply;   contradiction",
        X + "q < height by round",
    ),
    "keeps_order": (
        XY + "suppose q > p:;   n*q >= n*(p + 1) by multiply;   contradiction",
        XY + "n*q <= n*p by algebra",
    ),
    "divide_twice": (
        NESTED + "a*s >= 0 by multiply; a*s + r < a*b by multiply; x // (a*b) = p by quotient",
        NESTED + "x == (a*b)*p + (s + r)",
    ),
    "round_by_adding": (
        "let c = x ceildiv n; x <= n*c < x + n by divide; x + n - 1 == n*c + (x + n - 1 - n*c); "
        "(x + n - 1) floordiv n == c by quotient",
        X + "x ceildiv n == q + 1 by quotient",
    ),
    "enough_boxes": (
        "x ceildiv n == (x + n - 1) floordiv n by round_by_adding; "
        "(x + n - 1) floordiv n < m + 1 by row_exists",
        "let c = x ceildiv n; n*c <= x by divide",
    ),
    "one_short": (
        XY + "let t, u = divide(x + y, n); n*(t - q - p) > -n; t - q - p > -1 by cancel; "
        "n*(t - q - p) < 2*n; t - q - p < 2 by cancel",
        XY + "case r + s < n:;   (x + y) floordiv n == q + p by quotient",
    ),
    "smaller_quotient": (
        "case x <= y:;   min(x, y) == x by min;   x floordiv n <= y floordiv n by keeps_order;"
        "otherwise:;   min(x, y) == y by min",
        "min(x, y) == y by min",
    ),
    "first_multiple": (X + "n*q > 0; q > 0 by cancel; n*q >= n by multiply", X + "q >= 1"),
    "by_three": (
        "let q, r = divide(x, 3); x*43691 == 131072*q + q + 43691*r; q >= 0 by round; "
        "(x*43691) floordiv 131072 == q by quotient",
        "let q, r = divide(x, 3); x*43691 == 131072*q + r",
    ),
    "mod_early": (
        X + "let p, s = divide(x + y, n); r + y == n*(p - q) + s; (r + y) mod n == s by quotient",
        X + "(x + y) mod n == r + y by quotient",
    ),
    "middle_digit": (
        NESTED + "x floordiv (a*b) == p by divide_twice; (x mod (a*b)) floordiv a == s by quotient",
        NESTED + "x mod (a*b) == s by quotient",
    ),
    "min_inside": (
        "let c = x ceildiv n; x <= n*c < x + n by divide; (n*m) ceildiv n == m by quotient;"
        "case x <= n*m:;   min(x, n*m) == x by min;   c < m + 1 by cancel;"
        "case x > n*m:;   min(x, n*m) == n*m by min;   c > m by cancel",
        "min(x, n*m) == x by min",
    ),
}
LEVELS = [each for each in exercises.progress.exercises if isinstance(each, ProofExercise)]


@pytest.mark.parametrize("level", LEVELS, ids=lambda level: level.name)
def test_another_proof_is_right_and_a_slip_is_not(level):
    for steps, status in zip(ATTEMPTS[level.name], ["right", "wrong"], strict=True):
        lines = re.sub("; ?", "\n", steps)
        feedback = level.check(f"{level.theorem.statement}\n{lines}")
        assert feedback.status == status, feedback


def test_the_worked_proofs_check_but_for_the_three_refusals():
    proofs = [al.verify(cell.source) for cell in CELLS if cell.source.startswith("%%proof\n")]
    false, too_far, false_claim = (proof for proof in proofs if not proof)
    assert false_claim.counterexample
    assert false.counterexample and too_far.status == "refused" and not too_far.counterexample


def test_the_wrong_line_is_the_one_that_the_checker_refuses():
    (text,) = re.findall(r"```text\n(claim.*?)```", "".join(c.source for c in CELLS), re.DOTALL)
    (refused,) = (line.text for line in al.verify(text).lines if line.is_right is False)
    question = exercises.wrong_line
    assert question.options[question.right][0] == f"Line {refused[0]}"


def test_just_one_guess_is_the_quotient():
    assert [q for q in range(6) if "is the quotient" in figures.guess_the_quotient(q=q).text] == [3]


@pytest.mark.parametrize(
    ("guard", "words"),
    [
        ("x % n > 0", "Right"),
        ("not n divides x", "Right"),
        ("n * (x floordiv n) < x", "Right"),
        ("x mod n == 0", "allows x = 8, n = 4"),
        ("x mod n == 1", "leaves out x = 7"),
        ("x > 0, x mod n != 0", "leaves out x = -1"),
        ("x mod n != 0 or x == 100", "still be wrong"),
    ],
)
def test_guards_for_one_more(guard, words):
    assert words in repr(exercises.one_more.check(guard))


def test_the_guarded_rewrite_is_proved_as_its_feedback_says():
    assert al.verify("""
        given x mod n != 0
        claim x ceildiv n == x floordiv n + 1
        let q, r = divide(x, n)
        x == n*(q + 1) - (n - r)    by algebra
        x ceildiv n == q + 1        by quotient
    """)


@pytest.mark.parametrize("guard", ["x ceildiv n == x floordiv n + 1", "x // n != x ceildiv n"])
def test_the_question_restated_is_no_guard(guard):
    assert "with no `ceildiv`" in repr(exercises.one_more.check(guard))
