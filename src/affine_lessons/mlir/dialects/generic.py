"""The quoted form that any op can take: `"name"(operands) <{...}> (regions) {...} : type`.

An op that we know is turned into its usual form, so that the passes see no difference.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from affine_lessons.expr import T, limits
from affine_lessons.mlir import attributes, types
from affine_lessons.mlir.dialects import affine, arith, index, index_lists, old_spelling
from affine_lessons.mlir.dialects.reader import Draft, Entry, Reader, amend
from affine_lessons.mlir.dialects.syntax import KNOWN, Syntax, types_of
from affine_lessons.mlir.dialects.writer import Writer, join
from affine_lessons.mlir.ops import Op, Value

# What MLIR calls the parts that the usual form of these ops spells out.
_SPELLED_OUT = {
    "arith": "predicate value",
    "index": "pred value",
    "gpu": "dimension",
    "func": "callee sym_name sym_visibility function_type",
    "affine": """map condition step steps lowerBoundMap upperBoundMap lowerBoundsMap upperBoundsMap
        lowerBoundsGroups upperBoundsGroups reductions static_basis disjoint""",
    "scf": "staticLowerBound staticUpperBound staticStep",
}


class Generic(Syntax):
    """Writes an op that was read in this form, and that we do not know."""

    result_count, region_count = None, None

    def write(self, writer: Writer, op: Op) -> str:
        regions = ", ".join([writer.region(region, labelled=True) for region in op.regions])
        return join(
            f"{op.name}({writer.names(op.operands)}){op.attributes['successors']}",
            op.attributes["properties"],
            regions and f"({regions})",
            op.extra,
            f": {writer.function_type(op.operands, op.results)}",
        )


def read(reader: Reader, op: Draft) -> list[str]:
    name = old_spelling.modern(reader.advance()[1:-1], in_unknown_op=True)
    if not name or not name.isprintable():
        reader.fail("this is not an operation's name", reader.op_start)
    operands = reader.list_of(reader.use)
    successors = reader.bracketed() if reader.token == "[" else ""
    entries, start = _Entries(reader), reader.start
    if reader.accept("<"):
        entries.found |= reader.dictionary()
        reader.expect(">")
    for key in (key for key in entries.found if "." in key and name in KNOWN):
        reader.fail(f"'{key}' is no property of {name}; put it among the attributes", start)
    properties = reader.since(start) if reader.start != start else ""
    if reader.token == "(":
        op.regions = tuple(reader.list_of(reader.region))
    if reader.token == "{":
        start = reader.start
        if "disjoint" in (given := reader.dictionary()) and name in KNOWN:
            reader.fail("'disjoint' counts only as a property, inside <{...}>", start)
        entries.found = given | entries.found  # As in MLIR, a property wins.
        op.extra = reader.since(start)
    reader.expect(":")
    inputs, outputs = reader.function_type()
    op.operands = reader.typed(operands, inputs)
    if name in KNOWN:
        op.name = name
        op.attributes = _decode(op, entries, outputs)
        op.extra = entries.rest()
    else:
        op.attributes = {"successors": successors, "properties": properties}
    return outputs


def lift(reader: Reader, op: Draft) -> None:
    """The usual form, too, may give a flag among its attributes: `{overflowFlags = ...}`."""
    entries, found = _Entries(reader), dict(op.attributes)
    entries.found = dict(reader.last_extra)
    spelled_out = _SPELLED_OUT.get(op.name.partition(".")[0], "").split()
    twice = entries.found.keys() & {*spelled_out, "operandSegmentSizes", "operand_segment_sizes"}
    if "flags" in found:
        flags = _decode_flags(op, entries).get("flags")
        twice |= reader.last_extra.keys() - entries.found.keys() if found["flags"] else set()
        found["flags"] = flags or found["flags"]
    if twice:
        why = "must be written in the op's own syntax, and not among its attributes"
        reader.fail(f"'{min(twice)}' {why}", reader.op_start)
    if "unsigned" in found:
        found["unsigned"] |= entries.has("unsignedCmp")
    if "upper_bound" in found and "upper_bound" in entries.found:
        found["upper_bound"] = entries.number("upper_bound")
    if len(entries.found) < len(reader.last_extra):
        op.attributes, op.extra = found, entries.rest()


class _Entries:
    """An op's properties and attributes, each left as text until someone asks for it."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.found: dict[str, Entry] = {}  # Asking for one removes it.

    def take(self, key: str, read: Callable[[], T]) -> T:
        """Go back to where the value stands in the text, and read it there."""
        reader = self.reader
        if key not in self.found:
            reader.fail(f"this operation needs the attribute '{key}'", reader.op_start)
        resume = reader.passed_end
        reader.jump(self.found.pop(key).offset)
        value = reader.resolved(read)
        reader.jump(resume)
        return value

    def has(self, key: str) -> bool:
        """MLIR takes `= true` for the mark on some ops, and for its absence on others."""
        text = self.text(key) if key in self.found else "false"
        if text not in ("", "unit", "false"):
            self.reader.fail(f"write '{key}' with no value", self.reader.op_start)
        return text != "false"

    def text(self, key: str) -> str:
        entry = self.found.pop(key, None)
        return attributes.expand(entry.value, self.reader.aliases) if entry else ""

    def number(self, key: str) -> int | None:
        """MLIR drops in silence a value of another kind, such as `[4]`. We refuse it."""
        read = partial(self.reader.integer, 2**63, signed=True)
        return self.take(key, read) if key in self.found else None

    def numbers(self, key: str) -> list[int]:
        return attributes.integers(self.text(key)) if key in self.found else []

    def mixed(self, key: str) -> index_lists.Mixed:
        """MLIR writes the least 64-bit integer where an operand belongs."""
        reader = self.reader

        def read() -> list[int]:
            for token in ("array", "<", "i64"):
                reader.expect(token)
            number = partial(reader.integer, 2**63, signed=True)
            found = reader.one_or_more(number) if reader.accept(":") else []
            reader.expect(">")
            return found

        return tuple(None if number == -(2**63) else number for number in self.take(key, read))

    def choice(self, key: str, words: str) -> str:
        """The last word in `#gpu<dim x>` or `#index<cmp_predicate slt>`."""

        def read() -> str:
            for _ in ("dialect", "<", "kind"):
                self.reader.advance()
            return self.reader.one_of(words, f"a {key}")

        return self.take(key, read)

    def symbol(self, key: str) -> str:
        name = self.text(key).removeprefix("@")
        return name[1:-1] if re.fullmatch(r'"[A-Za-z_][\w$.]*"', name) else name

    def rest(self) -> str:
        """Those that nobody asked for, as a dictionary."""
        listed = ", ".join(entry.whole for entry in self.found.values())
        return f"{{{listed}}}" if listed else ""


