"""Audits a pass of real MLIR: runs it on each function of a file, and judges what it made."""

from affine_lessons.auditor.auditing import Audit, Case, Finding, cases_in, judge, require_pass
from affine_lessons.auditor.lit import Pipeline, given_pipeline
