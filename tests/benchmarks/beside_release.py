"""The four passes together, beside the released version: CPU time, and what each leaves behind.

Run as a script, this file is the worker: it times whichever `affine_lessons` is on the path.
"""

import gc
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import affine_lessons as al

RELEASE = "2e0f7c1"
ROOT = Path(__file__).resolve().parents[2]
ROUNDS = 3  # The two versions take turns, each in a new process, and the best time counts.


def workloads():
    from support import mlir
    from support.expressions import as_map, disguised, random_tree
    from support.tilings import every_tiling

    rng, found = random.Random(0), {}
    if (folder := mlir.INPUTS / "mlir-tests/polybench").exists():
        kernels = [file.read_text() for file in sorted(folder.glob("*.mlir"))]
        tile = "--affine-loop-tile=tile-size=32"
        found["PolyBench, tiled"] = mlir.opt_each(kernels, tile)
        found["PolyBench, tiled and lowered"] = mlir.opt_each(kernels, tile, "--lower-affine")
    found["Generated tilings"] = [text for miss in (0, 1) for _, text in every_tiling(miss)]
    exprs = [disguised(rng)[0] for _ in range(600)] + [random_tree(rng, 4) for _ in range(600)]
    found["Generated expressions"] = [str(as_map([expr])) for expr in exprs]
    return found


def measure(texts):
    """The seconds that the passes take, and for each input the results and cost left in maps."""
    gc.set_threshold(200_000)  # As the command line does.
    four = (al.uplift_while, al.raise_affine, al.fold_min, al.simplify)
    subjects, outputs = [al.parse(text) for text in texts], []
    start = time.process_time()
    for subject in subjects:
        for each in four if hasattr(subject, "walk") else [al.simplify]:
            subject = each(subject).program
        outputs.append(subject)
    return time.process_time() - start, [_left(output) for output in outputs]


def _left(subject):
    """How many mins, maxes and unraised ops remain, and what the maps cost."""
    if not hasattr(subject, "walk"):
        return 0, sum(result.cost for result in subject.results)
    maps = [each for op in subject.walk() for each in op.attributes.get("maps", ())]
    left = re.findall(r"\b(?:min|max)(?:si)?\b|scf\.(?:for|if|while|parallel)", str(subject))
    return len(left), sum(result.cost for each in maps for result in each.results)


def _in_a_process(source, texts):
    environment = os.environ | {"PYTHONPATH": str(source)}
    command = [sys.executable, __file__]
    output = subprocess.check_output(command, input=json.dumps(texts).encode(), env=environment)
    return json.loads(output)


def passes():
    rows = [["The four passes", "Inputs", RELEASE, "Now", "Faster by", "Folds lost", "Dearer maps"]]
    archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        sources = Path(folder, "src"), ROOT / "src"
        for name, texts in workloads().items():
            runs = [[_in_a_process(source, texts) for source in sources] for _ in range(ROUNDS)]
            (old, before), (new, after) = map(min, zip(*runs, strict=True))
            pairs = list(zip(before, after, strict=True))
            worse = [sum(b[k] > a[k] for a, b in pairs) for k in (0, 1)]
            rows.append(
                [name, len(texts), f"{old:.2f} s", f"{new:.2f} s", f"{old / new:.1f} times", *worse]
            )
    return rows


if __name__ == "__main__":
    print(json.dumps(measure(json.load(sys.stdin))))
