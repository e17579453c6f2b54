"""Affine expressions: immutable trees that are never simplified as they are built.

Equal trees are the same object, so `==` and hashing take one step however deep the tree is.
"""

from __future__ import annotations

import operator
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, Self
from weakref import WeakValueDictionary

from affine_lessons.expr import limits
from affine_lessons.expr.errors import LimitReached, WrongType, require_type, wrong_type

RECENT = 4096  # How many answers each cache keeps. Passes ask the same things again and again.
LARGEST_CACHED = 200  # Nodes. The lists for larger trees would hold too much memory.

_existing: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()


class Expr:
    """An expression over unbounded integers. Build one with `+ - * // %` and `.ceildiv()`."""

    __match_args__: ClassVar[tuple[str, ...]] = ()
    price: ClassVar[int] = 0

    children: tuple[Expr, ...] = ()
    size: int = 1
    cost: int = 0  # 4 for each division or mod, 1 for any other operator.
    has_dim: bool = False
    is_writable: bool = True  # MLIR would read it: it is (semi-)affine, and its literals fit.
    order: tuple[int, str, int]  # Depth, first name, digest: a sort key, the same in every run.

    @classmethod
    @lru_cache(RECENT)
    def _intern(cls, *parts: Any) -> Self:
        node: Self | None = _existing.get((cls, *parts))
        if node is None:
            node = object.__new__(cls)
            node._fill(vars(node), parts)
            _existing[(cls, *parts)] = node
        return node

    def _fill(self, fields: dict[str, Any], parts: tuple[Any, ...]) -> None:
        raise NotImplementedError

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("expressions are immutable; build a new one")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)

    def __add__(self, other: Expr | int) -> Expr:
        return Add(self, other)

    def __radd__(self, other: int) -> Expr:
        return Add(other, self)

    def __sub__(self, other: Expr | int) -> Expr:
        return Sub(self, other)

    def __rsub__(self, other: int) -> Expr:
        return Sub(other, self)

    def __mul__(self, other: Expr | int) -> Expr:
        return Mul(self, other)

    def __rmul__(self, other: int) -> Expr:
        return Mul(other, self)

    def __floordiv__(self, other: Expr | int) -> Expr:
        return FloorDiv(self, other)

    def __rfloordiv__(self, other: int) -> Expr:
        return FloorDiv(other, self)

    def __mod__(self, other: Expr | int) -> Expr:
        return Mod(self, other)

    def __rmod__(self, other: int) -> Expr:
        return Mod(other, self)

    def __neg__(self) -> Expr:
        return Neg(self)

    def __truediv__(self, other: object) -> Expr:
        raise WrongType("affine expressions have no '/'; write a // b or a.ceildiv(b)")

    def ceildiv(self, other: Expr | int) -> Expr:
        """This divided by `other`, rounded up."""
        return CeilDiv(self, other)

    def __lt__(self, other: Expr | int) -> Claim:
        return Claim(self, "<", as_expr(other))

    def __le__(self, other: Expr | int) -> Claim:
        return Claim(self, "<=", as_expr(other))

    def __gt__(self, other: Expr | int) -> Claim:
        return Claim(self, ">", as_expr(other))

    def __ge__(self, other: Expr | int) -> Claim:
        return Claim(self, ">=", as_expr(other))

    def equals(self, other: Expr | int) -> Claim:
        """The claim that the two have one value. `==` asks whether they are one tree."""
        return Claim(self, "==", as_expr(other))

    def __repr__(self) -> str:
        return _cached_text(self) if self.size <= LARGEST_CACHED else text_of(self)


@dataclass(frozen=True, repr=False)
class Claim:
    """A comparison for a pattern to ask about. `|` joins two with "or", and `&` with "and"."""

    lhs: Any
    word: str
    rhs: Any

    def __or__(self, other: Claim) -> Claim:
        return Claim(self, "or", other)

    def __and__(self, other: Claim) -> Claim:
        return Claim(self, "and", other)

    def __bool__(self) -> bool:
        raise WrongType(
            f"Python cannot tell whether {self}. In a pattern, ask at.proves(...), with a comma "
            "for 'and' and | for 'or'. For min and max, write al.Min(a, b) and al.Max(a, b). "
            "To sort expressions, give sorted a key"
        )

    @property
    def sides(self) -> list[Expr]:
        parts = (self.lhs, self.rhs)
        return [side for x in parts for side in (x.sides if isinstance(x, Claim) else [x])]

    def __repr__(self) -> str:
        return f"{self.lhs} {self.word} {self.rhs}"


class Const(Expr):
    """An integer: `Const(4)`."""

    __match_args__ = ("value",)
    value: int

    def __new__(cls, value: int) -> Self:
        try:
            return cls._intern(int(operator.index(value)))
        except TypeError:
            raise wrong_type("an integer or an affine expression", value) from None

    def _fill(self, fields: dict[str, Any], parts: tuple[Any, ...]) -> None:
        (value,) = parts
        fits = abs(value) <= limits.LARGEST_LITERAL
        # Python hashes -1 as -2, so the digest is the value doubled.
        fields.update(value=value, order=(0, "", 2 * value), is_writable=fits)


class Var(Expr):
    """A dim or a symbol."""

    __match_args__ = ("name",)
    name: str

    def __new__(cls, name: str) -> Self:
        if not isinstance(name, str) or not name:
            raise wrong_type('a name, such as "d0"', name)
        return cls._intern(name)

    def _fill(self, fields: dict[str, Any], parts: tuple[Any, ...]) -> None:
        name = parts[0]
        fields.update(name=name, order=(1, name, zlib.crc32(name.encode())))


