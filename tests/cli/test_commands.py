import subprocess
import sys

import pytest

from support.programs import function
from support.tilings import tiling

TILES = tiling("n tiles", "t")
BROKEN = TILES.replace("affine.min", "affine.min !")
SUM = function(
    "%s = arith.addi %a, %b : index\nreturn %s, %a : index, index",
    "%a: index, %b: index",
    "index, index",
)


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "tiles.mlir").write_text(TILES)
    (tmp_path / "sum.mlir").write_text(SUM)


def test_opt_reprints_folds_and_explains(cli):
    assert "affine.min" in cli("opt", stdin=TILES).stdout
    done = cli("opt", "tiles.mlir", "--fold-min", "--explain")
    assert "affine.min" not in done.stdout and "never beats" not in done.stdout
    assert "tiles.mlir:7:1: fold-min" in done.stderr and "never beats" in done.stderr


def test_passes_run_in_the_order_given(cli):
    explained = cli("opt", "tiles.mlir", "--raise-affine", "--fold-min", "--explain").stderr
    assert explained.index("raise-loop") < explained.index("fold-min")


def test_an_assumption_may_name_what_one_part_lacks_or_a_pass_removes(cli):
    text = f"{SUM}\n// -----\n{TILES}"
    done = cli(
        "opt", "--split-input-file", "--simplify", "--fold-min", "--assume", "%v1 >= 0", stdin=text
    )
    assert "affine.min" not in done.stdout


def test_one_bad_part_does_not_stop_the_rest(cli):
    done = cli("opt", "--split-input-file", stdin="\n// -----\n".join([SUM, BROKEN, SUM]), status=2)
    assert [bool(part) for part in done.stdout.split("// -----\n")] == [True, False, True]
    assert done.stderr.startswith("<stdin>:14:")


def test_the_output_file_is_replaced_whole_or_not_at_all(cli, tmp_path):
    cli("opt", "tiles.mlir", "--fold-min", "-o", "tiles.mlir")
    folded = (tmp_path / "tiles.mlir").read_text()
    assert "scf.for" in folded and "affine.min" not in folded
    cli("opt", "-o", "tiles.mlir", stdin=BROKEN, status=2)
    cli(
        "opt",
        "--split-input-file",
        "-o",
        "tiles.mlir",
        stdin=f"{SUM}\n// -----\n{BROKEN}",
        status=2,
    )
    assert (tmp_path / "tiles.mlir").read_text() == folded
    assert sorted(file.name for file in tmp_path.iterdir()) == ["sum.mlir", "tiles.mlir"]


def test_run_prints_one_result_a_line(cli):
    assert cli("run", "sum.mlir", "--function", "f", "--args=-3,10").stdout == "7\n-3\n"


def test_simplify_keeps_the_dims_and_symbols(cli):
    done = cli(
        "simplify", "affine_map<(i, j)[n] -> (j mod n)>", "--assume", "0 <= j < n", "--explain"
    )
    assert done.stdout == "affine_map<(i, j)[n] -> (j)>\n" and "known-range" in done.stderr
    assert cli("simplify", "#m = affine_map<(i) -> (i * 1)>").stdout == "affine_map<(i) -> (i)>\n"
    assert cli("simplify", "-d0+d0*2").stdout == "d0\n"


def test_check_starts_with_the_verdict_and_exits_1_when_refuted(cli):
    assert cli("check", "d0 * 2", "d0 + d0").stdout.startswith("proved")
    assert cli("check", "d0 mod 4", "d0", status=1).stdout.startswith("refuted")
    cli("opt", "tiles.mlir", "--fold-min", "-o", "folded.mlir")
    assert cli("check", "tiles.mlir", "folded.mlir").stdout.startswith("proved")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["opt", "missing.mlir"], "missing.mlir: No such file"),
        (["opt", "."], "error: ."),
        (["opt", "word.mlir"], "expected an operation"),
        (["opt", "binary.mlir"], "not UTF-8"),
        (["opt", "tiles.mlir", "-o", "no/such/folder.mlir"], "cannot write"),
        (["opt", "tiles.mlir", "--fold-min", "--assume", "%typo > 0"], "no %typo"),
        (["opt", "float.mlir", "--fold-min", "--assume", "%x > 0"], "no %x among the integers"),
        (["opt", "float.mlir", "--split-input-file", "--assume", "%note > 0"], "no %note"),
        (["opt", "tiles.mlir", "--fold"], "unrecognized"),
        (["run", "sum.mlir", "--function", "g"], "no function 'g'"),
        (["run", "sum.mlir", "--args=1"], "is given 1 argument"),
        (["run", "sum.mlir", "--args=1,x"], "--args needs numbers"),
        (["run", "tiles.mlir", "--args=1,0,0,0,0"], "undefined behaviour"),
        (["simplify", "d0 / 2"], "floordiv"),
        (["simplify", ""], "empty"),
        (["check", "missing.mlir", "d0"], "No such file"),
        (["check", "d0", "d0", "--assume", "d0 < d0"], "contradict"),
        (["init", "sum.mlir"], "sum.mlir"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(cli, tmp_path, words, message):
    (tmp_path / "binary.mlir").write_bytes(b"ML\xefR\x00")
    (tmp_path / "float.mlir").write_text("func.func @f(%x: f32) { return } // %note")
    (tmp_path / "word.mlir").write_text("hello")
    done = cli(*words, status=2)
    assert message in done.stderr and not done.stdout


def test_opt_loads_no_heavy_library():
    code = (
        "import sys; from affine_lessons.cli import main;"
        "main(['opt', '--fold-min', '--simplify', '--uplift-while', '--raise-affine']);"
        "sys.exit(len({'z3', 'sympy', 'matplotlib', 'ipywidgets', 'pygments'} & set(sys.modules)))"
    )
    subprocess.run(
        [sys.executable, "-c", code], input=TILES, text=True, check=True, capture_output=True
    )


def test_check_can_be_made_to_insist_on_a_proof(cli, tmp_path):
    (tmp_path / "idle.mlir").write_text(function(""))
    assert cli("check", "idle.mlir", "idle.mlir").stdout.startswith("tested")
    cli("check", "idle.mlir", "idle.mlir", "--require-proof", status=3)
    cli("check", "sum.mlir", "sum.mlir", "--require-proof", "--timeout", "30")
    assert "more than 0" in cli("check", "x", "x", "--timeout", "0", status=2).stderr


def test_loaded_patterns_and_rules_run_in_their_place(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import affine_lessons as al\n"
        "@al.pattern('affine.min')\n"
        "def last(op, at):\n"
        "    return op.exprs[-1]\n"
    )
    for words, first in [
        (["--load", "mine.py", "--fold-min"], "last"),
        (["--fold-min", "--load", "mine.py"], "fold-min"),
    ]:
        done = cli("opt", "tiles.mlir", *words, "--explain")
        assert "affine.min" not in done.stdout and first in done.stderr.splitlines()[0]
    (tmp_path / "mine.py").write_text("x = 1\ny = x / 0\n")
    assert "mine.py, line 2" in cli("opt", "tiles.mlir", "--load", "mine.py", status=2).stderr