def _decode(op: Draft, entries: _Entries, outputs: list[str]) -> dict[str, Any]:
    """The attributes that the op would have had, read from its usual form."""
    reader = entries.reader
    segments = entries.numbers("operandSegmentSizes")
    if segments and sum(segments) != len(op.operands):
        reader.fail("operandSegmentSizes does not add up to the operands", reader.op_start)
    match op.name:
        case "builtin.module":
            return {"name": entries.symbol("sym_name")}
        case "func.func":
            return _decode_function(op, entries)
        case "func.call":
            return {"callee": entries.symbol("callee")}
        case "arith.constant":
            type_ = entries.take("value", lambda: arith.read_literal(reader, op))
            if not types.same(type_, "".join(outputs)):
                reader.fail(f"this constant's value has type {type_}", reader.op_start)
            return dict(op.attributes)
        case "arith.cmpi" | "arith.cmpf":
            names = arith.PREDICATES[op.name].split()
            number = entries.take("predicate", lambda: reader.integer(len(names) - 1))
            return {"predicate": names[number], **_decode_flags(op, entries)}
        case "memref.alloc" | "memref.alloca":
            return {"sizes": segments[0] if segments else len(op.operands)}
        case "scf.for":
            return {"unsigned": entries.has("unsignedCmp")}
        case "affine.apply" | "affine.min" | "affine.max" | "affine.load" | "affine.store":
            return {"maps": (entries.take("map", reader.affine),)}
        case "affine.if":
            return {"maps": (entries.take("condition", lambda: reader.affine(is_set=True)),)}
        case "affine.for":
            maps = tuple(
                entries.take(f"{end}BoundMap", reader.affine) for end in ("lower", "upper")
            )
            in_maps = sum(len(each.inputs) for each in maps)  # MLIR has these first, and we last.
            op.operands = op.operands[in_maps:] + op.operands[:in_maps]
            step = entries.take("step", lambda: reader.integer(limits.LARGEST_LITERAL))
            return {"maps": maps, "steps": (step,)}
        case "affine.parallel":
            return _decode_parallel(op, entries)
        case "affine.delinearize_index":
            return {"basis": entries.mixed("static_basis")}
        case "affine.linearize_index":
            return {"basis": entries.mixed("static_basis"), "disjoint": entries.has("disjoint")}
        case "scf.forall":
            lists = [entries.mixed(f"static{key}") for key in ("LowerBound", "UpperBound", "Step")]
            if len(set(map(len, lists))) > 1:
                reader.fail("scf.forall needs its bounds once for each counter", reader.op_start)
            return {"bounds": tuple(entry for each in lists for entry in each)}
        case "index.constant" | "index.bool.constant":
            return {"value": entries.take("value", lambda: index.read_value(reader, op))}
        case "index.cmp":
            return {"predicate": entries.choice("pred", arith.PREDICATES["arith.cmpi"])}
        case name if name in index.GPU:
            axis = entries.choice("dimension", "x y z") if name in index.GPU_ALONG_AXIS else ""
            return {"dimension": axis, "upper_bound": entries.number("upper_bound")}
    return _decode_flags(op, entries)


