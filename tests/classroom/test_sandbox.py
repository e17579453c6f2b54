"""What a student's code can reach and use up, tried on files and a listener of the test's own."""

import os
import socket
import subprocess
import sys

import pytest

from affine_lessons.classroom import isolation, process, sandbox
from affine_lessons.expr.errors import Error
from support.assignments import ROOT
from support.classroom import isolated_by

REACH = """
def reach(what, *arguments):
    try:
        return bool(what(*arguments))
    except Exception:
        return False
"""


@pytest.fixture(params=["bubblewrap", pytest.param("deno", marks=pytest.mark.slow)])
def box(request):
    with isolated_by(request.param):
        yield request.param


@pytest.fixture
def bubblewrap():
    with isolated_by("bubblewrap"):
        yield


def run(*cells, secret=(), **limits):
    """A cell is a student's answer, unless it is a pair of a kind and a source."""
    cells = [("answer", cell) if isinstance(cell, str) else cell for cell in cells]
    job = sandbox.Job(tuple((kind, "task", source) for kind, source in cells), **limits)
    return sandbox.run(job, secret=secret)


def test_the_network_the_course_and_the_answers_are_out_of_reach(box, tmp_path, monkeypatch):
    monkeypatch.setenv("PASSWORD", "the grader's")
    (book := tmp_path / "gradebook.db").write_text("marks")
    generator = isolation.PACKAGE / "problem_sets" / "ps1.py"
    paths = [str(book), str(generator), str(ROOT / "notebooks/assignments/nbgrader_config.py")]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        host, port = listener.getsockname()
        if box == "deno":  # There Python's own calls reach nothing, and Deno's are the way out.
            tries = [f"js.Deno.readTextFileSync, {path!r}" for path in paths]
            tries += [f"js.Deno.writeTextFileSync, {paths[0]!r}, ''", "js.Deno.env.get, 'PASSWORD'"]
            net = f"Deno.permissions.querySync({{name: 'net', host: '{host}:{port}'}}).state"
            tries += [f"lambda: js.eval({net!r}) == 'granted'"]
        else:
            tries = [f"open, {path!r}" for path in paths]
            tries += [f"socket.create_connection, {(host, port)}, 5", "os.getenv, 'PASSWORD'"]
            tries += ["open, '/dev/shm/file', 'w'"]
        tries += ["open, al.__path__[0] + '/problem_sets/ps1.py'", "open, al.__file__, 'a'"]
        start = f"import os, socket, affine_lessons as al\n{REACH}" + "import js" * (box == "deno")
        first, *reports, known = run(
            start, *(f"reach({t})" for t in tries), "reach(open, al.__file__)"
        )
    assert "error" not in first and known["value"] == "True"
    # Pyodide does not outlive a file that Deno refuses it.
    assert all(report.get("value") == "False" or "stopped" in report for report in reports)
    assert book.read_text() == "marks"


def test_a_course_inside_a_visible_folder_is_hidden_too(bubblewrap, tmp_path, monkeypatch):
    monkeypatch.setattr(isolation, "_SYSTEM", (*isolation._SYSTEM, str(tmp_path)))
    (tmp_path / "course").mkdir()
    paths = [tmp_path / "tool", tmp_path / "course" / "gradebook.db"]
    for path in paths:
        path.write_text("text")
    reports = run(REACH, *(f"reach(open, {str(p)!r})" for p in paths), secret=[paths[1].parent])
    assert [report["value"] for report in reports[1:]] == ["True", "False"]


def test_a_python_that_is_reached_by_links_is_isolated(bubblewrap, tmp_path):
    (tmp_path / "links").mkdir()
    (tmp_path / "links" / "python").symlink_to(os.path.realpath(sys.executable))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    (python := tmp_path / "venv" / "bin" / "python").unlink()
    python.symlink_to(tmp_path / "links" / "python")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "executable", str(python))
        patch.setattr(isolation, "_SYSTEM", (*isolation._SYSTEM, str(tmp_path / "venv")))
        (tmp_path / "files").mkdir()
        command = [*isolation._bubblewrap(tmp_path, ()), python, "-c", "import json"]
    assert subprocess.run(command).returncode == 0


