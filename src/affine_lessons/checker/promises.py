"""An attribute may be dropped. One that is added or moved may be a promise that does not hold."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from affine_lessons.checker.verdict import CannotTell
from affine_lessons.checker.versions import Version, fast_math
from affine_lessons.ir import attributes, types
from affine_lessons.ir.dialects import KNOWN
from affine_lessons.ir.dialects.memref import ALLOCATIONS
from affine_lessons.ir.ops import Op, Value
from affine_lessons.ir.syntax.printer import own_text


def require_same_attributes(original: Version, rewrite: Version) -> None:
    old, new = _attributes(original), _attributes(rewrite)
    origins = _origins(original, rewrite) if new else {}
    for (text, holder), ops in new.items():
        had = set(old.get((text, holder), ()))
        counts = [sum(x.name == ops[0].name for x in v.ops) for v in (original, rewrite)]
        is_copied = 0 < counts[0] < counts[1]  # As by unrolling.
        if not had or (len(ops) > len(had) and not is_copied):
            reason = f"the rewrite adds the attribute '{text}'{holder}, whose meaning is not known"
            raise CannotTell(f"{reason}. Put it on both sides, or on neither", ops[-1].place)
        moved = [op for op in ops if not (origins[op] and had.issuperset(origins[op]))]
        if moved and not text.startswith("fastmath<"):  # A proof knows which op has which flag.
            reason = f"the attribute '{text}', whose meaning is not known, may have moved to this"
            raise CannotTell(f"{reason} {moved[0].name}. Take it off the rewrite", moved[0].place)
    if original.index_bits != rewrite.index_bits:
        raise CannotTell("the two data layouts give index different widths")


def _attributes(version: Version) -> dict[tuple[str, str], list[Op]]:
    """The ops that have each attribute: its text, and which argument or result it is on, if any."""
    found = defaultdict(list)
    for op in (op for op in (*version.ops, *version.declarations) if op.name in KNOWN):
        holders: dict[str, Value | None] = {"": None} if op.extra else {}
        arguments = op.block_arguments or op.attributes.get("inputs", ())
        for word, values in (("argument", arguments), ("result", op.attributes.get("outputs", ()))):
            holders |= {f" to {word} {k}": value for k, value in enumerate(values) if value.note}
        for holder, value in holders.items():
            for name, text in attributes.dictionary(op, value).items():
                if not (name == "alignment" and op.name in ALLOCATIONS):  # A request, no promise.
                    text = types.plain(attributes.expand(text, op.aliases))
                    found[f"{name} = {text}" if text else name, holder].append(op)
        for flag in fast_math(op):
            found[f"fastmath<{flag}>", ""].append(op)
    return found


def _origins(original: Version, rewrite: Version) -> dict[Op, list[Op]]:
    """For each op of the rewrite, those it may stand for: with its line, or else with its role."""
    found = {rewrite.function: [original.function]}  # It may have been renamed.
    for key in (_line, _role):
        old: dict[object, list[Op]] = defaultdict(list)
        new: dict[object, list[Op]] = defaultdict(list)
        for version, groups in ((original, old), (rewrite, new)):
            for op in (*version.ops, *version.declarations):
                groups[key(op, version)].append(op)
        for group, ops in new.items():
            for k, op in enumerate(ops):  # Where there are as many as before, they pair in order.
                peers = [old[group][k]] if len(old[group]) == len(ops) else old[group]
                found[op] = found.get(op) or peers
    return found


def _line(op: Op, _: Version) -> object:
    names = (value.name for value in (*op.results, *op.operands, *op.block_arguments))
    return own_text(replace(op, extra="")), *names


def _role(op: Op, version: Version) -> object:
    """What an op does, and to which function or memref arguments."""
    kind = op.name.rpartition(".")[2].replace("while", "for")  # Raising changes the dialect.
    given = version.function.body.arguments
    memrefs = (given.index(v) for v in op.operands if v in given and types.memref(v.type))
    return kind, op.attributes.get("callee") or op.attributes.get("name"), *memrefs
