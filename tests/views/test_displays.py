import subprocess
import sys
from html import unescape
from re import sub

import pytest
from IPython.core.interactiveshell import InteractiveShell
from pygments.token import Token

import affine_lessons as al
from affine_lessons.expr.trees import Dim
from affine_lessons.judge.real_mlir import MlirRun
from affine_lessons.judge.verdict import Counterexample, Verdict
from affine_lessons.simplifier.steps import Declined, Result, Step
from affine_lessons.views import side_by_side, source, table, typeset
from affine_lessons.views.lexer import MlirLexer
from affine_lessons.views.listing import diff, listing
from affine_lessons.views.notebook import install
from affine_lessons.views.view import show

MARKUP = "<script>&amp;"
PROGRAM = "func.func @same(%n: index) -> index {\n  return %n : index\n}"
i = Dim("i")


@al.rule("never", "a < b")
def never(expr):
    return Declined("it never applies")


@pytest.fixture
def shell():
    shell = InteractiveShell.instance()
    install(shell)
    yield shell
    InteractiveShell.clear_instance()


def visible(html):
    return unescape(sub("<[^>]*>", "", html))


def test_the_magic_binds_and_shows_a_program(shell):
    program = shell.run_cell_magic("mlir", "same", PROGRAM)
    assert shell.user_ns["same"] is program
    formats, _ = shell.display_formatter.format(program)
    assert '<span class="k">func.func</span>' in formats["text/html"]
    assert visible(formats["text/html"]) == formats["text/plain"].rstrip()


def test_the_magic_counts_lines_as_the_cell_does_and_shows_no_traceback(shell, capsys):
    shell.run_cell("%%mlir broken\n" + PROGRAM.replace("return %n", "return %m"))
    shown = capsys.readouterr().out
    assert "broken:3:" in shown and "Traceback" not in shown
    assert "broken" not in shell.user_ns


@pytest.mark.parametrize("name", ["two words", "for", "1st"])
def test_the_magic_refuses_a_name_that_python_could_not_use(shell, name):
    with pytest.raises(al.Error, match="one Python name"):
        shell.run_cell_magic("mlir", name, PROGRAM)


@pytest.mark.parametrize(
    "value",
    [
        Step(MARKUP, MARKUP, "after", (MARKUP,)),
        Declined(MARKUP, MARKUP, MARKUP),
        Verdict("refuted", MARKUP, Counterexample({MARKUP: 1}, MARKUP, 2), Step(MARKUP, i, i)),
        Result(i, i, assumed=(MARKUP,)),
        table([MARKUP], [[MARKUP]]),
        side_by_side(MARKUP, titles=[MARKUP]),
        listing(MARKUP),
    ],
)
def test_text_stays_text(value):
    view = show(value)
    assert "<script" not in view.html
    assert MARKUP in visible(view.html) and MARKUP in view.text


def test_a_result_shows_its_change_its_reasons_and_its_refusals(shell):
    steps = (Step("add-zero", i + 0, i, ("zero adds nothing",)),) * 9
    result = Result(i + 0, i, steps, (Declined("too hard"),))
    shown = visible(shell.display_formatter.format(result)[0]["text/html"])
    for part in ("- i + 0\n+ i\n", "Step 9: add-zero", "adds nothing", "5 more steps", "too hard"):
        assert part in shown


def test_a_result_of_one_step_shows_its_change_once():
    assert show(Result(i + 0, i, (Step("add-zero", i + 0, i),))).text.count("- i + 0") == 1


def test_an_answer_from_mlir_is_highlighted_and_a_complaint_is_not():
    assert '<span class="ow">mod</span>' in show(MlirRun("ok", "22", "", i % 2)).html
    assert "<span" not in show(MlirRun("crashed", "22", "exit status -11", None)).html


def test_a_step_reads_as_text_in_a_terminal(shell):
    step = Step("add-zero", i + 0, i)
    assert shell.display_formatter.format(step)[0]["text/plain"] == str(step)


def test_a_rule_shows_its_statement_and_source():
    shown = visible(show(never).html)
    assert "a < b" in shown and "def never(expr):" in shown
    assert source(visible).text.startswith("def visible(html):")


def test_a_diff_leaves_out_long_unchanged_stretches():
    lines = "\n".join(map(str, range(100)))
    text = diff(lines + "\nold", lines + "\nnew").text
    assert "84 unchanged lines" in text and text.endswith("  99\n- old\n+ new")


def test_a_table_lines_up_as_text_and_refuses_a_short_row():
    assert table(["n", "half"], [[100, i // 2]]).text.splitlines()[::2] == [
        "n    half",
        "100  i floordiv 2",
    ]
    with pytest.raises(ValueError, match="2 cells"):
        table(["a", "b"], [[1]])


def test_typeset_gives_mathematics_and_falls_back_on_mlir(shell):
    formats, _ = shell.display_formatter.format(typeset(i // 2))
    assert "lfloor" in formats["text/latex"]
    assert formats["text/plain"] == "i floordiv 2"


def test_the_lexer_keeps_all_text_and_finds_no_errors():
    text = 'affine_map<(d0) -> (d0 - 1 mod 4)> ∞ "open\n'
    tokens = list(MlirLexer().get_tokens(text))
    assert "".join(part for _, part in tokens) == text
    assert (Token.Operator.Word, "mod") in tokens
    assert Token.Error not in dict(tokens)


def test_installing_loads_no_heavy_library():
    code = "import sys, affine_lessons.views.notebook; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "sympy", "ipywidgets", "z3"} & set(loaded)
