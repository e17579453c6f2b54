"""Prints the tables of the manual's benchmarks page. Name some of them to run only those."""

import itertools
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import beside_release  # noqa: E402
import judging  # noqa: E402
import marking  # noqa: E402
import rules  # noqa: E402
import speed  # noqa: E402
import strength  # noqa: E402

TABLES = {
    "folds": strength.folds,
    "simplify": strength.simplifications,
    "rules": rules.table,
    "proofs-of-passes": judging.own_passes,
    "verdicts": judging.against_native_runs,
    "public-verdicts": judging.public_programs,
    "audits": judging.audits,
    "reading": speed.reading,
    "passes": beside_release.passes,
    "long-work": beside_release.long_work,
    "scaling": speed.scaling,
    "copying": marking.copying,
    "grading": marking.grading,
    "widgets": speed.widgets,
}

if unknown := [name for name in sys.argv[1:] if name not in TABLES]:
    sys.exit(f"there is no table '{unknown[0]}'; the tables are {', '.join(TABLES)}")

for name in sys.argv[1:] or TABLES:
    try:
        rows = iter(TABLES[name]())
        header = next(rows)
        for row in itertools.chain([header, ["---"] * len(header)], rows):
            print("| " + " | ".join(map(str, row)) + " |", flush=True)
    except pytest.skip.Exception as missing:
        print(f"{name}: left out, as it {missing.msg}")
    print(flush=True)
