"""Judges two programs, function by function."""

from __future__ import annotations

from collections.abc import Sequence

from affine_lessons.checker.functions import FunctionJudge
from affine_lessons.checker.promises import require_same_module_attributes
from affine_lessons.checker.unknowns import fingerprint
from affine_lessons.checker.verdict import CannotTell, Verdict
from affine_lessons.checker.versions import Version
from affine_lessons.ir import attributes, types
from affine_lessons.ir.conditions import Condition
from affine_lessons.ir.dialects.syntax import types_of
from affine_lessons.ir.errors import Error
from affine_lessons.ir.ops import Module, Op
from affine_lessons.ir.roles import SCOPES
from affine_lessons.ir.syntax.printer import own_text
from affine_lessons.progress import progress


def compare_programs(
    a: Module, b: Module, conditions: Sequence[Condition], **terms: bool
) -> Verdict:
    pairs, verdicts, undecided = _pairs(a, b), {}, None
    with progress("check", len(pairs)) as tick:
        for name, (old, new) in pairs.items():
            try:
                verdicts[name] = _compare(
                    Version(a, old, True, conditions, **terms), Version(b, new, False, (), **terms)
                )
            except CannotTell as error:  # Another function may yet be refuted.
                undecided = undecided or error
            if name in verdicts and not verdicts[name]:
                return verdicts[name]
            tick()
    if undecided:
        raise undecided
    _require_same_surroundings(a, b)
    if len(verdicts) == 1:
        return verdicts[name]
    is_proved = all(verdict.status == "proved" for verdict in verdicts.values())
    details = "".join(f"\n  @{name}: {verdict}" for name, verdict in verdicts.items())
    return Verdict("proved" if is_proved else "tested", f"{len(verdicts)} functions{details}")


def _pairs(a: Module, b: Module) -> dict[str, tuple[Op, Op]]:
    """By name, unless each has only one. A private one that nothing calls may have gone."""
    left, right = ({n: op for n, op in m.functions().items() if op.regions[0]} for m in (a, b))
    if not left:
        raise Error("there is no function with a body to compare")
    if len(left) == len(right) == 1:
        right = dict(zip(left, right.values(), strict=True))
    # A private function is judged as a part of its callers, on the inputs that they give it.
    public = [op for op in left.values() if op.attributes["visibility"] != "private"]
    called = {callee for op in public for callee in Version(a, op, True).functions} - {*public}
    left = {name: op for name, op in left.items() if op not in called}
    for name, op in left.items():
        if name not in right and (op in public or not public):
            raise Error(f"the second program has no function @{name}")
    return {name: (op, right[name]) for name, op in left.items() if name in right}


def _compare(original: Version, rewrite: Version) -> Verdict:
    for key in ("inputs", "outputs"):
        a, b = (types_of(version.function.attributes[key]) for version in (original, rewrite))
        if len(a) != len(b) or not all(map(types.same, a, b)):
            name = original.function.attributes["name"]
            raise Error(f"the two versions of @{name} have different types of {key}")
    if _all_said(original) == _all_said(rewrite):
        return Verdict("proved", "the two are the same text")
    return FunctionJudge(original, rewrite).verdict()


def _all_said(version: Version) -> list[object]:
    functions = version.functions_and_declarations
    return [version.index_bits, *((own_text(each), fingerprint(each)) for each in functions)]


def _require_same_surroundings(a: Module, b: Module) -> None:
    """A function may lean on what stands outside it, such as a global or a constant's data."""
    require_same_module_attributes(a, b)
    data, other = attributes.resources(a), attributes.resources(b)
    for name in (name for name in data if data[name] != other.get(name, data[name])):
        raise CannotTell(f"the two differ in the resource {name}, at the end of the file")
    old, new = (_outside_functions(module) for module in (a, b))
    for text in old.keys() ^ new.keys():
        op = old.get(text) or new[text]
        raise CannotTell(f"the two differ in a {op.name} outside any func.func", op.place)


def _outside_functions(module: Module) -> dict[str, Op]:
    inner = [
        op for m in module.walk("builtin.module") for block in m.regions[0] for op in block.ops
    ]
    return {repr(fingerprint(op)): op for op in (*module.ops, *inner) if op.name not in SCOPES}
