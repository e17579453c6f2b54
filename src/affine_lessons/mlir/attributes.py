"""Attributes are kept as written. These functions read them, and see through aliases."""

from __future__ import annotations

from collections.abc import Mapping

from affine_lessons.expr import ALIAS_USE, Error, LimitReached, limits, scan
from affine_lessons.mlir.ops import Module, Op, Value


def expand(text: str, aliases: Mapping[str, str]) -> str:
    """The text with each alias replaced by what it stands for."""
    done, waiting, size = [], [text], 0
    while waiting:
        part = waiting.pop()
        size += len(part) + 1
        if size > limits.EXPANDED_CHARACTERS + 2 * len(text):
            raise LimitReached(f"aliases expand past {limits.EXPANDED_CHARACTERS:,} characters")
        if part in aliases:
            waiting.append(aliases[part])
        elif len(parts := [each for each in ALIAS_USE.split(part) if each]) > 1:
            waiting += reversed(parts)
        else:
            done.append(part)
    return "".join(done)


def attribute(op: Op, name: str, argument: Value | None = None) -> str | None:
    """The text of an attribute of the op, or of one of its arguments. A bare name gives ""."""
    text = dictionary(op, argument).get(name)
    return text and expand(text, op.aliases)


def dictionary(op: Op, argument: Value | None = None) -> dict[str, str]:
    """The attributes of the op, or of one of its arguments: each name with its value's text.

    An op that we do not know may have them anywhere in its text, outside other brackets.
    """
    pieces = [piece if isinstance(piece, str) else "%" for piece in op.attributes.get("pieces", ())]
    own = "".join([*pieces, op.attributes.get("properties", "")[1:-1], op.extra])
    scanner, found = scan(argument.note if argument else own), {}
    while scanner.token:
        if scanner.token == "{" and scanner.ahead().ahead().token in ("=", ",", "}"):
            found.update({key: text for key, _, text in scanner.list_of(scanner.entry, "{")})
        else:
            scanner.skip()
    return found


def integers(text: str) -> list[int]:
    """The numbers in `4 : i32`, `[1, 2]`, `array<i32: 1, 2>` or `dense<[1, 2]> : tensor<2xi32>`."""
    scanner, found = scan(text), []
    while scanner.token not in ("", "tensor", "vector"):
        if scanner.token == "-" or scanner.token.isdigit() or scanner.token.startswith("0x"):
            found.append(scanner.integer(2**64, signed=True))
        else:
            scanner.advance()
    return found


def resources(module: Module) -> dict[str, str]:
    """The data that `dense_resource<name>` stands for: `name: "0x..."` in the `{-# #-}` section."""
    scanner, found = scan(module.metadata), dict[str, str]()
    while scanner.token:
        name = scanner.advance().strip('"')
        if scanner.accept(":") and scanner.token.startswith('"0x'):
            # If a name recurs, perhaps behind an escape, its place decides. So all the text counts.
            may_recur = name in found or "\\" in name
            found[name] = module.metadata if may_recur else scanner.advance().lower()
    return found


def index_width(op: Op) -> int | None:
    """The bits of `index` inside a module, if the module has a data layout that says so."""
    if not op.name.strip('"').endswith("module"):  # Any dialect may have one, as `gpu` does.
        return None
    for text in dictionary(op).values():
        spec = scan(expand(text, op.aliases))
        if "#dlti<" in spec.text:
            raise Error("write #dlti<name<...>> as #dlti.name<...>", op.place)
        if not spec.accept("#dlti.dl_spec"):
            continue
        for item in spec.list_of(spec.item, "<"):
            entry = scan(item)  # `index = 32` or `#dlti.dl_entry<index, 32>`.
            if entry.accept("#dlti.dl_entry"):
                entry.expect("<")
            if entry.accept("index") and (bits := integers(item)):
                return bits[0]
    return None


def is_noalias(function: Op, argument: Value) -> bool:
    """Does the caller promise that, during the call, no other argument reaches its memory?"""
    return "llvm.noalias" in dictionary(function, argument)
