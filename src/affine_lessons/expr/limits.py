"""How large an input may be. Past a limit comes an error that names it."""

TEXT_CHARACTERS = 20_000_000
EXPANDED_CHARACTERS = 1_000_000  # What aliases may add to one type or attribute.
EXPRESSION_NODES = 50_000
REGION_DEPTH = 100
LARGEST_LITERAL = 2**63 - 1  # MLIR reads a minus sign apart from the digits, so -2^63 is too large.
INTEGER_BITS = 4096
NUMBER_CHARACTERS = 2_000  # Enough for any integer of that many bits.
PRINTED_BITS = 14_000  # Python refuses to print an integer much longer than this.
SYMPY_DEPTH = 64  # SymPy recurses, and its printers reach Python's own limit soon after.
RESULTS_PER_OP = 10_000
INTERPRETER_STEPS = 3_000_000
INTERPRETER_DEPTH = 250  # Calls and regions, counted together.
