"""Give a learner their own copy of the lessons, and open JupyterLab on it."""

from __future__ import annotations

import json
import os
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from affine_lessons.ir.errors import Error

DEFAULT_FOLDER = "my-lessons"


def lessons() -> list[Path]:
    """The lessons in order: inside the package if it came from a wheel, else in the checkout."""
    package = Path(__file__).resolve().parent.parent
    for folder in (package / "notebooks", package.parent.parent / "notebooks"):
        if found := sorted(folder.glob("0*.ipynb")):
            return found
    raise Error("this installation has no lessons; install affine-lessons again")


def init(folder: str | Path = DEFAULT_FOLDER) -> list[Path]:
    """Copy the lessons that `folder` lacks into it, and return the new files."""
    folder, originals = Path(folder), lessons()
    if folder.exists() and not folder.is_dir():
        raise Error(f"{folder} is a file; name a folder for the lessons")
    folder.mkdir(parents=True, exist_ok=True)
    copies = [folder / each.name for each in originals if _copy_if_new(each, folder / each.name)]
    _trust(copies)
    return copies


def lab(folder: str | Path = DEFAULT_FOLDER, jupyter_args: Sequence[str] = ()) -> int:
    """Run `init`, then JupyterLab on the first lesson until it is shut down. Returns its status."""
    init(folder)
    from jupyterlab.labapp import LabApp

    # Jupyter refuses an option that is given twice, so ours give way to the user's.
    given, options = " ".join(jupyter_args), list(jupyter_args)
    if "default_url" not in given:
        options.insert(0, f"--LabApp.default_url=/lab/tree/{lessons()[0].name}")
    if "root_dir" not in given and "--notebook-dir" not in given:
        options.insert(0, f"--ServerApp.root_dir={Path(folder).resolve()}")
    with TemporaryDirectory(prefix="affine-lessons-") as data:
        _prefer_this_python(Path(data))
        try:
            LabApp.launch_instance(options)  # type: ignore[no-untyped-call]
        except SystemExit as stop:
            return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    return 0


def _copy_if_new(original: Path, copy: Path) -> bool:
    content = original.read_bytes()
    try:
        file = copy.open("xb")  # Fails if anything has that name, so nothing is overwritten.
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except OSError:
        copy.unlink()  # The next run would take half a lesson for the learner's work.
        raise
    return True


def _trust(notebooks: Sequence[Path]) -> None:
    """Do as `jupyter trust` does, so that stored outputs show in full. Only for our own copies."""
    import nbformat
    from jupyter_core.paths import jupyter_data_dir
    from nbformat.sign import NotebookNotary

    # An untrusted lesson still reads and runs, so a read-only home is no reason to stop.
    with suppress(OSError, sqlite3.Error):
        Path(jupyter_data_dir()).mkdir(parents=True, exist_ok=True)
        notary = NotebookNotary(data_dir=jupyter_data_dir())
        for path in notebooks:
            notary.sign(nbformat.read(path, as_version=4))
        notary.store.close()


def _prefer_this_python(data: Path) -> None:
    """Make `python3` mean this interpreter, whatever kernel of that name the user has."""
    kernel = data / "kernels" / "python3"
    kernel.mkdir(parents=True)
    spec = {
        "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": "Python 3 (ipykernel)",
        "language": "python",
        "metadata": {"debugger": True},
    }
    (kernel / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    # Jupyter looks along JUPYTER_PATH before anywhere else.
    paths = [str(data), os.environ.get("JUPYTER_PATH")]
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, paths))
