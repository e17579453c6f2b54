"""The lesson on raising loops to affine."""
