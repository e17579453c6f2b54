"""The stated rules that `simplify` tries on each division, before any normal form.

A name stands for any expression, and `s0` for a symbol. A test has the kernel prove each rule.
"""

from affine_lessons.simplifier.rules import rule

# Where s0 is the divisor, `a * s0` is any visible multiple of it.
multiple_mod = rule("multiple-mod", before="(a * s0) mod s0", after=0)
multiple_quotient = rule(
    "multiple-quotient", before=["(a * s0) floordiv s0", "(a * s0) ceildiv s0"], after="a"
)
by_one = rule("by-one", before=["a floordiv 1", "a ceildiv 1"], after="a")
repeated_mod = rule("repeated-mod", before="(a mod b) mod b", after="a mod b")
small_quotient = rule("small-quotient", before="(a mod b) floordiv b", after=0)
whole_blocks = rule("whole-blocks", before="(a - a mod b) floordiv b", after="a floordiv b")

IDENTITIES = (multiple_mod, multiple_quotient, by_one, repeated_mod, small_quotient, whole_blocks)
