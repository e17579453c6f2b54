"""What a kind of number must offer for the rows of `rows.py` to be read over it."""

from __future__ import annotations

import operator
from typing import Any

from affine_lessons.mlir import types


class Numbers:
    """Plain integers. A subclass reads the same rows over formulas, or over polynomials.

    Its numbers need `+`, `-` and `*`, also with an int. Its truths go only to the methods here.
    """

    def less(self, a: Any, b: Any) -> Any:
        return a < b

    def equal(self, a: Any, b: Any) -> Any:
        return a == b

    def no(self, truth: Any) -> Any:
        return not truth

    def all(self, *truths: Any) -> Any:
        return all(truths)

    def choose(self, truth: Any, a: Any, b: Any) -> Any:
        return a if truth else b

    def floor(self, a: Any, b: Any) -> Any:
        """The quotient, rounded down. No row uses the answer unless `b` is positive."""
        return a // b if b > 0 else 0

    def power(self, exponent: Any, bits: int) -> Any:
        """2 to this power. No row uses the answer unless the exponent is from 0 to `bits - 1`."""
        return 1 << exponent if 0 <= exponent < bits else 1

    def bitwise(self, word: str, a: Any, b: Any, bits: int) -> Any:
        """`and`, `or` or `xor`, of two signed numbers of this many bits."""
        return {"and": operator.and_, "or": operator.or_, "xor": operator.xor}[word](a, b)

    # The rest follows from those. A subclass replaces one only where it knows a shorter way.

    def any(self, *truths: Any) -> Any:
        return self.no(self.all(*map(self.no, truths)))

    def at_most(self, a: Any, b: Any) -> Any:
        return self.no(self.less(b, a))

    def compare(self, a: Any, relation: str, b: Any) -> Any:
        if relation in ("==", "!="):
            return self.equal(a, b) if relation == "==" else self.no(self.equal(a, b))
        small, large = (a, b) if relation in ("<", "<=") else (b, a)
        return self.less(small, large) if relation in ("<", ">") else self.at_most(small, large)

    def within(self, a: Any, low: Any, high: Any) -> Any:
        return self.all(self.at_most(low, a), self.at_most(a, high))

    def fits(self, a: Any, bits: int) -> Any:
        return self.within(a, *types.signed_range(bits))

    def least(self, a: Any, b: Any) -> Any:
        return self.choose(self.less(b, a), b, a)

    def most(self, a: Any, b: Any) -> Any:
        return self.choose(self.less(a, b), b, a)

    def mod(self, a: Any, b: Any) -> Any:
        return a - b * self.floor(a, b)

    def unsigned(self, a: Any, bits: int) -> Any:
        """The same bits as the signed number `a`, read without a sign."""
        return self.choose(self.less(a, 0), a + (1 << bits), a)

    def wrap(self, a: Any, bits: int) -> Any:
        """The signed number that has the same low bits."""
        half = 1 << bits - 1
        return self.mod(a + half, 2 * half) - half


INTEGERS = Numbers()
