"""Courses, and notebooks as students hand them in."""

import contextlib
import copy
import csv
import html
import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from affine_lessons.classroom import isolation
from support import tools
from support.assignments import COURSE, model


def need_nbgrader():
    try:
        import nbgrader  # noqa: F401
    except ImportError:
        tools.missing("nbgrader")


@contextlib.contextmanager
def isolated_by(what):
    """As on a machine that has only "bubblewrap", only "deno", or "nothing"."""
    isolation.why_no_bubblewrap.cache_clear()
    with pytest.MonkeyPatch.context() as patch:
        if what != "bubblewrap":
            patch.setenv("PATH", os.path.dirname(sys.executable))
        elif reason := isolation.why_no_bubblewrap():
            tools.need("bwrap")
            pytest.skip(reason)  # Many containers forbid it, and CI cannot install that away.
        if what == "nothing":
            patch.setattr(isolation, "PYODIDE", "none")
        elif what == "deno" and not (isolation._home() / "ready").exists():
            tools.missing("`affine-lessons sandbox`")
        try:
            yield
        finally:
            isolation.why_no_bubblewrap.cache_clear()


def nbgrader(course, *arguments, status=0):
    home = course.parent / "jupyter"
    environment = os.environ | {"JUPYTER_PREFER_ENV_PATH": "1"}
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"):
        environment[name] = str(home / name.lower())
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=course, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stderr


def released_course(folder, sets):
    """The first release's course, with the handouts and gradebook that plain nbgrader makes."""
    need_nbgrader()
    shutil.copytree(COURSE, folder)
    nbgrader(folder, "generate_assignment", sets)
    return folder


class Work:
    """A handout, and what a student does to it. Each method returns the work."""

    def __init__(self, course, name):
        path = course / "release" / name / f"{name}.ipynb"
        self.notebook = nbformat.read(path, as_version=4)
        self.cells = self.notebook.cells

    def at(self, name):
        return [cell.id for cell in self.cells].index(name)

    def answer(self, **sources):
        for name, source in sources.items():
            self.cells[self.at(name)].source = source
        return self

    def solved(self, answer_of=model):
        names = [cell.id for cell in self.cells if cell.metadata.nbgrader.solution]
        return self.answer(**{name: answer_of(name) for name in names})

    def add(self, after, source):
        self.cells.insert(self.at(after) + 1 if after else len(self.cells), new_code_cell(source))
        return self

    def duplicate(self, name, source=None, marks=None):
        """With nbgrader installed, JupyterLab leaves the copy's `marks` empty."""
        twin = copy.deepcopy(self.cells[self.at(name)])
        twin.id, twin.source = f"{name}-copy", source or twin.source
        twin.metadata.nbgrader = twin.metadata.nbgrader if marks is None else marks
        self.cells.insert(self.at(name) + 1, twin)
        return self

    def split(self, name, before):
        top, bottom = self.cells[self.at(name)].source.split(before, 1)
        return self.duplicate(name, before + bottom, {}).answer(**{name: top.rstrip("\n")})

    def delete(self, *names):
        for name in names:
            del self.cells[self.at(name)]
        return self

    def strip(self):
        self.notebook.metadata = {}
        for number, cell in enumerate(self.cells):
            cell.metadata, cell.id = {}, f"fresh-{number}"
        return self

    def __bytes__(self):
        return nbformat.v4.writes(self.notebook).encode()


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(bytes(content))
    return folder


def sheet(course, name):
    with (course / "grades" / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def words(page):
    text = re.sub(r"<style.*?</style>|<[^>]*>", "", page.read_text(encoding="utf-8"), flags=re.S)
    return html.unescape(text)


def feedback(course, student, name):
    return words(course / "feedback" / student / name / f"{name}.html")
