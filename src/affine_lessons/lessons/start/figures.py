"""The widgets of lesson 0. Its practice notebooks use them too."""

from affine_lessons.lessons.proving.figures import guess_the_quotient
from affine_lessons.lessons.reading_ir.figures import explore_blocks, follow_the_total
from affine_lessons.lessons.rules.figures import agreement

__all__ = ["agreement", "explore_blocks", "follow_the_total", "guess_the_quotient"]
