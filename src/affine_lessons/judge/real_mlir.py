"""Runs the real `mlir-opt`, where it is installed."""

from __future__ import annotations

import math
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from affine_lessons.expr import (
    AffineMap,
    Const,
    Error,
    Expr,
    IntegerSet,
    inputs_of,
    require_type,
    results_of,
    substitute,
)
from affine_lessons.mlir import Module, Value, applied_maps, as_subject, parse

Subject = Module | AffineMap | Expr
Status = Literal["ok", "rejected", "crashed", "timed out"]
# What answers for the real tools: `run_tool`, or recordings of it.
Tools = Callable[[str, str, tuple[str, ...], float], tuple[Status, str]]
VERSIONS = range(40, 12, -1)  # Debian adds one to the tool's name. The newest is preferred.


@dataclass(frozen=True, repr=False)
class MlirRun:
    """What mlir-opt did. If `status` is ok, `program` is its answer, of the input's kind."""

    status: Status
    version: str
    output: str  # What it printed: the program, or its complaint.
    program: Subject | None

    def __repr__(self) -> str:
        if self.program is not None:
            return f"// mlir-opt {self.version}\n{self.program}"
        return f"mlir-opt {self.version} {self.status}{self.output and f': {self.output}'}"


def find_tool(tool: str) -> str:
    """For mlir-opt: `$MLIR_OPT`, else that name on PATH, else the newest such as `mlir-opt-22`."""
    variable = tool.upper().replace("-", "_")
    if named := os.environ.get(variable):
        if not (found := shutil.which(named)):
            raise Error(f"{variable} is set to '{named}', which is not a program that can be run")
        return found
    names = [tool, *(f"{tool}-{version}" for version in VERSIONS)]
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        raise Error(f"{tool} was not found; put it on PATH, or set {variable} to its path")
    return found


def mlir_opt(subject: Subject | str, /, *flags: str, timeout: float = 30) -> MlirRun:
    """Run mlir-opt: `mlir_opt(program, "--canonicalize")`. Its answer can go straight to `check`.

    An expression or a map is applied to a function's arguments, and read back from the result.
    """
    subject = subject if isinstance(subject, str) else as_subject(subject)
    require_type(timeout, int | float | None, "seconds as the timeout")
    for flag in flags:
        require_type(flag, str | os.PathLike, 'flags as text, such as "--canonicalize"')
    status, output = run_tool("mlir-opt", as_text(subject), flags, timeout)
    return answer(subject, status, _version(find_tool("mlir-opt")), output)


def run_tool(tool: str, text: str, flags: tuple[str, ...], timeout: float) -> tuple[Status, str]:
    """Give the text to the installed `mlir-opt` or `mlir-runner`."""
    command = [find_tool(tool), *["--allow-unregistered-dialect"] * (tool == "mlir-opt"), *flags]
    quiet = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}  # A stack trace takes seconds.
    try:
        done = subprocess.run(
            command,
            input=text,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=None if timeout == math.inf else timeout,
            env=quiet,
        )
    except subprocess.TimeoutExpired:
        return "timed out", f"no answer in {timeout:.3g} s"
    except (ValueError, OverflowError) as error:
        raise Error(f"{tool} cannot be run with these flags and this timeout: {error}") from None
    if done.returncode == 1:
        return "rejected", done.stderr.strip()
    return ("crashed", f"exit status {done.returncode}") if done.returncode else ("ok", done.stdout)


@cache
def _version(path: str) -> str:
    """Kept for each path, as `$MLIR_OPT` may change."""
    found = re.search(r"version (\S+)", run_tool("mlir-opt", "", ("--version",), timeout=10)[1])
    return found[1] if found else "(unknown version)"


def _read(subject: Subject | str) -> Subject | None:
    try:
        return parse(subject) if isinstance(subject, str) else subject
    except Error:
        return None  # It may still be something that mlir-opt reads.


def as_text(given: Subject | str) -> str:
    """What mlir-opt is given. A map or an expression becomes a function that applies it."""
    subject = _read(given)
    if subject is None or isinstance(subject, Module):
        return str(given)
    if isinstance(subject, IntegerSet):
        raise Error("to give mlir-opt a set, put it in an affine.if inside a function")
    inputs, results = inputs_of(subject), results_of(subject)
    groups = [[var for var in inputs if var.has_dim == is_dim] for is_dim in (True, False)]
    dims, symbols = (", ".join(map(str, group)) for group in groups)
    on_dims, on_symbols = (", ".join(f"%{var}" for var in group) for group in groups)
    names, indices = [f"%{n}" for n in range(len(results))], ", ".join(["index"] * len(results))
    lines = [f"func.func @f({', '.join(f'%{var}: index' for var in inputs)}) -> ({indices}) {{"]
    for name, result in zip(names, results, strict=True):
        found = f"affine_map<({dims})[{symbols}] -> ({result})>"
        lines.append(f"  {name} = affine.apply {found}({on_dims})[{on_symbols}]")
    returned = f"{', '.join(names)} : {indices}" if names else ""
    return "\n".join([*lines, f"  return {returned}", "}"])


def answer(given: Subject | str, status: Status, version: str, output: str) -> MlirRun:
    if status != "ok":
        return MlirRun(status, version, output, None)
    subject, program = _read(given), parse(output, "<mlir-opt's output>")
    if isinstance(subject, AffineMap | Expr) and isinstance(program, Module):
        program = _read_back(subject, program)
    return MlirRun(status, version, output, program)


def _read_back(subject: AffineMap | Expr, module: Module) -> Subject:
    """The function's results as expressions; or the whole module, if a pass lowered them."""
    body = module.functions()["f"].body if "f" in module.functions() else None
    if body is None:
        return module
    exprs: dict[Value, Expr] = dict(zip(body.arguments, inputs_of(subject), strict=True))
    for op in body.ops[:-1]:
        if op.name == "arith.constant":
            exprs[op.result] = Const(op.attributes["value"])
        elif op.name == "affine.apply":
            ((found, operands),) = applied_maps(op)
            swap = {var: exprs[value] for var, value in zip(found.inputs, operands, strict=True)}
            exprs[op.result] = substitute(found.results[0], swap)
        else:
            return module
    results = tuple(exprs[value] for value in body.ops[-1].operands)
    return subject.with_results(results) if isinstance(subject, AffineMap) else results[0]
