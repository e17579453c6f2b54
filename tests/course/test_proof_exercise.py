"""The way from a `%%proof` cell to the checker, and what an answer may cite."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from nbformat import v4

from affine_lessons.course import ProofExercise
from affine_lessons.course.status import status_of
from support.notebooks import fresh_shell, run_cell

CLAIM = "claim (x + n) floordiv n == x floordiv n + 1\n"
LET = "let q, r = divide(x, n)\n"
STEP = "1. (x + n) floordiv n == q + 1  by quotient\n"
SHIPPED = "1. (1*n + x) floordiv n == 1 + x floordiv n  by move_out"
TWICE = """
claim (x + 2*n) floordiv n == x floordiv n + 2
1. (x + n + n) floordiv n == (x + n) floordiv n + 1  by once
2. (x + n) floordiv n == x floordiv n + 1  by once
"""


def once(**options):
    return ProofExercise("once", hints=[], solution=CLAIM + LET + STEP, **options)


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        (CLAIM + LET + STEP, "right", "proved"),
        ("claim (n+x) floordiv n == 1 + x floordiv n  # so...\n" + LET + STEP, "right", "proved"),
        (CLAIM, "unanswered", "Write the missing steps"),
        (CLAIM + LET + "...", "unanswered", "0 <= r < n"),
        (CLAIM + "let q, r = ...\n" + STEP, "unanswered", "Write the missing steps"),
        (CLAIM + LET + "1. r == 0\n...", "wrong", "false"),
        (CLAIM + LET, "wrong", "left to show"),
        (CLAIM + "1. x == 0 by 'magic' \\", "wrong", ""),
        ("claim x == x\n1. x == x", "wrong", CLAIM.strip()),
        ("given x >= 0\n" + CLAIM + LET + STEP, "wrong", "does not give"),
        (CLAIM + SHIPPED, "wrong", "move_out"),
        (CLAIM + "1. (x + n) floordiv n == x floordiv n + 1 by once", "wrong", "once"),
    ],
)
def test_a_proof_cell_goes_to_its_exercise(text, status, said):
    with fresh_shell() as shell:
        shell.user_ns["exercises"] = SimpleNamespace(once=(exercise := once()))
        shown = run_cell(shell, cell := v4.new_code_cell(f"%%proof once\n{text}"))
    assert status_of(cell) == exercise.status == status and said in shown


def test_a_shipped_theorem_can_be_allowed():
    assert once(allow=["move_out"]).check(CLAIM + SHIPPED)


def test_an_earlier_exercise_stands_in_unanswered():
    assert ProofExercise("twice", hints=[], solution=TWICE, using=[once()]).check(TWICE)


def test_exercises_and_other_cells_cite_each_other():
    with fresh_shell() as shell:

        def run(text):
            return run_cell(shell, v4.new_code_cell(text))

        shell.user_ns["exercises"] = SimpleNamespace(once=(exercise := once()))
        run("%%proof mine" + TWICE)
        assert not shell.user_ns["mine"]
        run(f"%%proof helper\n{CLAIM}{LET}{STEP}")
        run(f"%%proof once\n{CLAIM}1. (x + n) floordiv n == x floordiv n + 1  by helper")
        assert exercise.status == "right"
        run("%%proof mine" + TWICE)
        assert shell.user_ns["mine"]


@pytest.mark.parametrize("head", ["once  # my second try", "once#2", "\tonce // mine"])
def test_a_comment_may_follow_the_name(head):
    with fresh_shell() as shell:
        shell.user_ns["exercises"] = SimpleNamespace(once=(exercise := once()))
        run_cell(shell, cell := v4.new_code_cell(f"%%proof {head}\n{CLAIM}{LET}{STEP}"))
    assert status_of(cell) == exercise.status == "right"


@pytest.mark.parametrize("head", ["%%proof", "%%proof mine"])
@pytest.mark.parametrize("topic", ["min_folding", "semi_affine", "flattening", "proving"])
def test_any_cell_may_cite_an_earlier_lesson_but_no_open_exercise(head, topic, monkeypatch):
    exercises = import_module(f"affine_lessons.lessons.{topic}").exercises
    for exercise in exercises.progress.exercises:
        monkeypatch.setattr(exercise, "status", "unanswered")
    line = "1. min(x, y) floordiv n <= max(x, y + 100) floordiv n    by keeps_order"
    text = f"{head}\nclaim {line[3:].partition('  ')[0]}\n0. min(x, y) <= max(x, y + 100) by min"
    with fresh_shell() as shell:
        shell.user_ns["exercises"] = exercises
        shown = run_cell(shell, v4.new_code_cell(f"{text}\n{line}"))
    assert line in shown if topic == "proving" else shown.startswith("proved")
