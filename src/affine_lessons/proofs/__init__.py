"""Written proofs: reading one, checking it, giving feedback, and finding one."""

from affine_lessons.proofs.feedback import Checked
from affine_lessons.proofs.finding import WORK, find
from affine_lessons.proofs.moves import MOVES
from affine_lessons.proofs.reach import Demands, Reach
from affine_lessons.proofs.samples import example, samples
from affine_lessons.proofs.verification import settles, shipped, theorem_texts, verify
from affine_lessons.proofs.write_up import written
