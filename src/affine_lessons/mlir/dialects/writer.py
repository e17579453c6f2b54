"""What every op's printed form is made of. The counterpart of `reader.py`."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Sequence

from affine_lessons.expr import AffineMap
from affine_lessons.mlir.ops import Block, Op, Region, Value


def fresh_name(wanted: str, taken: Container[str], first_try: int = 1) -> str:
    """A legal SSA name near `wanted` that is not taken."""
    stem = re.sub(r"^%(?=\d)", "%v", wanted.replace("#", "_"))
    name, count = stem, first_try
    while name in taken:
        name, count = f"{stem}_{count}", count + 1
    return name


def join(*parts: str) -> str:
    return " ".join(filter(None, parts))


class Writer:
    """Keeps the indentation, and the names in scope: moving an op can make two of them clash."""

    def __init__(self, write_op: Callable[[Writer, Op], str], outline: bool = False) -> None:
        self.write_op = write_op
        self.outline = outline  # Show regions as `{ ... }`, and maps in full.
        self.ungrouped: Callable[[], set[Value]] = set  # Finds the results that may have no `#`.
        self.indent = ""
        self.renamed: dict[Value, str] = {}
        self.visible: set[str] = set()
        self.scopes: list[list[str]] = [[]]

    def name(self, value: Value) -> str:
        return self.renamed.get(value, value.name)

    def names(self, values: Iterable[Value]) -> str:
        return ", ".join([self.renamed.get(value, value.name) for value in values])

    def types(self, values: Iterable[Value]) -> str:
        return ", ".join([value.type for value in values])

    def typed(self, values: Sequence[Value]) -> str:
        return f"{self.names(values)} : {self.types(values)}" if values else ""

    def arrow(self, values: Sequence[Value]) -> str:
        return f"-> ({self.types(values)})" if values else ""

    def function_type(self, inputs: Sequence[Value], results: Sequence[Value]) -> str:
        is_bare = len(results) == 1 and not results[0].type.startswith("(")
        arrow = f"-> {results[0].type}" if is_bare else f"-> ({self.types(results)})"
        return f"({self.types(inputs)}) {arrow}"

    def affine(self, found: AffineMap) -> str:
        return found.alias if found.alias and not self.outline else str(found)

    def _claim(self, name: str) -> str:
        """This name, or one near it if it is taken, until the present scope closes."""
        if name in self.visible or "#" in name:
            name = fresh_name(name, self.visible, len(self.visible))
        self.visible.add(name)
        self.scopes[-1].append(name)
        return name

    def define(self, value: Value) -> str:
        name = self.renamed[value] = self._claim(self.renamed.get(value, value.name))
        return name

    def define_results(self, results: Sequence[Value]) -> str:
        """`%a, %b`, or `%r:2` where the results are still called `%r#0` and `%r#1`."""
        if len(results) == 1 and "#" not in results[0].name:
            return self.define(results[0])
        stem = results[0].name.partition("#")[0]
        is_group = all(value.name == f"{stem}#{k}" for k, value in enumerate(results))
        if not is_group or not self.ungrouped().isdisjoint(results):
            return ", ".join([self.define(value) for value in results])
        stem = self._claim(stem)
        self.renamed.update({value: f"{stem}#{k}" for k, value in enumerate(results)})
        return f"{stem}:{len(results)}"

    def argument(self, value: Value) -> str:
        return join(f"{self.define(value)}: {value.type}", value.note)

    def open_scope(self) -> None:
        self.scopes.append([])

    def close_scope(self) -> None:
        self.visible.difference_update(self.scopes.pop())

    def region(self, region: Region, labelled: bool = False, implied: str = "") -> str:
        """`labelled`: declare the first block's arguments here, as the op's syntax has not.

        `implied`: the terminator to leave out when it is bare.
        """
        if self.outline:
            return "{ ... }"
        self.open_scope()
        lines = ["{"]
        for number, block in enumerate(region):
            if number or (labelled and (block.arguments or block.label)):
                lines.append(self._label(block))
            self.indent += "  "
            for op in block.ops:
                if op.name != implied or op.operands or op.extra or op.location:
                    lines.append(self.indent + self.write_op(self, op))
            self.indent = self.indent[2:]
        self.close_scope()
        return "\n".join([*lines, self.indent + "}"])

    def _label(self, block: Block) -> str:
        arguments = ", ".join([self.argument(value) for value in block.arguments])
        return f"{self.indent}{block.label or '^bb0'}{f'({arguments})' if arguments else ''}:"
