import json
import re
import runpy
import subprocess
from pathlib import Path

import pytest

import affine_lessons as al
from affine_lessons.auditor.observing import with_marks_stored, with_uses

BOOK = Path(__file__).parents[2] / "book"
SCALED = """func.func private @use(index)
func.func @scaled(%k: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %j = arith.muli %i, %k : index
    func.call @use(%j) : (index) -> ()
  }
  return
}
"""
LIT = "// -----\n".join(
    [
        "// RUN: mlir-opt %s -split-input-file -scf-for-loop-range-folding | touch ran\n" + SCALED,
        SCALED.replace("@scaled", "@doubled").replace("%i, %k", "%i, %c2"),
        "func.func @broken( {\n",
        "func.func @idle() {\n  return\n}\n",
    ]
)


@pytest.fixture(autouse=True)
def lit_file(need, tmp_path):
    need("mlir-opt-22")
    (tmp_path / "lit.mlir").write_text(LIT)


def test_each_function_is_judged_by_itself_and_no_shell_sees_a_run_line(cli, tmp_path):
    found = json.loads(cli("audit", "lit.mlir", "--json", status=1).stdout)
    assert [each["status"] for each in found] == ["refuted", "proved", "cannot tell", "unchanged"]
    assert set(found[0]) == {"file", "function", "pass", "status", "detail"}
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_a_report_shows_both_results_with_mlirs_own_tools(cli, need, tmp_path):
    need("mlir-runner-22")
    cli("audit", "lit.mlir", "--report", "reports", status=1)
    (folder,) = (tmp_path / "reports").iterdir()
    reproducer = folder / "reproducer.mlir"
    printed = set()
    for line in re.findall("// RUN: (.*)", reproducer.read_text()):
        command = re.sub(r"\b(mlir-opt|mlir-runner) ", r"\1-22 ", line).replace(
            "%s", reproducer.name
        )
        printed.add(subprocess.check_output(command, shell=True, cwd=folder))
    assert len(printed) == 2
    assert "%k" in (folder / "report.md").read_text()


@pytest.mark.slow
def test_generated_programs_catch_a_wrong_pass(cli):
    done = cli("audit", "--generate", "60", "--pass=--scf-for-loop-range-folding", status=1)
    assert "refuted" in done.stdout


@pytest.mark.slow
def test_the_page_of_miscompiles_is_what_the_real_tools_say(need):
    need("mlir-runner-22")
    page = runpy.run_path(str(BOOK / "miscompiles" / "record.py"))["page"]()
    assert page == (BOOK / "miscompiles.md").read_text(encoding="utf-8")


UNUSED = """func.func @f(%k: index) {
  affine.for %i = 0 to 8 {
    %unused = arith.muli %i, %k : index
  }
  return
}"""


def test_a_value_that_a_test_leaves_unused_counts_as_seen(cli, tmp_path):
    (tmp_path / "unused.mlir").write_text(UNUSED)
    printed = cli("audit", "unused.mlir", "--pass=--affine-loop-tile=tile-size=4").stdout
    assert "proved" in printed and "unused" in printed.partition("proved")[2]


def test_a_change_to_an_unused_value_is_caught():
    marked = [with_uses(al.parse(text), True) for text in (UNUSED, UNUSED.replace("muli", "addi"))]
    assert al.check(*with_marks_stored("f", *marked)).status == "refuted"


def test_a_load_that_nothing_uses_is_taken_as_seen(cli, tmp_path):
    loop = "affine.for %i = 0 to 10 { %v = affine.load %A[%i] : memref<10xf32> }"
    (tmp_path / "loads.mlir").write_text(
        f"func.func @f(%A: memref<10xf32>) {{\n{loop}\n{loop}\nreturn\n}}"
    )
    (found,) = json.loads(
        cli("audit", "loads.mlir", "--pass=--affine-loop-fusion", "--json").stdout
    )
    assert found["status"] == "proved" and "taken as seen" in found["detail"]


def test_a_pass_that_cannot_be_scheduled_is_one_error(cli):
    done = cli("audit", "lit.mlir", "--pass=--affine-loop-unroll", status=2)
    assert "func.func(" in done.stderr and not done.stdout


@pytest.mark.slow
def test_a_report_keeps_something_to_see(need):
    need("mlir-runner-22")
    nest = SCALED.replace("%k: index", "%k: index, %n: index").replace("to %c2", "to %k")
    nest = nest.replace("%j = arith.muli %i, %k : index", "scf.for %j = %c0 to %n step %c1 {")
    (found,) = al.audit(nest.replace("-> ()\n", "-> ()\n}\n"), "--affine-loop-coalescing")
    report = al.report(found)
    assert report.program.walk("func.call") and report.is_confirmed and report.condition
