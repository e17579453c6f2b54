"""The way from a `%%proof` cell to its judge. What a proof must be is the judge's business."""

from types import SimpleNamespace

import pytest
from nbformat import v4

from affine_lessons.course import ProofExercise, require
from affine_lessons.course.status import status_of
from support.notebooks import fresh_shell, run_cell

CLAIM = "claim x + x == 2*x\n"
STEP = "1. x + x == 2*x  by algebra"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (CLAIM + STEP, "right"),
        ("claim x+x == 2 * x  # and so on...\n" + STEP, "right"),
        (CLAIM, "unanswered"),
        (CLAIM + "1. ... by algebra", "unanswered"),
        (CLAIM + "1. x == 0 by 'magic' \\", "wrong"),
        ("claim x == x\n" + STEP, "wrong"),
        ("given 0 == 1\n" + CLAIM + STEP, "wrong"),
    ],
)
def test_a_proof_cell_goes_to_its_exercise(text, status):
    twice = ProofExercise(
        "twice", judge=lambda text: require(STEP in text, "No."), hints=[], solution=CLAIM + STEP
    )
    with fresh_shell() as shell:
        shell.user_ns["exercises"] = SimpleNamespace(twice=twice)
        run_cell(shell, cell := v4.new_code_cell(f"%%proof twice\n{text}"))
    assert cell.outputs and status_of(cell) == twice.status == status
