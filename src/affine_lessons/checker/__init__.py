"""The judge: it proves a rewrite, refutes it, or says how far it was tested.

`judge.py` is the way in. It hands over to `expressions.py`, `rules.py` or `programs.py`. Each two
functions of two programs go to `functions.py`, which takes turns with `testing/` and `proving/`.
"""
