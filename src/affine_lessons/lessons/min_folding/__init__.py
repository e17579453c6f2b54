"""Lesson 1: folding a min."""

from affine_lessons.course import gather
from affine_lessons.lessons.min_folding import proofs, questions, rules, tasks, thread

exercises = gather(
    proofs,
    questions,
    rules,
    tasks,
    thread,
    practice="trips_before missing_word mended_rule last endpoint_step ends_on_lines "
    "break_endpoints straight_line early full peel mend",
)
