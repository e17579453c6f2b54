"""Reading input and writing output."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from affine_lessons.ir.errors import Error, Source
from affine_lessons.ir.syntax.parser import load, read_file


def read(path: str) -> Source:
    """A UTF-8 file, or standard input for `-`."""
    return read_file(0, "<stdin>") if path == "-" else read_file(path, path)


def file_or_text(argument: str) -> Source:
    is_file = argument == "-" or argument.endswith(".mlir") or os.path.exists(argument)
    return read(argument) if is_file else load(argument, "<argument>")


def write(path: str, text: str) -> None:
    """The new file takes the old one's place only once it is complete."""
    if path == "-":
        # Unbuffered, a write that is cut short says nothing. Only the next one fails.
        sys.stdout.writelines([text[:-1], text[-1:]])
        return
    if os.path.exists(path) and not os.path.isfile(path):  # A device or a pipe cannot be replaced.
        Path(path).write_text(text, encoding="utf-8")
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".affine-lessons-{os.getpid()}.tmp")
    try:
        draft.write_text(text, encoding="utf-8")
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
