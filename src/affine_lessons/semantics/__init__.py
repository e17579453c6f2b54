"""What the IR means. Start at `rows.py` for integer ops, and at `loops.py` for loops.

The interpreter reads that meaning over plain integers: `machine.py` and `operations.py`. Proofs
read it over formulas, `terms.py`, which `smt.py` writes out for z3.
"""
