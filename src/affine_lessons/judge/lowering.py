"""Rewrites views and globals into plain memrefs, which are all that the judge has to follow.

An access to a `subview` or a `cast` becomes one to the memref behind it. A global becomes one more
argument. Where a view is used in some other way, it stays, as an op that is not known.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from affine_lessons.expr import AffineMap, Const, Expr, Sym, substitute, variables
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import (
    ACCESSES,
    Applied,
    Block,
    Op,
    Value,
    applied_maps,
    buffer_of,
    indices_of,
    is_store,
    print_ops,
    types,
    walk,
    with_maps,
    with_ops_replaced,
    with_values_replaced,
)
from affine_lessons.program import Ref, over_values

_LIST = r"\s*\[([^\]]*)\]"
_SUBVIEW = re.compile(rf"= memref\.subview\s*%\S+?{_LIST * 3}\s*:.*\bto\s+(memref<.*>)", re.DOTALL)
_CAST = re.compile(r"= memref\.cast\s*%\S+\s*:.*\bto\s+(memref<.*>)", re.DOTALL)
_GET_GLOBAL = re.compile(r"= memref\.get_global\s*(@[\w$.]+)\s*:\s*(memref<.*>)")
_WRITABLE_GLOBAL = re.compile(r'memref\.global\s*(?:"\w+")?\s*(@[\w$.]+)')  # Not `constant`.


class _View(NamedTuple):
    """`subscripts` names a cell of `root`, in terms of the view's own subscripts `_axis(k)`."""

    root: Value
    subscripts: list[Expr]
    is_whole: bool  # It has the root's cells and sizes.


def lowered(original: Version, rewrite: Version) -> tuple[Version, Version]:
    if not any("pieces" in op.attributes for op in (*original.ops, *rewrite.ops)):
        return original, rewrite
    names = _globals(original, rewrite)
    return _lowered(original, names), _lowered(rewrite, names)


def _lowered(version: Version, names: dict[str, str]) -> Version:
    entry = _with_globals(version.function, names)
    new = {f: _without_views(entry if f is version.function else f) for f in version.functions}
    module = version.module.with_ops_replaced(lambda op: [new[op]] if op in new else None)
    return replace(version, module=module, function=new[version.function])


def _match(pattern: re.Pattern[str], op: Op) -> re.Match[str] | None:
    is_plain = "pieces" in op.attributes and not op.regions
    return pattern.search(print_ops([replace(op, location="")])) if is_plain else None


def _globals(*versions: Version) -> dict[str, str]:
    """The type of each that they use; or none, if a function that they call might use one too."""
    declared = [_match(_WRITABLE_GLOBAL, op) for op in versions[0].module.walk("memref.global")]
    writable = {each[1] for each in declared if each}
    found: dict[str, str] = {}
    for version in versions:
        own, is_called = (
            set(walk([version.function])),
            version.function in map(version.callee, version.ops),
        )
        for op in version.ops:
            if op.name.strip('"') == "memref.get_global":
                if is_called or op not in own or not (got := _match(_GET_GLOBAL, op)):
                    return {}
                found |= {got[1]: got[2]} if got[1] in writable else {}
    return dict(sorted(found.items()))


def _with_globals(function: Op, names: dict[str, str]) -> Op:
    """Two globals never overlap, but the caller may pass one as an argument too."""
    has_memrefs = any(types.memref(value.type) for value in function.body.arguments)
    note = "" if has_memrefs else "{llvm.noalias}"
    added = {name: Value(name, type_, note) for name, type_ in names.items()}
    got = {op: found[1] for op in walk([function]) if (found := _match(_GET_GLOBAL, op))}
    new = {op.result: added[name] for op, name in got.items() if name in added}
    inputs = (*function.attributes["inputs"], *added.values())
    function = _pruned(function, {op for op in got if op.result in new})
    body = replace(function.body, arguments=(*function.body.arguments, *added.values()))
    parts = {**function.attributes, "inputs": inputs}, ((body, *function.regions[0][1:]),)
    return with_values_replaced([replace(function, attributes=parts[0], regions=parts[1])], new)[0]


def _pruned(op: Op, gone: set[Op]) -> Op:
    return with_ops_replaced(op, lambda each: [] if each in gone else None)


def _without_views(function: Op) -> Op:
    views: dict[Value, _View] = {}
    for op in walk([function]):
        if view := _view(op, views):
            views[op.result] = view
    function = with_ops_replaced(function, lambda op: None if op.regions else _through(op, views))
    for value in reversed(views):  # A view of a view goes first.
        if not any(value in op.operands for op in walk([function])):
            function = _pruned(function, {op for op in walk([function]) if value in op.results})
    return function