class Dim(Var):
    """A variable that may change from one iteration to the next: `Dim("d0")`."""

    has_dim = True


class Sym(Var):
    """A variable that is fixed while a loop nest runs: `Sym("s0")`."""


class Operator(Expr):
    """A node with operands."""

    word: ClassVar[str]

    def _fill(self, fields: dict[str, Any], parts: tuple[Any, ...]) -> None:
        first, last = parts[0], parts[-1]  # One and the same under a negation.
        size, cost = 1, self.price
        for name, child in zip(self.__match_args__, parts, strict=True):
            fields[name] = child
            size, cost = size + child.size, cost + child.cost
        depth = 1 + max(first.order[0], last.order[0])
        digest = hash((ord(self.word[0]), first.order[2], last.order[2]))
        fields.update(children=parts, size=size, cost=cost, order=(depth, first.order[1], digest))
        fields["has_dim"] = first.has_dim or last.has_dim
        fields["is_writable"] = (
            first.is_writable and last.is_writable and not (last.has_dim and why_not_affine(self))
        )


class Neg(Operator):
    """`-operand`."""

    __match_args__ = ("operand",)
    word, price = "-", 1
    operand: Expr

    def __new__(cls, operand: Expr | int) -> Self:
        return cls._intern(as_expr(operand))


class Binary(Operator):
    """A node with a left and a right operand."""

    __match_args__ = ("lhs", "rhs")
    lhs: Expr
    rhs: Expr

    def __new__(cls, lhs: Expr | int, rhs: Expr | int) -> Self:
        if isinstance(lhs, Expr) and isinstance(rhs, Expr):
            return cls._intern(lhs, rhs)
        return cls._intern(as_expr(lhs), as_expr(rhs))


class Add(Binary):
    """`lhs + rhs`."""

    word, price = "+", 1


class Sub(Binary):
    """`lhs - rhs`."""

    word, price = "-", 1


class Mul(Binary):
    """`lhs * rhs`."""

    word, price = "*", 1


class Division(Binary):
    """An operator that is undefined unless its right operand is positive."""

    price = 4


class FloorDiv(Division):
    """`lhs floordiv rhs`: the quotient, rounded down."""

    word = "floordiv"


class CeilDiv(Division):
    """`lhs ceildiv rhs`: the quotient, rounded up."""

    word = "ceildiv"


class Mod(Division):
    """`lhs mod rhs`: the remainder, from 0 to `rhs - 1`."""

    word = "mod"


def as_expr(value: Expr | int) -> Expr:
    return value if isinstance(value, Expr) else Const(value)


def _split(names: str) -> Sequence[str]:
    require_type(names, str | list | tuple, 'names, such as "i j"')
    return names.replace(",", " ").split() if isinstance(names, str) else names


def dims(names: str) -> tuple[Dim, ...]:
    """Dims to build expressions from: `i, j = dims("i j")`."""
    return tuple(map(Dim, _split(names)))


def symbols(names: str) -> tuple[Sym, ...]:
    """Symbols to build expressions from: `n, m = symbols("n m")`."""
    return tuple(map(Sym, _split(names)))


def why_not_affine(node: Expr) -> str | None:
    """MLIR's objection to this one node, if it has any."""
    if isinstance(node, Mul) and node.lhs.has_dim and node.rhs.has_dim:
        return "both factors hold a dim; one of them must be made of constants and symbols"
    if isinstance(node, Division) and node.rhs.has_dim:
        return f"the right side of {node.word} holds a dim; use only constants and symbols there"
    return None


def text_of(expr: Expr, name: Callable[[Var], str] = lambda var: var.name) -> str:
    """MLIR's text for an expression. Reading it back gives the same tree."""
    if expr.size > limits.EXPRESSION_NODES:
        raise LimitReached(f"an expression may have at most {limits.EXPRESSION_NODES:,} nodes")
    words: list[str] = []
    stack: list[Expr | str] = [expr]
    while stack:
        match stack.pop():
            case str(text):
                words.append(text)
            case Const(value):
                if value.bit_length() > limits.PRINTED_BITS:
                    raise LimitReached(
                        f"a number is past the limit of {limits.PRINTED_BITS:,} bits"
                    )
                words.append(f"({value + 1} - 1)" if value == -(2**63) else str(value))
            case Var() as var:
                words.append(name(var))
            case Neg(operand):
                stack += [*_bracket(operand, not isinstance(operand, Var)), "-"]
            case Add(lhs, rhs) | Sub(lhs, rhs) as node:
                stack += [*_bracket(rhs, isinstance(rhs, Add | Sub)), f" {node.word} ", lhs]
            case Binary(lhs, rhs) as node if node.word in ("min", "max"):  # Only in conditions.
                stack += [")", rhs, ", ", lhs, f"{node.word}("]
            case Binary(lhs, rhs) as node:
                stack += [*_bracket(rhs, isinstance(rhs, Operator)), f" {node.word} "]
                stack += _bracket(lhs, _left_needs_brackets(node))
    return "".join(words)


_cached_text = lru_cache(RECENT)(text_of)


def _left_needs_brackets(node: Binary) -> bool:
    # Only sums must have them. The others spare the reader a look at the precedence table.
    if isinstance(node, Mul):
        return isinstance(node.lhs, Add | Sub | Division)
    return isinstance(node.lhs, Operator)


def _bracket(expr: Expr, needed: bool) -> list[Expr | str]:
    is_call = getattr(expr, "word", "") in ("min", "max")
    return [")", expr, "("] if needed and not is_call else [expr]
