"""Every public function answers a wrong kind of argument with `al.Error`, not a traceback."""

import inspect
from pathlib import Path

import numpy as np
import pytest

import affine_lessons as al
from support.tools import need

TEXT = "func.func @f(%n: index) -> index {\n  return %n : index\n}"
PROGRAM, MAP = al.parse(TEXT), al.parse("affine_map<(d0) -> (d0 + d0)>")
(i,) = al.dims("i")


@al.rule("idle", "nothing changes")
def idle(expr):
    return al.Declined("it never fires")


# A call that works, for each public name.
CALLS = {
    **dict.fromkeys(["Add", "Sub", "Mul", "FloorDiv", "CeilDiv", "Mod", "Min", "Max"], (i, 2)),
    **dict.fromkeys(["Dim", "Sym", "dims", "symbols", "parse"], ("d0",)),
    **dict.fromkeys(["fold_min", "uplift_while", "raise_affine", "dependences"], (PROGRAM,)),
    **dict.fromkeys(["simplify", "flatten", "divide_by_symbols", "to_sympy", "Neg"], (i + i,)),
    "normal_form": (i + i,),
    "Const": (1,),
    "evaluate": (al.Const(1),),
    "run": (PROGRAM, "f", 3),
    "verify": ("claim a + 0 == a",),
    "rule": ("name", "a + 0 = a"),
    "rewrite": (i + i, [idle]),
    "check": (i + i, i * 2),
    "shrink": (i + i, lambda expr: True),
    "pattern": ("scf.for",),
    "mlir_opt": (PROGRAM, "--canonicalize"),
    "audit": (PROGRAM, "--cse"),
}
NEVER_RIGHT = [object(), 1j, b"d0", [object()], {1: object()}]
SOMETIMES_RIGHT = [
    None,
    True,
    2,
    -1,
    2.5,
    "",
    "d0",
    "?",
    TEXT,
    (),
    [1],
    np.arange(2),
    lambda _: None,
]
SOMETIMES_RIGHT += [PROGRAM, MAP, i, idle, al.simplify(i), al.simplify(PROGRAM), Path("/no/such")]


def calls_with(name, value):
    """The working call, with this value for each of its parameters in turn."""
    good, function = CALLS[name], getattr(al, name)
    for k in range(len(good)):
        yield k, (*good[:k], value, *good[k + 1 :]), {}
    for parameter in list(inspect.signature(function).parameters.values())[len(good) :]:
        if parameter.name == "tools":  # A function that is given may raise what it likes.
            continue
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            yield parameter.name, good, {parameter.name: value}


def test_the_sweep_covers_every_public_function():
    assert set(al.__all__) - set(CALLS) == {"Error", "Undefined", "Expr", "Declined", "report"}
    with pytest.raises(al.Error, match="finding"):
        al.report(PROGRAM)


@pytest.mark.parametrize("name", CALLS)
def test_a_wrong_type_gets_a_plain_error(name):
    if name in ("mlir_opt", "audit"):
        need("mlir-opt-22")
    function, faults = getattr(al, name), []
    str(function(*CALLS[name]))
    for number, value in enumerate(NEVER_RIGHT + SOMETIMES_RIGHT):
        for where, arguments, keywords in calls_with(name, value):
            try:
                str(function(*arguments, **keywords))
                if number < len(NEVER_RIGHT):
                    faults.append(f"{where}: {value!r} is accepted")
            except al.Error:
                pass
            except Exception as error:
                faults.append(f"{where}: value {number} gives {error!r:.80}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("name", ["fold_min", "simplify", "uplift_while", "raise_affine"])
def test_text_a_path_or_a_result_stands_for_its_program(name, tmp_path):
    path = tmp_path / "f.mlir"
    path.write_text(TEXT)
    for given in (TEXT, path, al.simplify(PROGRAM)):
        assert getattr(al, name)(given).program == PROGRAM
        assert al.run(given, "f", 3).results == (3,)
        assert al.dependences(given) == []
        assert al.check(given, PROGRAM).status == "proved"


def test_text_stands_for_its_expression():
    for name in ("simplify", "flatten", "divide_by_symbols"):
        assert al.evaluate(getattr(al, name)("d0 + d0"), d0=4) == 8
    assert al.shrink("d0 + d0", lambda expr: True).size == 1


def test_a_message_shows_text_as_text():
    with pytest.raises(al.Error, match="expected an integer for %n, which is index, not '3'"):
        al.run(PROGRAM, "f", "3")
    with pytest.raises(al.Error, match="function's name"):
        al.run(PROGRAM, 3)


@pytest.mark.parametrize("form", ["{}", "affine_map<(d0) -> ({}, d0)>"])
def test_a_counterexample_of_thousands_of_digits_is_shown(form):
    verdict = al.check(form.format("d0" + f" * {2**63 - 1}" * 300), form.format("d0"))
    assert verdict.status == "refuted"
    assert "10^5689" in str(verdict)


@pytest.mark.parametrize("function", [lambda: None, lambda a, b: None, int])
def test_a_function_must_take_one_argument(function):
    for use in (
        lambda: al.rule("name", "statement")(function),
        lambda: al.rewrite(i + i, [function]),
        lambda: al.shrink(i + i, function),
        lambda: al.run(PROGRAM, "f", 3, watch=function),
    ):
        with pytest.raises(al.Error, match="expected a function"):
            use()


def test_a_rule_reads_text_and_refuses_what_is_no_expression():
    double = al.rule("double", before="a + a", after="a * 2")
    assert str(double("d0 + d0")) == "d0 * 2"
    for wrong in (object(), PROGRAM, idle):
        with pytest.raises(al.Error, match="expected"):
            idle(wrong)
        with pytest.raises(al.Error, match="expected"):
            al.check(idle, wrong)


def test_walk_takes_one_name():
    with pytest.raises(al.Error, match="an op's name"):
        PROGRAM.walk(["func.func"])


def test_a_files_name_is_not_taken_for_a_symbol():
    with pytest.raises(al.Error, match=r"give Path\('before.mlir'\)"):
        al.check("before.mlir", "after.mlir")


@pytest.mark.parametrize("timeout", [1e300, float("nan")])
def test_a_timeout_that_is_no_time_is_refused(timeout):
    need("mlir-opt-22")
    with pytest.raises(al.Error, match="timeout"):
        al.mlir_opt(PROGRAM, timeout=timeout)
