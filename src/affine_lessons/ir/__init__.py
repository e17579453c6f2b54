"""The IR: expressions, maps and operations, and how they are read, printed and verified."""

from affine_lessons.ir.syntax import printer  # noqa: F401  (With it, any op can show itself.)
