"""The rewrites. Each returns its steps, and a reason for all that it leaves alone."""

from affine_lessons.passes.divisibility import RULES, divide_by_symbols
from affine_lessons.passes.min_folding import fold_min
from affine_lessons.passes.patterns import PatternError, load, rewrite
from affine_lessons.passes.pipeline import in_turn
from affine_lessons.passes.raising import raise_affine
from affine_lessons.passes.rewriting import Pattern, constant, pattern
from affine_lessons.passes.simplifying import simplify
from affine_lessons.passes.uplift import uplift_while
