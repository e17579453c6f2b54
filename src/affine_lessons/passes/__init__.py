"""The rewrites. Each returns its steps, and a reason for all that it leaves alone."""
