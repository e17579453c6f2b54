"""Views of what the engine returns: programs, steps, refusals, results, verdicts and rules."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import Any

from affine_lessons.expr import AffineMap, Expr, Place, shown
from affine_lessons.judge import Counterexample, MlirRun, Verdict
from affine_lessons.mlir import Module, Op
from affine_lessons.prover import NormalForm, Reason
from affine_lessons.simplifier import Declined, Result, Rule, StatedRule, Step
from affine_lessons.views.layout import source, stack, table
from affine_lessons.views.listing import diff, listing
from affine_lessons.views.proofs import Checked
from affine_lessons.views.view import Tone, View, folded, panel, show

_IR = (Expr, AffineMap, Op, Module)
RECORDS = (
    *_IR,
    Step,
    Declined,
    Result,
    Counterexample,
    Verdict,
    Rule,
    MlirRun,
    Checked,
    NormalForm,
)

_SHOWN_AT_ONCE = 4
_VERDICTS: dict[str, tuple[Tone, str]] = {
    "proved": ("good", "✓ Proved"),
    "refuted": ("bad", "✗ Refuted"),
    "tested": ("unsure", "Tested, not proved"),
}


@show.register
def _show_ir(ir: Expr | AffineMap | Op | Module) -> View:
    return listing(str(ir).rstrip("\n"))


@show.register
def _show_mlir_run(run: MlirRun) -> View:
    return listing(repr(run).rstrip("\n"), "text" if run.program is None else "mlir")


@show.register
def _show_step(step: Step) -> View:
    return replace(_step(step, step.rule), text=str(step))


@show.register
def _show_declined(declined: Declined) -> View:
    heading = f"{declined.rule} declined" if declined.rule else "Declined"
    subject = [] if declined.subject is None else [listing(str(declined.subject))]
    view = panel("unsure", heading + _where(declined.place), *subject, show(declined.reason))
    return replace(view, text=str(declined))


@show.register(Result)
def _show_result(result: Result[Any]) -> View:
    before, after = str(result.original), str(result.program)
    steps = [_step(step, f"Step {n}: {step.rule}") for n, step in enumerate(result.steps, 1)]
    change = ["Nothing changed.", result.program] if before == after else [diff(before, after)]
    if [(str(step.before), str(step.after)) for step in result.steps] == [(before, after)]:
        change = []  # The only step shows the same difference.
    return stack(
        *change,
        *([f"Assuming {'; '.join(result.assumed)}."] if result.assumed else []),
        *(f"It stopped short at the limit on {limit}." for limit in result.limits),
        *_first_few(steps, "steps"),
        *_first_few([show(each) for each in result.declined], "refusals"),
    )


@show.register
def _show_counterexample(example: Counterexample) -> View:
    values = [*example.inputs.values(), *map(shown, (example.original, example.rewritten))]
    view = table([*example.inputs, "original gives", "rewrite gives"], [values])
    if example.overlap:
        view = stack(show(f"When {example.overlap}:"), view)
    return replace(view, text=str(example))


@show.register
def _show_verdict(verdict: Verdict) -> View:
    tone, heading = _VERDICTS[verdict.status]
    parts = [verdict.detail, verdict.counterexample, verdict.advice]
    view = panel(tone, heading, *(show(part) for part in parts if part))
    if verdict.proof:
        view = stack(view, listing(verdict.proof.text.rstrip(), "text"))
    if verdict.step:
        view = stack(view, _step(verdict.step, f"The step to blame: {verdict.step.rule}", "bad"))
    return replace(view, text=repr(verdict))


@show.register
def _show_rule(rule: Rule) -> View:
    statement = View(f"<code>{escape(rule.statement)}</code>", rule.statement)
    return panel(
        "plain",
        f"Rule {rule.name}",
        statement,
        *([] if isinstance(rule, StatedRule) else [source(rule)]),
    )


@show.register
def _show_normal_form(found: NormalForm) -> View:
    reasons = View("".join(map(_reason, found.because)), "")
    view = panel("plain", f"The normal form of {found.original}", show(found.form), reasons)
    return replace(view, text=repr(found))


def _step(step: Step, heading: str, tone: Tone = "plain") -> View:
    parts = [diff(str(step.before), str(step.after))]
    if step.because:
        text = "\n".join(f"    {line}" for line in step.because)
        parts.append(View("".join(map(_reason, step.because)), text))
    return panel(tone, heading + _where(step.place), *parts)


def _reason(line: Reason) -> str:
    """One line of reasoning, indented as in the text. Its source goes beside it, dimmed."""
    indent, html = line.depth * 1.2 + 1.5, escape(line.says)
    if line.source:
        html += f' <span style="opacity:.75;margin-left:1em">[{escape(line.source)}]</span>'
    return f'<div style="margin:2px 0;padding-left:{indent:g}em;text-indent:-1.5em">{html}</div>'


def _where(place: Place | None) -> str:
    return f" (line {place.line})" if place else ""


def _first_few(views: Sequence[View], plural: str) -> list[View]:
    first, rest = views[:_SHOWN_AT_ONCE], views[_SHOWN_AT_ONCE:]
    if len(rest) < 2:
        return list(views)
    return [*first, folded(f"{len(rest)} more {plural}", stack(*rest))]
