"""Run a notebook in this process, which is much quicker than starting a kernel."""

import re
import sys
from contextlib import contextmanager

import nbformat
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from affine_lessons.course import Question
from affine_lessons.views.notebook import install


def read(path):
    return nbformat.read(path, as_version=4)


@contextmanager
def fresh_shell():
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    try:
        install(shell)
        yield shell
    finally:
        shell.restore_sys_module_state()
        shell.cleanup()
        InteractiveShell.clear_instance()


def run_cell(shell, cell):
    """Run a code cell, store in it what it shows, as Jupyter would, and return that as text."""
    with capture_output() as captured:
        shell.display_trap.hook = sys.displayhook  # So that the last line's value is captured.
        outcome = shell.run_cell(cell.source, store_history=True)
    if "raises-exception" not in cell.metadata.get("tags", []):
        assert outcome.success, f"{cell.source}\n{captured.stdout}{captured.stderr}"
    # IPython reports a value that fails to display, and goes on.
    assert outcome.error_in_exec or "Traceback" not in captured.stdout, captured.stdout
    cell.outputs = [nbformat.v4.new_output("display_data", each.data) for each in captured.outputs]
    return "\n".join(output.data.get("text/plain", "") for output in cell.outputs)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def solved(source, exercise):
    """The source of an answer cell, with the exercise's solution filled in."""
    if isinstance(exercise, Question):
        return source.replace(".check(...)", f".check({exercise.right!r})")
    if source.startswith("%%proof"):
        return f"{source.splitlines()[0]}\n{exercise.source}"
    check = re.search(r"^exercises\.\w+\.check\(", source, re.MULTILINE)
    return f"{source[: check.start()]}{exercise.source}\n{source[check.start() :]}"
