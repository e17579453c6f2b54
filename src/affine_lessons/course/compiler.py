"""The reader's own compiler: a plain Python file, to which each lesson adds a patch."""

from __future__ import annotations

import ast
import re
import symtable
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from affine_lessons.course.exercise import Exercise
from affine_lessons.course.files import keep_copy, write_whole
from affine_lessons.expr import Error
from affine_lessons.views.view import View, prose

FILE = Path("my_compiler.py")  # Beside the notebook.
HEADING = f'''"""My compiler. To run it on a file of MLIR:

affine-lessons opt --load {FILE} FILE.mlir
"""
'''
_USE = re.compile(r"(?P<name>\w+) = exercises\.(?P<exercise>\w+)\.use\(\)")


@dataclass(frozen=True)
class Definition:
    """A statement at the top level of a cell or of the file."""

    text: str
    defines: frozenset[str] = field(compare=False)
    uses: frozenset[str] = field(compare=False)


def add(*patches: object) -> View:
    """Save patterns, rules or exercises' right answers, with all that their code uses."""
    for each in patches:
        if isinstance(each, Exercise) and each.status != "right":
            return prose(f"Once your `{each.name}` is right, this cell adds it to `{FILE}`.")
    notebook = InteractiveShell.instance().user_ns
    names = [_name_of(each, notebook) for each in patches]
    new = old = FILE.read_text(encoding="utf-8-sig") if FILE.exists() else HEADING
    for name in names:
        new = _with(new, name, _needed_for([name], list(_in_cells(notebook))))
    subject = " and ".join(f"`{name}`" for name in names) + (" are" if names[1:] else " is")
    if new == old:
        return prose(f"{subject} in `{FILE}`.")
    kept = keep_copy(FILE, FILE.read_bytes()) if FILE.exists() else None
    write_whole(FILE.resolve(), new.encode(), like=kept)
    copy = f" The file as it was before is `{kept}`." if kept else ""
    return prose(f"{subject} now in `{FILE}`.{copy}")


def _name_of(patch: object, notebook: dict[str, Any]) -> str:
    wanted = patch.answer if isinstance(patch, Exercise) else patch
    names = [name for name, value in notebook.items() if value is wanted and name[0] != "_"]
    if not names:
        raise Error("give the patch a name in a cell of its own, and run that cell first")
    return patch.name if isinstance(patch, Exercise) and patch.name in names else names[0]


def _with(text: str, name: str, wanted: list[Definition]) -> str:
    """The file, with `wanted` in place of all that only the old `name` needed."""
    try:
        present = list(_definitions(text))
    except SyntaxError as error:
        raise Error(f"{FILE}, line {error.lineno}: {error.msg}; mend that first") from None
    outdated = _needed_for([name], present)
    if set(outdated) == set(wanted):
        return text
    others = [each for each in present if each not in outdated]
    others += _needed_for({used for each in others for used in each.uses}, present)
    added = [each for each in wanted if each not in others]
    taken = {each for other in others for each in other.defines}
    if clashes := sorted(each for new in added for each in new.defines & taken):
        raise Error(f"another patch in {FILE} uses the name {clashes[0]}; rename this one's")
    for each in set(outdated).difference(others):
        text = f"{text.rstrip()}\n".replace(f"\n{each.text}\n", "\n", 1)
    return "\n\n\n".join([text.rstrip(), *(each.text for each in added)]) + "\n"


def _needed_for(names: Iterable[str], definitions: list[Definition]) -> list[Definition]:
    """The last definition of each name, after those of the names that it uses."""
    last = {name: each for each in definitions for name in each.defines}

    def visit(wanted: Iterable[str]) -> Iterator[Definition]:
        for name in sorted(wanted):
            if found := last.pop(name, None):
                yield from visit(found.uses)
                yield found

    return list(dict.fromkeys(visit(names)))


def _in_cells(notebook: dict[str, Any]) -> Iterator[Definition]:
    """A line that calls `use` stands for the reader's own answer above it, or else for ours."""
    for cell in notebook["In"]:
        with suppress(SyntaxError):  # That cell did not run.
            for each in list(_definitions(cell)):
                if not (use := _USE.fullmatch(each.text)):
                    yield each
                    continue
                exercise = getattr(notebook["exercises"], use["exercise"])
                if exercise.status != "right":
                    yield from _definitions(exercise.source)
                if use["name"] != exercise.name:
                    yield from _definitions(f"{use['name']} = {exercise.name}")


def _definitions(source: str) -> Iterator[Definition]:
    lines = source.split("\n")
    for node in ast.parse(source).body:
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
        text = "\n".join(lines[first - 1 : node.end_lineno])
        table = symtable.symtable(text, str(FILE), "exec")
        defines = [s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()]
        yield Definition(text, frozenset(defines), frozenset(_globals_read(table)))


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global())
    for inner in table.get_children():
        yield from _globals_read(inner)
