"""Lesson 6: review it yourself."""

from affine_lessons.course import gather
from affine_lessons.lessons.review import fuzzer, questions, reviews, tasks

exercises = gather(
    fuzzer,
    questions,
    reviews,
    tasks,
    practice="even_part patch_c patch_e stating shrinking cause best_point report condition "
    "peel_fits least_shift",
)
