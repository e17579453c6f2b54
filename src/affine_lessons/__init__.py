"""A course on how compilers rewrite loop and index arithmetic."""
