"""Give a learner their own copy of the lessons, and open JupyterLab on it."""

from __future__ import annotations

import os
import shlex
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import list2cmdline
from tempfile import TemporaryDirectory

from affine_lessons.course.editions import RELEASED, Notebook, as_bytes, edition, stamped
from affine_lessons.course.files import write_whole
from affine_lessons.course.status import read_notebook, reading
from affine_lessons.expr import Error

DEFAULT_FOLDER = "my-lessons"
UNFINISHED = ".unfinished-update"  # Lists the old copies whose answers are still to be carried.


def lessons() -> list[Path]:
    """The lessons in order: inside the package if it came from a wheel, else in the checkout."""
    package = Path(__file__).resolve().parent.parent
    for folder in (package / "notebooks", package.parent.parent / "notebooks"):
        if found := sorted(folder.glob("0*.ipynb")):
            return found
    raise Error("this installation has no lessons; install affine-lessons again")


def notebooks() -> dict[str, Path]:
    """The lessons and then the practice notebooks, by their places in a learner's folder."""
    home = lessons()[0].parent
    found = [*lessons(), *sorted(home.glob("practice/*.ipynb"))]
    return {path.relative_to(home).as_posix(): path for path in found}


def init(folder: str | Path = DEFAULT_FOLDER) -> list[Path]:
    """Copy the notebooks that `folder` lacks into it, and return the new files."""
    folder, copies = Path(folder), []
    if folder.exists() and not folder.is_dir():
        raise Error(f"{folder} is a file; name a folder for the lessons")
    for name, lesson in notebooks().items():
        if not os.path.lexists(copy := folder / name):
            copy.parent.mkdir(parents=True, exist_ok=True)
            write_whole(copy, as_bytes(stamped(lesson)))
            copies.append(copy)
    trust(copies)
    return copies


def copies_in(folder: Path) -> list[str]:
    """The files there that are named as a notebook of the course is, or once was."""
    names = {*notebooks(), *RELEASED["former lessons"]}
    return sorted(name for name in names if (folder / name).exists())


def is_outdated(name: str, copy: Notebook) -> bool:
    lesson = notebooks().get(name)
    return not lesson or edition(copy) != edition(stamped(lesson))


def news(folder: str | Path) -> str:
    """What to tell a learner whose lessons have a newer edition. Otherwise it is empty."""
    quoted = list2cmdline([str(folder)]) if os.name == "nt" else shlex.quote(str(folder))
    if Path(folder, UNFINISHED).exists():
        return f"An update was cut short. To finish it, run: affine-lessons update {quoted}\n"
    outdated = []
    for name in copies_in(Path(folder)):
        # Whatever else has a lesson's name is the learner's affair.
        with suppress(Error, OSError), reading(copy := Path(folder, name)):
            if is_outdated(name, read_notebook(copy)):
                outdated.append(name)
    if not outdated:
        return ""
    return (
        "These lessons have a newer edition. Your copies are unchanged.\n"
        + "".join(f"  {name}\n" for name in outdated)
        + f"To get it, with your answers carried over, run: affine-lessons update {quoted}\n"
    )


def lab(folder: str | Path = DEFAULT_FOLDER, jupyter_args: Sequence[str] = ()) -> int:
    """Run `init`, then JupyterLab on the first lesson until it is shut down. Returns its status."""
    init(folder)
    print(news(folder), end="", flush=True)
    from jupyterlab.labapp import LabApp

    # Jupyter refuses an option that is given twice, so ours give way to the user's.
    given, options, root = " ".join(jupyter_args), [], Path(folder).resolve()
    if "default_url" not in given:
        options += [f"--LabApp.default_url=/lab/tree/{lessons()[0].name}"]
    if "contents_manager_class" not in given:
        options += [f"--ServerApp.contents_manager_class={__package__}.lab_files.LessonFiles"]
    if "root_dir" not in given and "--notebook-dir" not in given:
        # A setting for our own class outranks the user's for a class that it derives from.
        options += [f"--ServerApp.root_dir={root}", f"--LessonFiles.root_dir={root}"]
        options += [] if "preferred_dir" in given else [f"--LessonFiles.preferred_dir={root}"]
    options += jupyter_args
    with TemporaryDirectory(prefix="affine-lessons-") as data:
        _prefer_this_python(Path(data))
        try:
            LabApp.launch_instance(options)  # type: ignore[no-untyped-call]
        except SystemExit as stop:
            return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    print(news(folder), end="")  # Jupyter's log has pushed the first notice off the screen.
    return 0


def trust(notebooks: Sequence[Path]) -> None:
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
    from ipykernel.kernelspec import write_kernel_spec

    write_kernel_spec(data / "kernels" / "python3")
    # Jupyter looks along JUPYTER_PATH before anywhere else.
    paths = [str(data), os.environ.get("JUPYTER_PATH")]
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, paths))
