"""Time and memory: beside xDSL and MLIR, as the input grows, and for a widget's step."""

import compileall
import gc
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import affine_lessons as al
from affine_lessons.views.controls import Slider
from affine_lessons.views.widgets import Widget
from support.discovery import every, sweep
from support.programs import PASSES

ROUNDS = 7
BESIDE_PYTHON = str(Path(sys.executable).parent)
# One tiled loop and one counting loop: work for each of the four passes, in 23 lines.
PIECE = """  %ub{n} = affine.apply affine_map<()[s0] -> (s0 * 8 + {n} * 8)>()[%n]
  scf.for %i = %c0 to %ub{n} step %c8 {{
    %size = "affine.min"(%i, %ub{n}) <{{map = #tile}}> : (index, index) -> index
    scf.for %j = %c0 to %size step %c1 {{
      %k = arith.addi %i, %j : index
      %at = affine.apply affine_map<(d0) -> ((d0 floordiv 4) * 4 + d0 mod 4)>(%k)
      %x = memref.load %a[%at] : memref<?xf32>
      %y = arith.mulf %x, %x : f32
      %z = arith.addf %x, %y : f32
      memref.store %z, %a[%k] : memref<?xf32>
    }}
  }}
  %end{n} = scf.while (%w = %end{last}) : (index) -> index {{
    %go = arith.cmpi slt, %w, %ub{n} : index
    scf.condition(%go) %w : index
  }} do {{
  ^bb0(%v: index):
    %x = memref.load %a[%v] : memref<?xf32>
    %y = arith.mulf %x, %x : f32
    memref.store %y, %a[%v] : memref<?xf32>
    %next = arith.addi %v, %c8 : index
    scf.yield %next : index
  }}
"""


def program(functions, pieces):
    head = "(%n: index, %end0: index, %a: memref<?xf32>) {\n"
    head += "".join(f"  %c{n} = arith.constant {n} : index\n" for n in (0, 1, 8))
    body = "".join(PIECE.format(n=n + 1, last=n) for n in range(pieces))
    texts = [f"func.func @f{n}{head}{body}  func.return\n}}\n" for n in range(functions)]
    return "".join(["#tile = affine_map<(d0)[s0] -> (8, s0 - d0)>\n", *texts])


def reading():
    compileall.compile_dir(Path(al.__file__).parent, quiet=1)  # As pip did for xDSL.
    tools = {"affine-lessons opt": ["opt"], "xdsl-opt": [], "mlir-opt-22": []}
    folders = os.pathsep.join([BESIDE_PYTHON, os.environ["PATH"]])
    found = {name: shutil.which(name.split()[0], path=folders) for name in tools}
    commands = {name: [found[name], *words] for name, words in tools.items() if found[name]}
    with tempfile.TemporaryDirectory() as folder:
        large, small = Path(folder, "large.mlir"), Path(folder, "small.mlir")
        large.write_text(program(311, 1))
        small.write_text(program(1, 1))
        # The tools take turns, so that a busy moment does not fall on one of them alone.
        runs = defaultdict(list)
        for _, name, file in itertools.product(range(ROUNDS), commands, (large, small)):
            runs[name, file].append(_process([*commands[name], file]))
    yield ["Read and print", "9,000 lines", "Peak memory", "30 lines"]
    for name in commands:
        (seconds, memory), (short, _) = min(runs[name, large]), min(runs[name, small])
        yield [f"`{name}`", f"{seconds:.2f} s", f"{memory:.0f} MB", f"{short:.2f} s"]
    yield from ([f"`{name}`", "not installed", "", ""] for name in tools if name not in commands)


def _process(command):
    """The wall time of one run, and its peak memory."""
    # A child's peak starts from its parent's size, so a small Python stands between.
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    seconds, peak = subprocess.check_output([sys.executable, "-c", measure, *command]).split()
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def scaling():
    gc.set_threshold(200_000)  # As the command line does.
    rows = [["900 lines to 9,000", "More functions", "One longer function"]]
    shapes = [(program(31, 1), program(310, 1)), (program(1, 39), program(1, 390))]
    for each in (None, *PASSES):
        times = [[_seconds(text, each) for text in shape] for shape in shapes]
        cells = [f"{a:.3f} s to {b:.2f} s ({b / a:.1f} times)" for a, b in times]
        rows.append([f"`{each.__name__}`" if each else "reading and printing", *cells])
    return rows


def _seconds(text, each):
    module, best = al.parse(text), float("inf")
    for _ in range(5):
        gc.collect()
        start = time.process_time()
        _ = each(module) if each else str(al.parse(text))
        best = min(best, time.process_time() - start)
    return best


def widgets():
    times = []
    for parameter in every(Widget):
        (widget,) = parameter.values
        if any(isinstance(control, Slider) for control in widget.controls.values()):
            widget.frame()
            for settings in sweep(widget):
                start = time.perf_counter()
                widget.frame(**settings)
                times.append((time.perf_counter() - start) * 1000)
    row = [f"{len(times):,} settings", f"{statistics.median(times):.1f} ms", f"{max(times):.0f} ms"]
    return [["A slider step", "Median", "Worst"], row]
