"""Lesson 7: reordering loops."""

from affine_lessons.course import gather
from affine_lessons.lessons.reordering import peeling, proofs, questions, tasks

exercises = gather(
    peeling,
    proofs,
    questions,
    tasks,
    practice="tiling tile_rule just_once in_order last_writer culprits mending skew",
)
