"""What the IR means, on plain integers, in z3 and in SymPy."""
