"""The four passes together, beside the released version: CPU time, and what each leaves behind.

Run as a script, this file is the worker: it times whichever `affine_lessons` is on the path.
"""

import gc
import json
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import affine_lessons as al

RELEASE = "237bde8"
ROOT = Path(__file__).resolve().parents[2]
ROUNDS = 5  # The two versions take turns, each in a new process, and the best time counts.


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


def chain_of_mins(length):
    """Each min is semi-affine in the one before it, and none of them folds."""
    firsts = [
        "d0 mod s0 + d1 floordiv s1",
        "d0 * s0 - d1",
        "(d0 + d1) ceildiv s0",
        "d0 floordiv s1 + s0",
    ]
    lines = ["%m0 = affine.min affine_map<(d0)[s0, s1] -> (s1, s0 - d0)>(%i)[%n, %t]"]
    for k in range(1, length):
        results = f"{firsts[k % 4]}, s1 * {k % 3 + 1} + d0, s0 * s1 - d1"
        applied = f"affine_map<(d0, d1)[s0, s1] -> ({results})>(%m{k - 1}, %i)[%t, %u]"
        lines.append(f"%m{k} = affine.min {applied}")
    head = "func.func private @use(index)\nfunc.func @f(%n: index, %t: index, %u: index) {"
    loop = "%c0 = arith.constant 0 : index\nscf.for %i = %c0 to %n step %t {"
    return "\n".join([head, loop, *lines, f"func.call @use(%m{k}) : (index) -> () }} return }}"])


def measure(texts):
    """The seconds that the passes take, the peak memory, and what is left of each input."""
    gc.set_threshold(200_000)  # As the command line does.
    four = (al.uplift_while, al.raise_affine, al.fold_min, al.simplify)
    subjects, outputs = [al.parse(text) for text in texts], []
    start = time.process_time()
    for subject in subjects:
        for each in four if hasattr(subject, "walk") else [al.simplify]:
            subject = each(subject).program
        outputs.append(subject)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), list(map(_left, outputs))


def _left(subject):
    """How many mins, maxes and unraised ops remain, and what the maps cost."""
    if not hasattr(subject, "walk"):
        return 0, sum(result.cost for result in subject.results)
    maps = [each for op in subject.walk() for each in op.attributes.get("maps", ())]
    left = re.findall(r"\b(?:min|max)(?:si)?\b|scf\.(?:for|if|while|parallel)", str(subject))
    return len(left), sum(result.cost for each in maps for result in each.results)


def _in_a_process(source, texts):
    environment = os.environ | {"PYTHONPATH": str(source)}
    # A child's peak memory starts from its parent's size, so a small shell stands between.
    command = ["sh", "-c", '"$0" "$1" || exit 1', sys.executable, __file__]
    output = subprocess.check_output(command, input=json.dumps(texts).encode(), env=environment)
    return json.loads(output)


def _beside_release(named_texts, rounds):
    """For each workload, its name and the best run of each version, the release's first."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        sources = Path(folder, "src"), ROOT / "src"
        for name, texts in named_texts.items():
            runs = [[_in_a_process(source, texts) for source in sources] for _ in range(rounds)]
            yield name, *map(min, zip(*runs, strict=True))


def passes():
    yield ["The four passes", "Inputs", RELEASE, "Now", "Times as long", "Folds lost", "Maps"]
    for name, (old, _, before), (new, _, after) in _beside_release(workloads(), ROUNDS):
        lost = sum(now > then for (then, _), (now, _) in zip(before, after, strict=True))
        changes = [now - then for (_, then), (_, now) in zip(before, after, strict=True)]
        maps = f"{sum(c < 0 for c in changes)} cheaper, {sum(c > 0 for c in changes)} dearer"
        yield [
            name,
            len(after),
            f"{old:.2f} s",
            f"{new:.2f} s",
            f"{new / old:.2f}",
            lost,
            maps,
        ]


def long_work():
    from speed import program

    texts = {"100,000 lines": [program(3450, 1)], "A chain of 60 mins": [chain_of_mins(60)]}
    yield ["The four passes, once", RELEASE, "Now", "Times as long"]
    for name, *runs in _beside_release(texts, 1):
        cells = [f"{seconds:.1f} s, {peak:.0f} MB" for seconds, peak, _ in runs]
        yield [name, *cells, f"{runs[1][0] / runs[0][0]:.2f}"]


if __name__ == "__main__":
    print(json.dumps(measure(json.load(sys.stdin))))
