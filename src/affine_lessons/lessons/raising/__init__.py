"""Lesson 5: raising SCF to affine."""

from affine_lessons.course import gather
from affine_lessons.lessons.raising import key_step, proofs, questions, tasks, thread

exercises = gather(
    key_step,
    proofs,
    questions,
    tasks,
    thread,
    practice="naming_roles by_hand chain sign_guard trips no_trip_lost branch rows_apart "
    "remainder mirror_test",
)
