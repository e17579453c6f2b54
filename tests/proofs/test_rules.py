"""Stated rules: judged for all values, and applied only where their guards are proved."""

import pytest

import affine_lessons as al
from affine_lessons.cli import main
from affine_lessons.passes.divisibility import RULES
from affine_lessons.simplifier.rules import StatedRule
from support.rules import breaks, false_rules, stated, true_rules

SOME = true_rules()[::5]
MOD_OF_MOD = al.rule("mod-of-mod", before="(x mod a) mod b", after="x mod b", guard="a mod b == 0")


def rewritten(text, rule, assume=None):
    result = al.rewrite(al.parse(text), [rule], assume=assume)
    assert al.check(result).status == "proved" and all(step.proof for step in result.steps)
    return str(result.program)


@pytest.mark.parametrize("rule", SOME, ids=" | ".join)
def test_a_true_rule_has_a_proof_and_its_near_misses_are_refuted(rule):
    verdict = al.check(stated(rule), proof=True)
    assert verdict.status == "proved" and al.verify(verdict.proof.text)
    for miss in false_rules([rule]):
        assert breaks(miss, al.check(stated(miss)).counterexample.inputs)


def test_a_rule_fires_where_its_guard_is_proved():
    assert rewritten("((d0 + 1) mod 12) mod 4", MOD_OF_MOD) == "(d0 + 1) mod 4"
    assert rewritten("(d0 mod (s0 * 3)) mod s0", MOD_OF_MOD) == "d0 mod s0"
    assert rewritten("(d0 mod s0) mod 4", MOD_OF_MOD, "s0 == 8*k or s0 == 4") == "d0 mod 4"
    result = al.rewrite(al.parse("(d0 mod 12) mod 5"), [MOD_OF_MOD])
    assert not result.steps and "12 mod 5 == 0" in result.declined[0].reason


def test_constants_are_folded_and_free_names_are_solved_for():
    rule = al.rule("out", before="(x*c0 + y) // c1", after="x*k + y // c1", guard="c0 == c1*k")
    assert rewritten("(d1 + 12 * d0) floordiv 4", rule) == "d0 * 3 + d1 floordiv 4"
    assert rewritten("(d1 + 13 * d0) floordiv 4", rule) == "(d1 + 13 * d0) floordiv 4"
    assert rewritten("(d0 * s0 + d1) floordiv s0", rule) == "(d0 * s0 + d1) floordiv s0"


def test_a_divisor_in_a_guard_must_be_shown_positive():
    rule = al.rule("even", before="x * n", after="x * n + x mod n", guard="x mod n == 0")
    assert not al.rewrite(al.parse("0 * s0"), [rule]).steps


@pytest.mark.parametrize("rule", [r for r in RULES if isinstance(r, StatedRule)], ids=str)
def test_the_shipped_stated_rules_are_proved(rule):
    assert al.check(rule).status == "proved"


@pytest.mark.parametrize("limit", [300, 70_000])
def test_a_function_is_tried_on_both_sides_of_its_numbers(limit):
    @al.rule("huge", "x mod c = x")
    def huge(expr):
        match expr:
            case al.Mod(x, al.Const(c)) if c > limit:
                return x
            case al.Mod(_, al.Const(1)):
                return 0

    assert al.check(huge).status == "refuted"


def test_check_writes_a_proof_that_verify_accepts(tmp_path, capsys):
    out = tmp_path / "out.proof"
    a = "affine_map<(i)[a, b] -> ((i mod a) mod b, (i * a) floordiv b)>"
    b = "affine_map<(j)[m, n] -> (j mod n, j * (m floordiv n))>"
    assert main(["check", a, b, "--assume", "a mod b == 0", "--proof", str(out)]) == 0
    assert [line.split()[0] for line in out.read_text().splitlines()[:3]] == [
        "given",
        "claim",
        "claim",
    ]
    assert main(["verify", str(out)]) == 0
    assert main(["check", a, b, "--proof", str(tmp_path / "none")]) == 1
    assert not (tmp_path / "none").exists()


def test_where_only_z3_has_a_proof_the_verdict_says_so(monkeypatch):
    monkeypatch.setattr("affine_lessons.judge.expressions.find", lambda *_: None)
    verdict = al.check("(d0 mod 8) mod 4", "d0 mod 4", proof=True)
    assert verdict.status == "proved" and verdict.proof is None
    assert "z3" in verdict.detail and "no written proof" in verdict.detail


def test_check_fails_if_it_has_no_proof_to_write(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr("affine_lessons.judge.expressions.find", lambda *_: None)
    (out := tmp_path / "out.proof").write_text("an earlier proof")
    command = ["check", "(d0 mod 8) mod 4", "d0 mod 4"]
    assert main([*command, "--proof", str(out)]) == 2
    printed = capsys.readouterr()
    assert printed.out.startswith("proved") and "nothing to write" in printed.err
    assert out.read_text() == "an earlier proof"
    assert main(command) == 0


def test_assumptions_take_the_guards_forms():
    expr = al.parse("d0 mod 8")
    for assume in [
        "0 <= d0 < min(8, n)",
        "(d0 == 1 or d0 == 7) and n > 0",
        "d0 == 2*k, 0 <= k < 4",
    ]:
        assert str(al.simplify(expr, assume=assume).program) == "d0"
        assert al.check(expr, "d0", assume=assume).status == "proved"
    for assume in ["0 <= d0 < max(8, n)", "d0 == 1 or d0 == 8"]:
        assert al.simplify(expr, assume=assume).program is expr
        assert al.check(expr, "d0", assume=assume).status == "refuted"


def test_slips_in_a_call_are_accepted_or_named():
    def unit(expr):
        return expr.lhs if isinstance(expr, al.Mul) and expr.rhs is al.Const(1) else None

    assert str(al.rewrite(al.parse("d0 * 1"), [unit]).program) == "d0"
    assert str(al.rewrite("d0 * 1", unit).program) == "d0"
    for call in [
        lambda: al.simplify(al.parse("d0"), assume=True),
        lambda: al.check("d0", "d0", assume=True),
        lambda: al.rewrite(al.parse("d0"), [3]),
        lambda: al.rule("r", before="x", after="y"),
        lambda: al.rule("r", before="x +", after="x"),
        lambda: al.check(al.rule("r", before="x", after="0", guard="x > 0, x < 0")),
    ]:
        with pytest.raises(al.Error):
            call()


def test_a_long_sum_is_proved_through_its_normal_form():
    i, j = al.dims("d0 d1")
    long = sum(((i * 8 * k + j + k) // 8 + (i + k * 16) % 4 for k in range(1, 40)), i)
    assert al.check(long, al.simplify(long).program, proof=True).proof


def test_huge_and_deep_inputs():
    huge = "d0" + f" * {2**63 - 1}" * 300
    verdict = al.check(huge, "d0")
    assert verdict.status == "refuted" and len(repr(verdict)) < 10_000
    assert al.check(huge, huge + " * 1")
    assert not al.divide_by_symbols(al.parse("d0" + " floordiv s0" * 1_500)).steps