def _axis(number: int) -> Sym:
    return Sym(f"axis {number}")


def _whole(memref: Value, views: dict[Value, _View]) -> _View | None:
    found = types.memref(memref.type)
    return views.get(memref) or (
        found and _View(memref, [*map(_axis, range(len(found.shape)))], True)
    )


def _view(op: Op, views: dict[Value, _View]) -> _View | None:
    cast, part = _match(_CAST, op), _match(_SUBVIEW, op)
    if not (cast or part) or not (below := _whole(op.operands[0], views)):
        return None
    source, target = (
        types.memref(op.operands[0].type),
        types.memref((cast or part or [""])[1 if cast else 4]),
    )
    if cast and source and target:  # One that claims to know more is undefined if it is wrong.
        pairs = zip(source.shape, target.shape, strict=False)
        is_vaguer = all(new in (old, None) for old, new in pairs)
        return (
            below if is_vaguer and target.layout in (source.layout, _any_layout(target)) else None
        )
    if not part or not target:
        return None
    given = iter(op.operands[1:])
    offsets, sizes, strides = (
        [
            Ref(next(given)) if "%" in word else Const(int(word))
            for word in re.findall(r"[^\s,]+", text)
        ]
        for text in part.groups()[:3]
    )
    subscripts, kept = [], 0
    for offset, size, stride in zip(offsets, sizes, strides, strict=True):
        is_dropped = size is Const(1) and target.shape[kept : kept + 1] != (
            1,
        )  # An axis of one cell.
        subscripts.append(offset if is_dropped else offset + _axis(kept) * stride)
        kept += not is_dropped
    return _View(below.root, _cell(below, subscripts), False)


def _any_layout(like: types.MemRef) -> types.Strided:
    return types.Strided((None,) * len(like.shape), None)


def _cell(view: _View, subscripts: Sequence[Expr]) -> list[Expr]:
    own = {_axis(k): each for k, each in enumerate(subscripts)}
    return [substitute(each, own) for each in view.subscripts]


def _through(op: Op, views: dict[Value, _View]) -> list[Op]:
    """The op, on the memrefs behind its views."""
    if views.keys().isdisjoint(op.operands):
        return [op]
    if op.name in ACCESSES and (view := views.get(buffer_of(op))):
        is_affine = "maps" in op.attributes
        subscripts = over_values(applied_maps(op)[0]) if is_affine else [*map(Ref, indices_of(op))]
        return [_access(op, op.operands[: is_store(op)], view, subscripts)]
    if op.name in ("memref.dim", "memref.copy", "memref.dealloc", "func.call"):
        roots = {old: view.root for old, view in views.items() if view.is_whole}
        op = replace(op, operands=tuple(roots.get(value, value) for value in op.operands))
    return list(_copy(op, views)) if op.name == "memref.copy" else [op]


def _access(like: Op, stored: Sequence[Value], view: _View, subscripts: Sequence[Expr]) -> Op:
    name = "affine.store" if stored else "affine.load"
    op = replace(like, name=name, operands=(*stored, view.root), attributes={})
    return with_maps(op, [_applied(_cell(view, subscripts))])


def _applied(exprs: Sequence[Expr]) -> Applied:
    used = [var for var in variables(*exprs) if isinstance(var, Ref)]
    names = {var: Sym(f"s{k}") for k, var in enumerate(used)}
    found = AffineMap((), (*names.values(),), tuple(substitute(each, names) for each in exprs))
    return Applied(found, tuple(var.value for var in used))


def _copy(op: Op, views: dict[Value, _View]) -> Iterator[Op]:
    """A copy from or to a part of a memref is a nest of loops, if its sizes are known."""
    source, target = (_whole(value, views) for value in op.operands)
    kind, other = (types.memref(value.type) for value in op.operands)
    is_known = kind and other and kind.shape == other.shape and None not in kind.shape
    if (
        not (source and target and kind and is_known)
        or source.root is target.root
        or views.keys().isdisjoint(op.operands)
    ):
        yield op
        return
    counters, cell = (
        [Value(f"%k{k}", types.INDEX) for k in range(len(kind.shape))],
        Value("%cell", kind.element),
    )
    at = list(map(Ref, counters))
    ops = [_access(replace(op, results=(cell,)), (), source, at), _access(op, [cell], target, at)]
    for counter, size in reversed(list(zip(counters, kind.shape, strict=True))):
        body = Block((counter,), (*ops, Op("affine.yield")))
        loop = Op("affine.for", attributes={"steps": (1,)}, regions=((body,),), place=op.place)
        ops = [with_maps(loop, [_applied([Const(0)]), _applied([Const(size or 0)])])]
    yield from ops
