"""`affine-lessons lab`, used in Chromium as a learner uses it."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from playwright.sync_api import expect

from affine_lessons.course.workspace import lessons
from support.browser import PATIENCE, Notebook

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Ctrl-C is sent as a POSIX signal")

LESSON = "01_min_folding.ipynb"
TOKEN = "only-for-this-test"
OPTIONS = [
    "--no-browser",
    "--ip=127.0.0.1",
    "--ServerApp.port_retries=0",
    f"--IdentityProvider.token={TOKEN}",
    "--LabApp.expose_app_in_browser=True",
    # These three would otherwise make the server call other hosts.
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


def as_a_plain_user():
    """Jupyter treats root differently. So root runs it in a namespace, as a user without powers."""
    return ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []


@pytest.fixture
def home():
    """That of a user whose own settings point at another kernel and another folder."""
    with TemporaryDirectory() as name:
        home = Path(name)
        decoy = home / "data" / "kernels" / "python3"
        for folder in (decoy, home / "config", home / "elsewhere"):
            folder.mkdir(parents=True)
        spec = {"argv": ["no-such-python"], "display_name": "Elsewhere", "language": "python"}
        (decoy / "kernel.json").write_text(json.dumps(spec))
        elsewhere = str(home / "elsewhere")
        settings = {
            "FileContentsManager": {"root_dir": elsewhere, "preferred_dir": elsewhere},
            "KernelManager": {"transport_encryption": "required"},
            "MappingKernelManager": {"transport_encryption": "required"},
        }
        (home / "config" / "jupyter_server_config.json").write_text(json.dumps(settings))
        yield home


@contextmanager
def lab(home):
    """A running server's address. It is stopped as a learner stops it, with Ctrl-C twice."""
    environment = os.environ | {
        "HOME": str(home),
        "IPYTHONDIR": str(home / "ipython"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_PREFER_ENV_PATH": "0",
    }
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "affine_lessons", "lab", "course", f"--port={port}", *OPTIONS]
    keyboard, terminal = os.openpty()  # Jupyter heeds Ctrl-C in its own way only on a terminal.
    command = [*as_a_plain_user(), *command]
    with subprocess.Popen(command, cwd=home, env=environment, stdin=terminal) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while not list(home.glob("data/runtime/jpserver-*.json")):
                assert server.poll() is None and time.monotonic() < deadline, "it did not start"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
            server.send_signal(signal.SIGINT)
            os.write(keyboard, b"y\n")  # "Shut down this Jupyter server?"
            assert server.wait(PATIENCE) == 0
        finally:
            server.terminate()
            os.close(keyboard)
            os.close(terminal)


def test_a_learner_runs_a_lesson_stops_and_comes_back(page, home):
    with lab(home) as url:
        page.goto(f"{url}/?token={TOKEN}")
        first = Notebook(page, lessons()[0].name)
        assert first.run("import os; os.geteuid() > 0") == "True"
        first.follow_a_link_to_the_source()
        first.page.evaluate("() => jupyterapp.commands.execute('docmanager:save-all')")

        page.evaluate("path => { jupyterapp.commands.execute('docmanager:open', {path}) }", LESSON)
        notebook = Notebook(page, LESSON)
        assert notebook.do(
            "return [...panel.model.cells].every(c => c.type != 'code' || c.trusted)"
        )
        notebook.run_all()
        assert notebook.unexpected_errors() == []
        moved = notebook.move_a_slider()
        expect(notebook.panel.locator(".affine-stand-in").first).to_contain_text(moved)
        expect(notebook.panel.locator(".affine-stand-in:visible")).to_have_count(0)
        notebook.do("await panel.context.save()")
        page.goto("about:blank")
    assert not (home / "course" / "src").exists()

    with lab(home) as url:
        page.goto(f"{url}/lab/tree/{LESSON}?token={TOKEN}")
        notebook = Notebook(page, LESSON)
        notebook.expect_saved_pictures()
        expect(notebook.panel.locator(".affine-stand-in:visible").first).to_contain_text(moved)
        notebook.run_all()
        notebook.move_a_slider()
        expect(notebook.panel.locator(".affine-stand-in:visible")).to_have_count(0)
