"""A Sphinx extension that brings the lessons into the book and highlights their MLIR."""

import os
import shutil
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from affine_lessons.course.workspace import lessons
from affine_lessons.views.lexer import MlirLexer
from affine_lessons.views.view import MEDIUM_VARIABLE


def setup(app: Sphinx) -> dict[str, bool]:
    os.environ[MEDIUM_VARIABLE] = "book"  # The lessons' kernels inherit it.
    copy_lessons(Path(app.srcdir) / "notebooks")
    app.add_lexer("mlir", MlirLexer)
    app.connect("doctree-read", highlight_mlir_cells)
    return {"parallel_read_safe": True}


def copy_lessons(folder: Path) -> None:
    """Sphinx reads only below book/. A link would fail on Windows, and expose the assignments."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for lesson in lessons():
        shutil.copy(lesson, folder)


def highlight_mlir_cells(app: Sphinx, page: nodes.document) -> None:
    for block in page.findall(nodes.literal_block):
        if block.astext().startswith("%%mlir"):
            block["language"] = "mlir"
