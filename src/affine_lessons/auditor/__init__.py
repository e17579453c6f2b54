"""Audits a pass of real MLIR: runs it on each function of a file, and judges what it made."""

from affine_lessons.auditor.auditing import (
    Audit,
    Case,
    Finding,
    audit,
    cases_in,
    generated_cases,
    judge,
    terms_for,
)
from affine_lessons.auditor.reporting import Report, report
