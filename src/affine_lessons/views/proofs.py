"""The view of a checked proof: its statement, a mark on each line, and what is wrong or left."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from html import escape

from affine_lessons.proofs import Checked as Checked
from affine_lessons.proofs import shipped, theorem_texts
from affine_lessons.views.layout import stack, table
from affine_lessons.views.view import Tone, View, panel, preformatted, prose, show, tint

_HEADINGS: dict[str, tuple[Tone, str]] = {
    "proved": ("good", "✓ Proved"),
    "unfinished": ("unsure", "Not finished"),
    "refused": ("bad", "✗ Not proved"),
    "unreadable": ("bad", "✗ This cannot be read"),
}
_MARKS: dict[bool | None, tuple[Tone, str]] = {
    True: ("good", "✓"),
    False: ("bad", "✗"),
    None: ("plain", "·"),
}


@show.register
def _show_checked(proof: Checked) -> View:
    tone, heading = _HEADINGS[proof.status]
    parts = [preformatted(proof.message)]
    if proof.status != "unreadable":
        rows = [_row(text) for text in str(proof.loop or proof.statement or "").splitlines()]
        if not proof:  # The cell above shows the lines of a proof that is right.
            rows += [_row(m.text, m.depth, *_MARKS[m.is_right]) for m in proof.lines]
        parts = [View("".join(rows), ""), prose(proof.message)]
        parts += [prose(proof.statement.hidden_signs)] if proof and proof.statement else []
        parts += _listed("Known", proof.known) + _listed("Left to show", proof.left)
    own = panel(tone, f"{heading}: {proof.name}" if proof.name else heading, *parts)
    return replace(stack(*proof.earlier, own), text=repr(proof))


def _listed(heading: str, facts: Sequence[str]) -> list[View]:
    html = f'<div style="margin-top:6px"><b>{heading}</b></div>{"".join(map(_row, facts))}'
    return [View(html, "")] if facts else []


def _row(text: str, depth: int = 0, tone: Tone = "plain", mark: str = "") -> str:
    shade = f";background:{tint(tone)}" if tone == "bad" else ""
    style = f"font-family:monospace;padding-left:{2 + 1.5 * depth:g}em;text-indent:-1.5em{shade}"
    sign = f'<span style="display:inline-block;width:1.5em;text-indent:0">{mark}</span>'
    return f'<div style="{style}">{sign}{escape(" ".join(text.split()))}</div>'


def theorem_table() -> View:
    """The shipped theorems, as the kernel has just checked them."""
    rows = []
    for name, text in theorem_texts().items():
        proof = shipped(name)
        assert proof and proof.statement
        meaning = text.splitlines()[0].partition("# ")[2]
        givens = ", ".join(f"`{each}`" for each in proof.statement.givens)
        claims = ", ".join(f"`{each}`" for each in proof.statement.claims)
        rows.append((f"`{name}`", meaning, givens, claims))
    return table(["Theorem", "In words", "Given", "Claim"], rows)
