"""Which of a student's cells are taken for the answer, and what is said about it."""

import json

import pytest

from affine_lessons.classroom import cells
from affine_lessons.classroom.cells import Cell
from affine_lessons.classroom.rebuild import Printed, rebuild
from affine_lessons.expr.errors import Error

CHECK = "check(f, x)"
HANDOUT = [
    Printed(False, "## Task 1", {"grade_id": "task", "locked": True}),
    Printed(True, "x = ...\ndef f(n):\n    return ...", {"grade_id": "one", "solution": True}),
    Printed(True, CHECK, {"grade_id": "one-check", "grade": True}),
    Printed(False, "## Task 2", {"grade_id": "task-2", "locked": True}),
    Printed(True, "%%proof p\nclaim a == a", {"grade_id": "two", "solution": True}),
    Printed(False, "## Task 3", {"grade_id": "task-3", "locked": True}),
    Printed(False, "Write here.", {"grade_id": "review", "solution": True, "grade": True}),
]
TASK, BLANK, CHECKS, TASK_2, PROOF, TASK_3, STUB = (
    Cell(each.is_code, each.source, each.name) for each in HANDOUT
)
F, G = "def f(n):\n    return n", "def f(n):\n    return g(n)"


def code(source, claims=""):
    return Cell(True, source, claims)


def taken(task, *students):
    notebook = rebuild(HANDOUT, list(students))
    names = [c.metadata.nbgrader.grade_id for c in notebook.cells if "nbgrader" in c.metadata]
    assert names == [each.name for each in HANDOUT]
    wanted = {"kind": "answer", "task": task}
    sources = [cell.source for cell in notebook.cells if cell.metadata.affine_lessons == wanted]
    return sources, "; ".join(notebook.metadata.affine_lessons.notes)


@pytest.mark.parametrize(
    ("students", "sources", "note"),
    [
        ([TASK, code(F, "one"), CHECKS], [F], ""),
        ([TASK, code(F, "one"), code(F, "one"), CHECKS], [F], ""),
        ([TASK, code(F, "one"), BLANK, CHECKS], [F], ""),
        ([TASK, code(F, "one"), code(BLANK.source), CHECKS], [F], ""),
        ([TASK, code("x = 1", "one"), code(F, "one"), CHECKS], ["x = 1", F], ""),
        ([TASK, code("x = 1", "one"), code("x = 2"), CHECKS], ["x = 1", "x = 2"], "twice"),
        ([TASK, code("x = 1", "one"), CHECKS, code("x = 2")], ["x = 1"], "twice"),
        ([TASK, BLANK, CHECKS, TASK_2, PROOF, code(F)], [F], "out of place"),
        ([code(F), TASK, BLANK, CHECKS], [F], "out of place"),
        ([TASK, code("def f(n):", "one"), code("    return n"), CHECKS], [F], "split"),
        ([TASK, code("x = (1,", "one"), code("2,"), code("3)")], ["x = (1,\n2,\n3)"], "split"),
        ([TASK, code(G, "one"), CHECKS, code("g = abs")], ["g = abs", G], "helper"),
        ([TASK, Cell(False, F, "one"), CHECKS], [F], ""),
        ([TASK, BLANK, code(f"{F}\n{CHECK}", "one-check")], [f"{F}\n{CHECK}"], "put back"),
        ([code(F)], [F], "by the names"),
    ],
)
def test_the_answer_is_found(students, sources, note):
    found, notes = taken("one", *students)
    assert found == sources
    assert note in notes and bool(note) == bool(notes)


@pytest.mark.parametrize("rest", ["1. a == a  by algebra", "let q, r = divide(a, 2)"])
def test_a_split_proof_is_joined(rest):
    found, _ = taken("two", TASK_2, PROOF, code(rest), code("print(p)"))
    assert found == [f"{PROOF.source}\n{rest}", "print(p)"]


def test_a_review_is_all_the_prose_at_its_place_and_holds_no_tag():
    prose = [Cell(False, "If i<n, no."), Cell(False, "<script>")]
    (found,), notes = taken("review", BLANK, TASK_3, STUB, *prose)
    assert found.replace("\u2060", "") == "If i<n, no.\n\n<script>" and "<s" not in found
    assert "all the prose" in notes


@pytest.mark.parametrize(
    "text", ["It fails if a*b is 0.", "# It fails.", '"""It fails."""', "review = 'It fails.'"]
)
def test_a_review_in_a_code_cell_is_found(text):
    for students in ([STUB, code(text)], [code(text)], [code(text), STUB]):
        (found,), notes = taken("review", BLANK, TASK_3, *students)
        assert found.strip() == text and "in a code cell" in notes


def test_a_review_below_the_last_cell_is_found_and_scratch_code_is_not():
    handout = [*HANDOUT, Printed(False, "## The end", {"grade_id": "end", "locked": True})]
    students = [BLANK, TASK_3, STUB, Cell(False, "## The end", "end"), code("print(1)")]
    assert rebuild(handout, students).metadata.affine_lessons.notes == []
    notebook = rebuild(handout, [*students, Cell(False, "It fails.")])
    assert notebook.cells[len(HANDOUT) - 1].source.strip() == "It fails."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_notebook_is_read_however_it_was_saved(encoding):
    cell = {"cell_type": "code", "source": ["é = 1\r\n", "b = 2"], "metadata": {"nbgrader": None}}
    content = json.dumps({"cells": [cell]}, ensure_ascii=False).encode(encoding)
    assert cells.read(content) == [code("é = 1\nb = 2")]


def test_a_comment_above_the_magic_does_not_cost_a_proof():
    cell = {"cell_type": "code", "source": "# Mine\n\n%%proof p\nclaim a == a"}
    content = json.dumps({"cells": [cell]}).encode()
    assert cells.read(content) == [code("%%proof p\n# Mine\nclaim a == a")]


@pytest.mark.parametrize(
    "content", [b"", b"\xff", b"[]", b"{}", b'{"cells": [3]}', b'{"cells": 1}', b"[" * 10**5]
)
def test_what_is_no_notebook_is_refused(content):
    with pytest.raises(Error, match="not a notebook"):
        cells.read(content)
