"""Writes `source/` afresh, from the public seed."""

from pathlib import Path

import nbformat

from . import PUBLIC, SETS, source

for name in SETS:
    folder = Path(__file__).parents[1] / "source" / name
    folder.mkdir(exist_ok=True)
    nbformat.write(source(name, PUBLIC), folder / f"{name}.ipynb")
