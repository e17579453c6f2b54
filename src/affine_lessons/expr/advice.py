"""Recognises what goes wrong when IR is pasted or typed from habit, and names the mend."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Iterable

from affine_lessons.expr.errors import Error, Place, Source
from affine_lessons.expr.trees import RECENT

# Strings and comments may hold anything, so they are matched first and passed over.
_FOREIGN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//[^\n]*|([^\t\n\r -~])')
_PLAIN = bytes([*b"\t\n\r", *range(ord(" "), ord("~") + 1)])
_LOOK_ALIKES = {
    "\u2212\u2010\u2011\u2012\u2013\u2014": "an ASCII minus '-'",
    "\u201c\u201d": "a straight quote '\"'",
    "\u2192": "'->'",
    "\u2265": "'>='",
    "\u2264": "'<='",
    "\u00d7": "'*', or 'x' in a type",
}
_COLOURED = "found a terminal's colour code; copy the text again with colours turned off"
_COLOUR_CODE = re.compile(r"\[\d+(;\d+)*m")  # What is left where the escape itself was lost.
# In these dialects, only `realloc` is a letter away from an op that we know. In math, many are.
_FAR_APART = ("affine", "arith", "func", "memref", "scf")
_LONGEST_WORD = 20  # Of an op that could be a slip for one of ours.
SPLIT_INPUT = "if each part between '// -----' stands alone, use --split-input-file"


def reject_foreign_characters(source: Source, start: int, stop: int) -> None:
    if not source.text[start:stop].encode(errors="surrogatepass").translate(None, _PLAIN):
        return  # Nothing is left once plain ASCII is deleted. That is much quicker than a search.
    for match in _FOREIGN.finditer(source.text, start, stop):
        if match[1]:
            raise Error(_on_character(match[1]), Place(source, match.start()))


def _on_character(letter: str) -> str:
    if letter in "\x1b\x9b\u241b":
        return _COLOURED
    name = unicodedata.name(letter, "control character").lower()
    mends = [plain for group, plain in _LOOK_ALIKES.items() if letter in group]
    if unicodedata.category(letter) == "Zs":
        mends = ["an ordinary space"]
    found = f"found a {name} (U+{ord(letter):04X})"
    if mends:
        return f"{found}, as in text copied from a web page; replace it with {mends[0]}"
    return f"{found}; outside strings and comments MLIR is plain ASCII, so remove or replace it"


def on_line(place: Place) -> str | None:
    """A cause that explains any error on its line."""
    return _COLOURED if _COLOUR_CODE.search(place.excerpt()) else None


def on_token(token: str, place: Place) -> str | None:
    """Advice on a token that cannot stand where it does."""
    line_so_far = place.source.text[place.offset - place.column + 1 : place.offset]
    if token in ("+", "-") and not line_so_far.strip():
        return (
            f"this line starts with '{token}', as in a diff; "
            "delete the lines marked '-' and remove the leading '+' from the others"
        )
    if token == "`":
        return "found '`', as in a Markdown code fence; remove the fence and keep what is inside"
    if token == '"':
        return "this string has no closing quote on its line"
    return None


def on_unknown_op(name: str, known: Iterable[str]) -> str | None:
    """Advice on a name that is one slip of the finger from a known op of the same dialect."""
    dialect, _, word = name.partition(".")
    if dialect not in _FAR_APART or len(word) > _LONGEST_WORD or name == "memref.realloc":
        return None
    ours = [op.partition(".")[2] for op in known if op.startswith(f"{dialect}.")]
    near = [f"{dialect}.{op}" for op in ours if _less_a_letter(op) & _less_a_letter(word)]
    if not near:
        return None
    import difflib

    return f"there is no op {name}; did you mean {difflib.get_close_matches(name, near, 1, 0)[0]}?"


@functools.lru_cache(RECENT)
def _less_a_letter(word: str) -> set[str]:
    """Two words share one of these if a letter was added, dropped, changed or moved."""
    return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}


def on_operator(token: str) -> str | None:
    """Advice on something that stands where an affine expression could have an operator."""
    if token == "/":
        return "affine maps have no '/'; write floordiv or ceildiv"
    if token == "//":
        return "'//' starts a comment in MLIR; to divide, write floordiv"
    if token.startswith("%"):
        return "affine maps have no '%' operator; write mod"
    if token.startswith("^") or token == "**":
        return "affine maps have no powers; write the product out with '*'"
    return None
