"""No command exits with 0 while its work is undone, whatever becomes of its streams."""

import os
import subprocess
import sys

import pytest

from affine_lessons import Error
from affine_lessons.cli import files, main
from support import mlir

PROGRAM = "func.func @f() {\n  return\n}\n"


def command(*words, broken=(), closed=None, text=PROGRAM):
    """Run with these streams led into a pipe that nobody reads, or with a descriptor closed."""
    unread, pipe = os.pipe()
    os.close(unread)
    streams = {name: pipe if name in broken else subprocess.PIPE for name in ("stdout", "stderr")}
    prepare = None if closed is None else lambda: os.close(closed)
    line = [sys.executable, "-m", "affine_lessons", *words]
    environment = {**os.environ, "PYTHONUNBUFFERED": ""}
    done = subprocess.run(
        line, input=text, text=True, preexec_fn=prepare, env=environment, **streams
    )
    os.close(pipe)
    return done


@pytest.mark.parametrize(
    "line", ["opt", "check d0 d0+1", "simplify d0+d0", "--help", "opt --help", "--version"]
)
def test_output_that_goes_nowhere_is_not_success(line):
    words = line.split()
    done = command(*words, broken=["stdout"])
    assert (done.returncode, done.stderr) == (141, "")
    done = command(*words, closed=1)
    assert done.returncode == 2
    assert done.stderr.startswith("error: standard output is closed")


def test_a_lost_explanation_does_not_pass_for_a_written_file(tmp_path):
    out = tmp_path / "out.mlir"
    assert command("opt", "--simplify", "--explain", "-o", out, broken=["stderr"]).returncode == 141
    assert command("opt", "--simplify", "--explain", "-o", out, closed=2).returncode == 2
    assert not out.exists()
    assert command("opt", "-o", out, closed=1).returncode == 0
    assert out.read_text() == PROGRAM


def test_an_error_that_cannot_be_shown_keeps_its_status():
    assert command("simplify", "d0 +", broken=["stderr"]).returncode == 2
    for words in (["simplify", "d0 +"], ["no-such-command"]):
        done = command(*words, closed=2)
        assert (done.returncode, done.stdout) == (2, "")


def test_closed_input_is_named():
    done = command("opt", closed=0)
    assert done.returncode == 2 and "standard input is closed" in done.stderr


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    out = tmp_path / "out.mlir"
    out.write_text("kept")
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # Root may write anything.
    with pytest.raises(Error, match="read-only"):
        files.write(str(out), PROGRAM)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["kept"]


def test_mlir_reads_split_output_whose_first_part_is_empty():
    done = command("opt", "--split-input-file", text=f"// A header.\n\n// -----\n{PROGRAM}")
    assert "@f" in mlir.opt(done.stdout, "--split-input-file")


def test_unbuffered_output_that_is_cut_short_is_not_success(tmp_path):
    path = tmp_path / "long.mlir"
    path.write_text("".join(PROGRAM.replace("@f", f"@{'f' * 99}{k}") for k in range(3000)))
    line = [sys.executable, "-u", "-m", "affine_lessons", "opt", path]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
    assert process.returncode == 141


def test_a_fault_of_ours_does_not_exit_as_a_refutation_does(monkeypatch, capsys):
    monkeypatch.setattr("affine_lessons.cli.commands.check", lambda options: 1 // 0)
    assert main(["check", "x", "x"]) == 2
    assert "internal error" in capsys.readouterr().err
