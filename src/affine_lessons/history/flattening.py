"""A model of the patch that flattens semi-affine expressions (https://reviews.llvm.org/D112808).

Its rows are sound, so the model borrows ours. The fault is in the way back: each term is filed
under a sort key that two terms can share. As in a build without assertions, the first of them is
then written twice and the second is lost.

MLIR runs the rules of `semi_affine.py` before it flattens. The model leaves them out, so that a
wrong answer here is this patch's own.
"""

from __future__ import annotations

from collections.abc import Sequence

from affine_lessons.expr import Binary, Const, Division, Expr, Mul, Var, inputs_of, nodes
from affine_lessons.history.constructors import as_built
from affine_lessons.simplifier import Flattener, Result, Row, Subject, each_result, sum_of

Key = tuple[int, int]


def as_submitted(subject: Subject) -> Result[Subject]:
    """Flatten and rebuild as the patch does. Each step has the table, as those of `flatten` do."""
    return each_result(subject, lambda expr: _Patch(inputs_of(subject), expr).run(expr))


def row_of(expr: Expr) -> Row:
    """The row that the patch sets out to rebuild."""
    patch = _Patch(inputs_of(expr), expr)
    patch.run(expr)
    row = patch.stack[-1]
    return {column: row[column] for column in patch.columns() if column in row}


def sort_key(term: Expr, inputs: Sequence[Var]) -> Key | None:
    """The two numbers that the patch files a term under. A larger term has none, and goes last."""
    dims = [var for var in inputs if var.has_dim]
    symbols = [var for var in inputs if not var.has_dim]

    def position(var: Var) -> int:
        return (dims if var.has_dim else symbols).index(var)

    match term:
        case (Var() as var) | Binary(Var() as var, Const()):
            return position(var), -1 if var.has_dim else max(len(dims), len(symbols))
        case Binary(Var() as left, Var() as right):
            return position(left), position(right)
    return None


class _Patch(Flattener):
    def __init__(self, inputs: Sequence[Var], original: Expr) -> None:
        super().__init__(inputs)
        self.original = as_built(original)

    def recognise_mod(self, row: Row) -> Row:
        """That rule was moved to another patch during the review."""
        return row

    def rebuild(self, row: Row) -> Expr:
        flat = self.linear(row)
        if not _is_semi_affine(self.original) or as_built(flat) is self.original:
            return flat  # This early way out is what hides the fault on tidy inputs.
        terms = [column for column in self.columns() if column in row]
        keys: list[Key] = []
        filed: dict[Key, Expr] = {}
        for term in terms:
            if (key := sort_key(term, self.inputs)) is not None:
                keys.append(key)
                filed.setdefault(key, term)  # The fault: a key that is taken keeps its first term.
        keyed = [(filed[key], row[filed[key]] * keys.count(key)) for key in sorted(filed)]
        rest = [(term, row[term]) for term in terms if sort_key(term, self.inputs) is None]
        return sum_of(keyed + rest)


def _is_semi_affine(expr: Expr) -> bool:
    return any(
        isinstance(node, Mul | Division) and not isinstance(node.rhs, Const) for node in nodes(expr)
    )
