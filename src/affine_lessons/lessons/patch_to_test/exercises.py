"""The exercises of lesson 8, in its order."""

from affine_lessons.course import Progress
from affine_lessons.lessons.patch_to_test.guards import breaking, extracting, mending, sides
from affine_lessons.lessons.patch_to_test.questions import (
    own_record,
    remainder,
    weak_test,
    where_it_fires,
    which_tool,
    whole_rule,
)
from affine_lessons.lessons.patch_to_test.unseen import (
    patch_1,
    patch_2,
    patch_3,
    patch_4,
    patch_5,
    patch_6,
)
from affine_lessons.lessons.patch_to_test.writing import FOLDS, commenting, regression, strong_test

__all__ = ["FOLDS", "progress"]

progress = Progress(
    *(where_it_fires, remainder, sides, extracting, breaking, mending, own_record, whole_rule),
    *(weak_test, strong_test, regression, commenting, which_tool),
    *(patch_1, patch_2, patch_3, patch_4, patch_5, patch_6),
)
