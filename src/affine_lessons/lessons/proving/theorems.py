"""The theorems of the practice on proving, which any later proof may cite."""

from affine_lessons.course import ProofExercise
from affine_lessons.lessons.proving import exercises

EARLIER = tuple(each for each in exercises.progress.exercises if isinstance(each, ProofExercise))
