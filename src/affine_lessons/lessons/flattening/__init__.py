"""Lesson 3: flattening."""

from affine_lessons.course import gather
from affine_lessons.lessons.flattening import proofs, questions, steps, tasks, thread

exercises = gather(
    proofs,
    questions,
    steps,
    tasks,
    thread,
    practice="common_factor twins two_digits normalising cancel find_mod polynomial",
)
