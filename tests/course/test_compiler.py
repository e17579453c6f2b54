import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from IPython.core.interactiveshell import InteractiveShell

import affine_lessons as al
from affine_lessons.course import Exercise, compiler
from support.notebooks import fresh_shell

FILE = compiler.FILE
HALVE = """
ONE = 1
unrelated = 7

def is_one(expr):
    return expr == al.Const(ONE)

@al.rule("times one", "a * 1 = a")
def times_one(expr):
    unrelated = isinstance(expr, al.Mul) and is_one(expr.rhs)
    return expr.lhs if unrelated else None
"""
PLUS_ZERO = 'plus_zero = al.rule("plus zero", before="a + 0", after="a")'


@pytest.fixture
def add(tmp_path, monkeypatch):
    """Run a cell, then add what it calls `name` to the compiler."""
    monkeypatch.chdir(tmp_path)
    with fresh_shell() as shell:
        shell.run_cell("import affine_lessons as al", store_history=True)

        def run(cell, name, exercise=None):
            shell.run_cell(cell, store_history=True).raise_error()
            if exercise:
                exercise.check(shell.user_ns[name])
            return compiler.add(exercise or shell.user_ns[name]).text

        yield run


def rewritten(text):
    saved = runpy.run_path(str(FILE))
    rules = [saved[name] for name in ("times_one", "plus_zero") if name in saved]
    return str(al.rewrite(text, rules).program)


def test_the_file_runs_by_itself_and_holds_only_what_is_needed(add):
    add(HALVE, "times_one")
    add(PLUS_ZERO, "plus_zero")
    assert rewritten("x * 1 + 0") == "x"
    assert FILE.read_text().count("import") == 1 and "= 7" not in FILE.read_text()


def test_running_the_cell_again_writes_nothing(add):
    add(HALVE, "times_one")
    assert "is in" in add(HALVE, "times_one")
    assert list(Path().iterdir()) == [FILE]


def test_a_mended_patch_replaces_the_old_and_every_version_is_kept(add):
    add(HALVE, "times_one")
    first = FILE.read_bytes() + b"\n# My own note.\nMINE = 3\n"
    FILE.write_bytes(first.replace(b"\n", b"\r\n"))
    assert "my_compiler.old.py" in add(HALVE.replace("ONE = 1", "ONE = 2"), "times_one")
    assert Path("my_compiler.old.py").read_bytes() == first.replace(b"\n", b"\r\n")
    assert rewritten("x * 2") == "x" and rewritten("x * 1") == "x * 1"
    assert "# My own note.\nMINE = 3" in FILE.read_text()
    assert FILE.read_text().count("def times_one") == 1


def test_one_patch_cannot_change_the_helper_of_another(add):
    add(HALVE, "times_one")
    before = FILE.read_bytes()
    with pytest.raises(al.Error, match="uses the name ONE"):
        add("ONE = 0\n" + PLUS_ZERO.replace('"a + 0"', 'f"a + {ONE}"'), "plus_zero")
    assert FILE.read_bytes() == before


def test_a_file_that_cannot_be_read_is_left_alone(add):
    FILE.write_text("x = 1\ndef broken(:\n")
    with pytest.raises(al.Error, match="my_compiler.py, line 2"):
        add(PLUS_ZERO, "plus_zero")
    assert FILE.read_text() == "x = 1\ndef broken(:\n"


def test_only_a_right_answer_is_saved(add):
    exercise = Exercise("plus_zero", judge=str, hints=[], solution="")
    assert "Once your" in add("plus_zero = ...", "plus_zero", exercise)
    assert not FILE.exists()
    assert "is now in" in add(PLUS_ZERO, "plus_zero", exercise)


def test_a_stand_in_is_saved_as_the_code_that_it_stands_for(add):
    source = "def is_one(expr):\n    return str(expr) == '1'"
    exercise = Exercise("is_one", judge=str, hints=[], solution=source)
    InteractiveShell.instance().user_ns["exercises"] = SimpleNamespace(is_one=exercise)
    cell = HALVE.partition("@al.rule")
    add("is_one = exercises.is_one.use()\n" + "".join(cell[1:]), "times_one")
    assert rewritten("x * 1") == "x" and "exercises" not in FILE.read_text()
