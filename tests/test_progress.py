import io
import itertools
import re
import sys
from types import SimpleNamespace

import pytest

import affine_lessons as al
from affine_lessons import progress
from affine_lessons.cli import main
from support.programs import function, use
from support.tilings import tiling


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "quiet_seconds", "medium", "is_shown"),
    [
        (Terminal, 0, "live", True),
        (Terminal, 60, "live", False),
        (io.StringIO, 0, "live", False),
        (Terminal, 0, "book", False),
    ],
)
def test_long_work_shows_on_a_terminal_and_then_goes(
    monkeypatch, set_medium, stream, quiet_seconds, medium, is_shown
):
    set_medium(medium)
    program = al.parse(tiling("n tiles", "4"))
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr(sys, "stderr", stream())
    al.fold_min(program)
    shown = sys.stderr.getvalue()
    assert (
        (shown.startswith("\rfold-min: 1 of ") and shown.endswith("\r\x1b[K"))
        if is_shown
        else not shown
    )


def test_the_stages_of_a_command_share_one_quiet_time(monkeypatch, set_medium, tmp_path):
    set_medium("live")
    (file := tmp_path / "tiled.mlir").write_text(tiling("n tiles", "4"))
    # The command starts at second 1, and each stage starts and ends at second 10.
    clock = itertools.chain([1], itertools.repeat(10))
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setattr(sys, "stderr", Terminal())
    assert main(["opt", str(file), "--fold-min", "--simplify"]) == 0
    shown = sys.stderr.getvalue()
    assert re.findall(r"\r([\w-]+): 1 of", shown) == ["reading", "fold-min", "simplify"]
    al.fold_min(file)
    assert sys.stderr.getvalue() == shown, "later work has a quiet time of its own"


def test_a_long_run_counts_its_steps_and_clears_the_line_before_an_error(monkeypatch, set_medium):
    set_medium("live")
    program = al.parse(tiling("n tiles", "4"))
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "SECONDS_PER_UPDATE", 0)
    monkeypatch.setattr(sys, "stderr", Terminal())
    with pytest.raises(al.Error, match="limit of 100 steps"):
        al.run(program, None, *[1000] * len(program.ops[-1].body.arguments), max_steps=100)
    shown = sys.stderr.getvalue()
    counts = [int(count) for count in re.findall(r"limit: (\d+) of 100\b", shown)]
    assert counts == sorted(set(counts)) and counts[-1] > 90 and shown.endswith("\r\x1b[K")


def test_a_long_proof_counts_its_lines(monkeypatch, set_medium):
    set_medium("live")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "SECONDS_PER_UPDATE", 0)
    monkeypatch.setattr(sys, "stderr", Terminal())
    assert al.verify("claim x + x == 2*x\nx - x == 0 by algebra\nx + x == 2*x by algebra")
    assert sys.stderr.getvalue() == "\rverify: 1 of 2\x1b[K\rverify: 2 of 2\x1b[K\r\x1b[K"


def test_long_work_shows_in_a_notebook_and_then_goes():
    from jupyter_client.manager import run_kernel

    code = f"""import affine_lessons as al, affine_lessons.progress as progress
program = al.parse({tiling("n tiles", "4")!r})
progress.QUIET_SECONDS = 0
folded = al.fold_min(program)"""
    messages = []
    with run_kernel() as kernel:
        kernel.execute_interactive(code, output_hook=messages.append, timeout=120)
    updates = [m["content"]["data"] for m in messages if m["msg_type"] == "update_display_data"]
    assert (
        updates[0]["text/plain"].startswith("fold-min: 1 of ") and updates[-1]["text/plain"] == ""
    )


def test_a_result_names_the_limits_that_it_met():
    results = ", ".join(f"(s0 + {k}) mod 19" for k in range(18))
    body = f"%m = affine.min affine_map<()[s0] -> ({results})>()[%n]\n{use('%m')}"
    folded = al.fold_min(al.parse(function(body)))
    assert any("compared with" in limit for limit in folded.limits)
    assert "stopped short at the limit on" in folded.explain()
    assert al.fold_min(al.parse(tiling("n tiles", "t"))).limits == ()
    product = " * ".join(f"(a{k} + b{k})" for k in range(12))
    assert al.simplify(al.parse(product)).limits == ("the size of an expression",)
    assert al.simplify(al.parse(product)).limits, "the second time too"
