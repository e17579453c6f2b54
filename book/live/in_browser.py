"""Runs in the browser's kernel as it starts, and makes up for what a browser lacks."""

import importlib
import io
import json
import os
import sys
import sysconfig
import zipfile
from difflib import get_close_matches
from html import escape
from pathlib import Path

import js
import pyodide_js
from IPython import get_ipython
from IPython.display import display

ON_DEMAND = json.loads(os.environ["AFFINE_LESSONS_ON_DEMAND"])
# The cells that cannot run here, by their source: what each needs, and its stored outputs.
STORED = json.loads(Path(__file__).with_name("stored_cells.json").read_text(encoding="utf-8"))


class OnDemand:
    """Downloads a large library at its first `import`. It is the last finder that Python asks."""

    def find_spec(self, name, path=None, target=None):
        if name not in ON_DEMAND:
            return None
        bar = js.BroadcastChannel.new("affine-lessons")  # `bar.js` listens.
        bar.postMessage(f"Loading {name}…")
        try:
            with zipfile.ZipFile(io.BytesIO(_fetch(name))) as archive:
                archive.extractall(sysconfig.get_path("purelib"))
        finally:
            bar.postMessage("")
            bar.close()
        importlib.invalidate_caches()
        return importlib.machinery.PathFinder.find_spec(name)


def _fetch(name):
    """An `import` cannot await, so the request blocks. A worker, unlike a page, may do that."""
    request = js.XMLHttpRequest.new()
    request.open("GET", pyodide_js.lockfileBaseUrl + ON_DEMAND[name], False)
    request.responseType = "arraybuffer"
    try:
        request.send()
    except Exception:  # The browser's own error says no more than that the request failed.
        request.abort()
    if request.status != 200:
        raise ImportError(f"{name} could not be downloaded. Check the connection, and reload.")
    return request.response.to_bytes()


def show_stored(source, needs):
    """Say why a cell cannot run, and show what it gave where it could."""
    note = f"This cell needs {needs}, which does not run in a browser."
    if source:
        note += " Below is the output stored with the lesson. Changing the cell does not change it."
    note += " To run it, download the notebook and install the course."
    style = "border-left:4px solid #d98c0a;padding:2px 10px;margin:8px 0"
    html = f'<div class="affine-not-here" style="{style}">{escape(note)}</div>'
    display({"text/plain": note, "text/html": html}, raw=True)
    for output in STORED[source]["outputs"] if source else []:
        if output["output_type"] == "stream":
            print(output["text"], end="")
        elif "data" in output:
            display(output["data"], metadata=output["metadata"], raw=True)


def _skip_tagged_cell(lines):
    source = "".join(lines).strip()
    if source not in STORED:
        return lines
    return [f"__import__({__name__!r}).show_stored({source!r}, {STORED[source]['needs']!r})\n"]


def _missing_tool(error):
    if isinstance(error, ModuleNotFoundError):
        library = (error.name or "").partition(".")[0]
        return library if library in ("matplotlib", "numpy") else None
    return "mlir-opt" if "mlir-opt was not found" in str(error) else None


def print_carried(given):
    """For `updating.js`, which sends the arguments of `carry` as JSON."""
    from affine_lessons.course.carrying import carry, successor

    old, course = json.loads(given)
    accounts = carry(old, course)
    heirs = {name: successor(name, course) for name, _ in old}
    print(json.dumps({"course": course, "accounts": accounts, "successors": heirs}))


def install():
    sys.meta_path.append(OnDemand())
    shell, running = get_ipython(), [""]
    shell.Completer.use_jedi = False
    shell.input_transformers_cleanup.insert(0, _skip_tagged_cell)
    shell.events.register("pre_run_cell", lambda cell: running.__setitem__(0, cell.raw_cell))

    def on_error(shell, kind, error, traceback, tb_offset=None):
        """A cell that the reader has changed, or written, gets the same explanation."""
        if needs := _missing_tool(error):
            show_stored(next(iter(get_close_matches(running[0], STORED, 1)), None), needs)
        else:
            shell.showtraceback((kind, error, traceback), tb_offset=tb_offset)

    shell.set_custom_exc((Exception,), on_error)
