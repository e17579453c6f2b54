"""Writes the sets into `source/` in the working folder, from the public seed."""

from pathlib import Path

import nbformat

from affine_lessons.problem_sets.sets import PUBLIC, SETS, source

for name in SETS:
    folder = Path("source", name)
    folder.mkdir(exist_ok=True)
    nbformat.write(source(name, PUBLIC), folder / f"{name}.ipynb")
