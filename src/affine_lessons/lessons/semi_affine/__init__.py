"""Lesson 2: dividing by a symbol."""

from affine_lessons.course import gather
from affine_lessons.lessons.semi_affine import proofs, questions, tasks, thread, walks

exercises = gather(
    proofs,
    questions,
    tasks,
    thread,
    walks,
    practice="crates eggs mixed multiples new_case peeled sleeper split",
)
