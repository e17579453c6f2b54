"""A Sphinx extension that brings the lessons into the book and highlights their cells."""

import json
import os
import shutil
from pathlib import Path

from docutils import nodes
from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, Number, Operator, Text
from sphinx.application import Sphinx

from affine_lessons.course.editions import as_bytes, stamped
from affine_lessons.course.workspace import notebooks
from affine_lessons.views.lexer import MlirLexer
from affine_lessons.views.view import MEDIUM_VARIABLE


class ProofLexer(RegexLexer):
    tokens = {
        "root": [
            (r"#.*|\A%%proof.*", Comment),
            (words(["by", "claim", "from", "given", "let", "theorem"], suffix=r"\b"), Keyword),
            (words(["ceildiv", "floordiv", "mod"], suffix=r"\b"), Operator.Word),
            (r"\d+", Number),
            (r"\w+|\s+|.", Text),
        ]
    }


def setup(app: Sphinx) -> dict[str, bool]:
    os.environ[MEDIUM_VARIABLE] = "book"  # The lessons' kernels inherit it.
    os.environ["AFFINE_LESSONS_BOOK"] = str(app.srcdir)  # Pages run in a folder of their own.
    copy_lessons(Path(app.srcdir) / "notebooks")
    app.add_lexer("mlir", MlirLexer)
    app.add_lexer("proof", ProofLexer)
    app.connect("doctree-read", highlight_magic_cells)
    app.connect("build-finished", write_downloads)
    return {"parallel_read_safe": True}


def copy_lessons(folder: Path) -> None:
    """Sphinx reads only below book/. A link would fail on Windows, and expose the assignments."""
    shutil.rmtree(folder, ignore_errors=True)
    for name, lesson in notebooks().items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(as_bytes(stamped(lesson)))


def write_downloads(app: Sphinx, failure: Exception | None) -> None:
    """Put each lesson in a script, for `saveNotebook` in `_static/site.js`."""
    for lesson in Path(app.outdir).glob("_sources/notebooks/**/*.ipynb"):
        arguments = json.dumps([lesson.name, lesson.read_text(encoding="utf-8")])
        lesson.with_suffix(".ipynb.js").write_text(f"saveNotebook(...{arguments});\n")


def highlight_magic_cells(app: Sphinx, page: nodes.document) -> None:
    for block in page.findall(nodes.literal_block):
        for language in ("mlir", "proof"):
            if block.astext().startswith(f"%%{language}"):
                block["language"] = language
