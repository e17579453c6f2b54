"""Modules, functions, calls, and the ops that hand values out of a region."""

from __future__ import annotations

from affine_lessons.mlir.dialects.reader import Draft, Reader
from affine_lessons.mlir.dialects.syntax import KNOWN, Syntax, known, require_types, types_of
from affine_lessons.mlir.dialects.writer import Writer, join
from affine_lessons.mlir.ops import Op, Value, require


def _symbol(reader: Reader) -> str:
    if reader.token[:1] != "@" or len(reader.token) == 1:
        reader.unexpected("a name such as @f")
    return reader.advance()[1:]


def _own_region(reader: Reader, op: Draft, arguments: tuple[Value, ...] = ()) -> None:
    # Short names such as `return` mean the same here, whatever encloses us.
    outer, reader.unknown_depth = reader.unknown_depth, 0
    op.regions = (reader.region(arguments),)
    reader.unknown_depth = outer


@known("builtin.module")
class ModuleOp(Syntax):
    result_count, region_count = 0, 1

    def read(self, reader: Reader, op: Draft) -> list[str]:
        op.attributes = {"name": _symbol(reader) if reader.token[:1] == "@" else ""}
        op.extra = reader.extra(keyword=True)
        _own_region(reader, op)
        return []

    def verify(self, op: Op) -> None:
        is_plain = len(op.regions[0]) <= 1 and not op.block_arguments
        require(is_plain, op, "needs one block, without arguments")

    def write(self, writer: Writer, op: Op) -> str:
        name = op.attributes["name"]
        extra = op.extra and f"attributes {op.extra}"
        keyword = "builtin.module" if writer.indent else "module"
        return join(keyword, name and f"@{name}", extra, writer.region(op.regions[0]))


@known("func.func")
class Function(Syntax):
    """`inputs` and `outputs` are nameless values. A declaration has a region with no block."""

    result_count, region_count = 0, 1

    def read(self, reader: Reader, op: Draft) -> list[str]:
        visibility = reader.advance() if reader.token in ("private", "public", "nested") else ""
        name = _symbol(reader)
        inputs = tuple(
            reader.list_of(lambda: reader.argument() if reader.at_value() else reader.annotated())
        )
        outputs = []
        if reader.accept("->"):
            is_list = reader.token == "("
            outputs = reader.list_of(reader.annotated) if is_list else [Value("", reader.type())]
        op.extra = reader.extra(keyword=True)
        if reader.token == "{":
            if any(value.note and not value.name for value in inputs):
                reader.fail("an argument that has attributes needs a name", reader.op_start)
            _own_region(reader, op, tuple(value for value in inputs if value.name))
        else:
            op.regions = ((),)
            visibility = visibility or "private"  # It could be left out in 2020.
        signature = {"inputs": inputs, "outputs": tuple(outputs)}
        op.attributes = {"name": name, "visibility": visibility, **signature}
        return []

    def write(self, writer: Writer, op: Op) -> str:
        region, outputs = op.regions[0], op.attributes["outputs"]
        if region:
            inputs = [writer.argument(value) for value in op.body.arguments]
        else:
            inputs = [join(value.type, value.note) for value in op.attributes["inputs"]]
        results = ", ".join(join(value.type, value.note) for value in outputs)
        if len(outputs) > 1 or (outputs and (outputs[0].note or results[0] == "(")):
            results = f"({results})"
        return join(
            op.name,
            op.attributes["visibility"],
            f"@{op.attributes['name']}({', '.join(inputs)})",
            results and f"-> {results}",
            op.extra and f"attributes {op.extra}",
            writer.region(region) if region else "",
        )

    def verify(self, op: Op) -> None:
        if op.regions[0]:
            require_types(op, "arguments", op.body.arguments, types_of(op.attributes["inputs"]))
        for block in op.regions[0]:
            end = block.ops[-1] if block.ops else op
            require(end.name == "func.return" or end.name not in KNOWN, op, "must end in a return")
            if end.name == "func.return":
                require_types(end, "operands", end.operands, types_of(op.attributes["outputs"]))


@known("func.call")
class CallOp(Syntax):
    result_count = None

    def read(self, reader: Reader, op: Draft) -> list[str]:
        op.attributes = {"callee": _symbol(reader)}
        operands = reader.list_of(reader.use)
        op.extra = reader.extra()
        reader.expect(":")
        inputs, outputs = reader.function_type()
        op.operands = reader.typed(operands, inputs)
        return outputs

    def write(self, writer: Writer, op: Op) -> str:
        call = f"@{op.attributes['callee']}({writer.names(op.operands)})"
        return join(op.name, call, op.extra, ":", writer.function_type(op.operands, op.results))


@known("func.return", "scf.yield", "affine.yield", "scf.reduce.return")
class Yield(Syntax):
    result_count = 0

    def read(self, reader: Reader, op: Draft) -> list[str]:
        op.extra = reader.extra()
        op.operands = reader.typed_uses()
        return []

    def write(self, writer: Writer, op: Op) -> str:
        name = "return" if op.name == "func.return" else op.name
        return join(name, op.extra, writer.typed(op.operands))
