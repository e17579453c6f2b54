"""The commands that start `runner.py` where it can reach neither the network nor the course."""

from __future__ import annotations

import functools
import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
import threading
from pathlib import Path

import platformdirs

from affine_lessons.classroom.runner import MOST_FILE_BYTES
from affine_lessons.expr import Error

PACKAGE = Path(__file__).resolve().parents[1]
PYODIDE = "314.0.8"  # `runner.mjs` rests on this version's way to save memory.
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")
_saving = threading.Lock()

Paths = tuple[Path, ...]


def needs_deno() -> bool:
    """False if bubblewrap works. Raises if neither is at hand."""
    if (reason := why_no_bubblewrap()) and not (_home() / "ready").exists():
        raise Error(
            f"{reason}, so students' code would run with your rights. Run `affine-lessons sandbox`"
            " once, to set up another isolation; or, if you trust it, give `grade` --no-sandbox"
        )
    return bool(reason)


def set_up() -> None:
    """Have Deno fetch Pyodide from npm, and see that it starts."""
    _home().mkdir(parents=True, exist_ok=True)
    (_home() / "package.json").write_text(json.dumps({"dependencies": {"pyodide": PYODIDE}}))
    trusting = {"DENO_TLS_CA_STORE": "system,mozilla", "NO_COLOR": "1"} | os.environ
    if reason := _why_not([_deno_program(), "install"], _home(), trusting):
        raise Error(f"Pyodide could not be fetched: {reason}")
    _saved()
    (_home() / "ready").touch()


@functools.cache
def why_no_bubblewrap() -> str | None:
    """None if it works here. Many containers have it, and forbid what it needs."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    with tempfile.TemporaryDirectory() as folder:
        (work := Path(folder)).joinpath("files").mkdir()
        trial = [*_bubblewrap(work, ()), sys.executable, "-c", f"import {__package__}.runner"]
        reason = _why_not(trial, work, environment(work))
    return reason and f"bubblewrap does not work here ({reason})"


def python(side: str, secret: Paths, work: Path) -> list[str]:
    """In bubblewrap, if that works."""
    wrapper = [] if why_no_bubblewrap() else _bubblewrap(work, secret)
    return [*wrapper, sys.executable, "-P", "-m", f"{__package__}.runner", side]


def deno(secret: Paths, work: Path) -> list[str]:
    with _saving:
        return _deno(Path(_saved().name), secret, work)


def environment(work: Path) -> dict[str, str]:
    """None of the grader's own variables, which may hold passwords."""
    return dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "DENO_DIR"), str(work)) | {
        "PATH": os.defpath,
        "SYSTEMROOT": os.environ.get("SYSTEMROOT", ""),  # Nothing starts on Windows without it.
        "PYTHONPATH": "" if PACKAGE.parent.name == "site-packages" else str(PACKAGE.parent),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "agg",
        **dict.fromkeys(("PYTHONUTF8", "OPENBLAS_NUM_THREADS", "MALLOC_ARENA_MAX"), "1"),
        **dict.fromkeys(("NO_COLOR", "DENO_NO_UPDATE_CHECK"), "1"),
    }


def _bubblewrap(work: Path, secret: Paths) -> list[str]:
    """The system's files, Python's and this package's, all read-only, and a small /tmp."""
    pythons = (sys.prefix, sys.base_prefix, *site.getsitepackages(), site.getusersitepackages())
    shown = {Path(path) for path in (*_SYSTEM, *pythons)} | {PACKAGE}
    link, mounts = Path(sys.executable), {}
    shown |= {path.resolve() for path in (*shown, link.resolve().parents[1]) if path != Path("/")}
    while link.is_symlink():  # Python may be reached by way of any folder.
        if not any(map(link.is_relative_to, shown)):
            mounts[link] = ["--symlink", str(link.resolve()), str(link)]
        link = Path(os.path.normpath(link.parent / link.readlink()))
    mounts |= {path: ["--ro-bind-try", str(path), str(path)] for path in shown}
    for path in _hidden(shown, secret):
        hide = ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
        mounts[path] = hide
    covers = [path for path, mount in mounts.items() if mount[0] == "--tmpfs"]
    return [
        str(shutil.which("bwrap")),
        *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *("--proc", "/proc", "--dev", "/dev", "--size", str(MOST_FILE_BYTES), "--tmpfs", "/tmp"),
        *("--ro-bind", str(work / "files"), "/files", "--setenv", "FILES", "/files"),
        *("--setenv", "HOME", "/tmp", "--setenv", "TMPDIR", "/tmp", "--chdir", "/tmp"),
        *(word for path in sorted(mounts) for word in mounts[path]),
        *(word for path in (*covers, "/dev", "/") for word in ("--remount-ro", str(path))),
    ]


def _deno(saved: Path, secret: Paths, work: Path, *grants: str) -> list[str]:
    """Deno grants nothing unasked: no network, no program, and no file to write."""
    libraries = Path(sysconfig.get_path("purelib")).resolve()
    mounts = {"/package/affine_lessons": PACKAGE, "/site": libraries, "/files": work / "files"}
    shown = {_home(), saved, *mounts.values()}
    # Not a hidden folder itself, since Python then fails to list the one that holds it.
    denied = [each for path in _hidden(shown, secret) for each in path.glob("*")]
    pyodide = (_home() / "node_modules" / "pyodide").resolve()
    settings = {"indexURL": pyodide, "snapshot": saved / "memory", "mounts": mounts}
    return [
        *(_deno_program(), "run", "--no-prompt", "--no-config", "--no-remote", "--deny-import"),
        *(_grant("allow-read", path) for path in shown),
        *(_grant("deny-read", path) for path in denied),
        *(*grants, str(Path(__file__).with_name("runner.mjs")), json.dumps(settings, default=str)),
    ]


def _grant(what: str, path: Path) -> str:
    return f"--{what}={str(path).replace(',', ',,')}"


def _hidden(shown: set[Path], secret: Paths) -> set[Path]:
    """The generators hold answers. A course or a checkout may lie inside what is shown."""
    answers = [path / "problem_sets" for top in shown for path in (top, top / PACKAGE.name)]
    checkout = [PACKAGE.parents[1]] if PACKAGE.parent.name == "src" else []
    private = {path.resolve() for path in (*secret, *checkout)} | {*answers}
    return {p for p in private - shown if p.exists() and any(map(p.is_relative_to, shown))}


@functools.cache
def _saved() -> tempfile.TemporaryDirectory[str]:
    """Holds Pyodide's memory, with this package loaded, until the grader ends."""
    folder = tempfile.TemporaryDirectory()
    (saved := Path(folder.name)).joinpath("files").mkdir()
    command = [*_deno(saved, (), saved, _grant("allow-write", saved)), "save"]
    if reason := _why_not(command, saved, environment(saved)):
        raise Error(f"Pyodide does not start ({reason}); run `affine-lessons sandbox` again")
    return folder


def _home() -> Path:
    return platformdirs.user_data_path("affine-lessons").resolve() / f"pyodide-{PYODIDE}"


def _deno_program() -> str:
    try:
        from deno import find_deno_bin
    except ImportError:
        raise Error("this needs Deno; run: python -m pip install deno") from None
    return str(find_deno_bin())


def _why_not(command: list[str], folder: Path, variables: dict[str, str]) -> str | None:
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    return done.returncode and (done.stderr.strip()[-400:] or f"status {done.returncode}") or None
