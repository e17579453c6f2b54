"""Carries along any op that we do not know, in its own syntax.

Such an op is a run of text with three kinds of hole: values that it uses, values that it defines
for its regions, and the regions, which are read like any other. The hard part is to see where the
op ends without knowing its grammar: it ends where the next one visibly starts.
"""

from __future__ import annotations

import re
from typing import Literal

from affine_lessons.expr import CLOSERS, STRING
from affine_lessons.mlir import types
from affine_lessons.mlir.dialects import affine, old_spelling
from affine_lessons.mlir.dialects.reader import Draft, Reader
from affine_lessons.mlir.dialects.syntax import KNOWN, Syntax
from affine_lessons.mlir.dialects.writer import Writer
from affine_lessons.mlir.ops import Op, Value

# Text, or the number of an operand or a region, or a value that the op's header defines.
TextOrHole = str | tuple[Literal["operand", "region"], int] | Value

_NAME = r"%[\w$.\-]+(?:\s*:\s*\d+)?"
_RESULTS = re.compile(rf"{_NAME}(?:\s*,\s*{_NAME})*+\s*=\s*(?:[A-Za-z_]|\")")
# In `%x = a.b` what follows is surely an op. In `%i = lower` it may be a part of this one.
_RESULTS_AND_OP = re.compile(rf"{_NAME}(?:\s*,\s*{_NAME})*+\s*=\s*(?:[A-Za-z_]\w*\.|\"|call\s*@)")
_GENERIC = re.compile(rf"{STRING}\s*\(")
_OP_NAME = re.compile(rf"[A-Za-z_]\w*\.|call|{_GENERIC.pattern}")
_ALIAS = re.compile(r"[#!][\w$.\-]+\s*=")


def _at_next_op(reader: Reader, name: str, previous: str) -> bool:
    """Does something else start here, in the op of this name? `previous` is the token before."""
    text, start, token = reader.text, reader.start, reader.token
    if previous in (",", ":", "->", "=") and token:
        return False
    if token in ("", "}", "{-#") or token in KNOWN:
        return True
    # The judge reads the text of these, so it must hold no other op. Their syntax names none.
    if name.startswith(("math.", "memref.")) and _OP_NAME.match(text, start):
        return True
    if "\n" not in reader.gap:
        return token == "return" or bool(_RESULTS_AND_OP.match(text, start))
    if token in ("+", "-") and text[start - 1] == "\n":
        return True  # A line of a diff. Reading it as an op will say so.
    if reader.at_word():
        return "." in token or old_spelling.is_short_name(token)
    if token[0] == "^":  # A block's label ends in a colon. A branch's target does not.
        after = reader.ahead()
        if after.token == "(":
            after.bracketed()
        return after.token == ":"
    return any(pattern.match(text, start) for pattern in (_RESULTS, _GENERIC, _ALIAS))


def _at_region(reader: Reader) -> bool:
    """A brace opens a region if an op or a block follows, and a dictionary otherwise."""
    inside = reader.ahead()
    if inside.at_value():
        return _RESULTS.match(reader.text, inside.start) is not None
    if inside.token[:1] not in ("^", '"') and not inside.at_word():
        return False
    after = inside.ahead().token
    if after == "}":  # `{name}` is a dictionary, but a word on a line of its own is an op.
        return "\n" in inside.gap
    return after not in ("=", ",")


