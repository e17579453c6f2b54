"""Exercises that are checked by meaning, and the learner's own copy of the lessons."""

from affine_lessons.course.exercise import Exercise
from affine_lessons.course.judging import Wrong, compare

__all__ = ["Exercise", "Wrong", "compare"]
