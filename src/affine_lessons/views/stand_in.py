"""What a reopened notebook shows in a widget's place.

A saved widget only points into a kernel, so once that has gone JupyterLab shows an error. A hidden
picture is therefore saved just above it, with a style sheet that swaps the two while the widget has
nothing to show. Where style sheets are ignored, the picture stays hidden.
"""

from __future__ import annotations

import os
import sys

from affine_lessons.views.view import View, panel, prose, without_mathjax

_OURS = ".jp-OutputArea-child:has(.affine-stand-in)"
_STYLE = (
    f"<style>{_OURS}:has(+* .affine-frame),{_OURS}+:not(:has(.affine-frame)){{display:none}}"
    f"{_OURS} .affine-stand-in{{display:block!important}}</style>"
)


def display_stand_in(picture: View) -> None:
    """Call this just before the widget is displayed."""
    if "JPY_SESSION_NAME" not in os.environ and sys.platform != "emscripten":
        return  # No JupyterLab started this kernel, neither on a server nor in the browser.
    from IPython.display import display

    advice = prose("To get the controls back and go on, choose Run > Run All Cells.")
    body = panel("unsure", "A saved picture", advice).html + picture.html
    html = f'{_STYLE}<div class="affine-stand-in" style="display:none">{body}</div>'
    display({"text/html": without_mathjax(html)}, raw=True)  # type: ignore[no-untyped-call]
