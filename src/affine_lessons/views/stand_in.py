"""What a reopened notebook shows in a widget's place.

A saved widget only points into a kernel, so once that has gone JupyterLab shows an error. A hidden
picture is therefore saved just above it, with a style sheet that swaps the two while the widget has
nothing to show. Where style sheets are ignored, the picture stays hidden.
"""

from __future__ import annotations

import os
import sys
from typing import Any

from affine_lessons.views.view import View, panel, prose, without_mathjax

_OURS = ".jp-OutputArea-child:has(.affine-stand-in)"
_STYLE = (
    f"<style>{_OURS}:has(+* .affine-frame),{_OURS}+:not(:has(.affine-frame)){{display:none}}"
    f"{_OURS} .affine-stand-in{{display:block!important}}</style>"
)


class StandIn:
    """The hidden picture. Show it first just before the widget is displayed."""

    def __init__(self) -> None:
        self._output: Any = None

    def show(self, picture: View, settings: str) -> None:
        """Each picture replaces the one before, so a saved notebook has what the reader set."""
        if "JPY_SESSION_NAME" not in os.environ and sys.platform != "emscripten":
            return  # No JupyterLab started this kernel, neither on a server nor in the browser.
        from IPython.display import display

        advice = prose(
            f"{settings} To get the controls back and go on, choose Run > Run All Cells."
        )
        body = panel("unsure", "A saved picture", advice).html + picture.html
        html = f'{_STYLE}<div class="affine-stand-in" style="display:none">{body}</div>'
        bundle = {"text/html": without_mathjax(html)}
        if self._output:
            self._output.update(bundle, raw=True)
        else:
            self._output = display(bundle, raw=True, display_id=True)  # type: ignore[no-untyped-call]
