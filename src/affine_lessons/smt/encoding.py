"""Writes terms as questions for z3, in three ways.

Over linear integers each product is an unknown, of which a few lemmas tell. That is quick, and
settles most questions on loops. Over integers with true products z3 may search in vain. Over
bit-vectors it knows `and`, `xor` and shifts, but is slow to multiply and divide.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from affine_lessons.mlir import types
from affine_lessons.smt.terms import F, Term, as_sum, is_kind, subterms

WIDEST_VECTOR = 520  # Bits: a product of eight 64-bit numbers, and a little more.
TRUTHS = ("negative", "zero", "not", "all")
_CONNECTIVES = {"not": "not", "all": "and", "if": "ite"}


class Integers:
    """SMT-LIB text over integers. `name[term]` is what the text calls a term."""

    logic = ""  # Which of z3's solvers suits the text, if not the general one.

    def __init__(self, truths: Sequence[Any], is_linear: bool) -> None:
        self.is_linear = is_linear
        self.lines: list[str] = []
        self.name: dict[Any, str] = {}
        self.lines.append(f"(assert {self.named(F.all(*truths))})")

    def named(self, x: Any) -> str:
        """The text for x, once each term in it has been defined."""
        for term in subterms(x):
            if term not in self.name:
                me = self.name[term] = f"t{len(self.name)}"
                self.lines.append(self.define(term, me, list(map(self.text, term.parts))))
        return self.text(x)

    def text(self, x: Any) -> str:
        if isinstance(x, Term):
            return self.name[x]
        if isinstance(x, bool):
            return "true" if x else "false"
        digits = Decimal(abs(x))  # Python refuses to print an int of thousands of digits.
        return str(digits) if x >= 0 else f"(- {digits})"

    def constant(self, variable: Term) -> str:
        """What a model calls a variable."""
        return self.unknown((variable.kind, variable.label), [])

    def define(self, term: Term, me: str, parts: list[str]) -> str:
        sort = "Bool" if term.kind in TRUTHS else "Int"
        text, bits = self.formula(term, parts)
        line = f"(define-fun {me} () {sort} {text})"
        if not bits:
            return line
        low, high = (1, 2 ** (bits - 1)) if term.kind == "power" else types.signed_range(bits)
        return f"{line} (assert (<= {self.text(low)} {me} {high}))"

    def unknown(self, label: object, parts: list[str]) -> str:
        """A function of these parts, of which z3 is told nothing. One label is one function."""
        if (key := (label, len(parts))) not in self.name:
            self.name[key] = f"f{len(self.name)}"
            self.lines.append(f"(declare-fun {self.name[key]} ({'Int ' * len(parts)}) Int)")
        return f"({self.name[key]} {' '.join(parts)})" if parts else self.name[key]

    def product(self, parts: list[str]) -> str:
        if len(parts) < 2:
            return parts[0] if parts else "1"
        if not self.is_linear:
            return f"(* {' '.join(parts)})"
        if (text := self.unknown("times", parts)) not in self.name:
            self.name[text] = text
            # A product of positive factors is at least each of them. A factor of 0 makes it 0.
            positive = " ".join(f"(<= 1 {part})" for part in parts)
            below = " ".join(f"(<= {part} {text})" for part in parts)
            self.lines.append(f"(assert (=> (and {positive}) (and {below})))")
            self.lines += [f"(assert (=> (= {part} 0) (= {text} 0)))" for part in parts]
        return text

    def formula(self, term: Term, parts: list[str]) -> tuple[str, int]:
        """The term's text, and the bits that it is known to fit if z3 must be told so."""
        match term.kind:
            case "variable" | "apply" | "bitwise" | "power":
                return self.unknown((term.kind, term.label), parts), term.bits
            case "sum":
                products = [
                    f"(* {self.text(factor)} {self.product(list(map(self.text, product)))})"
                    for product, factor in as_sum(term).items()
                ]
                return f"(+ {' '.join(products)})", 0
            case "times":
                return self.product(parts), 0
            case "floor" if isinstance(term.parts[1], Term):  # `bounded` says what it is.
                return self.unknown("floor", parts), 0
            case "floor":  # By a positive number, so z3's own division rounds down.
                return f"(div {' '.join(parts)})", 0
            case "wrap":
                half, (x,) = 2 ** (term.bits - 1), parts
                wrapped = f"(- (mod (+ {x} {half}) {2 * half}) {half})"
                return f"(ite (<= (- {half}) {x} {half - 1}) {x} {wrapped})", 0
            case "negative" | "zero":
                return f"({'<' if term.kind == 'negative' else '='} {parts[0]} 0)", 0
        return f"({_CONNECTIVES[term.kind]} {' '.join(parts)})", 0


