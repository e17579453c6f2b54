"""Small helpers that arrange values for display."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sequence
from html import escape
from textwrap import dedent
from typing import TYPE_CHECKING, Any

from affine_lessons.expr import Expr
from affine_lessons.views.listing import listing
from affine_lessons.views.view import Bundle, View, show

if TYPE_CHECKING:
    from IPython.display import DisplayObject

_SHORT_CELL = 12  # Characters.


def stack(*values: object) -> View:
    """Values one under another. A string is a paragraph, in which backticks mark code."""
    views = [show(value) for value in values]
    html = "".join(f"<div>{view.html}</div>" for view in views)
    return View(html, "\n".join(view.text for view in views), _first_image(views))


def side_by_side(*values: object, titles: Sequence[str] = ()) -> View:
    """Values in columns, which move under one another on a narrow screen."""
    views = [show(value) for value in values]
    if titles:
        headings = [View(f"<b>{escape(title)}</b>", f"{title}:") for title in titles]
        views = [stack(*pair) for pair in zip(headings, views, strict=True)]
    style = "display:inline-block;vertical-align:top;max-width:100%;margin-right:12px"
    html = "".join(f'<div style="{style}">{view.html}</div>' for view in views)
    return View(html, "\n\n".join(view.text for view in views), _first_image(views))


def table(headers: Sequence[object], rows: Iterable[Iterable[object]]) -> View:
    """A table. A cell may hold text, a number, an expression or anything else that displays."""
    head, *body = cells = [[_cell(value) for value in row] for row in (headers, *rows)]
    if any(len(row) != len(head) for row in body):
        raise ValueError(f"every row must have {len(head)} cells, one for each header")
    html = (
        '<div style="overflow-x:auto"><table class="table" style="width:auto;margin:4px 0">'
        f"<thead>{_row('th', head)}</thead><tbody>{''.join(_row('td', row) for row in body)}"
        "</tbody></table></div>"
    )
    return View(html, _aligned([[" ".join(cell.text.split()) for cell in row] for row in cells]))


def source(function: Callable[..., Any]) -> View:
    """The highlighted Python source of a function, a class or a rule."""
    text = getattr(function, "source", None) or inspect.getsource(function)
    return listing(dedent(text).rstrip(), "python")


def typeset(expr: Expr) -> DisplayObject:
    """An expression as mathematics. Make it a cell's last line, or pass it to `display`."""
    from IPython.display import Math

    from affine_lessons.expr import latex

    class Formula(Math):
        def __repr__(self) -> str:
            return str(expr)

    return Formula(latex(expr))  # type: ignore[no-untyped-call]


def _first_image(views: Sequence[View]) -> Callable[[str], Bundle] | None:
    return next((view.image for view in views if view.image), None)


def _cell(value: object) -> View:
    if isinstance(value, Expr):
        return View(f"<code>{escape(str(value))}</code>", str(value))
    return show(value)


def _row(tag: str, cells: Sequence[View]) -> str:
    html = "".join(f'<{tag} style="{_cell_style(cell)}">{cell.html}</{tag}>' for cell in cells)
    return f"<tr>{html}</tr>"


def _cell_style(cell: View) -> str:
    """A browser would break even "test 1" in two, to make room for a long neighbour."""
    return "text-align:left" + (";white-space:nowrap" if len(cell.text) <= _SHORT_CELL else "")


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
