"""The `affine` dialect: bounds, conditions and subscripts that are maps of dims and symbols.

Each op keeps its maps in `attributes["maps"]`; `ops.applied_maps` pairs them with their operands.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from affine_lessons.expr import AffineMap, Const, Dim, Expr, Sym, Var, limits, parse_affine, text_of
from affine_lessons.mlir import types
from affine_lessons.mlir.dialects import arith, memref, scf
from affine_lessons.mlir.dialects.reader import Draft, Reader
from affine_lessons.mlir.dialects.syntax import Syntax, known, require_body, require_types, types_of
from affine_lessons.mlir.dialects.writer import Writer, join
from affine_lessons.mlir.ops import Applied, Op, Value, applied_maps, plain_operands, require

APPLIES = ("affine.apply", "affine.min", "affine.max")


def _attach(op: Draft, maps: Sequence[Applied], **attributes: object) -> None:
    """Give the op these maps, and put their operands after its own."""
    op.operands += tuple(value for each in maps for value in each.operands)
    op.attributes = {"maps": tuple(each.map for each in maps), **attributes}


def _read_applied(reader: Reader, is_set: bool = False) -> Applied:
    """`#map(dims)[symbols]`."""
    found, start = reader.affine(is_set), reader.start
    dims = reader.list_of(lambda: reader.use(types.INDEX))
    symbols = reader.list_of(lambda: reader.use(types.INDEX), "[") if reader.token == "[" else []
    if (len(dims), len(symbols)) != (len(found.dims), len(found.symbols)):
        wanted = f"{len(found.dims)} dim(s) and {len(found.symbols)} symbol(s)"
        reader.fail(f"this takes {wanted}, but is given {len(dims)} and {len(symbols)}", start)
    return Applied(found, (*dims, *symbols))


def _write_applied(writer: Writer, applied: Applied) -> str:
    count = len(applied.map.dims)
    dims, symbols = writer.names(applied.operands[:count]), writer.names(applied.operands[count:])
    return writer.affine(applied.map) + (f"({dims})[{symbols}]" if symbols else f"({dims})")


def _read_inline(reader: Reader, shape: Callable[[Callable[[], Expr]], list[Expr]]) -> Applied:
    """Expressions that name their operands in place: `%i + symbol(%n)`.

    `shape` reads the list that they stand in, given a function that reads one of them.
    """
    dims: dict[Value, Dim] = {}
    symbols: dict[Value, Sym] = {}

    def use() -> Value:
        require_own_name(reader, [*dims, *symbols])
        return reader.use(types.INDEX)

    def variable() -> Expr:
        if not reader.accept("symbol"):
            return dims.setdefault(use(), Dim(f"d{len(dims)}"))
        reader.expect("(")
        value = use()
        reader.expect(")")
        return symbols.setdefault(value, Sym(f"s{len(symbols)}"))

    results = tuple(shape(lambda: parse_affine.expression(reader, variable)))
    found = AffineMap(tuple(dims.values()), tuple(symbols.values()), results)
    return Applied(found, (*dims, *symbols))


def require_own_name(reader: Reader, earlier: list[Value]) -> None:
    """Among subscripts, MLIR takes a bare `%r` for a `%r#1` that came before it."""
    for other in (each.name for each in earlier):
        if other.startswith(f"{reader.token}#") and not other.endswith("#0"):
            reader.fail(f"MLIR would take this for {other}; write {reader.token}#0")


def _write_inline(writer: Writer, applied: Applied) -> str:
    operands = dict(zip(applied.map.inputs, applied.operands, strict=True))

    def name(var: Var) -> str:
        text = writer.name(operands[var])
        return text if isinstance(var, Dim) else f"symbol({text})"

    return ", ".join([text_of(result, name) for result in applied.map.results])


def needs_plain_names(op: Op) -> list[Value]:
    """MLIR 22 cannot read `%r#0` and `%r#1`, or `%r#0` twice, in one list of subscripts."""
    is_unknown = op.name.startswith("affine.") and "pieces" in op.attributes  # As `prefetch` is.
    if not is_unknown and op.name not in ("affine.load", "affine.store", "affine.parallel"):
        return []
    grouped = [value for value in op.operands if "#" in value.name]
    if not grouped:
        return []
    lists = [_write_inline(Writer(lambda *_: ""), each) for each in applied_maps(op)]
    text = " ".join(map(str, grouped) if is_unknown else lists)
    return [value for value in grouped if text.count(value.name.partition("#")[0] + "#") > 1]


@known(*APPLIES)
class Apply(Syntax):
    is_pure = True

    def read(self, reader: Reader, op: Draft) -> list[str]:
        _attach(op, [_read_applied(reader)])
        op.extra = reader.extra()
        return [types.INDEX]

    def write(self, writer: Writer, op: Op) -> str:
        return join(op.name, _write_applied(writer, applied_maps(op)[0]), op.extra)

    def verify(self, op: Op) -> None:
        count = len(op.attributes["maps"][0].results)
        require(count >= 1, op, "needs a map with a result")
        require(count == 1 or op.name != "affine.apply", op, f"takes one result, not {count}")
        require_types(op, "a result", op.results, [types.INDEX])
        require(not plain_operands(op), op, "has more operands than its map takes")


@known("affine.load", "affine.store")
class LoadOrStore(memref.LoadOrStore):
    def read_subscripts(self, reader: Reader, op: Draft) -> Sequence[Value]:
        applied = _read_inline(reader, lambda one: reader.list_of(one, "["))
        op.attributes = {"maps": (applied.map,)}
        return applied.operands

    def subscripts(self, writer: Writer, op: Op) -> str:
        return _write_inline(writer, applied_maps(op)[0])

    def subscript_count(self, op: Op) -> int:
        return len(op.attributes["maps"][0].results)


@known("affine.if")
class If(scf.If):
    terminator = "affine.yield"

    def read_condition(self, reader: Reader, op: Draft) -> None:
        _attach(op, [_read_applied(reader, is_set=True)])

    def condition(self, writer: Writer, op: Op) -> str:
        return _write_applied(writer, applied_maps(op)[0])


def _read_step(reader: Reader) -> int:
    start, step = reader.start, reader.integer(limits.LARGEST_LITERAL, signed=True)
    if step < 0:
        reader.fail("the step of an affine loop must be positive", start)
    return step


def _verify_loop(op: Op, carried: Sequence[str]) -> None:
    require(all(each.results for each in op.attributes["maps"]), op, "has a bound with no result")
    require_types(op, "initial values", plain_operands(op), carried)
    arguments = [types.INDEX] * len(op.attributes["steps"]) + list(carried)
    require_body(op, op.regions[0], arguments, "affine.yield", op.results)


@known("affine.for")
class For(Syntax):
    """Two maps: the lower bound is the largest result of one, the upper the least of the other."""

    result_count, region_count = None, 1

    def read(self, reader: Reader, op: Draft) -> list[str]:
        counter = Value(reader.new_name(), types.INDEX, reader.location())
        bounds = [self._read_bound(reader, "=", "max"), self._read_bound(reader, "to", "min")]
        step = _read_step(reader) if reader.accept("step") else 1
        carried, op.operands = scf.read_iter_args(reader)
        _attach(op, bounds, steps=(step,))
        op.regions, op.extra = (reader.body("affine.yield", [counter, *carried]),), reader.extra()
        return types_of(carried)

    def _read_bound(self, reader: Reader, before: str, keyword: str) -> Applied:
        reader.expect(before)
        start, has_keyword = reader.start, reader.accept(keyword)
        if reader.at_value():
            return Applied(AffineMap((), (Sym("s0"),), (Sym("s0"),)), (reader.use(types.INDEX),))
        if reader.token == "-" or reader.token[:1].isdigit():
            bound = Const(reader.integer(limits.LARGEST_LITERAL, signed=True))
            return Applied(AffineMap((), (), (bound,)), ())
        applied = _read_applied(reader)
        if len(applied.map.results) > 1 and not has_keyword:
            reader.fail(f"a bound with several results needs '{keyword}' before it", start)
        return applied

    def write(self, writer: Writer, op: Op) -> str:
        (lower, upper), (step,) = applied_maps(op), op.attributes["steps"]
        return join(
            f"affine.for {writer.define(op.body.arguments[0])}",
            op.body.arguments[0].note,
            f"= {self._bound(writer, lower, 'max')} to {self._bound(writer, upper, 'min')}",
            "" if step == 1 else f"step {step}",
            scf.write_iter_args(writer, op, plain_operands(op)),
            writer.region(op.regions[0], implied="affine.yield"),
            op.extra,
        )

    def _bound(self, writer: Writer, applied: Applied, keyword: str) -> str:
        match applied.map.inputs, applied.map.results:
            case (), (Const(value),):
                return str(value)
            case (Sym() as symbol,), (result,) if result is symbol:
                return writer.name(applied.operands[0])
        return join(
            keyword if len(applied.map.results) > 1 else "", _write_applied(writer, applied)
        )

    def verify(self, op: Op) -> None:
        _verify_loop(op, types_of(op.results))


# Each reduction, in the order of their numbers in generic form, with the `arith` op that it uses.
REDUCTIONS = {
    **{"addf": "addf", "addi": "addi", "andi": "andi", "assign": None},
    **{"maximumf": "maximumf", "maxnumf": "maxnumf", "maxs": "maxsi", "maxu": "maxui"},
    **{"minimumf": "minimumf", "minnumf": "minnumf", "mins": "minsi", "minu": "minui"},
    **{"mulf": "mulf", "muli": "muli", "ori": "ori", "xori": "xori"},
}


@known("affine.parallel")
class Parallel(Syntax):
    """One map for each lower bound, then one for each upper. `reductions` names how to combine."""

    result_count, region_count = None, 1

    def read(self, reader: Reader, op: Draft) -> list[str]:
        counters = [Value(name, types.INDEX) for name in reader.list_of(reader.new_name)]
        lower, upper = self._read_bounds(reader, "=", "max"), self._read_bounds(reader, "to", "min")
        steps = [1] * len(counters)
        if reader.accept("step"):
            steps = reader.list_of(lambda: _read_step(reader))
        if not len(counters) == len(lower) == len(upper) == len(steps):
            reader.fail("affine.parallel needs two bounds and a step per counter", reader.op_start)
        reductions = reader.list_of(reader.advance) if reader.accept("reduce") else []
        kinds = tuple(kind.strip('"') for kind in reductions)
        _attach(op, lower + upper, steps=tuple(steps), reductions=kinds)
        result_types = reader.arrow_types()
        op.regions, op.extra = (reader.body("affine.yield", counters),), reader.extra()
        return result_types

    def _read_bounds(self, reader: Reader, before: str, keyword: str) -> list[Applied]:
        def group(one: Callable[[], Expr]) -> list[Expr]:
            return reader.list_of(one) if reader.accept(keyword) else [one()]

        reader.expect(before)
        return reader.list_of(lambda: _read_inline(reader, group))

    def write(self, writer: Writer, op: Op) -> str:
        steps, bounds = op.attributes["steps"], applied_maps(op)
        kinds = ", ".join(f'"{kind}"' for kind in op.attributes["reductions"])
        return join(
            f"affine.parallel ({', '.join(map(writer.define, op.body.arguments))})",
            f"= ({self._bounds(writer, bounds[: len(steps)], 'max')})",
            f"to ({self._bounds(writer, bounds[len(steps) :], 'min')})",
            f"step ({', '.join(map(str, steps))})" if set(steps) - {1} else "",
            kinds and f"reduce ({kinds}) {writer.arrow(op.results)}",
            writer.region(op.regions[0], implied="affine.yield"),
            op.extra,
        )

    def _bounds(self, writer: Writer, bounds: Sequence[Applied], keyword: str) -> str:
        texts = [(_write_inline(writer, each), len(each.map.results)) for each in bounds]
        return ", ".join(f"{keyword}({text})" if count > 1 else text for text, count in texts)

    def verify(self, op: Op) -> None:
        matched = len(op.attributes["reductions"]) == len(op.results)
        require(matched, op, "needs one reduction for each result")
        for kind, result in zip(op.attributes["reductions"], op.results, strict=True):
            require(
                kind in REDUCTIONS, op, f'has no reduction "{kind}"; try {" ".join(REDUCTIONS)}'
            )
            is_on_floats = f"arith.{REDUCTIONS[kind]}" in arith.FLOAT_BINARY
            fits = types.is_float if is_on_floats else types.INTEGER.fullmatch
            require(kind == "assign" or fits(result.type), op, f"cannot {kind} {result.type}")
        _verify_loop(op, [])
