"""Practice after lesson 0: proving it."""

from affine_lessons.course import gather
from affine_lessons.lessons.proving import equations, inequalities, unseen

exercises = gather(equations, inequalities, unseen)
