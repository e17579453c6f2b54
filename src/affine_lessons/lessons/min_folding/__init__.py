"""The lesson on folding a min."""
