"""Reads affine expressions, maps and sets, exactly as MLIR does and without recursion."""

from __future__ import annotations

import re
from collections.abc import Callable

from affine_lessons.expr import advice, limits
from affine_lessons.expr.errors import LimitReached, Place
from affine_lessons.expr.maps import AffineMap, IntegerSet
from affine_lessons.expr.scanner import Scanner
from affine_lessons.expr.trees import (
    Add,
    Binary,
    CeilDiv,
    Const,
    Dim,
    Expr,
    FloorDiv,
    Mod,
    Mul,
    Neg,
    Sub,
    Sym,
    Var,
    why_not_affine,
)

OPERATORS: dict[str, type[Binary]] = {k.word: k for k in (Add, Sub, Mul, FloorDiv, CeilDiv, Mod)}
_PRECEDENCE = {"(": 0, "+": 1, "-": 1, "*": 2, "floordiv": 2, "ceildiv": 2, "mod": 2, "neg": 3}


def too_large(place: Place) -> LimitReached:
    message = f"this expression is past the limit of {limits.EXPRESSION_NODES:,} nodes"
    return LimitReached(message, place)


class _Pending:
    """Dijkstra's two stacks: operands, and operators that wait for their right side."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.operands: list[Expr] = []
        self.operators: list[tuple[str, int]] = []
        self.open_brackets = 0

    def push(self, operator: str) -> None:
        if len(self.operators) > limits.EXPRESSION_NODES:
            raise too_large(self.scanner.place)
        if operator == "(":
            self.open_brackets += 1
        self.operators.append((operator, self.scanner.start))
        self.scanner.advance()

    def reduce(self, precedence: int = 1) -> None:
        """Apply the waiting operators that bind at least this tightly. A `(` stops it."""
        while self.operators and _PRECEDENCE[self.operators[-1][0]] >= precedence:
            operator, offset = self.operators.pop()
            rhs = self.operands.pop()
            node = Neg(rhs) if operator == "neg" else OPERATORS[operator](self.operands.pop(), rhs)
            if objection := why_not_affine(node):
                self.scanner.fail(f"this is not affine: {objection}", offset)
            if node.size > limits.EXPRESSION_NODES:
                raise too_large(self.scanner.place)
            self.operands.append(node)


def expression(scanner: Scanner, variable: Callable[[], Expr]) -> Expr:
    """Read one expression. `variable` reads a name, in whatever way names are written here."""
    pending = _Pending(scanner)
    while True:
        pending.operands.append(_operand(scanner, pending, variable))
        while pending.open_brackets and scanner.accept(")"):
            pending.reduce()
            pending.operators.pop()
            pending.open_brackets -= 1
        if scanner.token not in OPERATORS or scanner.text.startswith("**", scanner.start):
            break
        pending.reduce(_PRECEDENCE[scanner.token])
        pending.push(scanner.token)
    _reject_habits(scanner)
    if pending.open_brackets:
        scanner.unexpected("an operator or ')'")
    pending.reduce()
    return pending.operands[0]


def _operand(scanner: Scanner, pending: _Pending, variable: Callable[[], Expr]) -> Expr:
    while scanner.token == "(" or (
        scanner.token == "-" and not scanner.ahead().token[:1].isdigit()
    ):
        pending.push("(" if scanner.token == "(" else "neg")
    if scanner.token == "-" or scanner.token[:1].isdigit():
        return Const(scanner.integer(limits.LARGEST_LITERAL, signed=True))
    return variable()


def _reject_habits(scanner: Scanner) -> None:
    """Catch Python's and C's operators, which would otherwise get a puzzling message, or none."""
    if scanner.token in (",", ")", "]"):
        return
    if scanner.gap.lstrip(" \t").startswith("//"):
        scanner.fail(str(advice.on_operator("//")), scanner.passed_end + scanner.gap.index("//"))
    if hint := advice.on_operator("**" if scanner.token == "*" else scanner.token):
        scanner.fail(hint)


def bare_variable(name: str) -> Var:
    """Where nothing is declared, `d0`, `d1`, ... are dims and every other name is a symbol."""
    return Dim(name) if re.fullmatch(r"d\d+", name) else Sym(name)


def map_or_set(scanner: Scanner) -> AffineMap:
    """`affine_map<...>` or `affine_set<...>`."""
    is_set = scanner.advance() == "affine_set"
    scanner.expect("<")
    found = map_body(scanner, is_set)
    scanner.expect(">")
    return found


def map_body(scanner: Scanner, is_set: bool = False) -> AffineMap:
    """`(dims)[symbols] -> (results)`, or for a set, `(dims)[symbols] : (constraints)`."""
    declared: dict[str, Var] = {}

    def declare() -> str:
        if scanner.token in declared:
            scanner.fail(f"'{scanner.token}' is declared twice")
        name = scanner.word("a name")
        declared[name] = Sym(name)
        return name

    def variable() -> Expr:
        if scanner.at_word() and scanner.token not in declared:
            scanner.fail(f"'{scanner.token}' is not among this map's dims and symbols")
        return declared[scanner.word("a dim, a symbol or a number")]

    dims = tuple(map(Dim, scanner.list_of(declare)))
    symbols = tuple(map(Sym, scanner.list_of(declare, "["))) if scanner.token == "[" else ()
    declared.update({dim.name: dim for dim in dims})
    scanner.expect(":" if is_set else "->")
    if not is_set:
        results = scanner.list_of(lambda: expression(scanner, variable))
        return AffineMap(dims, symbols, tuple(results))
    constraints = scanner.list_of(lambda: _constraint(scanner, variable))
    exprs, signs = tuple(expr for expr, _ in constraints), tuple(sign for _, sign in constraints)
    return IntegerSet(dims, symbols, exprs, signs)


def _constraint(scanner: Scanner, variable: Callable[[], Expr]) -> tuple[Expr, str]:
    """A comparison, as an expression that is to be `>=` or `==` zero."""
    lhs, start = expression(scanner, variable), scanner.start
    if (sign := scanner.token + "=") not in (">=", "<=", "==") or scanner.ahead().token != "=":
        scanner.fail("expected a comparison: one of >=, <=, ==", start)
    scanner.jump(scanner.ahead().end)
    rhs = expression(scanner, variable)
    if sign == "<=":
        lhs, sign, rhs = rhs, ">=", lhs
    return (lhs if rhs is Const(0) else lhs - rhs), sign
