"""Reading input and writing output."""

from __future__ import annotations

import errno
import os
import shutil
import sys
from pathlib import Path

from affine_lessons.expr import Error, Source, load, read_file


def read(path: str) -> Source:
    """A UTF-8 file, or standard input for `-`."""
    if path == "-" and sys.stdin is None:
        raise Error("standard input is closed, so there is nothing to read")
    return read_file(0, "<stdin>") if path == "-" else read_file(path, path)


def file_or_text(argument: str) -> Source:
    is_file = argument == "-" or argument.endswith(".mlir") or os.path.exists(argument)
    return read(argument) if is_file else load(argument, "<argument>")


def write(path: str, text: str) -> None:
    """To a UTF-8 file, or to standard output for `-`."""
    if path == "-":
        # Unbuffered, a write that is cut short says nothing. Only the next one fails.
        sys.stdout.writelines([text[:-1], text[-1:]])
        return
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # Such as a device or a pipe.
            Path(path).write_text(text, encoding="utf-8")
        else:
            _replace(Path(os.path.realpath(path)), text)
    except BrokenPipeError:  # That has an exit status of its own.
        raise
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from None


def _replace(target: Path, text: str) -> None:
    """The new file takes the old one's place only once it is complete."""
    draft = target.with_name(f".affine-lessons-{os.getpid()}.tmp")
    try:
        draft.write_text(text, encoding="utf-8")
        if target.exists():
            if not os.access(target, os.W_OK):  # Renaming would not ask.
                raise OSError(errno.EACCES, "it is read-only")
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
