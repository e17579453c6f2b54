"""Lesson 0: start here."""

from affine_lessons.course import gather
from affine_lessons.lessons.start import tasks

exercises = gather(tasks)
