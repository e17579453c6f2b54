"""What each subcommand does. Each returns its exit status."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import affine_lessons as al
from affine_lessons.cli import files
from affine_lessons.expr import QUOTED, Error, Scanner, Source, has_extreme
from affine_lessons.mlir import Module, chunks, parse, parse_module
from affine_lessons.progress import one_job

T = TypeVar("T")


def init(options: Namespace) -> int:
    from affine_lessons.course import workspace

    folder = options.folder or "."
    copied = workspace.init(folder)
    kept = len(workspace.notebooks()) - len(copied)
    print(f"Copied {len(copied)} lesson(s) to {folder}; left {kept} that were there already.")
    print(workspace.news(folder), end="")
    return 0


def update(options: Namespace) -> int:
    from affine_lessons.course import updating, workspace

    folder = Path(options.folder or workspace.DEFAULT_FOLDER)
    changes, failures = updating.update(folder)
    if changes:
        print(*changes, "Open each lesson afresh, and choose Run > Run All Cells.", sep="\n")
    elif not failures:
        print(f"The lessons in {folder} are up to date.")
    for failure in failures:
        print(failure, file=sys.stderr)
    return 2 if failures else 0


def lab(options: Namespace) -> int:
    from affine_lessons.course import workspace

    return workspace.lab(options.folder or workspace.DEFAULT_FOLDER, options.jupyter)


def status(options: Namespace) -> int:
    from affine_lessons.course import status, workspace

    folder = Path(options.folder or workspace.DEFAULT_FOLDER)
    for line in status.report(folder):
        print(line)
    print(workspace.news(folder), end="")
    return 0


@one_job()
def opt(options: Namespace) -> int:
    options.passes = list(map(_pass, options.passes))
    source = files.read(options.file)
    if options.split_input_file:
        return _opt_each_part(source, options)
    is_map = Scanner(source).token in ("affine_map", "affine_set")
    subject = parse(source.text, source.name) if is_map else parse_module(source)
    if isinstance(subject, Module):
        _require_assumed_names([subject], options.assume)
    files.write(options.output, _transformed(subject, options))
    return 0


def _pass(given: str | Path) -> Any:
    """One of ours by its name, or the patterns of a file."""
    if isinstance(given, str):
        return getattr(al, given)
    from affine_lessons.passes import load

    return partial(al.rewrite, rules=load(str(given)))


def _opt_each_part(source: Source, options: Namespace) -> int:
    parts = [_reported(parse_module, source, *span) for span in chunks(source)]
    programs = [part for part in parts if part is not None]
    if len(programs) == len(parts):
        _require_assumed_names(programs, options.assume)
    outputs = [None if part is None else _reported(_transformed, part, options) for part in parts]
    failures = outputs.count(None)
    if failures and options.output != "-":
        raise Error(f"{failures} part(s) could not be read, so {options.output} is left as it was")
    outputs[0] = outputs[0] or "\n"  # MLIR does not see a marker on the first line.
    files.write(options.output, "// -----\n".join(output or "" for output in outputs))
    return 2 if failures else 0


def _reported(work: Callable[..., T], *arguments: object) -> T | None:
    """The result of the work; or None, once its error has been shown."""
    try:
        return work(*arguments)
    except Error as error:
        print(error, file=sys.stderr)
        return None


def _require_assumed_names(programs: list[Module], assume: list[str]) -> None:
    """A name may be missing from one part, or go in a pass. One that is nowhere is a mistake."""
    if assume:
        from affine_lessons.expr import require_names
        from affine_lessons.program import read_assumptions, value_names

        names = dict.fromkeys(name for program in programs for name in value_names(program))
        for condition in read_assumptions(assume):
            require_names(condition, names)


def _transformed(subject: Any, options: Namespace) -> str:
    if options.passes:  # Only to read and print, none of them need be loaded.
        from affine_lessons.passes import in_turn

        for result in in_turn(options.passes, subject, options.assume):
            if options.explain:
                print(result.explain(), file=sys.stderr)
            subject = result.program
            del result  # Its steps hold the old program, which may be large.
    text = str(subject)
    return text and text + "\n"


@one_job()
def dependences(options: Namespace) -> int:
    from affine_lessons.dependence import report

    answers = al.dependences(parse_module(files.read(options.file)), assume=options.assume)
    for line in report(answers) if answers else ["there is no loop"]:
        print(line)
    return 0


def run(options: Namespace) -> int:
    import json

    program = parse_module(files.read(options.file))
    try:
        arguments = json.loads(f"[{options.args}]")
    except (ValueError, RecursionError):
        wanted = "numbers with commas between, such as 0,10,3"
        raise Error(f"--args needs {wanted}, not '{options.args[:QUOTED]}'") from None
    outcome = al.run(program, options.function, *arguments, max_steps=options.max_steps)
    for result in outcome.results:
        print(int(result) if isinstance(result, bool) else result)
    return 0


def _subject(argument: str, may_have_min: bool = False) -> Any:
    source = files.file_or_text(argument)
    if not source.text.strip():
        raise Error(f"{source.name} is empty; give a map or an expression")
    if may_have_min and has_extreme(source.text):
        from affine_lessons.expr import read_expression

        return read_expression(source.text, source.name)
    subject = parse(source.text, source.name)
    if isinstance(subject, Module) and not subject.ops and len(subject.aliases) == 1:
        return parse(subject.aliases[0].text)  # A line such as `#map = affine_map<...>`.
    return subject


def simplify(options: Namespace) -> int:
    result = al.simplify(_subject(options.subject), assume=options.assume)
    if options.explain or result.declined:
        print(result.explain() if options.explain else result.declined[0], file=sys.stderr)
    print(result.program)
    return 0


@one_job()
def check(options: Namespace) -> int:
    a, b = (_subject(each, may_have_min=True) for each in (options.a, options.b))
    terms = {"same_order": options.same_order, "exact_index": options.exact_index}
    terms["timeout"] = options.timeout
    verdict = al.check(a, b, assume=options.assume, proof=options.proof is not None, **terms)
    if verdict.proof:
        files.write(options.proof, verdict.proof.text)
    print(verdict, file=sys.stderr if options.proof == "-" else sys.stdout)
    if verdict and options.proof is not None and not verdict.proof:
        raise Error("--proof has nothing to write; leave it out to ask for the verdict alone")
    return {"proved": 0, "refuted": 1, "tested": 3 if options.require_proof else 0}[verdict.status]


def audit(options: Namespace) -> int:
    from affine_lessons.cli import auditing

    return auditing.audit(options)


@one_job()
def verify(options: Namespace) -> int:
    source = files.read(options.file)
    proof = al.verify(source.text, name=source.name)
    if proof.status == "unreadable":
        print(proof, file=sys.stderr)
        return 2
    print(proof)
    return 0 if proof else 1
