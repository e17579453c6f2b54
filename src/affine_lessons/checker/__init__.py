"""The judge: it proves a rewrite, refutes it, or says how far it was tested."""
