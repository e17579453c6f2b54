import pytest

from affine_lessons.course import Exercise, ProofExercise, Question, guard
from support.discovery import every
from support.guide import guide
from support.lazy import lazy_proofs

pytestmark = pytest.mark.parametrize(
    "exercise", [pytest.param(guide.counting, id="guide"), *every(Exercise)]
)


def test_the_solution_is_right(exercise):
    feedback = exercise.check(exercise.model_answer())
    assert feedback.status == "right", feedback


def test_a_blank_is_unanswered(exercise):
    assert exercise.check(...).status == exercise.check(None).status == "unanswered"


def test_nonsense_is_wrong(exercise):
    assert exercise.check(object()).status == "wrong"


def test_there_is_a_hint(exercise):
    assert exercise.hints or isinstance(exercise, Question)


def test_an_endless_answer_is_stopped(exercise, monkeypatch):
    def spins(*_, **__):
        while True:
            pass

    monkeypatch.setattr(guard, "MOST_STEPS", 1000)
    assert exercise.check(spins).status == "wrong"


@pytest.mark.slow
def test_no_lazy_proof_passes(exercise):
    lazy = lazy_proofs(exercise) if isinstance(exercise, ProofExercise) else ()
    assert [text for text in lazy if exercise.check(text)] == []
