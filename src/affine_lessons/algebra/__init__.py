"""Polynomials, the normal form, facts and the prover."""
