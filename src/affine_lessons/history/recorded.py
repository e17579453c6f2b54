"""What MLIR 22 answered to the lessons' inputs, so that a lesson reads the same without it."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path

from affine_lessons.judge import MlirRun, Subject, answer, as_text, mlir_opt

RECORDINGS = Path(__file__).with_name("recordings")


def mlir_22(subject: Subject | str, /, *flags: str) -> MlirRun:
    """The recorded answer. An input that has none goes to the installed mlir-opt, if there is one.

    With `AFFINE_LESSONS_RECORD` set, that new answer is recorded.
    """
    question = {"input": as_text(subject), "flags": flags}
    file = RECORDINGS / f"{hashlib.sha256(json.dumps(question).encode()).hexdigest()[:12]}.json"
    if file.exists():
        kept = json.loads(file.read_text(encoding="utf-8"))
        return answer(subject, kept["status"], f"{kept['version']} (recorded)", kept["output"])
    run = mlir_opt(subject, *flags)
    if not os.environ.get("AFFINE_LESSONS_RECORD"):
        return run
    record = question | {"version": run.version, "status": run.status, "output": run.output}
    file.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
    return mlir_22(subject, *flags)
