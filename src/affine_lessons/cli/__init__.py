"""The `affine-lessons` command. Bad input gets a message and exit status 2."""

from __future__ import annotations

import argparse
import atexit
import contextlib
import gc
import io
import re
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

from affine_lessons.cli import commands, teaching
from affine_lessons.expr import Error, limits

OBJECTS_PER_COLLECTION = 200_000  # A large program is many objects, and hardly any garbage.
PASSES = {
    "--fold-min": ("fold_min", "drop the results of a min or max that never win"),
    "--simplify": ("simplify", "compose, fold and simplify every map and set"),
    "--uplift-while": ("uplift_while", "turn a counting scf.while into an scf.for"),
    "--raise-affine": ("raise_affine", "raise SCF loops, branches and accesses to affine"),
}


class _Parser(argparse.ArgumentParser):
    def print_help(self, file: object = None) -> None:
        print(self.format_help(), end="", flush=True)  # argparse's own hides a write that fails.


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # Too slow to import for every command.

        print(parser.prog, version("affine-lessons"), flush=True)
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="affine-lessons",
        description="A course on how compilers rewrite loop and index arithmetic.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and stop")
    subparsers = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    init = command("init", "copy the lessons into a folder; no file there is overwritten")
    init.add_argument("folder", metavar="DIR")
    lab = command(
        "lab", "copy the lessons, and open JupyterLab on them; other options go to Jupyter"
    )
    lab.add_argument("folder", metavar="DIR", nargs="?", help="default: my-lessons")

    update = command("update", "bring in newer editions, with your answers; old files are kept")
    update.add_argument("folder", metavar="DIR", nargs="?", help="default: my-lessons")

    status = command("status", "list what is done in each lesson, from the saved notebooks")
    status.add_argument("folder", metavar="DIR", nargs="?", help="default: my-lessons")

    teaching.declare(command)

    opt = command("opt", "run passes on MLIR, in the order given, and print the result")
    opt.add_argument("file", metavar="FILE", nargs="?", default="-", help="default: standard input")
    for flag, (name, summary) in PASSES.items():
        opt.add_argument(
            flag, dest="passes", action="append_const", const=name, default=[], help=summary
        )
    opt.add_argument(
        "--load",
        dest="passes",
        action="append",
        type=Path,
        metavar="FILE.py",
        help="run this Python file, and apply the patterns and rules that it defines",
    )
    opt.add_argument(
        "--split-input-file",
        action="store_true",
        help="treat each part between '// -----' lines on its own",
    )
    opt.add_argument(
        "-o", dest="output", metavar="OUT", default="-", help="write here, if all went well"
    )

    dependences = command("dependences", "say which loops are parallel, and which may be reordered")
    dependences.add_argument("file", metavar="FILE")

    run = command("run", "call a function and print its results, one a line")
    run.add_argument("file", metavar="FILE")
    run.add_argument("--function", metavar="NAME", help="needed if there are several")
    run.add_argument("--args", default="", help="such as --args=0,10,3; write a memref as [1,2,3]")
    run.add_argument(
        "--max-steps",
        type=int,
        metavar="N",
        default=limits.INTERPRETER_STEPS,
        help="default: %(default)s",
    )

    simplify = command("simplify", "print the cheapest form found for a map or an expression")
    simplify.add_argument("subject", metavar="MAP", help="a map, an expression or a file")
    check = command("check", "prove, refute (exit status 1) or test that B may replace A")
    check.add_argument("a", metavar="A", help="a map, an expression or a file")
    check.add_argument("b", metavar="B", help="another of the same kind")
    check.add_argument("--proof", metavar="OUT", help="write the proof here, for verify to read")
    check.add_argument("--same-order", action="store_true", help="compare the order of stores too")
    check.add_argument("--exact-index", action="store_true", help="let index wrap (the default)")

    audit = command("audit", "run a pass of real mlir-opt, and judge what it does to each function")
    audit.add_argument("files", metavar="FILE", nargs="*")
    audit.add_argument(
        "--pass", dest="flags", help="mlir-opt's flags; default: those of the file's RUN lines"
    )
    audit.add_argument(
        "--generate", type=int, default=0, metavar="N", help="try N generated programs"
    )
    audit.add_argument("--report", metavar="DIR", help="write a report on each miscompile there")
    audit.add_argument("--json", action="store_true", help="print a list of objects, not lines")
    audit.add_argument("--jobs", type=int, default=1, metavar="N", help="judge so many at a time")
    for each in (check, audit):
        each.add_argument(
            "--require-proof", action="store_true", help="exit with status 3 if there is no proof"
        )
        each.add_argument(
            "--timeout", type=float, default=60, metavar="SECONDS", help="default: %(default)s"
        )

    verify = command("verify", "check a written proof (exit status 1 if it is not proved)")
    verify.add_argument("file", metavar="FILE", help="or - for standard input")

    for each in (opt, simplify):
        each.add_argument(
            "--explain", action="store_true", help="give each step and refusal on standard error"
        )
    for each in (opt, simplify, check, audit, dependences):
        each.add_argument(
            "--assume",
            action="append",
            default=[],
            metavar="FACT",
            help="such as 's0 > 0', '%%step > 0', no-overflow or no-alias; may be repeated",
        )
    return parser


def _options(words: list[str]) -> argparse.Namespace:
    if words[:1] == ["lab"] and not {"-h", "--help"} & set(words):
        # Only a first word can be DIR. In `lab --port 9999`, the number belongs to Jupyter.
        own = 2 if words[1:] and not words[1].startswith("-") else 1
        return _parser().parse_args(words[:own], argparse.Namespace(jupyter=words[own:]))
    if words[:1] == ["audit"] and "--pass" in words[:-1]:  # Its value looks like an option.
        at = words.index("--pass")
        words = [*words[:at], f"--pass={words[at + 1]}", *words[at + 2 :]]
    if words[:1] != ["opt"]:  # With a space in it, argparse does not take `-d0` for an option.
        words = [f"{word} " if re.match(r"-(?!h$)[\w(]", word) else word for word in words]
    return _parser().parse_args(words)


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    # After `>&-` Python has no stream, and `print` would lose its text or send it elsewhere.
    out, err = sys.stdout or _Closed(), sys.stderr or _Closed()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            return _run(_options(words))
        except BrokenPipeError:  # The reader, such as `head`, left before the work was done.
            return 141  # As a shell reports SIGPIPE.
        except KeyboardInterrupt:
            return 130  # As a shell reports SIGINT.
        except Error as error:
            _complain(str(error))
        except OSError as error:
            file, cause = error.filename2 or error.filename, error.strerror or error
            _complain(f"error: {file}: {cause}" if file else f"error: {cause}")
        except Exception:  # Python would exit with 1, which here means `refuted`.
            _complain(f"{traceback.format_exc()}internal error: please report this")
        finally:
            _drop_unwritable_output()
        return 2


def _run(options: argparse.Namespace) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # So that Python does not look for garbage on its way out.
    home = teaching if hasattr(teaching, options.command) else commands
    status: int = getattr(home, options.command)(options)
    sys.stdout.flush()
    return status


class _Closed(io.StringIO):
    def write(self, text: str) -> int:
        # Nobody sees this if it is standard error that is closed.
        raise OSError("standard output is closed, so there is nowhere to print the result")


def _complain(message: str) -> None:
    with contextlib.suppress(OSError):
        print(message, file=sys.stderr)


def _drop_unwritable_output() -> None:
    """Otherwise Python tries again as it exits, and replaces our exit status by its own."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            with contextlib.suppress(OSError):
                stream.close()
