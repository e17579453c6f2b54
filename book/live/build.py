"""Add the browser edition to a built book: `python book/live/build.py [SITE]`."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import runtime

import affine_lessons
from affine_lessons.course.editions import RELEASED, stamped
from affine_lessons.course.workspace import notebooks

HERE = Path(__file__).parent
PACKAGE = Path(affine_lessons.__file__).parent
ANSWERS = "problem_sets"  # The site holds nothing of the graded tasks.
KERNEL_PLUGIN = "@jupyterlite/pyodide-kernel-extension:kernel"
# Only these. Whatever else is installed, such as nbgrader's pages, would want a server.
EXTENSIONS = [runtime.KERNEL, runtime.EXTENSIONS / "@jupyter-widgets" / "jupyterlab-manager"]
SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},  # `saving.js` saves.
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
}


def build(site: Path) -> None:
    if not (site / "index.html").exists():
        sys.exit(f"There is no book in {site}: run `make book` first.")
    live = site / "live"
    shutil.rmtree(live, ignore_errors=True)
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        write_contents(work / "contents")
        build_lab(work, live)
        options = runtime.write(live / "static" / "pyodide", pack_ours(work / "ours.zip"))
    configure(live, options)
    add_bar(live)
    offer_in_book(site)


def write_contents(folder: Path) -> None:
    """The files that the reader sees: the lessons, and the source that they link."""
    for source in PACKAGE.rglob("*.py"):
        if source.parent.name == ANSWERS:
            continue
        copy = folder / "src" / PACKAGE.name / source.relative_to(PACKAGE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy)
    for name, lesson in notebooks().items():
        notebook = stamped(lesson)
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":  # No server is there to vouch for the stored outputs.
                cell["metadata"]["trusted"] = True
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(notebook), encoding="utf-8")


def build_lab(work: Path, live: Path) -> None:
    options = {
        "apps": ["lab"],
        "contents": [str(work / "contents")],
        "federated_extensions": [str(shutil.copytree(it, work / it.name)) for it in EXTENSIONS],
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "output_dir": str(live),
    }
    (work / "jupyter_lite_config.json").write_text(json.dumps({"LiteBuildConfig": options}))
    command = [sys.executable, "-m", "jupyterlite_core", "build"]
    done = subprocess.run(command, cwd=work, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        sys.exit(done.stdout.decode(errors="replace"))
    for listing in live.glob("api/contents/src/**/all.json"):
        folder = json.loads(listing.read_text(encoding="utf-8"))
        for file in folder["content"]:
            file["writable"] = False  # The kernel imports its own copy, so an edit would mislead.
        listing.write_text(json.dumps(folder), encoding="utf-8")


def pack_ours(archive: Path) -> Path:
    with zipfile.ZipFile(archive, "w") as packed:
        for file in sorted(PACKAGE.rglob("*")):
            place = file.relative_to(PACKAGE.parent)
            if file.is_file() and not {"__pycache__", "notebooks", ANSWERS} & set(place.parts):
                packed.write(file, place)
        about = f"Metadata-Version: 2.1\nName: affine-lessons\nVersion: {version('affine-lessons')}"
        packed.writestr("affine_lessons.dist-info/METADATA", about)
        packed.write(HERE / "in_browser.py", "in_browser.py")
        packed.writestr("start_lessons.py", "__import__('in_browser').install()")
        packed.writestr("stored_cells.json", json.dumps(stored_cells()))
    return archive


def stored_cells() -> dict[str, dict]:
    """The cells with a tag such as `needs-matplotlib`."""
    return {
        cell.source.strip(): {"needs": " and ".join(needs), "outputs": cell.outputs}
        for lesson in notebooks().values()
        for cell in nbformat.read(lesson, as_version=4).cells
        if (needs := re.findall(r"needs-(\S+)", " ".join(cell.metadata.get("tags", []))))
    }


def configure(live: Path, pyodide_options: dict) -> None:
    path = live / "jupyter-lite.json"
    whole = json.loads(path.read_text(encoding="utf-8"))
    config = whole["jupyter-config-data"]
    config |= {"appName": "Affine lessons", "exposeAppInBrowser": True}
    # Open tabs are forgotten. Each lesson that came back would start a Python of its own.
    config |= {"enableMemoryStorage": True, "workspacesStorageDrivers": ["memoryStorageDriver"]}
    config["settingsOverrides"] = SETTINGS
    # `bar.js` opens the lesson. This plug-in would too, seconds later, and take the reader's focus.
    config["disabledExtensions"] = ["@jupyterlite/application-extension:opener"]
    config.setdefault("litePluginSettings", {})[KERNEL_PLUGIN] = {
        "pyodideUrl": "./lab/start.mjs",
        "disablePyPIFallback": True,
        "loadPyodideOptions": pyodide_options | {"indexURL": "./static/pyodide/"},
    }
    path.write_text(json.dumps(whole, indent=1), encoding="utf-8")


def add_bar(live: Path) -> None:
    for name in ("bar.js", "saving.js", "updating.js", "start.mjs", "bar.css"):
        shutil.copy(HERE / name, live / "lab")
    names = {"current": list(notebooks()), "former": RELEASED["former lessons"]}
    (live / "lab" / "notebooks.json").write_text(json.dumps(names), encoding="utf-8")
    page = live / "lab" / "index.html"
    html = page.read_text(encoding="utf-8").replace("JupyterLite...", "the lessons…")
    html = html.replace("<title>JupyterLite", "<title>Affine lessons")
    bar = (HERE / "bar.html").read_text(encoding="utf-8")
    page.write_text(html.replace("</body>", f"{bar}</body>"), encoding="utf-8")


def offer_in_book(site: Path) -> None:
    """The book holds its links to this edition in comments, so that alone it has no dead ones."""
    for page in [site / "index.html", *site.glob("notebooks/**/*.html")]:
        html = re.sub(r"<!--live (.*?)-->", r"\1", page.read_text(encoding="utf-8"))
        page.write_text(html, encoding="utf-8")


if __name__ == "__main__":
    build(Path(sys.argv[1] if sys.argv[1:] else HERE.parent / "_build" / "html").resolve())
