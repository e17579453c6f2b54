"""Exercises that are checked by meaning, and the learner's own copy of the lessons."""

from affine_lessons.course.exercise import Exercise, Progress, gather
from affine_lessons.course.judging import Wrong, compare, require, require_callable
from affine_lessons.course.proof_exercise import ProofExercise
from affine_lessons.course.questions import NumberQuestion, Question, Right

__all__ = [
    "Exercise",
    "NumberQuestion",
    "Progress",
    "ProofExercise",
    "Question",
    "Right",
    "Wrong",
    "compare",
    "gather",
    "require",
    "require_callable",
]
