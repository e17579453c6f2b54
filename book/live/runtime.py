"""Python for the browser: Pyodide from npm, and libraries from PyPI, compiled ahead of time."""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from importlib.metadata import version
from pathlib import Path

from jupyterlite_pyodide_kernel.constants import PYODIDE_PYTHON_VERSION, PYODIDE_VERSION

HERE = Path(__file__).parent
CACHE = HERE.parents[1] / ".live_cache" / PYODIDE_VERSION
EXTENSIONS = Path(sys.prefix) / "share" / "jupyter" / "labextensions"
KERNEL = EXTENSIONS / "@jupyterlite" / "pyodide-kernel-extension"
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")

# Fetched when first imported, by `in_browser.py`. Each is a library, and the name that imports it.
ON_DEMAND = {"z3-solver": "z3", "sympy": "sympy", "mpmath": "mpmath"}


def pyodide() -> Path:
    """The folder of npm's `pyodide`, at the version that the kernel was made for."""
    folder = CACHE / "package"
    if not (folder / "pyodide-lock.json").exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        command = [_program("npm"), "pack", "--loglevel=error", f"pyodide@{PYODIDE_VERSION}"]
        subprocess.run(command, cwd=CACHE, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(CACHE / f"pyodide-{PYODIDE_VERSION}.tgz") as archive:
            archive.extractall(CACHE / "unpacking", filter="data")
        (CACHE / "unpacking" / "package").rename(folder)
    return folder


def original_lock() -> dict:
    return json.loads((pyodide() / "pyodide-lock.json").read_text(encoding="utf-8"))


def tested_versions(*names: str) -> list[str]:
    """These libraries and all that they need, at the versions that Pyodide was tested with."""
    packages, found, waiting = original_lock()["packages"], {}, list(names)
    while waiting:
        name = waiting.pop().replace("_", "-")
        found[name] = f"{name}=={packages[name]['version']}"
        waiting += packages[name]["depends"]
    return sorted(found.values())


def download(requirements: list[str]) -> dict[str, Path]:
    """The wheels that run in Pyodide, by the name of the library."""
    folder = CACHE / f"wheels-{_digest(' '.join(requirements).encode())}"
    if not folder.exists():
        platform = f"pyemscripten_{original_lock()['info']['abi_version']}_wasm32"
        partial = folder.with_suffix(".partial")
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        target = ["--platform", platform, "--python-version", PYODIDE_PYTHON_VERSION]
        options = ["--no-deps", "--only-binary", ":all:", "--dest", partial]
        subprocess.run([*pip, *target, *options, *requirements], check=True)
        partial.rename(folder)
    return _by_name(folder)


def libraries() -> dict[str, Path]:
    """The wheels of the kernel, and of all that the lessons import."""
    widgets = [f"{name}=={version(name)}" for name in ("comm", "ipywidgets")]
    wheels = download([*tested_versions("ipython", "micropip", "sympy"), *widgets, "z3-solver"])
    kernel = _by_name(KERNEL / "static" / "pypi")
    return wheels | {name: kernel[name] for name in ("ipykernel", "piplite", "pyodide-kernel")}


def write(folder: Path, ours: Path) -> dict:
    """Fill `folder` with the runtime and the archive `ours`. Returns options for `loadPyodide`."""
    folder.mkdir(parents=True)
    for name in PYODIDE_FILES:
        shutil.copy(pyodide() / name, folder)
    wheels = libraries() | {"stdlib": pyodide() / "python_stdlib.zip"}
    compiled = {name: CACHE / "compiled" / f"{wheel.stem}.zip" for name, wheel in wheels.items()}
    jobs = [(wheels[name], path, False) for name, path in compiled.items() if not path.exists()]
    compiled["affine-lessons"] = ours.with_name("affine_lessons.zip")
    _compile([*jobs, (ours, compiled["affine-lessons"], True)])
    # The kernel insists on jedi, which is slow to load. IPython completes names well without it.
    compiled["jedi"] = ours.with_name("no_jedi.zip")
    with zipfile.ZipFile(compiled["jedi"], "w") as empty:
        empty.writestr(zipfile.ZipInfo("no_jedi.txt"), "")

    shutil.copy(compiled.pop("stdlib"), folder / "python_stdlib.zip")
    files = {name: _publish(path, folder) for name, path in compiled.items()}
    later = {module: files.pop(name).name for name, module in ON_DEMAND.items()}
    return {
        "lockFileURL": write_lock(folder, files),
        "packages": list(files),
        "env": {
            "HOME": "/home/pyodide",
            "PYTHONSTARTUP": f"/lib/python{PYODIDE_PYTHON_VERSION}/site-packages/start_lessons.py",
            "AFFINE_LESSONS_ON_DEMAND": json.dumps(later),
        },
    }


def write_lock(folder: Path, files: dict[str, Path]) -> str:
    """List the archives for Pyodide. Returns the list's address, which changes when it does."""
    packages = {
        name: {
            "name": name,
            "version": "0",
            "file_name": path.name,
            "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
            "install_dir": "site",
            "package_type": "package",
            "imports": [],
            "depends": [],
        }
        for name, path in files.items()
    }
    text = json.dumps({"info": original_lock()["info"], "packages": packages}).encode()
    (folder / "pyodide-lock.json").write_bytes(text)
    return f"./static/pyodide/pyodide-lock.json?{_digest(text)}"


def _compile(jobs: list[tuple[Path, Path, bool]]) -> None:
    """Bytecode suits one version of Python, so Pyodide itself compiles it, under Node.js."""
    (CACHE / "compiled").mkdir(exist_ok=True)
    listed = json.dumps([(str(wheel), str(result), keep) for wheel, result, keep in jobs])
    subprocess.run([_program("node"), HERE / "compile.mjs", pyodide(), listed], check=True)


def _publish(archive: Path, folder: Path) -> Path:
    """A name made from the content keeps a browser from using the copy of an earlier release."""
    name = f"{archive.stem.split('-')[0]}-{_digest(archive.read_bytes())}.zip"
    return Path(shutil.copy(archive, folder / name))


def _by_name(folder: Path) -> dict[str, Path]:
    return {path.name.split("-")[0].replace("_", "-"): path for path in folder.glob("*.whl")}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"The browser edition needs {name}: install Node.js.")
