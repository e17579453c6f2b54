"""Practice after lesson 0: reading affine IR."""

from affine_lessons.course import gather
from affine_lessons.lessons.reading_ir import tasks

exercises = gather(tasks)
