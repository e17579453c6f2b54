"""Runs the campaign on the seeds from FIRST up to LAST. A seed gives about nine pairs.

    python tests/campaign 0 2300 --jobs 2 --out campaign-results

Each pair with a fault is saved in the folder, and so are the counts of each batch of seeds. A batch
that is there already is not run again, so give an empty folder once the judge has changed.
"""

import argparse
import json
import os
import sys
import textwrap
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from campaign.judging import SECONDS_TO_CHECK, judge
from campaign.pairs import pairs

SEEDS_PER_BATCH = 40
STATUSES = ["proved", "tested", "refuted", "no verdict", "too slow", "crashed"]


def _cpu_seconds():
    return sum(os.times()[:4])


def _save(outcome, folder):
    kind = outcome.fault or f"{outcome.status} but {outcome.truth}"
    path = folder / kind.replace(" ", "-") / f"{outcome.pair.name}.mlir"
    path.parent.mkdir(exist_ok=True)
    path.write_text(textwrap.indent(outcome.evidence.strip(), "// ") + f"\n{outcome.pair}")


def _batch(folder, timeout, seeds):
    path = folder / f"seeds-{seeds.start}-{seeds.stop}.json"
    if not path.exists():
        start, rows = _cpu_seconds(), []
        for each in judge(pairs(seeds), timeout):
            is_missed = each.status == "tested" and each.truth == "differs"
            if each.fault or is_missed or each.status == "too slow":
                _save(each, folder)
            row = {"source": each.pair.source, "damage": each.pair.damage or "none"}
            rows.append(row | {k: getattr(each, k) for k in ("status", "truth", "fault", "remark")})
        path.write_text(json.dumps({"seconds": _cpu_seconds() - start, "rows": rows}))
        faults = sum(bool(row["fault"]) for row in rows)
        print(f"{path.stem}: {len(rows)} pairs, {faults} faults", file=sys.stderr)
    return json.loads(path.read_text())


def _print_table(rows, key):
    counts = Counter((row[key], row["status"]) for row in rows)
    print(f"\n{key:34}", *(f"{status:>10}" for status in STATUSES))
    for label in sorted({row[key] for row in rows}):
        print(f"{label:34}", *(f"{counts[label, status]:10}" for status in STATUSES))


def main():
    parser = argparse.ArgumentParser(
        "tests/campaign", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("campaign-results"))
    parser.add_argument("--timeout", type=float, default=SECONDS_TO_CHECK, help="for each check")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    seeds = range(options.first, options.last)
    batches = [seeds[k : k + SEEDS_PER_BATCH] for k in range(0, len(seeds), SEEDS_PER_BATCH)]
    with ProcessPoolExecutor(options.jobs) as pool:
        done = list(pool.map(partial(_batch, options.out, options.timeout), batches))
    rows = [row for each in done for row in each["rows"]]
    for key in ("source", "damage", "truth"):
        _print_table(rows, key)
    for key in ("remark", "fault"):
        print()
        for label, count in Counter(row[key] for row in rows if row[key]).most_common():
            print(f"{key}: {label}: {count}")
    faults, seconds = sum(bool(row["fault"]) for row in rows), sum(b["seconds"] for b in done)
    print(f"{len(rows)} pairs in {seconds:.0f} s of CPU time; {faults} faults, in {options.out}")
    return faults > 0
