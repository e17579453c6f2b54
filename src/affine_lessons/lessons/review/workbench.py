"""The workbench: paste IR, choose passes, and see the verdict, the diff and the steps."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from affine_lessons.expr import Error
from affine_lessons.judge import check
from affine_lessons.mlir import Module, parse
from affine_lessons.passes import fold_min, in_turn, raise_affine, simplify, uplift_while
from affine_lessons.program import conditions_for
from affine_lessons.progress import one_job
from affine_lessons.simplifier import Result
from affine_lessons.views import Text, Tick, widget
from affine_lessons.views.view import View, panel, preformatted, show

# In the order in which they run: each can make work for the next.
PASSES = {each.__name__: each for each in (uplift_while, fold_min, simplify, raise_affine)}

EXAMPLES = {
    "three full tiles": """\
func.func private @work(index, index)
func.func @tiles() {
  %lb = arith.constant 0 : index
  %ub = arith.constant 12 : index
  %step = arith.constant 4 : index
  scf.for %i = %lb to %ub step %step {
    %size = affine.min affine_map<(i) -> (4, 12 - i)>(%i)
    func.call @work(%i, %size) : (index, index) -> ()
  }
  return
}""",
    "a tiled loop": """\
func.func private @work(index, index)
func.func @tiles(%count: index, %step: index) {
  %lb = arith.constant 0 : index
  %ub = arith.muli %count, %step overflow<nsw> : index
  scf.for %i = %lb to %ub step %step {
    %size = affine.min affine_map<(i)[ub, tile] -> (tile, ub - i)>(%i)[%ub, %step]
    %number = affine.apply affine_map<(i)[tile] -> ((i - i mod tile) floordiv tile)>(%i)[%step]
    func.call @work(%number, %size) : (index, index) -> ()
  }
  return
}""",
    "a while loop": """\
func.func private @work(index, index)
func.func @rows(%ub: index, %step: index) {
  %lb = arith.constant 0 : index
  %end = scf.while (%i = %lb) : (index) -> index {
    %go = arith.cmpi slt, %i, %ub : index
    scf.condition(%go) %i : index
  } do {
  ^bb0(%j: index):
    %size = affine.min affine_map<(j)[ub] -> (1, ub - j)>(%j)[%ub]
    func.call @work(%j, %size) : (index, index) -> ()
    %next = arith.addi %j, %step : index
    scf.yield %next : index
  }
  return
}""",
    "a map": "affine_map<(i)[step] -> ((i * step + 1) mod step, i - (i floordiv 4) * 4)>",
    "a mistake": """\
func.func @half(%i: index, %step: index) -> index {
  %half = affine.apply affine_map<(i) -> (i / 2)>(%i)
  return %half : index
}""",
}


@widget(
    text=Text(EXAMPLES, label="IR"),
    assume=Text({"nothing": "", "step > 0": "step > 0"}),
    uplift_while=Tick(True),
    fold_min=Tick(True),
    simplify=Tick(False),
    raise_affine=Tick(False),
)
def workbench(text: str, assume: str, **ticked: bool) -> list[object]:
    if not text.strip():
        return ["Paste a program, a map or an expression into the IR box, then click outside it."]
    subject = parse(text, "IR")
    chosen = [name for name in PASSES if ticked[name]]
    skipped = [] if isinstance(subject, Module) else [n for n in chosen if n != "simplify"]
    notes = [f"Skipped, since this is not a program: {', '.join(skipped)}."] if skipped else []
    result = _run(text, assume, tuple(name for name in chosen if name not in skipped))
    if result.program == result.original:
        return [*notes, result]
    return [*notes, _verdict(text, str(result.program), assume), result]


@lru_cache(maxsize=256)  # The book draws every setting, and skipped passes make many alike.
def _run(text: str, assume: str, names: tuple[str, ...]) -> Result[Any]:
    """The passes one after another, as one result."""
    subject = parse(text, "IR")
    if not names:
        return Result(subject, subject)
    if isinstance(subject, Module):
        conditions_for(subject, assume)  # Raises on a misspelt name, which `in_turn` would drop.
    with one_job():
        results = list(in_turn([PASSES[name] for name in names], subject, assume))
    return Result(
        subject,
        results[-1].program,
        tuple(step for each in results for step in each.steps),
        tuple(refusal for each in results for refusal in each.declined),
        results[0].assumed,
        tuple({limit: None for each in results for limit in each.limits}),
    )


@lru_cache(maxsize=256)  # Checking a loop is slow, and many settings give the same program.
def _verdict(before: str, after: str, assume: str) -> View:
    try:
        return show(check(before, after, assume=assume))
    except Error as error:  # The diff is still worth seeing.
        return panel("unsure", "No verdict", preformatted(error.message))
