"""Lesson 8: from patch to test."""

from affine_lessons.course import gather
from affine_lessons.lessons.patch_to_test import audit, guards, questions, unseen, writing

exercises = gather(
    audit,
    guards,
    questions,
    unseen,
    writing,
    practice="remainder sides extracting breaking mending own_record whole_rule weak_test "
    "strong_test regression commenting which_tool patch_1 patch_2 patch_3 patch_4 "
    "patch_5 patch_6",
)
