"""How often `check` proves, and whether it is ever wrong."""

import os
import re
import statistics
import time
from collections import Counter
from contextlib import suppress

import affine_lessons as al
from affine_lessons import auditor
from affine_lessons.expr import read_file
from support import mlir, pairs, verdicts
from support.programs import PASSES, random_program
from support.tilings import every_tiling

FIRST_SEED = 5000  # Not ones that the tests use.
CASES = int(os.environ.get("CASES", 210))
HEADER = ["proved", "tested", "refuted"]


def _seeds(count=CASES):
    return range(FIRST_SEED, FIRST_SEED + count)


def _row(name, statuses, *more):
    counts = Counter(statuses)
    return [f"{name}, of {counts.total()}", *(counts[status] for status in HEADER), *more]


def own_passes():
    texts = {"Tiled loops": [text for _, text in every_tiling()]}
    texts["Random programs"] = list(map(random_program, _seeds()))
    yield ["Changes by the four passes", *HEADER]
    for name, programs in texts.items():
        results = [each(program) for program in map(al.parse, programs) for each in PASSES]
        found = [pairs.status(r.original, r.program) for r in results if r.program != r.original]
        yield _row(name, [status for status in found if status != "never defined"])


def against_native_runs():
    yield ["Against native runs", *HEADER, "False verdicts"]
    groups = {
        "MLIR's loop passes": (verdicts.on_a_nest(seed, False) for seed in _seeds()),
        "The same with a bound damaged": (verdicts.on_a_nest(seed, True) for seed in _seeds()),
    }
    for name, cases in groups.items():
        outcomes = list(cases)
        for differs in (False, True):
            some = [each for each in outcomes if each and each.differs == differs]
            label = f"{name}: {'wrong' if differs else 'no difference seen'}"
            yield _row(label, [each.status for each in some], sum(each.is_false for each in some))


def public_programs():
    yield ["Public programs", *HEADER, "cannot tell", "Slowest"]
    kernels = [
        path.read_text() for path in mlir.public_inputs("mlir-tests/polybench").glob("*.mlir")
    ]
    groups = {}
    if (mlir.INPUTS / "pairs").exists():
        groups["Pairs with a known truth"] = [pair[:3] for pair in pairs.every().values()]
    for size in (5, 32):
        flag = f"--affine-loop-tile=tile-size={size}"
        groups[f"PolyBench tiled by {size}"] = [
            (text, mlir.opt(text, flag), {"assume": "no-alias"}) for text in kernels
        ]
    for name, cases in groups.items():
        statuses, slowest = [], 0
        for before, after, options in cases:
            start = time.process_time()
            statuses.append(pairs.status(before, after, **options))
            slowest = max(slowest, time.process_time() - start)
        yield _row(name, statuses, statuses.count("cannot tell"), f"{slowest:.1f} s")


def _changed_functions():
    """Each function that a pass changes, once for each way in which it is changed."""
    terms, found = auditor.terms_for(None, ["no-alias", "no-overflow"], 60), {}
    for path in sorted(mlir.public_inputs("lit").glob("*.mlir")):
        for case in auditor.cases_in(read_file(path, path.name), terms):
            if not case.obstacle and not re.search(r"vector<|tensor<|\bcf\.", case.program):
                with suppress(al.Error):  # The installed mlir-opt lacks the test dialect.
                    after = case.after(case.program, case.pipeline)
                    if after != case.after(case.program, terms.pipeline):
                        found.setdefault((case.program, after), case)
    return found.values()


def audits():
    yield ["MLIR's loop tests", *HEADER, "cannot tell", "Median", "Slowest", "Confirmed natively"]
    findings, times = [], []
    for case in _changed_functions():
        start = time.monotonic()
        findings.append(auditor.judge(case))
        times.append(time.monotonic() - start)
    statuses = [each.status for each in findings]
    confirmed = sum(al.report(each).is_confirmed for each in findings if each.status == "refuted")
    seconds = [f"{each(times):.2f} s" for each in (statistics.median, max)]
    yield _row("Changed functions", statuses, statuses.count("cannot tell"), *seconds, confirmed)
