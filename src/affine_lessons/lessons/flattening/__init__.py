"""The lesson on flattening."""
