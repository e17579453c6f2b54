"""Highlighted listings, and the difference between two of them.

The tokens carry Pygments' class names, which JupyterLab and the book both colour to suit their
theme. So a listing needs no colours of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from affine_lessons.views.lexer import MlirLexer
from affine_lessons.views.view import View, tint

_FORMATTER = HtmlFormatter(nowrap=True)
_CONTEXT_LINES = 8
_TINTS = {"-": tint("bad"), "+": tint("good")}


def listing(text: str, language: str = "mlir") -> View:
    """A block of highlighted code."""
    return View(_block(_highlight(text, language)), text)


def diff(before: str, after: str) -> View:
    """One listing in which removed lines start with `-` and added ones with `+`."""
    lines = list(_marked_lines(before.splitlines(), after.splitlines()))
    html = "".join(_diff_line(mark, line) for mark, line in lines)
    return View(_block(html), "\n".join(f"{mark} {line}".rstrip() for mark, line in lines))


def _highlight(text: str, language: str = "mlir") -> str:
    lexer = MlirLexer() if language == "mlir" else get_lexer_by_name(language)
    return str(highlight(text, lexer, _FORMATTER)).rstrip("\n")


def _block(html: str) -> str:
    style = "margin:4px 0;padding:6px;line-height:1.4;white-space:pre-wrap;word-break:normal"
    return f'<div class="highlight"><pre style="{style}">{html}</pre></div>'


def _diff_line(mark: str, line: str) -> str:
    html = f"{mark} {_highlight(line)}"
    if mark == " ":
        return html + "\n"
    return f'<span style="display:block;background-color:{_TINTS[mark]}">{html}\n</span>'


def _marked_lines(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(a=old, b=new).get_opcodes():
        if kind == "equal":
            yield from ((" ", line) for line in _shortened(old[old_start:old_end]))
        else:
            yield from (("-", line) for line in old[old_start:old_end])
            yield from (("+", line) for line in new[new_start:new_end])


def _shortened(lines: list[str]) -> list[str]:
    hidden = len(lines) - 2 * _CONTEXT_LINES
    if hidden < _CONTEXT_LINES:
        return lines
    return [*lines[:_CONTEXT_LINES], f"// ... {hidden} unchanged lines", *lines[-_CONTEXT_LINES:]]
