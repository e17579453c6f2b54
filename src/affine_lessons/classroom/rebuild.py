"""Make a notebook afresh, from the handout's cells and the student's own.

A task's checks see what Run All would show them: the student's cells above them, in order. Only
when an answer is not there is it looked for elsewhere. Every guess leaves a note.
"""

from __future__ import annotations

import ast
import builtins
import re
import textwrap
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from affine_lessons.classroom.cells import Cell, mended, squeezed
from affine_lessons.expr import Error

ANOTHER_SET = "it holds none of this set's tasks"
_HIDDEN = re.compile(r"^.*BEGIN (HIDDEN TESTS|MARK SCHEME)(?s:.*?)END \1.*$", re.MULTILINE)


@dataclass(frozen=True)
class Printed:
    """A cell of the handout, hidden tests included, with nbgrader's metadata for it."""

    is_code: bool
    source: str
    marks: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.marks["grade_id"])

    @property
    def is_answer(self) -> bool:
        return bool(self.marks.get("solution"))

    @cached_property
    def texts(self) -> set[str]:
        return {squeezed(self.source), squeezed(visible(self.source))} - {""}

    @cached_property
    def blanks(self) -> dict[str, str]:
        return Cell(True, self.source).defines if self.is_code and self.is_answer else {}

    def has_all_of(self, cell: Cell) -> bool:
        """Has the student added nothing? A piece of a read-only cell that was split counts too."""
        text = squeezed(cell.source)
        return text in self.texts if self.is_answer else any(text in own for own in self.texts)

    def answered_by(self, cell: Cell) -> set[str]:
        """The names asked for here that the cell defines, other than as the handout does."""
        found = cell.defines if cell.is_code else {}
        return {name for name, blank in self.blanks.items() if found.get(name, blank) != blank}


def visible(source: str) -> str:
    return _HIDDEN.sub("", source)


def rebuild(handout: list[Printed], cells: list[Cell]) -> NotebookNode:
    """The notebook to grade. Its `metadata.affine_lessons.notes` lists the guesses."""
    work = _Rebuilding(handout, cells)
    for at, printed in enumerate(handout):
        if printed.is_answer:
            (work.settle_code if printed.is_code else work.settle_text)(at, printed)
    notebook: NotebookNode = new_notebook(cells=work.cells())
    notebook.metadata.affine_lessons = from_dict(
        {"notes": list(dict.fromkeys(work.notes)), "answers": len(work.answers)}
    )
    return notebook


