"""Reads which passes to run, from the user's flags or from the `RUN` lines of a lit test.

A `RUN` line is someone else's text. No shell sees it, and nothing but passes is taken from it.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from affine_lessons.expr import Error
from affine_lessons.judge import Tools

# These say how a test is read, printed or checked, and not what is done to its program.
_HARNESS = re.compile(
    r"--?(split-input-file|output-split-marker|allow-unregistered-dialect|o|dump-pass-pipeline"
    r"|(mlir|verify|emit-bytecode|debug)[\w-]*)(=.*)?"
)
_TAKES_NEXT_WORD = re.compile(r"--?(o|p|pass-pipeline)")
# These write or read files, or start programs. So may any pass that a transform script names.
_UNSAFE = re.compile(
    r"snapshot-op-locations|gpu-module-to-binary|gpu-lower-to-\w+-pipeline|sparsifier"
    r"|transform-preload-library|apply_registered_pass"
)


class Pipeline(NamedTuple):
    """The flags of each run of mlir-opt. One's output is the next one's input."""

    stages: tuple[tuple[str, ...], ...]
    refusal: str = ""  # Why it must not be run.

    def __str__(self) -> str:
        return " | ".join(map(shlex.join, self.stages))


def given_pipeline(flags: str) -> Pipeline:
    """Flags as they are typed after `mlir-opt`. A `|` starts another run."""
    stages = [words[_is_mlir_opt(words) :] for line in _commands(flags) for words in line]
    if not (found := tuple(filter(None, map(_flags, stages)))):
        raise Error(f"'{flags}' names no pass; give flags such as '--affine-loop-fusion'")
    return Pipeline(found)


def pipelines_in(text: str, tools: Tools) -> list[Pipeline]:
    """What the `RUN` lines do to the file itself, each once."""
    found: dict[Pipeline, None] = {}
    for line in _run_lines(text):
        try:
            for command in _commands(line):
                runs = list(takewhile(_is_mlir_opt, dropwhile(["cat", "%s"].__eq__, command)))
                if runs and "%s" in command[0]:
                    stages = tuple(filter(None, (_flags(words[1:]) for words in runs)))
                    found[Pipeline(stages, _refusal(stages, text, tools))] = None
        except Error as error:
            found[Pipeline(((line,),), error.message)] = None
    # A line that only reads and prints the file adds nothing to one that runs a pass.
    return [each for each in found if each.stages] or list(found)


def _run_lines(text: str) -> list[str]:
    """One that ends in a backslash goes on in the next."""
    lines = "\n".join(line.strip() for line in re.findall(r"^\s*//+\s*RUN:(.*)", text, re.M))
    return lines.replace("\\\n", " ").splitlines()


def _commands(line: str) -> list[list[list[str]]]:
    """The line's commands, each as the words of the programs that it pipes together."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars="|&;<>")
    lexer.whitespace_split, lexer.commenters = True, ""
    commands: list[list[list[str]]] = [[[]]]
    try:
        for word in lexer:
            if word in ("&&", "||", ";"):
                commands.append([[]])
            elif word in ("|", "|&"):
                commands[-1].append([])
            else:
                commands[-1][-1].append(word)
    except ValueError as error:
        raise Error(f"cannot read the flags {line}: {str(error).lower()}") from None
    return commands


def _is_mlir_opt(words: Sequence[str]) -> bool:
    return bool(words and re.fullmatch(r"(.*/)?mlir-opt(-\d+)?", words[0]))


def _flags(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(flag for flag in _joined(words) if not _HARNESS.fullmatch(flag))


def _joined(words: Sequence[str]) -> Iterator[str]:
    """Each flag with its value, as one word. Where input and output go is left out."""
    rest = iter(words)
    for word in rest:
        if _TAKES_NEXT_WORD.fullmatch(word):
            yield f"{word}={next(rest, '')}"
        elif word in (">", ">>", ">&", "&>"):
            next(rest, "")
        elif word not in ("%s", "-", "<", "2"):  # The last is of `2>&1`.
            yield word


def _refusal(stages: Sequence[Sequence[str]], text: str, tools: Tools) -> str:
    for flag in (flag for flags in stages for flag in flags):
        name = flag.partition("=")[0]
        if not name.startswith("-") or name.lstrip("-") not in _passes(tools):
            return f"{name} is not a pass that this mlir-opt has, so the RUN line was not run"
        if unsafe := _UNSAFE.search(flag + text * ("transform" in flag)):
            return f"{unsafe[0]} may use files or start programs; to allow that, give it in --pass"
    return ""


@cache
def _passes(tools: Tools) -> set[str]:
    """Those that `--help` lists. It indents them by six, and other options by two or eight."""
    listed = re.findall(r"^ {6}--([\w-]+)", tools("mlir-opt", "", ("--help",), 30)[1], re.M)
    return {*listed, "pass-pipeline", "p"}
