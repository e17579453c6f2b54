"""What the IR means. Start at `rows.py` for integer ops, and at `loops.py` for loops."""
