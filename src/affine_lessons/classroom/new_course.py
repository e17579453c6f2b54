"""`affine-lessons course`: an nbgrader course whose tasks and answers depend on a seed."""

from __future__ import annotations

import importlib.util
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat

from affine_lessons.classroom.engine import ProblemSet
from affine_lessons.classroom.sandbox import PACKAGE
from affine_lessons.ir.errors import Error
from affine_lessons.progress import progress

MADE = ("source", "release", "gradebook.db", "nbgrader_config.py")
_GENERATORS = Path("notebooks", "assignments", "problem_sets")


def create(folder: Path, seed: str) -> list[str]:
    """Write the course, whole or not at all. Returns the names of its sets."""
    if not seed.strip():
        raise Error("the seed is empty; choose a phrase that your students cannot guess")
    _require_free(folder)
    home = _generators()
    generators = _imported(home)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".drawing-") as temporary:
        draft = Path(temporary)
        shutil.copyfile(home.with_name("nbgrader_config.py"), draft / "nbgrader_config.py")
        with progress("drawing and checking the sets", len(generators.SETS)) as tick:
            for name in generators.SETS:
                (draft / "source" / name).mkdir(parents=True)
                path = draft / "source" / name / f"{name}.ipynb"
                nbformat.write(generators.source(name, seed), path)
                ProblemSet(draft, name).release()
                tick()
        _require_free(folder)
        for made in MADE:
            (draft / made).rename(folder / made)
    return list(generators.SETS)


def _require_free(folder: Path) -> None:
    for made in MADE:
        if os.path.lexists(folder / made):
            raise Error(f"{folder / made} exists, and nothing is overwritten; name a new folder")


def _generators() -> Path:
    """They hold the answers, so they are in a checkout and not in the installed package."""
    for checkout in (PACKAGE.parents[1], Path.cwd(), *Path.cwd().parents):
        if (checkout / _GENERATORS / "__init__.py").is_file():
            return checkout / _GENERATORS
    raise Error("run this in a checkout of the repository: the installed package holds no answers")


def _imported(package: Path) -> Any:
    if package.name not in sys.modules:
        spec = importlib.util.spec_from_file_location(package.name, package / "__init__.py")
        assert spec and spec.loader
        sys.modules[package.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[package.name])
    return sys.modules[package.name]
