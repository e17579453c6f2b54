"""How long the browser edition takes to start, beside a plain set-up.

Run `make live`, then `python tests/benchmarks/browser_start.py [ROUNDS]` with the `test` extra.
"""

import shutil
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.browser import PATIENCE, SITE, Notebook, chromium, serving  # noqa: E402

LESSON = "01_min_folding.ipynb"
ROUNDS = int(sys.argv[1]) if sys.argv[1:] else 5


def plain_files(folder):
    """The same site with PyPI's wheels as they come, all loaded at the start."""
    sys.path.insert(0, str(SITE.parents[1] / "live"))
    import build
    import runtime

    wheels = runtime.libraries() | runtime.download(runtime.tested_versions("jedi"))
    wheels["affine-lessons"] = build.pack_ours(folder / "ours.zip")
    shutil.copy(runtime.pyodide() / "python_stdlib.zip", folder)
    files = {
        name: path if path.parent == folder else Path(shutil.copy(path, folder))
        for name, path in wheels.items()
    }
    options = {"lockFileURL": runtime.write_lock(folder, files), "packages": list(files)}
    changed = {f"/live/static/pyodide/{path.name}": path for path in folder.iterdir()}
    changed["/live/jupyter-lite.json"] = shutil.copy(SITE / "live" / "jupyter-lite.json", folder)
    build.configure(folder, options)
    return changed


def one_visit(browser, site):
    """Seconds until the kernel is ready and until the package is imported, and the MB asked for."""
    with browser.new_context() as context:  # With nothing cached.
        context.set_default_timeout(PATIENCE * 1000)
        page, start = context.new_page(), time.perf_counter()
        site.asked.clear()
        page.goto(f"{site.url}/live/lab/index.html?path={LESSON}")
        notebook = Notebook(page, LESSON)
        ready = time.perf_counter() - start
        assert notebook.run("import affine_lessons as al; al.evaluate(al.parse('6 * 7'))") == "42"
        files = [Path(site.changed.get(it, f"{SITE}{it}")) for it in set(site.asked)]
        size = sum(file.stat().st_size for file in files if file.is_file()) / 1e6
        return ready, time.perf_counter() - start, size


def main():
    with TemporaryDirectory() as scratch, serving(SITE) as site, chromium() as browser:
        setups = {"as built": {}, "plain wheels, all loaded at once": plain_files(Path(scratch))}
        visits = {name: [] for name in setups}
        for _ in range(ROUNDS):  # In turns, so that a busy machine slows both alike.
            for name, changed in setups.items():
                site.changed = changed
                visits[name].append(one_visit(browser, site))
    print("| The browser edition | Kernel ready | Package imported | Fetched |\n|---|---|---|---|")
    for name, measured in visits.items():
        ready, run, size = map(median, zip(*measured, strict=True))
        print(f"| {name} | {ready:.1f} s | {run:.1f} s | {size:.0f} MB |")


if __name__ == "__main__":
    main()
