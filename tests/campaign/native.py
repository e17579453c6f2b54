"""Compiles many programs at once with real MLIR, and runs them in `harness.c`."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from support import mlir
from support.tools import need

HARNESS = Path(__file__).with_name("harness.c")
FUNCTION = re.compile(r"^  llvm\.func (?:.*\{\n(?:.*\n)*?  \}|.*)$", re.MULTILINE)
BAD_DIVISOR = re.compile(r"\b(floordiv|ceildiv|mod) (-\d|0)")  # MLIR may crash as it refuses one.
# The runner must find each callee before it writes its object file. The harness has the real ones.
CALLEES = ("use", "get", "stop", "touch")


class Run(NamedTuple):
    calls: list[tuple]  # Each is a name, and then numbers.
    end: str  # returned, stopped (in a call), hung or crashed.
    results: tuple
    cells: dict[int, int]  # Those that changed.


def opt_each(texts, *flags):
    """What `mlir-opt` makes of each program: "" if it rejects the program, or crashes on it."""
    if not texts:
        return []
    done = mlir.attempt(mlir.BREAK.join(f"{t}\n" for t in texts), "--split-input-file", *flags)
    outputs = done.stdout.split(mlir.BREAK)
    if done.returncode >= 0 and len(outputs) == len(texts):
        return [output.strip() for output in outputs]
    if (half := len(texts) // 2) == 0:
        return [""] * len(texts)
    return opt_each(texts[:half], *flags) + opt_each(texts[half:], *flags)


def lowered(texts):
    """Each program that MLIR can compile, with its text in the LLVM dialect."""
    texts = [text for text in texts if not BAD_DIVISOR.search(text)]
    # Expanding also folds, and deletes an unused `scf.while`, even an endless one. So only the
    # programs that need it get it, and their loops become branches first.
    first = "--lower-affine", "--convert-scf-to-cf", "--affine-expand-index-ops"
    plain = [text for text in texts if "linearize_index" not in text]
    others = [text for text in texts if "linearize_index" in text]
    outputs = opt_each(plain, *mlir.LOWERING) + opt_each(others, *first, *mlir.LOWERING)
    left_over = re.compile(r"\b(affine|arith|builtin|cf|func|memref|scf|ub)\.")
    pairs = zip(plain + others, outputs, strict=True)
    return {text: output for text, output in pairs if output and not left_over.search(output)}


def _one_module(programs):
    functions = {"llvm.func @start() { llvm.return }": None}
    for number, text in enumerate(programs):
        text = re.sub(r"@(f|helper)\(", rf"@\g<1>{number}(", text)
        functions |= dict.fromkeys(FUNCTION.findall(text))
    return "\n".join(functions)


def _tool(*command, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, f"{command[0]}: {done.returncode}: {done.stderr[:2000]}"
    return done.stdout


def _compile(programs, folder):
    cc, callees, code, harness = need("cc"), folder / "callees.so", folder / "f.o", folder / "run"
    stand_ins = "".join(f"void {name}(void) {{}}" for name in CALLEES)
    _tool(cc, "-shared", "-xc", "-", "-o", callees, text=stand_ins)
    flags = ["--O0", "-e", "start", "--entry-point-result=void", f"--shared-libs={callees}"]
    flags += ["--dump-object-file", f"--object-filename={code}"]
    _tool(need("mlir-runner-22"), *flags, text=_one_module(programs))
    _tool(cc, "-O1", "-no-pie", "-rdynamic", HARNESS, code, "-o", harness)
    return harness


def _read(line):
    calls, end, cells = (part.split() for part in line.split("|"))
    return Run(
        [(name, *map(int, numbers)) for name, *numbers in (call.split(",") for call in calls)],
        end[0],
        tuple(map(int, end[1:])),
        dict(map(int, cell.split(",")) for cell in cells),
    )


class Harness:
    """Those of the programs that MLIR can compile, in one executable."""

    def __init__(self, texts, folder):
        codes = lowered(list(dict.fromkeys(texts)))
        self.symbols = {text: f"_mlir_f{number}" for number, text in enumerate(codes)}
        self.path, self.runs = _compile(codes.values(), Path(folder)), {}

    def run(self, jobs):
        """Adds to `runs`. A job is a program's text, an input, and which call does not return."""
        jobs = [job for job in dict.fromkeys(jobs) if job not in self.runs]
        lines = [
            " ".join(map(str, [self.symbols[text], last, *at.places, at.size, *at.numbers]))
            for text, at, last in jobs
        ]
        output = _tool(self.path, text="\n".join(lines))
        self.runs.update(zip(jobs, map(_read, output.splitlines()), strict=True))
