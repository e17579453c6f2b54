"""The part of LLVM's FileCheck that lesson 8 teaches, so that a reader need not install it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from affine_lessons.ir.errors import Error

KINDS = ("CHECK", "CHECK-LABEL", "CHECK-NEXT", "CHECK-SAME", "CHECK-NOT")
_DIRECTIVE = re.compile(r"(?<![\w-])(CHECK[\w-]*):(.*)")
# One piece of a pattern: `{{regex}}`; `[[NAME]]` or `[[NAME:regex]]`; one left open; a character.
_PIECE = re.compile(r"\{\{(.*?)\}\}(?!\})|\[\[([A-Za-z_]\w*)(?::(.*?))?\]\](?!\])|(\{\{|\[\[)|.")


class Directive(NamedTuple):
    kind: str
    pattern: str

    def __str__(self) -> str:
        return f"`{self.kind}: {self.pattern}`"


@dataclass(frozen=True, repr=False)
class Outcome:
    """True if the test passes."""

    failure: str = ""

    def __bool__(self) -> bool:
        return not self.failure

    def __repr__(self) -> str:
        return f"The test fails. {self.failure}" if self.failure else "The test passes."


class _Mismatch(Exception):
    pass


def file_check(test: str, output: str) -> Outcome:
    """Does the output match the test's `CHECK` lines? A line that cannot be read is an `Error`."""
    output, start = _squeezed(output), 0
    captured: dict[str, str] = {}
    try:
        for section in _sections(test):
            end = len(output)
            if section and section[-1].kind == "CHECK-LABEL":
                end = _find(section[-1], output, start, end, {}).end()
            _check_section(section, output, start, end, captured)
            start = end
    except _Mismatch as mismatch:
        return Outcome(str(mismatch))
    return Outcome()


def _squeezed(text: str) -> str:
    return re.sub(r"[ \t]+", " ", text)


def _sections(test: str) -> list[list[Directive]]:
    """The directives, cut after each label."""
    lines = [Directive(kind, _squeezed(rest).strip()) for kind, rest in _DIRECTIVE.findall(test)]
    if not lines:
        raise Error("the test has no line such as `// CHECK: text`. Mind the colon")
    sections: list[list[Directive]] = [[]]
    for line in lines:
        if line.kind not in KINDS:
            raise Error(f"this model of FileCheck knows only {', '.join(KINDS)}, not {line.kind}")
        if not line.pattern:
            raise Error(f"there is nothing to look for after `{line.kind}:`")
        if line.kind == "CHECK-LABEL" and "[[" in line.pattern:
            raise Error("a `CHECK-LABEL` may not capture. Go on with a `CHECK-SAME` line")
        if line.kind in ("CHECK-NEXT", "CHECK-SAME") and all(
            each.kind == "CHECK-NOT" for section in sections for each in section
        ):
            raise Error(f"{line} needs a match before it")
        sections[-1].append(line)
        if line.kind == "CHECK-LABEL":
            sections.append([])
    return sections


def _check_section(
    section: list[Directive], output: str, at: int, end: int, captured: dict[str, str]
) -> None:
    forbidden: list[Directive] = []
    for line in section:
        if line.kind == "CHECK-NOT":
            forbidden.append(line)
            continue
        found = _find(line, output, at, end, captured)
        captured |= found.groupdict()
        lines_on = output.count("\n", at, found.start())
        if lines_on != {"CHECK-NEXT": 1, "CHECK-SAME": 0}.get(line.kind, lines_on):
            raise _Mismatch(f"{line} matches {lines_on} line(s) after the match before it.")
        _check_absent(forbidden, output[at : found.start()], captured)
        at, forbidden = found.end(), []
    _check_absent(forbidden, output[at:end], captured)


def _check_absent(lines: list[Directive], text: str, captured: dict[str, str]) -> None:
    for line in lines:
        if _regex(line, captured).search(text):
            raise _Mismatch(f"{line} forbids text that is there.")


def _find(line: Directive, text: str, at: int, end: int, captured: dict[str, str]) -> re.Match[str]:
    if found := _regex(line, captured).search(text, at, end):
        return found
    used = [f" `{name}` holds `{held}`." for name, held in captured.items() if name in line.pattern]
    raise _Mismatch(f"{line} is not found{' after the match before it' * (at > 0)}.{''.join(used)}")


def _regex(line: Directive, captured: dict[str, str]) -> re.Pattern[str]:
    parts, defined = [], set()
    for piece in _PIECE.finditer(line.pattern):
        anonymous, name, named, unclosed = piece.groups()
        if unclosed:
            raise Error(f"in {line}, write `[[NAME:.*]]`, `[[NAME]]` or `{{{{.*}}}}` in full")
        if re.search(r"\\[A-Za-z]|\[:|[*+?]\?", anonymous or named or ""):
            raise Error(f"in {line}, keep to plain regular expressions, such as `.*` or `[0-9]+`")
        if anonymous is not None:
            parts.append(f"(?:{anonymous})")
        elif named is not None:
            parts.append(f"(?P<{name}>{named})")
            defined.add(name)
        elif name in defined:
            parts.append(f"(?P={name})")
        elif name and name not in captured:
            raise _Mismatch(f"{line} uses `{name}`, which no earlier line has captured.")
        else:
            parts.append(re.escape(captured[name] if name else piece[0]))
    try:
        return re.compile("".join(parts), re.MULTILINE)
    except re.error as error:
        raise Error(f"{line} holds a faulty regular expression: {error.msg}") from None
