"""Read a student's notebook, however it was saved, and find what each cell defines and uses."""

from __future__ import annotations

import ast
import hashlib
import json
import re
import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, cast

from IPython.core.inputtransformer2 import TransformerManager

from affine_lessons.expr import Error

MOST_CELLS = 500
MOST_PIECES = 6  # Into which one cell may have been split.
_IPYTHON = cast(Any, TransformerManager)()
_NAMING_MAGIC = re.compile(r"\s*%%(?:mlir|proof)[ \t]+(\w+)")
_LATE_MAGIC = re.compile(r"\A((?:\s*#.*\n)+)\s*(%%proof .*\n)")  # IPython wants it in line 1.


@dataclass(frozen=True)
class Cell:
    """A student's cell. `claims` is the handout's cell that its metadata says it is, if any."""

    is_code: bool
    source: str
    claims: str = ""
    is_intact: bool = field(default=False, compare=False)  # Read-only, and as it was handed out.

    @cached_property
    def tree(self) -> ast.Module | None:
        """None if the cell is not Python by itself, like the second half of a function."""
        return _parsed(self.source)

    @cached_property
    def defines(self) -> dict[str, str]:
        """Each name that the cell binds, with the last statement that does, less its layout."""
        if magic := _NAMING_MAGIC.match(self.source):
            return {magic[1]: squeezed(self.source)}
        if self.tree is None:
            found = re.findall(r"^\s*(?:def +(\w+)|(\w+) *=[^=])", self.source, re.MULTILINE)
            return {"".join(names): squeezed(self.source) for names in found}
        return {name: _shape(each) for each in self.tree.body for name in _bound(each)}

    @cached_property
    def uses(self) -> set[str]:
        """The names that it reads and binds nowhere, not even inside a function."""
        nodes = list(ast.walk(self.tree)) if self.tree else []
        names = [node for node in nodes if isinstance(node, ast.Name)]
        own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        own |= {node.name for node in nodes if isinstance(node, ast.MatchAs) and node.name}
        return {node.id for node in names} - own


def squeezed(text: str) -> str:
    return " ".join(text.split())


def read(content: bytes) -> list[Cell]:
    """The cells that hold anything. Outputs, attachments and other metadata are never used."""
    try:
        found = json.loads(content)["cells"]
        cells = [_cell(each) for each in found]
    except (ValueError, RecursionError, OverflowError):
        raise Error("it is not a notebook, or it is damaged") from None
    except (LookupError, TypeError, AttributeError):
        raise Error("it is JSON, but not a notebook") from None
    cells = [cell for cell in cells if cell.source.strip()]
    if len(cells) > MOST_CELLS:
        raise Error(f"it has more than {MOST_CELLS} cells")
    return cells


def marks_of(cell: dict[str, Any]) -> dict[str, Any]:
    """nbgrader's metadata for a cell. A student's file may have anything in its place."""
    metadata = cell.get("metadata")
    marks = metadata.get("nbgrader") if isinstance(metadata, dict) else None
    return marks if isinstance(marks, dict) else {}


def mended(cells: list[Cell]) -> list[Cell]:
    """Join the pieces of a cell that was split inside a statement, a string or a proof."""
    whole: list[Cell] = []
    for cell in cells:
        whole.append(cell)
        if not cell.is_code or (cell.tree and not (whole[1:] and _lacks_its_end(whole[-2]))):
            continue
        for count in range(2, min(MOST_PIECES, len(whole)) + 1):
            if joined := _joined(whole[-count:]):
                whole[-count:] = [joined]
                break
    return whole


@lru_cache(maxsize=1024)  # Most cells are the same in every hand-in.
def _parsed(source: str) -> ast.Module | None:
    if re.match(r"\n*[ \t]+[^\s#]", source):  # IPython would take the indent away.
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(str(_IPYTHON.transform_cell(source)))
    except (SyntaxError, ValueError, RuntimeError, MemoryError):
        return None


def _lacks_its_end(cell: Cell) -> bool:
    return cell.is_code and cell.tree is None


def _joined(pieces: list[Cell]) -> Cell | None:
    first, claims = pieces[0], {piece.claims for piece in pieces} - {""}
    if len(claims) > 1 or not all(piece.is_code for piece in pieces):
        return None
    if first.source.lstrip().startswith("%%"):  # Anything at all would parse as part of it.
        rest = "\n".join(piece.source for piece in pieces[1:])
        if not re.match(r"\s*(\d+\.|let |claim |given |cases? |suppose |func|[%}]\w* )", rest):
            return None
    for glue in ("\n", ""):
        source = glue.join(piece.source for piece in pieces)
        if (joined := replace(first, source=source, claims=min(claims, default=""))).tree:
            return joined
    return None


def _cell(found: dict[str, Any]) -> Cell:
    claims = marks_of(found).get("grade_id") or found.get("id")
    source = "".join(found.get("source") or "").replace("\r\n", "\n")
    source = source.encode(errors="replace").decode()  # JSON can spell half a character.
    source = _LATE_MAGIC.sub(r"\2\1", source)
    marks, kind = marks_of(found), found.get("cell_type")
    points = float(marks["points"]) if isinstance(marks.get("points"), int | float) else ""
    is_graded = bool(marks.get("grade"))
    # What nbgrader sums for a read-only cell: its text and type, then grade, solution and locked.
    summed = f"{source}{kind}{is_graded}FalseTrue{claims}{points if is_graded else ''}"
    is_intact = hashlib.md5(summed.encode(errors="replace")).hexdigest() == marks.get("checksum")
    return Cell(kind == "code", source, str(claims or ""), is_intact)


def _shape(statement: ast.stmt) -> str:
    """The same for two statements that differ only in layout and comments."""
    try:
        return ast.dump(statement)
    except (RecursionError, ValueError):
        return str(id(statement))


def _bound(statement: ast.AST) -> list[str]:
    """The names that a statement binds at the top level."""
    names, waiting = [], [statement]
    while waiting:
        match node := waiting.pop():
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.append(name)
            case ast.Name(id=name, ctx=ast.Store()):
                names.append(name)
            case ast.alias():
                names.append((node.asname or node.name).partition(".")[0])
            case ast.comprehension() | ast.Lambda():
                pass
            case _:
                waiting.extend(ast.iter_child_nodes(node))
    return names
