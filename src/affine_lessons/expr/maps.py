"""Affine maps and integer sets: expressions with their dims and symbols declared."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from affine_lessons.expr.errors import Error
from affine_lessons.expr.trees import Dim, Expr, Sym, Var
from affine_lessons.expr.walks import substitute, variables


@dataclass(frozen=True, repr=False)
class AffineMap:
    """`affine_map<(dims)[symbols] -> (results)>`."""

    dims: tuple[Dim, ...]
    symbols: tuple[Sym, ...]
    results: tuple[Expr, ...]
    alias: str | None = field(default=None, compare=False, kw_only=True)

    @property
    def inputs(self) -> tuple[Var, ...]:
        return self.dims + self.symbols

    def with_results(self, results: tuple[Expr, ...]) -> Self:
        return self if results == self.results else replace(self, results=results, alias=None)

    def renamed(self) -> Self:
        """With MLIR's names for the inputs: `d0`, `d1`, ... and `s0`, `s1`, ..."""
        dims = tuple(Dim(f"d{k}") for k in range(len(self.dims)))
        symbols = tuple(Sym(f"s{k}") for k in range(len(self.symbols)))
        names = dict(zip(self.inputs, (*dims, *symbols), strict=True))
        results = tuple(substitute(result, names) for result in self.results)
        return replace(self, dims=dims, symbols=symbols, results=results, alias=None)

    def _header(self) -> str:
        dims, symbols = (", ".join(map(str, group)) for group in (self.dims, self.symbols))
        return f"({dims})[{symbols}]" if symbols else f"({dims})"

    def __repr__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        return f"affine_map<{self._header()} -> ({', '.join(map(str, self.results))})>"


@dataclass(frozen=True, repr=False)
class IntegerSet(AffineMap):
    """`affine_set<(dims)[symbols] : (constraints)>`: where each result is `>= 0` or `== 0`."""

    relations: tuple[str, ...]

    def __repr__(self) -> str:
        pairs = zip(self.results, self.relations, strict=True)
        constraints = ", ".join(f"{expr} {relation} 0" for expr, relation in pairs)
        return f"affine_set<{self._header()} : ({constraints})>"


def results_of(subject: object) -> tuple[Expr, ...]:
    """Lets one piece of code serve both a map and a bare expression."""
    if isinstance(subject, AffineMap):
        return subject.results
    if isinstance(subject, Expr):
        return (subject,)
    hint = "; read text with parse() first" if isinstance(subject, str) else ""
    raise Error(f"expected an expression or a map, not {type(subject).__name__}{hint}")


def inputs_of(subject: object) -> tuple[Var, ...]:
    if isinstance(subject, AffineMap):
        return subject.inputs
    return tuple(
        sorted(variables(*results_of(subject)), key=lambda var: (not var.has_dim, var.name))
    )
