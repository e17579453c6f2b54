"""What the reader has proved in lesson 0c, for the proofs of later lessons to cite."""

from affine_lessons.course import ProofExercise
from affine_lessons.lessons.proving.exercises import progress

EARLIER = tuple(each for each in progress.exercises if isinstance(each, ProofExercise))
