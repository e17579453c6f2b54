"""Judges two programs, function by function."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from affine_lessons.expr import Condition, Error, LimitReached
from affine_lessons.judge.attributes import require_same_module_attributes
from affine_lessons.judge.functions import NOTHING_TO_SEE, FunctionJudge, is_same_text
from affine_lessons.judge.lowering import lowered
from affine_lessons.judge.signatures import fingerprint, signature
from affine_lessons.judge.verdict import CannotTell, Verdict
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import (
    KNOWN,
    SCOPES,
    Module,
    Op,
    Value,
    attributes,
    types,
    types_of,
    walk,
)
from affine_lessons.progress import progress, seconds_left

MOST_REPEATED_OPS = 10_000
_VISIBILITIES = ("public", "nested", "private")
_SYMBOL = re.compile(r'@(?=("[^"]*"|[\w$.]+))')  # At every `@`, since one may end a string.


def compare_programs(
    a: Module, b: Module, conditions: Sequence[Condition], **terms: Any
) -> Verdict:
    pairs, verdicts, undecided = _pairs(a, b), {}, None
    with progress("check", len(pairs)) as tick:
        for name, (old, new) in pairs.items():
            versions = (
                Version(a, old, True, conditions, **terms),
                Version(b, new, False, (), **terms),
            )
            try:
                verdict = _compare(*versions)
            except CannotTell as error:  # Another function may yet be refuted.
                undecided = undecided or error
                continue
            finally:
                tick()
            if not verdict:
                return verdict
            # A stub that was not touched says nothing about the rest, for better or worse.
            if NOTHING_TO_SEE not in verdict.detail or not is_same_text(*versions):
                verdicts[name] = verdict
    if undecided:
        raise undecided
    _require_same_surroundings(a, b)
    if len(verdicts) < 2:
        return next(iter(verdicts.values()), verdict)
    is_proved = all(verdict.status == "proved" for verdict in verdicts.values())
    details = "".join(f"\n  @{name}: {verdict}" for name, verdict in verdicts.items())
    return Verdict("proved" if is_proved else "tested", f"{len(verdicts)} functions{details}")


def function_judges(
    a: Module, b: Module, conditions: Sequence[Condition], **terms: Any
) -> Iterator[FunctionJudge]:
    for old, new in _pairs(a, b).values():
        versions = Version(a, old, True, conditions, **terms), Version(b, new, False, (), **terms)
        yield FunctionJudge(*lowered(*versions))


def _require_clear_names(owner: Op) -> None:
    """A name in an unknown op's header may be its region's argument, or a value defined later."""
    for region in owner.regions:
        if len(region) > 1 or owner.name not in KNOWN:  # Only there may a use come first.
            ops = [op for block in region for op in block.ops]
            values = [v for block in region for v in block.arguments]
            names = {v.name for v in (*values, *(v for op in ops for v in op.results))}
            for op in walk(ops):
                for piece in op.attributes.get("pieces", ()):
                    if isinstance(piece, Value) and piece.name in names:
                        why = f"{piece.name} may be defined here or further down"
                        raise CannotTell(f"{why}; move or rename it", op.place)


def _pairs(a: Module, b: Module) -> dict[str, tuple[Op, Op]]:
    """By name, unless each has only one. A private one that nothing calls may have gone."""
    for op in (*a.walk(), *b.walk()):
        _require_clear_names(op)
    left, right = ({n: op for n, op in m.functions().items() if op.regions[0]} for m in (a, b))
    if not left:
        raise Error("there is no function with a body to compare")
    named = _named_functions(a) | _named_functions(b)
    if len(left) == len(right) == 1 and not named:
        right = dict(zip(left, right.values(), strict=True))
    # A private function is judged as a part of its callers, on the inputs that they give it.
    public = [op for name, op in left.items() if not _is_private(op) or name in named]
    called = _called_by(a, public) - {*public}
    left = {name: op for name, op in left.items() if op not in called}
    for name, op in left.items():
        if name not in right and (op in public or not public):
            raise Error(f"the second program has no function @{name}")
        was, now = (each.attributes["visibility"] or "public" for each in (op, right.get(name, op)))
        if _VISIBILITIES.index(now) > _VISIBILITIES.index(was):
            raise Error(f"the second program has made @{name} {now}, so it may lose its callers")
    for name in sorted(named - left.keys()):
        old, new = (m.functions().get(name) for m in (a, b))
        if old and new and (new.regions[0] or signature(old) != signature(new)):
            raise CannotTell(f"the two differ in @{name}, to which an unknown op refers", new.place)
    return {name: (op, right[name]) for name, op in left.items() if name in right}


def _called_by(module: Module, public: Sequence[Op]) -> set[Op]:
    """Each of these is judged with all that it calls, so one function may be gone through often."""
    found, spare = set(), len(module.walk()) + MOST_REPEATED_OPS
    for version in (Version(module, op, True) for op in public):
        found.update(version.functions)
        if (spare := spare - len(version.ops)) < 0:
            raise LimitReached(
                f"the functions call each other so much that over {MOST_REPEATED_OPS:,} ops would "
                "be judged again; mark the inner ones private"
            )
    return found


def _is_private(function: Op) -> bool:
    return bool(function.attributes["visibility"] == "private")


def _named_functions(module: Module) -> set[str]:
    """Those that are named other than by a call in a function. Anyone may get to call them."""
    inside = set(walk(module.functions().values()))
    found = {op.attributes["callee"] for op in module.walk("func.call") if op not in inside}
    for op in module.walk():
        if op.name not in KNOWN or op.extra or op.name == "func.func":
            found.update(_SYMBOL.findall(signature(op)))
    for name in (name for name in (*found, *module.functions()) if "\\" in name):
        raise CannotTell(f"the name @{name} has an escape, so it may be another's; spell it out")
    return {name.strip('"') for name in found} & module.functions().keys()


def _compare(original: Version, rewrite: Version) -> Verdict:
    name = original.function.attributes["name"]
    for key in ("inputs", "outputs"):
        a, b = (types_of(version.function.attributes[key]) for version in (original, rewrite))
        if len(a) != len(b) or not all(map(types.same, a, b)):
            raise Error(f"the two versions of @{name} have different types of {key}")
    if not seconds_left():
        raise CannotTell(f"the time limit was reached before @{name} and what follows were judged")
    return FunctionJudge(*lowered(original, rewrite)).verdict()


def _require_same_surroundings(a: Module, b: Module) -> None:
    """A function may lean on what stands outside it, such as a global or a constant's data."""
    require_same_module_attributes(a, b)
    data, other = attributes.resources(a), attributes.resources(b)
    rest = str(replace(b, metadata="")) if data != other else ""
    for name, _ in data.items() ^ other.items():
        if name in other or name in rest or "\\" in name + rest:
            raise CannotTell(f"the two differ in the resource {name}, at the end of the file")
    old, new = (_outside_functions(module) for module in (a, b))
    for text in old.keys() ^ new.keys():
        op = old.get(text) or new[text]
        raise CannotTell(f"the two differ in a {op.name} outside any function's body", op.place)


def _outside_functions(module: Module) -> dict[str, Op]:
    """Where there are several modules, a name means what stands in its own, so places count."""
    modules = module.walk("builtin.module")
    is_nested = len(modules) + (module.ops != tuple(modules)) > 1
    members = [[op for block in each.regions[0] for op in block.ops] for each in modules]

    def described(op: Op) -> object:
        names = [value.name for value in (*op.operands, *op.results)]
        return signature(op), names, op.name in SCOPES or fingerprint(op)

    return {
        repr((is_nested and number, described(op))): op
        for number, ops in enumerate([module.ops, *members])
        for op in ops
        if op.name not in SCOPES or (is_nested and (op.name != "func.func" or op.regions[0]))
    }