def test_with_no_isolation_code_is_run_only_on_request(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    with isolated_by("nothing"):
        monkeypatch.setenv("PATH", str(tmp_path))
        with pytest.raises(Error, match=r"No permissions.*`affine-lessons sandbox`.*--no-sandbox"):
            run("1")
        assert run("1", must_isolate=False)[0]["value"] == "1"
        monkeypatch.undo()


def test_a_cell_that_is_stopped_leaves_the_notebook_as_it_was(box):
    endless = "x = 2\nwhile True:\n    try: print('x' * 999)\n    except BaseException: pass"
    fatal = [endless, "x = 2\nx = bytearray(10**9)\ntime.sleep(9)", "x = 2\nos._exit(0)"]
    cells = ["import os, time\nx = 1", *fatal, "input()", "x"]
    _, *stopped, asks, last = run(*cells, answer_seconds=0.5, megabytes=100)
    assert [report["stopped"].split()[0] for report in stopped] == ["ran", "used", "ended"]
    assert asks["error"][0] == "EOFError" and last["value"] == "1"


def test_processes_disk_and_sleep_are_limited(bubblewrap):
    forks = (
        "for _ in range(40):\n    if not os.fork():\n        time.sleep(20)\n        os._exit(0)"
    )
    fills = "for n in range(8):\n    with open(str(n), 'wb') as file: file.write(bytes(10**7))"
    after = "open('small', 'w').write('text')"
    _, *stopped, last = run("import os, time", forks, fills, after, megabytes=5000)
    assert [report["stopped"].split()[0] for report in stopped] == ["started", "wrote"]
    assert last["value"] == "4"
    assert "ran for" in run("import time\ntime.sleep(99)", answer_seconds=0.3)[0]["stopped"]


def test_the_clock_stops_sleep_where_the_system_does_not_report_it(monkeypatch):
    monkeypatch.setattr("psutil.Process.status", lambda _: "running")
    (report,) = run("import time\ntime.sleep(30)", answer_seconds=0.1, must_isolate=False)
    assert "ran for" in report["stopped"]


def test_waiting_for_a_processor_is_not_charged(bubblewrap):
    """The cell shares one core with rivals, so it takes longer by the clock than it is allowed."""
    pin = "import os, time\nos.sched_setaffinity(0, {min(os.sched_getaffinity(0))})\n"
    work = "start, end = time.time(), time.process_time() + 0.4\n"
    work += "while time.process_time() < end: pass\ntime.time() - start"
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


def test_a_check_is_not_sent_to_the_student_and_outlives_a_fatal_answer(box, monkeypatch):
    sent, exchange = {}, process.Process._exchange

    def recorded(self, line):
        sent[self] = sent.get(self, b"") + line
        return exchange(self, line)

    monkeypatch.setattr(process.Process, "_exchange", recorded)
    _, right, dies, dives = run(
        "import os\ndef twice(n): return 2 * n\ndef dies(): os._exit(0)\ndef dives(): dives()",
        *(("check", code) for code in ("twice(617) == 1234", "dies()", "dives()")),
    )
    assert right["value"] == "True" and dies == {"stopped": "ended the kernel"}
    assert "calls itself" in dives["error"][1]
    (students,) = [lines for lines in sent.values() if b"import os" in lines]
    assert b"617" in students and b"1234" not in students


def test_other_magics_and_a_missing_library_cost_nothing(box):
    reports = run("import not_installed\n%time x = 6\ndisplay(x)", ("check", "x"))
    assert reports[0]["error"][0] == "ModuleNotFoundError" and reports[1]["value"] == "6"
