"""`affine-lessons lab`, used in Chromium as a learner uses it."""

import json
import os
import shutil
import socket
import subprocess
import sysconfig
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from affine_lessons.course.workspace import lessons

TOKEN = "only-for-this-test"
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--ServerApp.port_retries=0",
    f"--IdentityProvider.token={TOKEN}",
    "--LabApp.expose_app_in_browser=True",
    # These three would otherwise make the server call other hosts.
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
PATIENCE = 120  # Seconds. Only a failing test waits this long.


@pytest.fixture
def lab_url(tmp_path):
    """A running server, for a user whose own `python3` kernel is not the one that we need."""
    decoy = tmp_path / "data" / "kernels" / "python3"
    decoy.mkdir(parents=True)
    spec = {"argv": ["no-such-python"], "display_name": "Elsewhere", "language": "python"}
    (decoy / "kernel.json").write_text(json.dumps(spec))
    settings = tmp_path / "config/lab/user-settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    # JupyterLab otherwise leaves the cells that are out of sight off the page.
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    environment = os.environ | {
        "JUPYTER_DATA_DIR": str(tmp_path / "data"),
        "JUPYTER_CONFIG_DIR": str(tmp_path / "config"),
        "JUPYTER_PREFER_ENV_PATH": "0",
    }
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = shutil.which("affine-lessons", path=sysconfig.get_path("scripts"))
    command = [program, "lab", "course", f"--port={port}", *OPTIONS]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            wait_until_listening(server, tmp_path / "data" / "runtime")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def wait_until_listening(server, runtime: Path):
    deadline = time.monotonic() + PATIENCE
    while not list(runtime.glob("jpserver-*.json")):
        assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
        time.sleep(0.2)


def wait_for_kernel(page, notebook):
    page.wait_for_function(
        """name => {
            const panel = window.jupyterapp?.shell.currentWidget;
            return panel?.context?.path === name
                && panel.sessionContext.session?.kernel?.status === "idle";
        }""",
        arg=notebook,
    )


def test_a_learner_runs_a_lesson_and_moves_a_slider(page, lab_url):
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(f"{lab_url}/?token={TOKEN}")
    wait_for_kernel(page, lessons()[0].name)

    lesson = "01_min_folding.ipynb"
    page.evaluate("path => { jupyterapp.commands.execute('docmanager:open', {path}) }", lesson)
    wait_for_kernel(page, lesson)
    notebook = page.locator(".jp-NotebookPanel:visible")
    # Only a trusted notebook shows its stored figures as SVG.
    expect(notebook.locator(".jp-RenderedSVG").first).to_be_attached(timeout=PATIENCE * 1000)
    expect(notebook.get_by_text("Error displaying widget")).to_have_count(0)

    page.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-all-cells') }")
    widget = notebook.locator(".widget-vbox:has(.widget-slider)").first
    frame = widget.locator(".affine-frame")
    before = frame.inner_html()
    widget.locator(".noUi-handle").first.press("ArrowRight")
    page.wait_for_function(
        "([frame, before]) => frame.innerHTML !== before", arg=[frame.element_handle(), before]
    )
    expect(frame.locator("svg").first).to_be_visible()
    errors = notebook.locator("[data-mime-type='application/vnd.jupyter.stderr']")
    stored = (lessons()[0].parent / lesson).read_text(encoding="utf-8")
    expect(errors).to_have_count(stored.count('"raises-exception"'))