class _Pieces:
    """Collects the text and the holes of one op."""

    def __init__(self, reader: Reader, op: Draft) -> None:
        self.reader, self.op = reader, op
        self.pieces: list[TextOrHole] = [op.name]
        self.operands: list[Value] = []
        self.text_start = reader.end
        # Names that are not in scope: a region's arguments if one follows, else early uses.
        self.strangers: dict[str, tuple[Value, int]] = {}
        self.defined: dict[str, Value] = {}

    def cut(self) -> None:
        """End the run of text, since a hole comes next."""
        reader = self.reader
        space = " " if reader.gap else ""
        has_text = reader.passed_end > self.text_start
        self.pieces.append((reader.since(self.text_start) if has_text else "") + space)

    def value(self) -> None:
        reader = self.reader
        self.cut()
        if self.op.name.startswith("affine."):
            affine.require_own_name(reader, self.operands)
        if reader.lookup(reader.token) or "#" in reader.token:
            self.pieces.append(("operand", len(self.operands)))
            self.operands.append(reader.use())
        else:
            fresh = (Value(reader.token, types.UNKNOWN), reader.start)
            self.pieces.append(self.strangers.setdefault(reader.advance(), fresh)[0])
        if re.match(r"#\d", reader.token):
            reader.fail("write the number of a result with no space before it, as in %r#1")
        self.text_start = reader.passed_end

    def region(self) -> None:
        reader = self.reader
        self.cut()
        self.defined.update({name: value for name, (value, _) in self.strangers.items()})
        self.strangers = {}
        reader.unknown_depth += 1
        has_label = reader.ahead().token[:1] == "^"
        region = reader.region(() if has_label else list(self.defined.values()))
        reader.unknown_depth -= 1
        self.pieces.append(("region", len(self.op.regions)))
        self.op.regions += (region,)
        self.text_start = reader.passed_end

    def finish(self) -> None:
        reader = self.reader
        if reader.passed_end > self.text_start:
            self.pieces.append(reader.since(self.text_start))
        # A declaration such as `llvm.func @f(%x: i32)` names arguments that no region receives.
        is_declaration = self.op.name.rpartition(".")[2] == "func"
        known, operands = iter(self.operands), list[Value]()
        for number, piece in enumerate(self.pieces):  # Operands are in the order of the text.
            if isinstance(piece, Value) and piece.name in self.strangers and not is_declaration:
                used = reader.awaited.setdefault(piece.name, self.strangers[piece.name])[0]
            elif isinstance(piece, tuple) and piece[0] == "operand":
                used = next(known)
            else:
                continue
            self.pieces[number] = ("operand", len(operands))
            operands.append(used)
        self.op.operands, self.op.attributes = tuple(operands), {"pieces": tuple(self.pieces)}


def read(reader: Reader, op: Draft) -> None:
    found = _Pieces(reader, op)
    previous = reader.advance()
    waiting: list[str] = []
    while waiting or not (_at_next_op(reader, op.name, previous) or reader.token == "loc"):
        previous = reader.token
        if reader.at_value():
            found.value()
        elif reader.token == "{" and _at_region(reader):
            found.region()
        else:
            _pass_token(reader, waiting)
    found.finish()


def _pass_token(reader: Reader, waiting: list[str]) -> None:
    """`waiting` has the closing brackets that are due. A `<` after a space may mean "less"."""
    token = reader.token
    if waiting and token == waiting[-1]:
        waiting.pop()
    elif token in CLOSERS and (token != "<" or not reader.gap or reader.ahead().token == "{"):
        waiting.append(CLOSERS[token])
    elif token in ("", ")", "]", "}", '"', "`"):
        reader.unexpected(f"'{waiting[-1]}'" if waiting else "the rest of this operation")
    reader.advance()


class Verbatim(Syntax):
    """Writes the op as it was read, with today's names and regions in its holes."""

    result_count, region_count = None, None

    def write(self, writer: Writer, op: Op) -> str:
        words = []
        header: set[Value] = set()
        for piece in op.attributes["pieces"]:
            match piece:
                case str():
                    words.append(piece)
                case Value():
                    words.append(writer.name(piece) if piece in header else writer.define(piece))
                    header.add(piece)
                case ("operand", number):
                    words.append(writer.name(op.operands[number]))
                case (_, number):
                    region = op.regions[number]
                    words.append(writer.region(region, labelled=bool(region[0].label)))
        return "".join(words)
