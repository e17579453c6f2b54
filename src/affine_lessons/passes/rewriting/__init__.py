"""Patterns on programs: what a pattern is given, and the rewriter that applies it."""

from affine_lessons.passes.rewriting.binding import bind
from affine_lessons.passes.rewriting.building import InvalidMap
from affine_lessons.passes.rewriting.cleanup import count_uses
from affine_lessons.passes.rewriting.naming import Namer, OpList, constant, stem
from affine_lessons.passes.rewriting.operation import Operation
from affine_lessons.passes.rewriting.rewriter import (
    Pattern,
    Rewriter,
    advised,
    pattern,
    run_pass,
)
from affine_lessons.passes.rewriting.site import Answer, Site
from affine_lessons.program import values_in
