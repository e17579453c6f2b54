"""Make nbgrader's Validate button, and `nbgrader validate`, do as `affine-lessons validate` does.

nbgrader has no setting for this. Jupyter loads this module as an extension of its server.
"""

from __future__ import annotations

import html
import importlib.util
from pathlib import Path
from typing import Any

from affine_lessons.expr import Error


def install(*_: object) -> None:
    if importlib.util.find_spec("nbgrader") is None:
        return
    from nbgrader.validator import Validator

    stock = Validator.validate

    def validate(self: Any, filename: str) -> Any:
        content = Path(filename).read_bytes()
        is_ours = b"affine_lessons.course import grading" in content
        is_handout = is_ours and b"BEGIN SOLUTION" not in content and not self.invert
        return _results(Path(filename)) if is_handout else stock(self, filename)

    if stock.__module__ != __name__:
        Validator.validate = validate


def _results(path: Path) -> dict[str, object]:
    from affine_lessons.classroom.validate import validate

    try:
        lines, is_ready = validate(path)
    except Error as error:
        lines, is_ready = [error.message], False
    told = "\n".join(lines)
    failed = {"source": path.name, "error": html.escape(told), "raw_error": told}
    return {} if is_ready else {"failed": [failed]}


_load_jupyter_server_extension = install
