"""Run the cells of a notebook without a kernel."""

from __future__ import annotations

import ast
import builtins
import codeop
import io
import linecache
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from typing import Any

from affine_lessons.course.grading import Failed
from affine_lessons.course.values import Written
from affine_lessons.mlir import parse

MOST_LETTERS = 10_000  # Of what one cell prints.
_OUR_MAGIC = re.compile(r"\s*%%(mlir|proof)\b[ \t]*(\w*)[^\n]*(.*)", re.DOTALL)

Report = dict[str, Any]  # On a cell: what it `printed`, and its last `value` or its `error`.


class _Bounded(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_LETTERS - self.tell())])
        return len(text)


class _Builtins(dict[str, Any]):
    """Python looks here last, so `elsewhere` is asked only for a name that no cell has bound."""

    elsewhere: Callable[[str], object]

    def __missing__(self, name: str) -> object:
        return self.elsewhere(name)


class Session:
    def __init__(self, elsewhere: Callable[[str], object] | None = None) -> None:
        self.shell = cache(self._shell)
        common = vars(builtins) | {"exit": sys.exit, "quit": sys.exit, "display": print}
        common["get_ipython"] = self.shell
        if elsewhere:
            common = _Builtins(common)
            common.elsewhere = elsewhere
        self.names: dict[str, Any] = {"__name__": "__main__", "__builtins__": common}
        self.proofs: list[tuple[str, str]] = []
        self.compile: Any = codeop.Compile()  # It remembers an import from `__future__`.

    def run(self, source: str) -> Report:
        """Text is all that is kept, so no student's HTML reaches the grader's browser."""
        printed, report = _Bounded(), Report()
        try:
            with redirect_stdout(printed), redirect_stderr(printed):
                if not (magic := _OUR_MAGIC.match(source)):
                    self._run_python(source, report)
                elif magic[1] == "mlir":
                    self.names[magic[2]] = parse(magic[3], name=magic[2] or "<cell>")
                else:
                    self.proofs.append((magic[2], magic[3]))
                    self.names[magic[2]] = Written(tuple(self.proofs))
        except BaseException as error:
            report["error"] = _described(error)
        return report | {"printed": printed.getvalue()}

    def _run_python(self, source: str, report: Report) -> None:
        try:
            statements = ast.parse(source).body
        except SyntaxError:
            statements = ast.parse(source := self.shell().transform_cell(source)).body
        name = f"<cell {len(linecache.cache)}>"
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        for each in statements:
            if each is statements[-1] and isinstance(each, ast.Expr):
                value = eval(self.compile(ast.Expression(each.value), name, "eval"), self.names)
                report.update({} if value is None else {"value": repr(value)[:MOST_LETTERS]})
                continue
            try:
                exec(self.compile(ast.Module([each], []), name, "exec"), self.names)
            except ImportError as error:  # The library may be one that the answer does not need.
                report["error"] = _described(error)

    def _shell(self) -> Any:
        """IPython is slow to load, so only a cell with a magic such as `%time` waits for it."""
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        make: Any = InteractiveShell
        return make(user_ns=self.names, config=Config({"HistoryManager": {"enabled": False}}))


def _described(error: BaseException) -> list[str]:
    message = error.message if isinstance(error, Failed) else str(error)
    return [type(error).__name__, message[:MOST_LETTERS]]