class _Rebuilding:
    def __init__(self, handout: list[Printed], cells: list[Cell]) -> None:
        self.handout, self.notes = handout, list[str]()
        # The student's cells that follow each of the handout's. Those at -1 come before them all.
        self.after: dict[int, list[Cell]] = {at: [] for at in range(-1, len(handout))}
        self.answers: dict[int, Cell] = {}
        self.place = {printed.name: at for at, printed in enumerate(handout)}
        self._sort([self._labelled(cell) for cell in cells])

    def _labelled(self, cell: Cell) -> Cell:
        """A cell is what its text shows it to be, or failing that, what its metadata says."""
        same = [printed.name for printed in self.handout if squeezed(cell.source) in printed.texts]
        name = same[0] if same and cell.claims not in same else cell.claims
        if name not in self.place:
            return replace(cell, claims="")
        printed = self.handout[self.place[name]]
        is_code = printed.is_code if printed.is_answer else cell.is_code
        return replace(cell, is_code=is_code, claims=name)

    def _sort(self, cells: list[Cell]) -> None:
        codes = [printed for printed in self.handout if printed.is_code and printed.is_answer]
        if codes and not any(c.claims == p.name or p.answered_by(c) for c in cells for p in codes):
            raise Error(ANOTHER_SET)
        if len(whole := mended(cells)) < len(cells):
            self.notes.append("joined the pieces of a split cell")
        at, changed, reworded = -1, [], []
        for cell in whole:
            if cell.claims:
                printed = self.handout[self.place[cell.claims]]
                if not printed.is_answer or self.place[cell.claims] > at:
                    at = self.place[cell.claims]
                if printed.has_all_of(cell):
                    continue
                if cell.is_intact and not printed.is_answer:
                    reworded.append(printed.name)  # By the teacher, after it was handed out.
                    continue
                if not printed.is_answer:
                    changed.append(printed.name)
            self.after[at].append(cell)
        if 2 * len(changed + reworded) > sum(not each.is_answer for each in self.handout):
            self.notes.append("its tasks are not this course's: is it another course's handout?")
        elif changed:
            self.notes.append(f"put back what was changed in {', '.join(dict.fromkeys(changed))}")

    def settle_code(self, at: int, printed: Printed) -> None:
        """Gather at `at` the cells that make up one answer."""
        home = self._take_home(at)
        elsewhere = [cell for cells in self.after.values() for cell in cells if cell.is_code]
        answered = {name for cell in home for name in printed.answered_by(cell)}
        for cell in reversed(elsewhere):
            if fresh := printed.answered_by(cell) - answered:
                self.notes.append(f"{printed.name}: took the answer from a cell out of place")
                home.insert(0 if answered & printed.answered_by(cell) else len(home), cell)
                answered |= fresh
        for name in answered:
            versions = {c.defines[name] for c in home + elsewhere if name in printed.answered_by(c)}
            if len(versions) > 1:
                guess = "is answered twice; took the last above the checks"
                self.notes.append(f"{printed.name}: {name} {guess}")
        own = [cell for cell in home if printed.answered_by(cell) or cell.claims == printed.name]
        if own and not any(cell.claims == printed.name for cell in own):
            self.notes.append("found answers by the names that they define")
        if own:
            self.answers[at] = own[-1]
        self.after[at] = self._with_helpers(home, at)

    def _take_home(self, at: int) -> list[Cell]:
        """The student's cells from the task's last given cell down to its checks."""
        home = self.after[at]
        if at == 0 or not self.handout[at - 1].is_answer:
            home, self.after[at - 1] = self.after[at - 1] + home, []
        self.after[at] = []
        # Of equal copies, the last is the one that counts.
        return list({squeezed(cell.source): cell for cell in reversed(home)}.values())[::-1]

    def _with_helpers(self, home: list[Cell], at: int) -> list[Cell]:
        """Bring up a helper that is defined only further down, where it was run out of order."""
        earlier = [cell for place in range(-1, at) for cell in self.after[place]]
        earlier += [Cell(True, each.source) for each in self.handout[:at] if each.is_code]
        later = [cell for place in range(at + 1, len(self.handout)) for cell in self.after[place]]
        while True:
            known = {name for cell in earlier + home if cell.is_code for name in cell.defines}
            used = {name for cell in home if cell.is_code for name in cell.uses}
            lacking = used - known - vars(builtins).keys()
            helper = next((c for c in later if c.is_code and lacking & c.defines.keys()), None)
            if helper is None:
                return home
            self.notes.append(f"{self.handout[at].name}: used a helper from further down")
            home = [helper, *home]

    def settle_text(self, at: int, printed: Printed) -> None:
        """A written answer is all the prose at its place, and any cell that claims to be it."""
        home = self._take_home(at)
        strays = [c for cells in self.after.values() for c in cells if c.claims == printed.name]
        pieces = [cell for cell in home + strays if not cell.is_code]
        self.after[at] = [cell for cell in home if cell.is_code]
        if pieces:
            texts = dict.fromkeys(cell.source for cell in pieces)
            self.answers[at] = Cell(False, "\n\n".join(texts))
            self.after[at].append(self.answers[at])
            if [cell.claims for cell in pieces] != [printed.name]:
                self.notes.append(f"{printed.name}: took all the prose at its place")
        elif typed := self._typed_near(at):
            texts = dict.fromkeys(textwrap.indent(cell.source, "    ") for cell in typed)
            self.answers[at] = Cell(False, "\n\n".join(texts))
            self.after[at] = [*(c for c in self.after[at] if c not in typed), self.answers[at]]
            self.notes.append(f"{printed.name}: found it in a code cell, or out of place")

    def _typed_near(self, at: int) -> list[Cell]:
        """Any code at a written answer's place. Failing that, prose up to the next answer's."""
        places = [place for place, each in enumerate(self.handout) if each.is_answer]
        first = max((place + 1 for place in places if place < at), default=-1)
        end = min((place - 1 for place in places if place > at), default=len(self.handout))
        near = [c for place in range(first, end) for c in self.after[place] if _is_prose(c)]
        here = [c for c in self.after[at] if not any(p.answered_by(c) for p in self.handout)]
        return here or near

    def cells(self) -> list[NotebookNode]:
        made = [_node(cell, "scratch", "") for cell in self.after[-1]]
        for at, printed in enumerate(self.handout):
            task = task_of(self.handout, at)
            if at not in self.answers:
                kind = "check" if printed.marks.get("grade") else "given"
                cell = Cell(printed.is_code, printed.source)
                made.append(_node(cell, "answer" if printed.is_answer else kind, task, printed))
            kind = "answer" if printed.is_answer else "scratch"
            for cell in self.after[at]:
                is_it = cell is self.answers.get(at)
                made.append(_node(cell, kind, task, printed if is_it else None))
        for number, node in enumerate(made):
            node.id = f"cell-{number}"
        return made


def _is_prose(cell: Cell) -> bool:
    """In a code cell: what is not Python, or is only comments and strings."""
    if not cell.is_code or cell.tree is None:
        return True
    values = [getattr(statement, "value", None) for statement in cell.tree.body]
    return all(isinstance(each, ast.Constant) and isinstance(each.value, str) for each in values)


def task_of(handout: list[Printed], at: int) -> str:
    """A task is named for its answer cell. Its checks follow that, and the rest lead up to it."""
    before = [each.name for each in handout[: at + 1] if each.is_answer]
    after = [each.name for each in handout[at:] if each.is_answer]
    marks = handout[at].marks
    if marks.get("task"):
        return handout[at].name
    if marks.get("grade"):
        return before[-1] if before else handout[at].name
    return after[0] if after else ""


def _node(cell: Cell, kind: str, task: str, printed: Printed | None = None) -> NotebookNode:
    metadata: dict[str, Any] = {"affine_lessons": {"kind": kind, "task": task}}
    source = cell.source
    if printed:
        metadata["nbgrader"] = printed.marks
    if not cell.is_code and not (printed and source == printed.source):
        # The formgrader would run a <script>. After a word joiner, `<` begins no tag.
        source = re.sub(r"<(?=[A-Za-z/!?])", "<\u2060", source)
    make: Any = new_code_cell if cell.is_code else new_markdown_cell
    node: NotebookNode = make(source, metadata=from_dict(metadata))
    return node