def bounded(truths: Sequence[Any]) -> list[Any]:
    """The truths, and what each quotient by a term is. z3 does worse with its own division.

    q = floor(a / b) means b*q <= a < b*q + b, where b is positive.
    """
    found = list(truths)
    for q in subterms(*truths):
        if q.kind == "floor" and isinstance(b := q.parts[1], Term):
            found.append(F.implies(F.less(0, b), F.within(q.parts[0] - b * q, 0, b - 1)))
    return found


class Unbounded(Exception):
    """No vector is wide enough for this term."""


class Vectors(Integers):
    """Each integer is a bit-vector that is wide enough never to overflow."""

    logic = "QF_BV"

    def __init__(self, truths: Sequence[Any]) -> None:
        self.bits: dict[Term, int] = {}
        super().__init__(truths, is_linear=False)

    def constant(self, variable: Term) -> str:
        return self.name[variable]

    def width(self, x: Any) -> int:
        return self.bits[x] if isinstance(x, Term) else int(x).bit_length() + 1

    def low(self, x: Any, bits: int) -> str:
        """x as a vector of this many bits, extended or cut."""
        if not isinstance(x, Term):
            return f"(_ bv{x % (1 << bits)} {bits})"
        if x.kind == "sum":
            products = [self.multiple(*each, bits) for each in as_sum(x).items()]
            return f"(bvadd {self.low(0, bits)} {' '.join(products)})"
        extra = bits - self.bits[x]
        change = f"sign_extend {extra}" if extra >= 0 else f"extract {bits - 1} 0"
        return f"((_ {change}) {self.name[x]})"

    def multiple(self, product: Sequence[Term], factor: int, bits: int) -> str:
        """The low bits of factor * product. To multiply by 2^k is to shift, which is quicker."""
        text = self.low(factor, bits)
        for term in sorted(product, key=lambda term: term.kind == "power"):
            is_shift = term.kind == "power" and bits >= term.bits.bit_length()
            other = self.exponent(term, bits) if is_shift else self.low(term, bits)
            text = f"({'bvshl' if is_shift else 'bvmul'} {text} {other})"
        return text

    def exponent(self, power: Term, bits: int) -> str:
        """The k of 2^k. As in `Numbers.power`, one that is out of range counts as 0."""
        x, wide = power.parts[0], max(self.width(power.parts[0]), power.bits + 1)
        is_valid = f"(bvult {self.low(x, wide)} {self.low(power.bits, wide)})"
        return f"(ite {is_valid} {self.low(x, bits)} {self.low(0, bits)})"

    def define(self, term: Term, me: str, parts: list[str]) -> str:
        if term.kind in ("negative", "zero"):
            test, bits = "bvslt" if term.kind == "negative" else "=", self.width(term.parts[0])
            x, zero = self.low(term.parts[0], bits), self.low(0, bits)
            return f"(define-fun {me} () Bool ({test} {x} {zero}))"
        if term.kind in TRUTHS:
            return super().define(term, me, parts)
        bits = self.bits[term] = self.width_of(term)
        if not 0 < bits <= WIDEST_VECTOR:
            raise Unbounded
        if term.kind in ("variable", "apply"):
            return f"(declare-const {me} (_ BitVec {bits}))"
        return f"(define-fun {me} () (_ BitVec {bits}) {self.vector(term, bits)})"

    def width_of(self, term: Term) -> int:
        match term.kind:
            case "variable" | "apply" | "bitwise" | "wrap":
                return term.bits
            case "power":
                return term.bits + 1  # One more for the sign.
            case "sum":
                sizes = [
                    abs(factor) * math.prod(1 << self.bits[x] - 1 for x in product)
                    for product, factor in as_sum(term).items()
                ]
                return self.width(sum(sizes))
            case "times":
                return sum(map(self.width, term.parts))
        return max(map(self.width, term.parts[-2:]))  # An `if`, or a quotient.

    def vector(self, term: Term, bits: int) -> str:
        if term.kind == "sum":
            return self.low(term, bits)
        if term.kind in ("times", "power"):
            return self.multiple(term.parts if term.kind == "times" else [term], 1, bits)
        if term.kind == "wrap":
            return self.low(term.parts[0], bits)
        a, b = (self.low(x, bits) for x in term.parts[-2:])
        if term.kind == "floor":
            divisor = term.parts[1]
            if is_kind(divisor, "power"):
                return f"(bvashr {a} {self.exponent(divisor, bits)})"
            if not isinstance(divisor, Term) and divisor.bit_count() == 1:
                return f"(bvashr {a} {self.low(divisor.bit_length() - 1, bits)})"
            negative = f"(bvnot (bvudiv (bvnot {a}) {b}))"  # floor(a / b) = -1 - (-1 - a) / b
            return f"(ite (bvslt {a} {self.low(0, bits)}) {negative} (bvudiv {a} {b}))"
        if term.kind == "if":
            return f"(ite {self.name[term.parts[0]]} {a} {b})"
        return f"(bv{term.name} {a} {b})"