def _decode_flags(op: Draft, entries: _Entries) -> dict[str, Any]:
    """On an op that does not take it, a flag is one more attribute, and means nothing."""
    reader, allowed, modes = entries.reader, arith.flags_of(op.name), arith.ROUNDING.split()

    def listed() -> set[str]:
        keyword = reader.one_of("#arith.overflow #arith.fastmath", "flags")
        return arith.read_flag_list(reader, keyword.removeprefix("#arith."))

    units = {"exact": "isExact", "nneg": "nonNeg"}
    flags = {word for word, key in units.items() if word in allowed and entries.has(key)}
    for word, key in (("nsw", "overflowFlags"), ("nnan", "fastmath")):  # One word of each list.
        if word in allowed and key in entries.found:
            flags |= entries.take(key, listed) & allowed
    if "upward" in allowed and "roundingmode" in entries.found:
        flags.add(modes[entries.take("roundingmode", lambda: reader.integer(len(modes) - 1))])
    return {"flags": frozenset(flags)} if op.name.startswith(("arith.", "math.")) else {}


def _decode_function(op: Draft, entries: _Entries) -> dict[str, Any]:
    reader = entries.reader
    signature = entries.take("function_type", reader.function_type)
    inputs, outputs = (tuple(Value("", type_) for type_ in side) for side in signature)
    arguments = op.regions[0][0].arguments if op.regions and op.regions[0] else inputs
    inputs = arguments if types_of(arguments) == types_of(inputs) else inputs  # As when named.
    for key, values in (("arg_attrs", arguments), ("res_attrs", outputs)):
        if key in entries.found:
            notes = entries.take(key, lambda: reader.list_of(reader.extra, "["))
            for value, note in zip(values, notes, strict=False):
                amend(value, note=join("" if note == "{}" else note, value.note))
    name, visibility = entries.symbol("sym_name"), entries.text("sym_visibility")
    if not name:
        reader.fail("this operation needs the attribute 'sym_name'", reader.op_start)
    if visibility not in ("", '"public"', '"private"', '"nested"'):
        reader.fail("a function is public, private or nested, written in quotes", reader.op_start)
    visibility = visibility[1:-1] or ("" if any(op.regions) else "private")  # As in the usual form.
    return {"name": name, "visibility": visibility, "inputs": inputs, "outputs": outputs}


def _decode_parallel(op: Draft, entries: _Entries) -> dict[str, Any]:
    """MLIR keeps all lower bounds in one map, and all upper bounds in another. We split them."""
    reader, steps, kinds = entries.reader, entries.numbers("steps"), list(affine.REDUCTIONS)
    operands: list[Value] = []
    maps, rest = [], op.operands
    for end in ("lower", "upper"):
        whole = entries.take(f"{end}BoundsMap", reader.affine)
        groups = entries.numbers(f"{end}BoundsGroups")  # How many results each counter has.
        if len(groups) == 1:  # `dense<1>` stands for all ones.
            groups *= len(steps)
        if len(groups) != len(steps):
            reader.fail("affine.parallel needs two bounds per step", reader.op_start)
        for first, last in pairwise(accumulate(groups, initial=0)):
            maps.append(replace(whole, results=whole.results[first:last], alias=None))
            operands += rest[: len(whole.inputs)]
        rest = rest[len(whole.inputs) :]
    op.operands = (*rest, *operands)
    reductions = tuple(kinds[k] for k in entries.numbers("reductions") if k < len(kinds))
    return {"maps": tuple(maps), "steps": tuple(steps), "reductions": reductions}
