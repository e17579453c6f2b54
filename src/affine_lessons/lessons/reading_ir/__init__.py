"""The lesson on reading affine IR."""
