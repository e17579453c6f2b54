"""What a student's code can reach, tried on files and a listener that the test itself sets up."""

import socket
import subprocess
import sys

import pytest

from affine_lessons.classroom import sandbox
from support import tools
from support.assignments import ROOT

REACH = """
def reach(what, *arguments):
    try:
        return bool(what(*arguments))
    except OSError:
        return False
"""


@pytest.fixture(autouse=True)
def look_afresh():
    sandbox.why_not_sealed.cache_clear()
    yield
    sandbox.why_not_sealed.cache_clear()


def run(*sources, secret=(), **limits):
    job = sandbox.Job(tuple(("answer", source) for source in sources), **limits)
    return sandbox.run(job, secret=secret)


def reached(tmp_path):
    (tmp_path / "gradebook.db").write_text("marks")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        reports = run(
            f"import os, socket\n{REACH}",
            f"reach(socket.create_connection, {listener.getsockname()!r}, 5)",
            f"reach(open, {str(tmp_path / 'gradebook.db')!r})",
            f"reach(open, {str(ROOT / 'notebooks/assignments/nbgrader_config.py')!r})",
        )
    return [report["value"] for report in reports[1:]]


def has_namespaces():
    """Many containers forbid them. There the tests hold that the warning is given, and is true."""
    plain = [tools.need("bwrap"), "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    return subprocess.run(plain, capture_output=True).returncode == 0


def test_bubblewrap_hides_the_network_the_gradebook_and_the_answers(tmp_path):
    is_open = not has_namespaces()
    assert bool(sandbox.warning()) == is_open
    assert reached(tmp_path) == [str(is_open)] * 3


def test_a_course_inside_a_visible_folder_is_hidden_too(tmp_path, monkeypatch):
    is_open = str(not has_namespaces())
    monkeypatch.setattr(sandbox, "_SYSTEM", (*sandbox._SYSTEM, str(tmp_path)))
    (tmp_path / "course").mkdir()
    paths = [tmp_path / "tool", tmp_path / "course" / "gradebook.db"]
    for path in paths:
        path.write_text("text")
    tries = [f"reach(open, {str(path)!r})" for path in paths]
    reports = run(REACH, *tries, f"reach(open, {str(paths[0])!r}, 'w')", secret=[paths[1].parent])
    assert [report["value"] for report in reports[1:]] == ["True", is_open, is_open]


def test_without_bubblewrap_there_is_a_warning_and_reason_for_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "bubblewrap is not installed" in sandbox.warning()
    assert reached(tmp_path) == ["True"] * 3


def test_a_bubblewrap_that_cannot_make_namespaces_is_noticed(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PASSWORD", "the grader's")
    assert "does not work here (bwrap: No permissions)" in sandbox.warning()
    assert run("import os\n'PASSWORD' in os.environ")[0]["value"] == "False"


def test_a_cell_that_is_stopped_leaves_the_notebook_as_it_was():
    endless = "x = 2\nwhile True:\n    try: print('x' * 999)\n    except BaseException: pass"
    fatal = [endless, "import time\ntime.sleep(99)", "x = bytearray(10**11)", "x = 2\nos._exit(0)"]
    _, *stopped, asks, last = run("import os\nx = 1", *fatal, "input()", "x", answer_seconds=0.5)
    assert [report["stopped"].split()[0] for report in stopped] == ["ran", "ran", "used", "ended"]
    assert asks["error"][0] == "EOFError" and last["value"] == "1"


def test_waiting_for_a_processor_is_not_charged():
    """The cell shares one core with rivals, so it takes longer by the clock than it is allowed."""
    if sys.platform != "linux":
        pytest.skip("needs Linux, to choose a core")
    pin = "import os, time\nos.sched_setaffinity(0, {min(os.sched_getaffinity(0))})\n"
    work = "start = time.time()\nwhile time.process_time() < 0.4: pass\ntime.time() - start"
    rivals = [
        subprocess.Popen([sys.executable, "-c", f"{pin}while True: pass"], start_new_session=True)
        for _ in range(3)
    ]
    try:
        (report,) = run(pin + work, answer_seconds=0.7)
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert float(report["value"]) > 0.7


def test_a_shadowed_function_is_back_for_an_answer_that_calls_it():
    assert run("min, max = 3, 4", "min(max, 9)")[1]["value"] == "4"
