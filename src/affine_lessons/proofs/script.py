"""Reads a written proof into its statement and its lines. Nothing is checked here."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

from affine_lessons.expr import (
    OPPOSITES,
    Add,
    Error,
    Expr,
    Formulas,
    Mul,
    Place,
    Source,
    bare_variable,
    comparisons,
    nodes,
    operands,
    opposite,
    relate,
    substitute,
    variables,
)
from affine_lessons.proofs.lines import Line, Loop, Script, flat, resolve

DEEPEST_CASE = 40
_INFIX = r"(?:mod|floordiv|ceildiv|div|divides|and|or|by|from|using|then)\b"
_COMMENT = re.compile(r"^\s*(?://|```|%%)|(?<!\w)#|#(?!\d)")
# `//` divides, unless words follow it and the first of them is no name.
_REMARK = re.compile(rf"\s//\s*([^\W\d]\w+)\s+(?!{_INFIX})[^\W\d]", re.IGNORECASE)
# What may number a line: `1.`, `(2a)`, `2.1`, `a)`, or a bullet. `(2) * x` starts a formula.
_LABEL = re.compile(
    rf"""\s*(?:(?:step|line)\s+)?
    (?: (\d+(?:\.\d+)*[a-z]?)[.:)](?!\d)  |  [(\[](\d+[a-z]?)[)\]](?!\s*(?:[*+<>=%/]|-\s|{_INFIX}))
      | (\d+(?:\.\d+)+|\d+(?=\s+(?!{_INFIX})[^\W\d]))  |  ([a-z]\d*)[:)]\s  |  [*•] )""",
    re.VERBOSE | re.IGNORECASE,
)
# `by` may also be a name, as in `bx - by`. It starts the reason only if a word follows.
_REASON = re.compile(
    rf"(?:(?<![\s,(\[:\u2014-])[\s,(\[:\u2014-]*)?(?<![\w%])(?:by|from|using)\b[\s:(]*+(?!{_INFIX})\w",
    re.IGNORECASE,
)
_NAME = re.compile(r"[\s:]*([^\W\d][\w-]*)\s*[:.]?")
_FILLER = "so then hence thus therefore now also and we have get know finally proof ∴ ⇒ , :"
_ABSURD = ("contradiction", "false", "absurd", "impossible", "⊥")
_KEYWORDS = ("given", "claim", "let", "case", "suppose", "theorem", "contradiction")
_DIVIDE = re.compile(r"\bdiv(ide|mod)\s*\(", re.IGNORECASE)
_OPPOSITE = re.compile(r"(not|opposite|contrary|otherwise):?", re.IGNORECASE)
_CITE = re.compile(r"\d+(\.\d+)*[a-z]?\b|[a-zA-Z]\d*\b")
_LOOP = re.compile(r"loop\s+(?!mod\b|div\b)[^\W\d]\w*\s*:?=", re.IGNORECASE)
_PART = re.compile(
    r"\s*(?:at |on |for )?(?:the )?(?:(?P<start>start)|(?P<trip>each trip)|(?P<exit>exit|end))\s*:",
    re.IGNORECASE,
)
_NOISE = (
    "by from using use the theorem lemma rule of line lines and given givens let above previous"
)


def read_scripts(source: Source) -> list[Script]:
    """One script for each `theorem` in the text."""
    # Full-width signs, as East Asian keyboards type them, are read as plain ones.
    wide = {ord(c): chr(ord(c) - 0xFEE0) for c in set(source.text) if "\uff01" <= c <= "\uff5e"}
    reader = _Reader(source := Source(source.name, source.text.translate(wide)))
    for start, text in zip(source.line_starts, source.text.split("\n"), strict=True):
        comment = _COMMENT.search(text)
        code = text[: comment.start() if comment else None].rstrip()
        names = {var.name for var in reader.scripts[-1].names}
        if (remark := _REMARK.search(code)) and remark[1] not in names:
            before = code[: remark.start()]
            code = code if remark[1] in re.findall(r"\w+", before) else before.rstrip()
        if reader.scripts[-1].loop and (header := _PART.match(code)):
            reader.part, reader.open = header.lastgroup or "", []
            start, code = start + header.end(), code[header.end() :]
        if "..." in code or "…" in code:
            reader.scripts[-1].has_gap = True
        elif code:
            indent = len(code.expandtabs()) - len(code.expandtabs().lstrip())
            reader.line(start, start + len(code.rstrip(".;") or code), indent)
    for script in reader.scripts:
        if script.lines and not script.claims and not script.has_gap:
            why = "there is no claim; add a line such as 'claim a == b'"
            raise Error(why, script.lines[0].place)
        for lines in [script.lines, *script.parts.values()] if script.claims else ():
            resolve(lines, {var: var for var in script.names}, script.has_gap)
        if script.loop:
            _require_fixed(script, Place(source, max(0, source.text.find(script.loop.text))))
    return reader.scripts


def _require_fixed(script: Script, place: Place) -> None:
    assert script.loop
    for var in variables(*script.givens, *script.loop.start.values()):
        if var in script.loop.start:
            raise Error(f"the loop changes {var}, so no given and no start can speak of it", place)
    for var in variables(*script.invariant):
        if var not in script.names:
            raise Error(f"the invariant has the name {var}, which the loop lacks", place)


@dataclass
class _OpenCase:
    line: Line
    indent: int
    is_indented: bool = False  # Its lines stand further in than it does.


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.scripts = [Script()]
        self.open: list[_OpenCase] = []
        self.part = "exit"  # Of the proof about a loop.
        self.bare: Line | None = None  # The last step, if its reason may be on the next line.
        self.last: Expr | None = None  # The right side of the last step.

    @property
    def lines(self) -> list[Line]:
        script = self.scripts[-1]
        outermost = script.parts[self.part] if script.loop else script.lines
        return self.open[-1].line.lines if self.open else outermost

    def line(self, start: int, stop: int, indent: int) -> None:
        text, script = self.source.text, self.scripts[-1]
        self._indent(indent)
        label = _LABEL.match(text, start, stop)
        reason = _REASON.search(text, first := label.end() if label else start, stop)
        at = Formulas(self.source, first, reason.start() if reason else stop)
        names = {var.name for var in script.names} - {"given", "claim"}
        while at.token in _FILLER.split() and at.raw not in names:
            at.advance()
        line = Line("step", Place(self.source, at.start), text[start:stop].strip())
        line.label = (label[label.lastindex] if label and label.lastindex else "").lower()
        word = "" if at.raw in names else at.token
        if word in ("theorem", "lemma"):
            return self._theorem(at, stop, indent)
        if word in ("end", "qed", "done", "cases", "∎", "□") or not (at.token or reason):
            return self._close_flat(word == "end")
        if word in ("given", "givens") or (word in ("assume", "suppose") and not script.claims):
            if self.open:
                at.fail("a given holds in the whole proof, so it cannot stand inside a case")
            at = Formulas(self.source, at.end, stop)
            at.accept(":", "that")
            script.givens += operands(at.condition())
        elif _LOOP.match(text, at.start, stop) and at.advance():
            if script.loop or script.lines:
                at.fail("a proof has one loop, which stands before its steps", line.place.offset)
            script.loop = _loop(at, line.text)
        elif word == "invariant" and script.loop and at.advance():
            at.accept(":")
            script.invariant += operands(at.condition())
        elif word in ("claim", "claims", "prove", "goal") and at.advance():
            at.accept(":", "that")
            self.part = "exit"
            script.claims.append(at.condition())
            if reason:
                self._step(replace(line, condition=script.claims[-1]), at.stop, stop)
        elif word in ("case", "suppose", "assume", "if", "otherwise", "else") and at.advance():
            self._case(line, at, indent)
            return self.line(at.start, stop, indent + 1) if at.token else None
        elif word in ("let", "write", "define") or _DIVIDE.search(text, at.start, at.stop):
            at.accept("let", "write", "define")
            at = self._as_at_school(line, at) or self._let(line, at)
        elif not at.token and self.bare and not label and "case" not in line.text.lower():
            self._step(replace(self.lines.pop(), text=f"{self.bare.text} {line.text}"), start, stop)
        else:
            line.condition = self._condition(at, script)
            self._step(line, at.stop, stop)
        self.bare = line if not reason and self.lines[-1:] == [line] and line.condition else None
        return at.unexpected("an operator, 'by', or the end of the line") if at.token else None

    def _indent(self, indent: int) -> None:
        if self.open and not self.open[-1].line.lines and indent > self.open[-1].indent:
            self.open[-1].is_indented = True
        while any(case.is_indented and indent <= case.indent for case in self.open):
            self.open.pop()
        if self.lines[-1:] != [self.bare]:
            self.bare = None

    def _theorem(self, at: Formulas, stop: int, indent: int) -> None:
        if self.scripts[-1].name or self.scripts[-1].lines or self.scripts[-1].loop:
            self.scripts.append(Script())
            self.open = []
        if not (name := _NAME.match(self.source.text, at.end, stop)):
            at.fail("a theorem needs a name, as in 'theorem halves'", at.end)
        self.scripts[-1].name = plain_name(name[1])
        rest = Formulas(self.source, name.end(), stop)
        if rest.token in ("given", "claim"):
            self.line(name.end(), stop, indent)
        elif rest.token:
            self.scripts[-1].claims.append(rest.condition())
            if rest.token:
                rest.unexpected("an operator or the end of the line")

    def _condition(self, at: Formulas, script: Script) -> Expr | None:
        if at.accept(*_ABSURD):
            at.accept("not")  # An exclamation mark.
            return None
        if not at.token and script.claims:  # A bare `by cases` speaks of the claim.
            return _all(script.claims)
        if (word := at.token) in OPPOSITES and self.last and at.advance():
            return relate(self.last, word, at.number())
        first = at.token
        try:
            return at.condition()
        except Error as error:
            near = difflib.get_close_matches(first, _KEYWORDS, 1)
            advice = f"; did you mean '{near[0]}'?" if near and len(first) > 2 else ""
            raise Error(error.message + advice, error.place) from None

    def _step(self, line: Line, start: int, stop: int) -> None:
        """Read the reason, such as `by quotient from 1, 2`, and file the line."""
        at = Formulas(self.source, start, stop)
        moves: list[str] = []
        while at.token and at.raw != "//":
            is_noise = at.token in _NOISE.split()
            if at.accept("on") or (moves == ["cases"] and at.at_name() and not is_noise):
                line.split = at.condition()
            elif at.accept("with", "at", "where"):
                continue
            elif at.at_name() and moves and Formulas(self.source, at.end, stop).token == "==":
                name, _ = at.advance(), at.advance()
                line.values[name] = at.number()
            elif cite := _CITE.match(self.source.text, at.start, stop):
                line.cites.append(cite[0].lower())
                at = Formulas(self.source, cite.end(), stop)
            elif not is_noise and (word := _NAME.match(self.source.text, at.start, stop)):
                # After `from`, a word is a remark and no move.
                if "from" not in self.source.text[start : at.start].lower().split("by")[-1]:
                    moves.append(plain_name(word[1]))
                at = Formulas(self.source, word.end(), stop)
            else:
                at.advance()
        moves = [move for move in moves if move != "algebra"]
        if len(moves) > 1 and "definition" in moves:
            moves.remove("definition")
        if len(set(moves)) > 1:
            at.fail(f"a line takes one move, not both '{moves[0]}' and '{moves[1]}'", start)
        line.move = moves[0] if moves else "algebra"
        if line.condition is not None:
            self.last = comparisons(line.condition)[-1].rhs
            self._close_flat(line.move in ("cases", "case", "suppose", "contradiction"))
        self.lines.append(line)
        self._close_flat(line.condition is None)

    def _close_flat(self, ends: bool) -> None:
        """A case whose lines are not indented goes on until something ends it."""
        if ends and self.open and not self.open[-1].is_indented and self.open[-1].line.lines:
            self.open.pop()

    def _case(self, line: Line, at: Formulas, indent: int) -> None:
        word = self.source.text[line.place.offset : at.passed_end].lower()
        line.kind, line.move = "case", "suppose" if word in ("suppose", "assume") else "case"
        self._close_flat(line.move == "case")
        if number := _LABEL.match(self.source.text, at.start, at.stop):
            at.end = number.end()
            at.advance()
        while at.accept("that", "for", "contradiction", "the", ",", ":"):
            pass
        if word in ("otherwise", "else") and not at.accept("if"):
            before = [each for each in self.lines if each.kind != "let"]
            while any(each.kind == "step" for each in before):
                before.pop(0)
            if not before:
                at.fail(f"'{word}' must follow a case", line.place.offset)
            line.condition = _all([opposite(each.condition) for each in before if each.condition])
        elif _OPPOSITE.fullmatch(self.source.text, at.start, at.stop):
            if not self.scripts[-1].claims:
                at.fail("there is no claim yet, to suppose the opposite of")
            line.condition, _ = opposite(_all(self.scripts[-1].claims)), at.advance()
        else:
            line.condition = at.condition()
        at.accept(":", "then")
        if len(self.open) >= DEEPEST_CASE:
            at.fail(f"cases may nest at most {DEEPEST_CASE} deep", line.place.offset)
        self.lines.append(line)
        self.open.append(_OpenCase(line, indent))

    def _as_at_school(self, line: Line, start: Formulas) -> Formulas | None:
        """`let x = n*k` names a quotient, and claims that nothing is left over."""
        at = Formulas(self.source, start.start, start.stop)
        lets = [
            each
            for lines in (self.scripts[-1].lines, *self.scripts[-1].parts.values())
            for each, _ in flat(lines)
        ]
        known = {
            *self.scripts[-1].names,
            *(bare_variable(name) for each in lets for name in each.values),
        }
        try:
            x = at.number()
            at.expect("==")
            total = at.number()
        except Error:
            return None
        new = [var for var in variables(total) if var not in known]
        if not new or not known.issuperset(variables(x)):
            return None
        terms = [
            node for node in nodes(total) if isinstance(node, Mul) and {*node.children} & {*new}
        ]
        if len(terms) != 1 or len(new) > 2 or (len(new) == 2 and not isinstance(total, Add)):
            at.fail(
                f"to name the parts of {x}, write 'let q, r = divide({x}, n)'", line.place.offset
            )
        q, n = terms[0].children[:: 1 if terms[0].lhs in new else -1]
        values = {str(var): x // n if var is q else x % n for var in new}
        self.lines.append(replace(line, kind="let", values=values, label=""))
        self.lines.append(replace(line, condition=relate(x, "==", total)))
        is_remark = at.token in ("for", "where", "with", ",")  # As in "for some integer k".
        return Formulas(self.source, at.stop, at.stop) if is_remark else at

    def _let(self, line: Line, at: Formulas) -> Formulas:
        names = []
        while at.token != "==":
            if not at.accept("(", ")", ",", "and"):
                names.append(at.advance() if at.at_name() else at.unexpected("a name, or '='"))
        at.advance()
        if at.accept("divide", "divmod"):
            at.expect("(")
            x = at.number()
            at.expect(",")
            n = at.number()
            at.expect(")")
            found = [x // n, x % n]
        else:
            found = [at.number()]
            while at.accept(","):
                found.append(at.number())
        if len(names) != len(found) or len(set(names) - {"_"}) < len(names) - names.count("_"):
            at.fail("write 'let q, r = divide(x, n)', or 'let m = a*b'", line.place.offset)
        line.kind, line.values = "let", dict(zip(names, found, strict=True))
        self.lines.append(line)
        return at


def _loop(at: Formulas, text: str) -> Loop:
    """`i = lb, k = 0 while i < ub: i = i + step, k = k + 1`. The updates are made in turn."""

    def assignments() -> Iterator[tuple[Expr, Expr]]:
        while True:
            name = at.variable() if at.at_name() else at.unexpected("a name")
            at.expect("==")
            yield name, at.number()
            if not at.accept(",", ";") or at.token == "while":
                return

    start, step = dict(assignments()), dict[Expr, Expr]()
    at.expect("while")
    test = at.condition()
    at.expect(":")
    for name, new in assignments():
        if name not in start:
            at.fail(f"{name} has no start; give it one before 'while'")
        step[name] = substitute(new, step)
    return Loop(start, test, step, text)


def plain_name(word: str) -> str:
    return word.lower().replace("-", "_")


def _all(conditions: list[Expr]) -> Expr:
    return reduce(lambda a, b: relate(a, "and", b), conditions)
