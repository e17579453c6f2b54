"""A view is something to look at, as HTML and as plain text. `show` makes one from any value.

Styles are inline and colours are translucent, so a view suits any theme, and it survives in a
notebook that is not yet trusted, where JupyterLab removes style sheets.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from html import escape
from typing import Any, Literal

Bundle = dict[str, Any]  # One output in several formats, by media type. Jupyter picks the best.
Tone = Literal["good", "bad", "unsure", "plain"]

MEDIUM_VARIABLE = "AFFINE_LESSONS_MEDIUM"
_RGB = {"good": "31,150,96", "bad": "224,72,79", "unsure": "217,140,10", "plain": "133,133,133"}


def medium() -> str:
    """Where outputs go: `live` to a screen, `stored` in a file, `compared` by nbval, or `book`."""
    return os.environ.get(MEDIUM_VARIABLE, "live")


@dataclass(frozen=True, repr=False)
class View:
    """Finished HTML and its plain text. A view with a figure also has it as an image."""

    html: str
    text: str
    image: Callable[[str], Bundle] | None = None  # Takes a footnote to write under the figure.

    def __repr__(self) -> str:
        return self.text

    def __str__(self) -> str:
        return printable(self.text)

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return _as_html(self)


class FigureView(View):
    """The view of one figure and nothing else, which an image can therefore stand for."""

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return still(self)


@singledispatch
def show(value: object) -> View:
    """The view of a value. Other modules register the types that deserve more than text."""
    return View(escape(str(value)), str(value))


@show.register
def _show_view(view: View) -> View:
    return view


@show.register
def prose(text: str) -> View:
    """Text in which `backticks` mark code. Nothing else in it is markup."""
    html = re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text, quote=False))
    return View(html.replace("\n", "<br>"), text)


def printable(text: str) -> str:
    """The text with `?` for what standard output cannot encode, such as ✓ in a Windows pipe."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "replace").decode(encoding)


def still(view: View, footnote: str = "") -> Bundle:
    """An output that needs no kernel. Previews drop SVG inside HTML, so they get an image."""
    if view.image is None or medium() == "book":
        return _as_html(view)
    return {"text/plain": view.text, **view.image(footnote)}


def _as_html(view: View) -> Bundle:
    return {"text/plain": view.text, "text/html": without_mathjax(view.html)}


def without_mathjax(html: str) -> str:
    """Keep MathJax from reading a pair of dollar signs as a formula."""
    return f'<div class="mathjax_ignore tex2jax_ignore">{html}</div>'


def tint(tone: Tone, opacity: float = 0.16) -> str:
    return f"rgba({_RGB[tone]},{opacity})"


def panel(tone: Tone, heading: str, *parts: View) -> View:
    """A box with a coloured edge. The heading must say in words what the colour says."""
    style = f"border-left:4px solid {tint(tone, 0.9)};padding:2px 10px;margin:8px 0"
    body = "".join(f"<div>{part.html}</div>" for part in parts)
    html = f'<div style="{style}"><b>{escape(heading)}</b>{body}</div>'
    return View(html, "\n".join([heading, *(part.text for part in parts if part.text)]))


def folded(summary: str, inside: View) -> View:
    """A view that stays hidden until its summary is clicked."""
    handle = f'<summary style="cursor:pointer;display:list-item">{escape(summary)}</summary>'
    html = f"<details>{handle}{inside.html}</details>"
    return View(html, f"{summary}\n{inside.text}")


def preformatted(text: str) -> View:
    """Text whose columns matter, such as a message with a caret under the fault."""
    return View(f'<pre style="white-space:pre;overflow-x:auto">{escape(text)}</pre>', text)
