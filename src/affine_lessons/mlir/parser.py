"""Reads MLIR text: a whole file, one map or set, or a bare expression."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from affine_lessons.expr import (
    STRING,
    AffineMap,
    Expr,
    Place,
    Source,
    WrongType,
    advice,
    limits,
    mlir_source,
    parse_affine,
    parse_formula,
    starts_program,
    wrong_type,
)
from affine_lessons.mlir import types
from affine_lessons.mlir.dialects import KNOWN, generic, old_spelling, unknown
from affine_lessons.mlir.dialects.reader import Draft, Reader
from affine_lessons.mlir.ops import Alias, Module, Op, Value
from affine_lessons.mlir.printer import MAP_ALIAS
from affine_lessons.mlir.verifier import verify
from affine_lessons.progress import progress

_CHUNK_BREAK = re.compile(r"^[ \t]*// -----(?!-).*$", re.MULTILINE)
# What may follow an alias on its line: an op, another alias, or the resources.
_DEFINITION = re.compile(rf"%|module|[A-Za-z_][\w$]*\.|{STRING}\s*\(|[#!][\w$.\-]+\s*=|\{{-#")
# In `#a.b<...>`, MLIR counts the brackets of a comment too. Strings and other comments are passed.
_BRACKET_IN_A_COMMENT = re.compile(
    rf'{STRING}|//.*|[#!][\w$.]+<(?:->|{STRING}|<[^<>/]*>|/(?!/)|[^>"/])*+(//.*[>)\]}}])?'
)


def parse(text: str | os.PathLike[str], name: str = "<text>") -> Module | AffineMap | Expr:
    """Read and verify a program, an `affine_map<...>` or `affine_set<...>`, or a bare expression.

    In a bare expression `d0`, `d1`, ... are dims and all other names are symbols.
    `text` may be a `Path`, whose file is read. `name` is what error messages call the text.
    """
    source = mlir_source(text, name)
    return parse_module(source) if starts_program(source) else parse_formula(source)


def as_subject(given: object) -> Module | AffineMap | Expr:
    """What a public function works on. Text or a Path is read, and a result gives its program."""
    if isinstance(given, str | os.PathLike):
        return parse(given)
    found = getattr(given, "program", given)
    if not isinstance(found, Module | AffineMap | Expr):
        raise wrong_type("a program, a map, an expression, or the text of one", given)
    return found


def as_program(given: object) -> Module:
    found = as_subject(given)
    if not isinstance(found, Module):
        raise WrongType(
            "expected a program, not a map or an expression; those go to evaluate or simplify"
        )
    return found


def chunks(source: Source) -> list[tuple[int, int]]:
    """Where each part between `// -----` lines starts and stops."""
    breaks = [edge for match in _CHUNK_BREAK.finditer(source.text) for edge in match.span()]
    edges = [0, *breaks, len(source.text)]
    return list(zip(edges[::2], edges[1::2], strict=True))


def parse_module(source: Source, start: int = 0, stop: int | None = None) -> Module:
    """Read and verify the program in a part of a source."""
    stop = len(source.text) if stop is None else stop
    advice.reject_foreign_characters(source, start, stop)
    reader = Reader(source, start, stop, _read_op)
    for match in _BRACKET_IN_A_COMMENT.finditer(source.text, start, stop):
        if match[1]:
            reader.fail("move this comment out of the attribute or type", match.start(1))
    ops: list[Op] = []
    ops_above: dict[str, int] = {}  # For each alias.
    with progress("reading", source.text.count("\n", start, stop)) as reader.tick:  # An op a line.
        while reader.token not in ("", "{-#"):
            if reader.token[0] in "#!" and reader.ahead().token == "=":
                ops_above[_define_alias(reader)] = len(ops)
            else:
                ops.append(_read_op(reader))
    reader.finish()
    metadata = source.text[reader.start : stop].strip()
    while reader.accept("{-#"):
        while reader.token not in ("", "#-"):
            reader.advance()
        reader.expect("#-")
        reader.expect("}")
    if reader.token:
        reader.fail("move this above the {-# #-} section")
    aliases = _aliases(reader, ops_above, len(ops), start)
    module = Module(tuple(ops), aliases, metadata, tuple(reader.spellings.items()))
    verify(module)
    return module


def parse_op(text: str, visible: Mapping[str, Value]) -> Op:
    """Read one op, which may use these values. The names of its results may be left out."""
    reader = Reader(Source("<op>", text), 0, len(text), _read_op)
    reader.visible.update(visible)
    op = _read_op(reader)
    if reader.token:
        reader.unexpected("the end of the op")
    for name in reader.awaited:
        reader.fail(f"{name} is not defined here, or is defined only inside a loop or a branch")
    return op


def _aliases(
    reader: Reader, ops_above: dict[str, int], op_count: int, start: int
) -> tuple[Alias, ...]:
    seen: set[str] = set()
    used: set[str] = set()  # Mentioned a second time, after the definition.
    for name in MAP_ALIAS.findall(re.sub(r"//.*", "", reader.text[start : reader.stop])):
        (used if name in seen else seen).add(name)
    return tuple(
        Alias(name, text, name in reader.maps and name in used, 0 < op_count == ops_above[name])
        for name, text in reader.aliases.items()
    )


def _define_alias(reader: Reader) -> str:
    """Read `#name = ...` or `!name = ...`, and return the name."""
    if (name := reader.token) in reader.aliases:
        has_chunks = _CHUNK_BREAK.search(reader.text, 0, reader.start)
        reader.fail(
            f"{name} is already defined" + (f"; {advice.SPLIT_INPUT}" if has_chunks else "")
        )
    reader.advance()
    reader.expect("=")
    # Every op of the file shares this one dictionary, which is frozen to all but the parser.
    dict.__setitem__(reader.aliases, name, _alias_text(reader, name))
    return name


def _alias_text(reader: Reader, name: str) -> str:
    if name[0] == "!":
        reader.accept("type")  # The 2020 spelling.
        return reader.type()
    if reader.token in ("affine_map", "affine_set"):
        reader.remember_map(name, parse_affine.map_or_set(reader))
        return str(reader.maps[name])
    if reader.token in reader.maps:
        reader.remember_map(name, reader.maps[reader.token])
    start = reader.start
    reader.alias_starts[name] = reader.alias_starts.get(reader.token, start)
    if not reader.token:
        reader.unexpected("an attribute")
    reader.skip()
    while reader.token == ":" or (reader.token and "\n" not in reader.gap):  # To the line's end.
        if _DEFINITION.match(reader.text, reader.start):
            break
        reader.skip()
    return reader.since(start)


def _read_op(reader: Reader) -> Op:
    start = reader.op_start = reader.start
    names = _result_names(reader) if reader.token[0] == "%" else []
    op = Draft(_op_name(reader), Place(reader.source, start))
    result_types: list[str]
    if op.name in KNOWN:
        reader.advance()
        result_types = KNOWN[op.name].read(reader, op)
        if op.extra:
            generic.lift(reader, op)
    elif reader.token[:1] == '"' and len(reader.token) > 1:
        result_types = generic.read(reader, op)
    elif reader.at_word() and ("." in op.name or reader.unknown_depth):
        if mend := advice.on_unknown_op(op.name, KNOWN):
            reader.fail(mend)
        unknown.read(reader, op)
        result_types = [types.UNKNOWN] * len(names)
    else:
        reader.unexpected("an operation, such as arith.addi")
    location = reader.location()
    if names and len(names) != len(result_types):
        reader.fail(
            f"{op.name} has {len(result_types)} result(s), but {len(names)} are named", start
        )
    # MLIR lets results go unnamed. Nothing can use them, so any free name will do.
    names = names or [f"%unused{start}_{k}" for k in range(len(result_types))]
    pairs = zip(names, result_types, strict=True)
    results = tuple([reader.define(Value(name, type_), start) for name, type_ in pairs])
    parts = op.attributes, op.regions, op.extra, location, op.place, reader.aliases
    return Op(op.name, op.operands, results, *parts)


def _op_name(reader: Reader) -> str:
    if reader.token in KNOWN:
        return reader.token
    if reader.token == "constant" and reader.ahead().token[:1] == "@":
        return "func.constant"
    return old_spelling.modern(reader.token, in_unknown_op=reader.unknown_depth > 0)


def _result_names(reader: Reader) -> list[str]:
    """`%a, %b =`. A group `%r:2` stands for `%r#0` and `%r#1`."""
    names: list[str] = []
    while True:
        name = reader.new_name()
        if reader.accept(":"):
            count = reader.integer(limits.RESULTS_PER_OP - len(names))
            names += [f"{name}#{k}" for k in range(count)]
        else:
            names.append(name)
        if not reader.accept(","):
            reader.expect("=")
            return names
