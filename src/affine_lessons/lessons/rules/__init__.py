"""Practice after lesson 0: expressions and rules."""

from affine_lessons.course import gather
from affine_lessons.lessons.rules import tasks, two_mods

exercises = gather(tasks, two_mods)
