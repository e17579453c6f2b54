"""Lesson 5's listing in which each index value is marked as a dim, a symbol or neither."""

from __future__ import annotations

import re
from collections import defaultdict
from html import escape

from affine_lessons.expr import Error
from affine_lessons.mlir import Module, Op, Role, Roles, Value, parse, types, verify
from affine_lessons.passes import raise_affine
from affine_lessons.views import Text, Tick, stack, table, widget
from affine_lessons.views.marks import COLOURS
from affine_lessons.views.view import View

# A sign, a colour and an outline for each role, so that any one of the three is enough.
_STYLES = {
    Role.DIM: ("●", COLOURS["blue"], "solid", 9),
    Role.SYMBOL: ("▲", COLOURS["green"], "solid", 0),
    Role.NEITHER: ("✗", COLOURS["red"], "dashed", 0),
    Role.UNKNOWN: ("?", COLOURS["grey"], "dotted", 0),
}
_NAME = re.compile(r"(%[\w$.\-]+(?:#\d+)?)")

EXAMPLES = {
    "a triangle": """\
func.func @triangle(%n: index, %x: f32, %A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %next = arith.addi %i, %c1 : index
    scf.for %j = %next to %n step %c1 {
      memref.store %x, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}""",
    "rows of a flat array": """\
func.func @flat(%n: index, %x: f32, %A: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %width = arith.addi %n, %c1 : index
    %start = arith.muli %i, %width : index
    memref.store %x, %A[%start] : memref<?xf32>
  }
  return
}""",
    "squares": """\
func.func @squares(%n: index, %x: f32, %A: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %square = arith.muli %i, %i : index
    memref.store %x, %A[%square] : memref<?xf32>
  }
  return
}""",
    "a lookup table": """\
func.func @scatter(%n: index, %x: f32, %T: memref<?xindex>, %A: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %place = memref.load %T[%i] : memref<?xindex>
    memref.store %x, %A[%place] : memref<?xf32>
  }
  return
}""",
    "a carried position": """\
func.func @spread(%n: index, %x: f32, %A: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%at = %c0) -> (index) {
    memref.store %x, %A[%at] : memref<?xf32>
    %moved = arith.addi %at, %i : index
    scf.yield %moved : index
  }
  return %end : index
}""",
}


def roles(program: Module) -> View:
    """The program with each index value marked, and under it the reason for each mark."""
    text = str(program)
    # Reading the printed text back gives each op the line that it has in the listing.
    printed = _read(text)
    found = verify(printed)
    defined = [value for op in printed.walk() for value in _defined_by(op) if _is_index(value)]
    makers = {value: op for op in printed.walk() for value in op.results}
    groups = defaultdict(list)
    for value in defined:
        groups[found[value], _reason(value, makers.get(value), found)].append(f"`{value}`")
    rows = [
        [_mark(role.value, role), ", ".join(names), f"It {reason}."]
        for (role, reason), names in groups.items()
    ]
    return stack(_listing(text, printed, found), table(["role", "value", "why"], rows))


def _reason(value: Value, maker: Op | None, found: Roles) -> str:
    """Arithmetic inside a loop may be a symbol. When it is not, an operand is to blame."""
    if maker and maker.name.startswith("arith.") and found[value] is Role.NEITHER:
        for operand in maker.operands:
            if found[operand] is not Role.SYMBOL:
                return f"comes from {maker.name}, and its operand `{operand}` is no symbol"
    return found.reason(value)


@widget(text=Text(EXAMPLES, label="program"), raised=Tick(label="raise it"))
def explore_roles(text: str, raised: bool) -> list[object]:
    """The roles in a program, before or after raising, and the reason for what stays behind."""
    program = _read(text)
    if not raised:
        return [roles(program)]
    result = raise_affine(program)
    return [roles(result.program), *(result.declined or ["Nothing was declined."])]


def _read(text: str) -> Module:
    program = parse(text)
    if not isinstance(program, Module):
        raise Error("give a program with a func.func, not a map or an expression")
    return program


def _defined_by(op: Op) -> list[Value]:
    return [*op.results, *op.block_arguments]


def _is_index(value: Value) -> bool:
    return value.type == types.INDEX


def _listing(text: str, program: Module, found: Roles) -> View:
    on_line: dict[int, list[Value]] = defaultdict(list)
    for op in program.walk():
        if op.place:
            on_line[op.place.line] += [*op.operands, *_defined_by(op)]
    # Two loops may use one name for different values, so the nearest mention decides.
    known: dict[str, Value] = {}
    pieces = []
    for number, line in enumerate(text.splitlines(keepends=True), 1):
        known |= {value.name: value for value in on_line[number]}
        for piece in _NAME.split(line):
            is_marked = piece in known and _is_index(known[piece])
            pieces.append(_mark(piece, found[known[piece]]) if is_marked else _plain(piece))
    style = "margin:4px 0;padding:6px;line-height:1.9;white-space:pre-wrap;word-break:normal"
    html = "".join(piece.html for piece in pieces)
    return View(f'<pre style="{style}">{html}</pre>', "".join(piece.text for piece in pieces))


def _plain(text: str) -> View:
    return View(escape(text), text)


def _mark(text: str, role: Role) -> View:
    sign, colour, line, radius = _STYLES[role]
    style = (
        f"border:1px {line} {colour};border-radius:{radius}px;background-color:{colour}22;"
        "padding:1px 3px;white-space:nowrap"
    )
    badge = f'<span style="color:{colour}">{sign}</span>'
    html = f'<span style="{style}" title="{role.value}">{badge}{escape(text)}</span>'
    return View(html, sign + text)
