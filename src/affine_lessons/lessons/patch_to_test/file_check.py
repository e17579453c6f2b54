"""The part of LLVM's FileCheck that lesson 8 teaches, so that a reader need not install it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from affine_lessons.expr import Error

KINDS = ("CHECK", "CHECK-LABEL", "CHECK-NEXT", "CHECK-SAME", "CHECK-NOT", "CHECK-DAG")
_COMMENTS = ("COM", "RUN")  # After one of these, the rest of the line is no check.
_DIRECTIVE = re.compile(r"(?<![\w-])(COM|RUN|CHECK[\w-]*(?:\{.*?\})?):(.*)", re.ASCII)
# One piece of a pattern: `{{regex}}`; `[[NAME]]` or `[[NAME:regex]]`; one left open; a character.
_PIECE = re.compile(
    r"\{\{(.*?)\}\}|\[\[([A-Za-z_]\w*)(?::((?:\\.|\[[^]]*\]|[^][\\])*))?\]\]|(\{\{|\[\[(?!\[))|.",
    re.ASCII,
)

# The regular expressions that mean the same to Python and to FileCheck, which follows POSIX.
_CHARACTER = r"\\[^A-Za-z0-9]|\[\^?+[^][\\]+\]|[^][\\(){}|*+?^$]"
_REPEAT = r"(?:[*+?]|\{\d\d?(?:,\d?\d?)?\})?"
_ITEM = rf"[$^]|(?:{_CHARACTER}){_REPEAT}"
_GROUP = rf"\((?:{_ITEM})+(?:\|(?:{_ITEM})+)*\){_REPEAT}"
_PLAIN = re.compile(rf"(?:{_ITEM}|{_GROUP})+(?:\|(?:{_ITEM}|{_GROUP})+)*")

Span = tuple[int, int]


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
    sections = _sections(test)
    if not output:
        return Outcome("The output is empty.")
    try:
        for section in sections:
            end = len(output)
            if section and section[-1].kind == "CHECK-LABEL":
                end = _find(section[-1], output, start, {})[1]
            _check_section(section, output[:end], start, captured)
            start = end
    except _Mismatch as mismatch:
        return Outcome(str(mismatch))
    return Outcome()


def _squeezed(text: str) -> str:
    return re.sub(r"[ \t]+", " ", text.replace("\r\n", "\n"))


def _sections(test: str) -> list[list[Directive]]:
    """The directives, cut after each label."""
    found = _DIRECTIVE.findall(_squeezed(test))
    lines = [Directive(kind, rest.strip(" ")) for kind, rest in found if kind not in _COMMENTS]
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
            each.kind in ("CHECK-NOT", "CHECK-DAG") for section in sections for each in section
        ):
            raise Error(f"{line} needs a match before it")
        sections[-1].append(line)
        if line.kind == "CHECK-LABEL":
            sections.append([])
    return sections


def _check_section(
    section: list[Directive], output: str, at: int, captured: dict[str, str]
) -> None:
    forbidden: list[Directive] = []
    for lines in _steps(section):
        kind = lines[0].kind
        if kind == "CHECK-NOT":
            forbidden += lines
            continue
        start, end = _find_apart(lines, output, at, captured)
        lines_on = output.count("\n", at, start)
        if lines_on != {"CHECK-NEXT": 1, "CHECK-SAME": 0}.get(kind, lines_on):
            raise _Mismatch(f"{lines[0]} matches {lines_on} line(s) after the match before it.")
        _check_absent(forbidden, output[at:start], captured)
        at, forbidden = end, []
    _check_absent(forbidden, output[at:], captured)


def _steps(section: list[Directive]) -> list[list[Directive]]:
    """Each line is a step, but `CHECK-DAG` lines that stand together are one."""
    steps: list[list[Directive]] = []
    for line in section:
        if steps and line.kind == steps[-1][0].kind == "CHECK-DAG":
            steps[-1].append(line)
        else:
            steps.append([line])
    return steps


def _check_absent(lines: list[Directive], text: str, captured: dict[str, str]) -> None:
    for line in lines:
        if _regex(line, captured).search(text):
            raise _Mismatch(f"{line} forbids text that is there.")


def _find_apart(lines: list[Directive], text: str, at: int, captured: dict[str, str]) -> Span:
    """Match the lines in any order, no two on the same text. Returns the span of them all."""
    taken: list[Span] = []
    for line in lines:
        start, end = _find(line, text, at, captured)
        for other_start, other_end in sorted(taken):
            if start < other_end and other_start < end:
                start, end = _find(line, text, other_end, captured)
        taken.append((start, end))
    return min(taken)[0], max(taken)[1]


def _find(line: Directive, text: str, at: int, captured: dict[str, str]) -> Span:
    """The first match from `at` on, whose captures go into `captured`."""
    regex, rest = _regex(line, captured), text[at:]
    if not (found := regex.search(rest)):
        used = [f" `{name}` holds `{it}`." for name, it in captured.items() if name in line.pattern]
        where = " after the match before it" * (at > 0)
        raise _Mismatch(f"{line} is not found{where}.{''.join(used)}")
    # Of the matches that start at one place, Python takes the first and FileCheck the longest.
    while longer := _ending_after(regex, found.end()).match(rest, found.start()):
        found = longer
    captured |= found.groupdict()
    return at + found.start(), at + found.end()


def _ending_after(regex: re.Pattern[str], place: int) -> re.Pattern[str]:
    return re.compile(f"{regex.pattern}(?<=(?s:.){{{place + 1}}})", regex.flags)


def _regex(line: Directive, captured: dict[str, str]) -> re.Pattern[str]:
    parts, defined = [], set()
    for piece in _PIECE.finditer(line.pattern):
        anonymous, name, named, unclosed = piece.groups()
        if unclosed:
            raise Error(f"in {line}, write `[[NAME:.*]]`, `[[NAME]]` or `{{{{.*}}}}` in full")
        if anonymous is not None:
            parts.append(f"(?:{_in_python(anonymous, line)})")
        elif named is not None:
            parts.append(f"(?P<{name}>{_in_python(named, line)})")
            defined.add(name)
        elif name in defined:
            parts.append(f"(?P={name})")
        elif name and name not in captured:
            raise _Mismatch(f"{line} uses `{name}`, which no earlier line has captured.")
        else:
            parts.append(re.escape(captured[name] if name else piece[0]))
    if not any(parts):
        raise Error(f"{line} has nothing to look for, since what it uses is empty")
    try:
        return re.compile("".join(parts), re.MULTILINE)
    except re.error as error:
        raise Error(f"{line} holds a faulty regular expression: {error.msg}") from None


def _in_python(regex: str, line: Directive) -> str:
    if not _PLAIN.fullmatch(regex):
        raise Error(f"in {line}, keep to plain regular expressions, such as `.*` or `[0-9]+`")
    # In FileCheck, not even `[^,]` matches a line break.
    return re.sub(_CHARACTER, lambda it: rf"(?:(?!\n){it[0]})" if it[0][0] == "[" else it[0], regex)
