"""The generators of the problem sets. Start with `sets.py`."""
