"""Run notebooks and store their outputs in place: `python book/store_outputs.py FILE...`."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

from affine_lessons.course.editions import STAMP, stamp_of
from affine_lessons.views.view import MEDIUM_VARIABLE

# No version of Python, so that the file is the same whoever runs it.
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def store_outputs(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    with TemporaryDirectory() as empty:  # A lesson must not depend on the files around it.
        client = NotebookClient(
            notebook, kernel_name="python3", timeout=120, record_timing=False, coalesce_streams=True
        )
        client.execute(cwd=empty, env=os.environ | {MEDIUM_VARIABLE: "stored"})
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
    notebook.metadata[STAMP] = stamp_of(notebook)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name)
        store_outputs(Path(name))
