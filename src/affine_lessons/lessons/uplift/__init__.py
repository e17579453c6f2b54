"""Lesson 4: uplifting a while loop."""

from affine_lessons.course import gather
from affine_lessons.lessons.uplift import narrow, proofs, questions, tasks, thread

exercises = gather(
    narrow,
    proofs,
    questions,
    tasks,
    thread,
    practice="lucky some_trips empty_loop wrapping narrow_result breaking_loop safe_bound "
    "unsigned whole_turns overshoot inclusive_exit count_down",
)
