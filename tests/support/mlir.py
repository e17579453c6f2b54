"""Real MLIR 22, as a judge of syntax, of verification and of what a program computes."""

import os
import subprocess
from pathlib import Path

import pytest

from support.tools import need

BESIDE_THE_CHECKOUT = Path(__file__).resolve().parents[3] / "shared"
INPUTS = Path(os.environ.get("AFFINE_LESSONS_INPUTS", BESIDE_THE_CHECKOUT))
BREAK = "// -----\n"
LOWERING = [
    "--lower-affine",
    "--arith-expand",
    "--convert-scf-to-cf",
    "--convert-math-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def public_inputs(relative):
    """Public test files have their own licences, so they are kept outside the checkout."""
    if not (INPUTS / relative).exists():
        pytest.skip(
            f"needs {relative} in the folder that AFFINE_LESSONS_INPUTS names; "
            "book/reference/benchmarks.md says where to get it"
        )
    return INPUTS / relative


def attempt(text, *flags):
    command = [need("mlir-opt-22"), "--allow-unregistered-dialect", *flags]
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", timeout=300)


def opt(text, *flags):
    done = attempt(text, *flags)
    assert done.returncode == 0, done.stderr[:2000]
    return done.stdout


def opt_each(programs, *flags):
    """One run for many programs. Fails if any of them is rejected."""
    outputs = opt(BREAK.join(f"{p}\n" for p in programs), "--split-input-file", *flags).split(BREAK)
    assert len(outputs) == len(programs)
    return [output.strip() for output in outputs]


def run_natively(text, timeout=300):
    """Compile a program, and return the i64 that its @main returns."""
    command = [need("mlir-runner-22"), "-e", "main", "--entry-point-result=i64"]
    done = subprocess.run(
        command, input=opt(text, *LOWERING), capture_output=True, text=True, timeout=timeout
    )
    assert done.returncode == 0, done.stderr[:2000]
    return int(done.stdout)
