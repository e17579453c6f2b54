"""Teach IPython the `%%mlir` cell magic, and how to display the package's values."""

from __future__ import annotations

from keyword import iskeyword
from typing import Any

from affine_lessons.ir.errors import Error
from affine_lessons.ir.syntax.parser import parse
from affine_lessons.passes.result import Declined, Step
from affine_lessons.views.plots import png
from affine_lessons.views.records import RECORDS
from affine_lessons.views.view import medium, show, without_mathjax


def install(shell: Any) -> None:
    """Set up an IPython shell. Doing so twice does no harm."""

    def mlir(line: str, cell: str) -> object:
        """`%%mlir name` reads the rest of the cell as MLIR, shows it, and calls it `name`."""
        name = line.strip()
        if name and (not name.isidentifier() or iskeyword(name)):
            raise Error(f"%%mlir takes one Python name, as in '%%mlir loop', not {name!r}")
        # The line break stands for the %%mlir line, so that line numbers match the cell's.
        program = parse("\n" + cell, name=name or "<cell>")
        if name:
            shell.user_ns[name] = program
        return None if medium() == "book" else program  # The book highlights the cell itself.

    shell.register_magic_function(mlir, magic_kind="cell")
    formatters = shell.display_formatter.formatters
    for kind in RECORDS:
        formatters["text/html"].for_type(kind, lambda value: without_mathjax(show(value).html))
    # Without pyplot, IPython would show a figure as its name.
    formatters["image/png"].for_type_by_name("matplotlib.figure", "Figure", png)
    for kind in (Step, Declined):
        formatters["text/plain"].for_type(kind, lambda value, out, _: out.text(str(value)))
