"""An attribute may be dropped. One that is added or moved may be a promise that does not hold."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from affine_lessons.judge.pairing import origins
from affine_lessons.judge.verdict import CannotTell
from affine_lessons.judge.versions import Version, liberties
from affine_lessons.mlir import ALLOCATIONS, KNOWN, Module, Op, Value, attributes, types

Holders = dict[tuple[str, str], list[Op]]  # See `_attributes`.
NOALIAS = "llvm.noalias"
# These are no promises. They say how a function is called, so they may not be dropped either.
_CONVENTION = re.compile(
    r"(llvm\.(signext|zeroext|by(val|ref)|sret|inreg|inalloca|preallocated|nest|emit_c_interface)"
    r"|CConv|func\.varargs)\b"
)


def require_same_attributes(original: Version, rewrite: Version, is_proved: bool = False) -> str:
    """Gives the words in which a verdict owns up to the attributes that it takes to hold still."""
    old, new = _attributes(original), _attributes(rewrite)
    came_from = origins(original, rewrite) if new else {}
    for (text, holder), ops in new.items():
        if is_proved and text.startswith("fastmath<"):  # A proof knows which op has which flag.
            continue
        had = set(old.get((text, holder), ()))
        counts = [sum(x.name == ops[0].name for x in v.ops) for v in (original, rewrite)]
        is_copied = 0 < counts[0] < counts[1]  # As by unrolling.
        if not had or (len(ops) > len(had) and not is_copied):
            raise _added(text, holder, ops[-1])
        if moved := [op for op in ops if not (came_from[op] and had.issuperset(came_from[op]))]:
            reason = f"the attribute '{text}', whose meaning is not known, may have moved to this"
            raise CannotTell(f"{reason} {moved[0].name}. Take it off the rewrite", moved[0].place)
    called = _conventions(rewrite, new)
    for name, was in _conventions(original, old).items():
        for text, _ in sorted(was - called.get(name, was)):
            raise CannotTell(f"the rewrite drops '{text}', which says how a function is called")
    if original.index_bits != rewrite.index_bits:
        raise CannotTell("the two data layouts give index different widths")
    kept = [text for text, _ in new if text != NOALIAS and not text.startswith("fastmath<")]
    return (
        f" (if the attribute '{kept[0]}' still holds, whose meaning is not known)" if kept else ""
    )


def require_same_module_attributes(a: Module, b: Module) -> None:
    old, new = ({x for op in m.walk("builtin.module") for x in promises(op)} for m in (a, b))
    if any(text.startswith("dlti.dl_spec") for text in old ^ new):
        raise CannotTell("the two have different data layouts")
    for op in b.walk("builtin.module"):
        if added := [text for text in promises(op) if text not in old]:
            raise _added(added[0], " to a module", op)


def _conventions(version: Version, every: Holders) -> dict[str, set[tuple[str, str]]]:
    """For each function by name. The one that is judged may have been renamed, so it has none."""
    found = {key: ops for key, ops in every.items() if _CONVENTION.match(key[0])}
    names = {op: op.attributes["name"].strip('"') for op in version.functions_and_declarations}
    names[version.function] = ""
    return {name: {key for key in found if op in found[key]} for op, name in names.items()}


def _added(text: str, holder: str, op: Op) -> CannotTell:
    why = (
        "a promise that the original does not make"
        if text == NOALIAS
        else "whose meaning is not known"
    )
    reason = f"the rewrite adds the attribute '{text}'{holder}, {why}"
    return CannotTell(f"{reason}. Put it on both sides, or on neither", op.place)


def promises(op: Op, argument: Value | None = None) -> Iterator[str]:
    """The attributes whose meaning is not known, each in one spelling."""
    for name, text in attributes.dictionary(op, argument).items():
        is_request = name == "alignment" and op.name in ALLOCATIONS
        if not is_request and name != "sym_name":
            text = types.plain(attributes.expand(text, op.aliases)).removesuffix(":i64")
            yield f"{name} = {text}" if text else name


def _attributes(version: Version) -> Holders:
    """The ops that have each attribute: its text, and which argument or result it is on, if any."""
    found = defaultdict(list)
    for op in (op for op in version.ops_and_declarations if op.name in KNOWN):
        holders: dict[str, Value | None] = {"": None} if op.extra else {}
        arguments = op.block_arguments or op.attributes.get("inputs", ())
        for word, values in (("argument", arguments), ("result", op.attributes.get("outputs", ()))):
            holders |= {f" to {word} {k}": value for k, value in enumerate(values) if value.note}
        for holder, value in holders.items():
            for text in promises(op, value):
                found[text, holder].append(op)
        for flag in liberties(op):
            found[f"fastmath<{flag}>", ""].append(op)
    return found
