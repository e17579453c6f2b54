"""Write the page "What MLIR 22 gets wrong" from `cases.mlir` and the real tools.

A case starts with comments: its section and title; the pass; the missing condition; and perhaps a
public report, or a remark on a result that varies from run to run.
"""

from itertools import groupby
from pathlib import Path

import affine_lessons as al
from affine_lessons.auditor.native import reproduce
from affine_lessons.expr import assignments

HERE = Path(__file__).parent
PAGE = HERE.with_suffix(".md")
OPENING = """\
# What MLIR 22 gets wrong

Each program on this page is miscompiled by a pass of MLIR 22.1.8, and each has a cause of its own.
[`affine-lessons audit`](reference/auditing.md) found the input. Both versions were then compiled
and run with MLIR's own tools, and the tables show what they printed. Each memref starts
with the same arbitrary numbers in both runs. A test repeats every run.

A public report is linked where we know of one. A later MLIR may have mended any of these, so try
the newest before you report one."""


def cases():
    for chunk in (HERE / "cases.mlir").read_text(encoding="utf-8").split("// -----\n"):
        notes = [line[3:] for line in chunk.splitlines() if line.startswith("// ")]
        yield *notes[0].split(": "), notes[1:], chunk.split("\n", len(notes))[-1]


def entry(title, notes, program):
    flags, missing, *more = notes
    (finding,) = al.audit(program, flags)
    assert finding.status == "refuted", finding
    example = finding.verdict.counterexample
    _, before, after = reproduce(finding.case, example)
    assert before != after, f"{title}: the native runs do not differ"
    before, after = (cell(each) for each in (before, after))
    for note in more:
        after = note.removeprefix("varies: ") if note.startswith("varies") else after
        missing += f" There is [a public report]({note})." * note.startswith("https")
    inputs = {name: value for name, value in example.inputs.items() if isinstance(value, int)}
    return (
        f"### {title}\n\n`mlir-opt {flags}`\n\n```mlir\n{program}```\n\n"
        "| Input | Without the pass | With the pass |\n|---|---|---|\n"
        f"| {f'`{assignments(inputs)}`' if inputs else 'no numbers'} | {before} | {after} |\n\n"
        f"{missing}"
    )


def cell(printed):
    return "; ".join(f"`{line.strip()}`" for line in printed.splitlines()) or "nothing"


def page():
    parts = [OPENING]
    for section, group in groupby(cases(), key=lambda case: case[0]):
        parts += [f"## {section}", *(entry(*case[1:]) for case in group)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
