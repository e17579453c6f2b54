"""A campaign of damage that judges `check`, with programs compiled by real MLIR as the truth.

`originals.py` writes small functions, and `pairs.py` sets each against what passes and `damage.py`
make of it. `native.py` runs both sides, on the inputs that `inputs.py` finds to count. `judging.py`
holds each verdict against those runs, and `runner.py` is the command.
"""
