"""The lesson on reviewing patches."""
