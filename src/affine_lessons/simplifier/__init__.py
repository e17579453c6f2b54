"""Rewrites expressions: by stated rules, by flattening, and through the normal form."""

from affine_lessons.simplifier import flattening, spelling
from affine_lessons.simplifier.certifying import plain_names, require_proved
from affine_lessons.simplifier.expression import simplify_expr
from affine_lessons.simplifier.flattening import Flattener, FlattenStep, Row, flatten, sum_of
from affine_lessons.simplifier.identities import IDENTITIES, multiple_mod, multiple_quotient
from affine_lessons.simplifier.ranges import Context
from affine_lessons.simplifier.rules import Rule, StatedRule, as_rule, rewrite, rule
from affine_lessons.simplifier.stated import exact_quotient
from affine_lessons.simplifier.steps import Declined, Refusal, Result, Step, Subject, each_result
