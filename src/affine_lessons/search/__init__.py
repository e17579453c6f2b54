"""Looks for proofs, ranges and cheap spellings. It may fail to find one."""
