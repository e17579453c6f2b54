"""The lesson on dividing by a symbol."""
