"""Memory: allocating and freeing it, asking its size, loading, storing and copying."""

from __future__ import annotations

from collections.abc import Sequence

from affine_lessons.expr import Error, limits
from affine_lessons.mlir import types
from affine_lessons.mlir.dialects.reader import Draft, Reader
from affine_lessons.mlir.dialects.syntax import Syntax, known, require_types
from affine_lessons.mlir.dialects.writer import Writer, join
from affine_lessons.mlir.ops import Op, Value, require

LOADS, STORES = ("memref.load", "affine.load"), ("memref.store", "affine.store")
ACCESSES = LOADS + STORES
ALLOCATIONS = ("memref.alloc", "memref.alloca")
SIZES = ("memref.dim", "tensor.dim")


def is_store(op: Op | Draft) -> bool:
    return op.name in STORES


def buffer_of(op: Op) -> Value:
    """The memref of a load or a store."""
    return op.operands[1 if op.name in STORES else 0]


def indices_of(op: Op) -> tuple[Value, ...]:
    """The operands after the memref: its subscripts, or in an affine op, the map's operands."""
    return op.operands[2 if op.name in STORES else 1 :]


def _ranked(op: Op | Draft, type_: str) -> types.MemRef:
    found = types.memref(type_)
    if found is None:
        raise Error(f"{op.name} needs a memref of known rank, not {type_}", op.place)
    return found


@known("memref.load", "memref.store")
class LoadOrStore(Syntax):
    """Operands: the value (for a store), the memref, and the subscripts."""

    result_count = None

    def read(self, reader: Reader, op: Draft) -> list[str]:
        operands = [reader.use()]
        if is_store(op):
            reader.expect(",")
            operands.append(reader.use())
        subscripts = self.read_subscripts(reader, op)
        op.extra = reader.extra()
        reader.expect(":")
        type_ = reader.type()
        element = _ranked(op, type_).element
        declared = [element, type_] if is_store(op) else [type_]
        op.operands = (*reader.typed(operands, declared), *subscripts)
        return [] if is_store(op) else [element]

    def read_subscripts(self, reader: Reader, op: Draft) -> Sequence[Value]:
        return reader.list_of(lambda: reader.use(types.INDEX), "[")

    def write(self, writer: Writer, op: Op) -> str:
        stored = f"{writer.name(op.operands[0])}," if is_store(op) else ""
        buffer = buffer_of(op)
        cell = f"{writer.name(buffer)}[{self.subscripts(writer, op)}]"
        return join(op.name, stored, cell, op.extra, ":", buffer.type)

    def subscripts(self, writer: Writer, op: Op) -> str:
        return writer.names(indices_of(op))

    def subscript_count(self, op: Op) -> int:
        return len(indices_of(op))

    def verify(self, op: Op) -> None:
        stored = op.operands[:1] if is_store(op) else ()
        require(len(op.operands) > len(stored), op, "needs a memref")
        shape, element, *_ = _ranked(op, buffer_of(op).type)
        count, indices = self.subscript_count(op), indices_of(op)
        require(count == len(shape), op, f"needs {len(shape)} subscript(s), not {count}")
        require_types(op, "subscripts", indices, [types.INDEX] * len(indices))
        require_types(op, "a value", stored + op.results, [element])


@known(*ALLOCATIONS)
class Allocate(Syntax):
    """Operands: a size for each `?`, then any symbols of the layout."""

    def read(self, reader: Reader, op: Draft) -> list[str]:
        operands = reader.list_of(lambda: reader.use(types.INDEX))
        op.attributes = {"sizes": len(operands)}
        if reader.token == "[":
            operands += reader.list_of(lambda: reader.use(types.INDEX), "[")
        aligned = ""
        if reader.accept("alignment"):  # As MLIR writes it after version 22.
            reader.expect("=")
            aligned = f"alignment = {reader.integer(limits.LARGEST_LITERAL)} : i64"
        op.operands, op.extra = tuple(operands), reader.extra()
        if aligned:
            op.extra = "{" + ", ".join(filter(None, [aligned, op.extra[1:-1].strip()])) + "}"
        reader.expect(":")
        return [reader.type()]

    def write(self, writer: Writer, op: Op) -> str:
        count = op.attributes["sizes"]
        sizes, symbols = writer.names(op.operands[:count]), writer.names(op.operands[count:])
        operands = f"({sizes})[{symbols}]" if symbols else f"({sizes})"
        return join(op.name + operands, op.extra, ":", op.result.type)

    def verify(self, op: Op) -> None:
        wanted = _ranked(op, op.result.type).shape.count(None)
        require(op.attributes["sizes"] == wanted, op, f"needs {wanted} size(s), one for each '?'")
        require_types(op, "sizes", op.operands, [types.INDEX] * max(len(op.operands), wanted))


@known(*SIZES)
class Size(Syntax):
    is_pure = True

    def read(self, reader: Reader, op: Draft) -> list[str]:
        op.extra = reader.extra()
        operands = reader.one_or_more(reader.use)
        reader.expect(":")
        op.operands = reader.typed(operands, [reader.type(), types.INDEX])
        return [types.INDEX]

    def write(self, writer: Writer, op: Op) -> str:
        return join(op.name, op.extra, writer.names(op.operands), ":", op.operands[0].type)

    def verify(self, op: Op) -> None:
        require_types(op, "operands", op.operands, [types.UNKNOWN, types.INDEX])
        kind = "memref" if op.name == "memref.dim" else "tensor"
        require(op.operands[0].type.startswith(kind), op, f"needs a {kind}")
        require_types(op, "a result", op.results, [types.INDEX])


@known("memref.dealloc", "memref.copy")
class FreeOrCopy(Syntax):
    """Operands: the memref to free; or the source and the target."""

    result_count = 0

    def read(self, reader: Reader, op: Draft) -> list[str]:
        operands, op.extra = reader.one_or_more(reader.use), reader.extra()
        declared = [reader.colon_type()]
        if op.name == "memref.copy":
            reader.expect("to")
            declared.append(reader.type())
        op.operands = reader.typed(operands, declared)
        return []

    def write(self, writer: Writer, op: Op) -> str:
        declared = " to ".join(value.type for value in op.operands)
        return join(op.name, writer.names(op.operands), op.extra, ":", declared)

    def verify(self, op: Op) -> None:
        count = 2 if op.name == "memref.copy" else 1
        are_memrefs = [value.type.startswith("memref") for value in op.operands]
        require(are_memrefs == [True] * count, op, f"needs {count} memref(s)")
        source, target = types.memref(op.operands[0].type), types.memref(op.operands[-1].type)
        if source and target:
            pairs = zip(source.shape, target.shape, strict=False)
            fits = len(source.shape) == len(target.shape)
            fits &= all(a == b or None in (a, b) for a, b in pairs)
            fits &= types.same(source.element, target.element)
            require(fits, op, "needs memrefs of one shape and element type")
