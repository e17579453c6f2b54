"""What MLIR 22 answered to the lessons' inputs, so that a lesson reads the same without it."""

from __future__ import annotations

import hashlib
import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from affine_lessons.judge import MlirRun, Subject, answer, as_text, mlir_opt, run_tool
from affine_lessons.judge.real_mlir import Status

RECORDINGS = Path(__file__).with_name("recordings")
AUDIT = Path(__file__).with_name("audit.json")


@cache
def tool_answers() -> dict[str, Any]:
    """What the tools said during lesson 8's audit, by the digest of each question."""
    found: dict[str, Any] = json.loads(AUDIT.read_text(encoding="utf-8"))
    return found


def recorded_tools(
    tool: str, text: str, flags: tuple[str, ...], timeout: float
) -> tuple[Status, str]:
    """For `audit(..., tools=recorded_tools)`. It falls back, and records, as `mlir_22` does."""
    question = {"tool": tool, "input": text, "flags": flags}
    if kept := tool_answers().get(_digest(question)):
        return kept[0], kept[1]
    status, output = run_tool(tool, text, flags, timeout)
    if os.environ.get("AFFINE_LESSONS_RECORD"):
        tool_answers()[_digest(question)] = status, output
        AUDIT.write_text(json.dumps(tool_answers(), indent=1) + "\n", encoding="utf-8")
    return status, output


def _digest(question: object) -> str:
    return hashlib.sha256(json.dumps(question).encode()).hexdigest()[:12]


def mlir_22(subject: Subject | str, /, *flags: str) -> MlirRun:
    """The recorded answer. An input that has none goes to the installed mlir-opt, if there is one.

    With `AFFINE_LESSONS_RECORD` set, that new answer is recorded.
    """
    question = {"input": as_text(subject), "flags": flags}
    file = RECORDINGS / f"{_digest(question)}.json"
    if file.exists():
        kept = json.loads(file.read_text(encoding="utf-8"))
        return answer(subject, kept["status"], f"{kept['version']} (recorded)", kept["output"])
    run = mlir_opt(subject, *flags)
    if not os.environ.get("AFFINE_LESSONS_RECORD"):
        return run
    record = question | {"version": run.version, "status": run.status, "output": run.output}
    file.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
    return mlir_22(subject, *flags)
