"""Rewrites views and globals into plain memrefs, which are all that the judge has to follow.

An access to a `subview`, a `cast` or a reshape becomes one to the memref behind it. A global
becomes one more argument. A view that is used in some other way stays, as an op that is not known.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from affine_lessons.expr import AffineMap, Const, Expr, Sym, substitute, variables
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import (
    ACCESSES,
    ALLOCATIONS,
    KNOWN,
    LOADS,
    Applied,
    Block,
    Module,
    Op,
    Value,
    applied_maps,
    attributes,
    buffer_of,
    indices_of,
    is_store,
    print_ops,
    types,
    walk,
    with_arguments,
    with_maps,
    with_ops_replaced,
    with_values_replaced,
)
from affine_lessons.program import Ref, over_values

_LIST = r"\s*\[([^\]]*)\]"
_SUBVIEW = re.compile(rf"memref\.subview\s*%\S+?{_LIST * 3}\s*:.*\bto\s+(memref<.*>)", re.DOTALL)
_CAST = re.compile(r"memref\.cast\s*%\S+\s*:.*\bto\s+(memref<.*>)", re.DOTALL)
_RESHAPE = re.compile(r"memref\.(?:expand|collapse)_shape\s*%.*\binto\s+(memref<.*>)", re.DOTALL)
_GET_GLOBAL = re.compile(r"memref\.get_global\s*(@[\w$.]+)\s*:\s*(memref<.*>)")
_WRITABLE_GLOBAL = re.compile(r'memref\.global\s*("\w+")?\s*(@[\w$.]+)')  # Not `constant`.


class _View(NamedTuple):
    """`subscripts` names a cell of `root`, in terms of the view's own subscripts `_axis(k)`.

    An access must also stay within the view. So it reads a dummy memref of the view's sizes too.
    """

    root: Value
    subscripts: list[Expr]
    dummies: tuple[_View, ...] = ()  # One for each `subview` on the way to the root.


def lowered(original: Version, rewrite: Version) -> tuple[Version, Version]:
    if not any("pieces" in op.attributes for op in (*original.ops, *rewrite.ops)):
        return original, rewrite
    names = _globals(original, rewrite)
    return _lowered(original, names), _lowered(rewrite, names)


def _lowered(version: Version, names: dict[str, Value]) -> Version:
    entry = _with_globals(version.function, names)
    shared = replace(version, function=entry).may_overlap
    apart = {value for k, value in enumerate(entry.body.arguments) if k not in shared}
    new = {
        f: _without_views(entry if f is version.function else f, apart) for f in version.functions
    }
    module = version.module.with_ops_replaced(lambda op: [new[op]] if op in new else None)
    return replace(version, module=module, function=new[version.function])


def _match(pattern: re.Pattern[str], op: Op) -> re.Match[str] | None:
    if "pieces" not in op.attributes or op.regions:
        return None
    if not op.results and op.name != "memref.global":  # Its result has no name.
        return None
    text = attributes.expand(print_ops([replace(op, location="")]), op.aliases)
    if "{" in text and (op.results or attributes.dictionary(op).keys() != {"alignment"}):
        return None  # An attribute may be a promise, or overrule the rest of the text.
    if op.results and '"' in text:
        return None  # A string in a type may look like the type of the result.
    # Without its result, and without its attributes, in which a string may look like anything.
    return pattern.match(re.sub(r"^%\S+ = |\{.*\}", "", text, flags=re.DOTALL))


def _globals(original: Version, rewrite: Version) -> dict[str, Value]:
    """An argument for each that they use; or none, if a function that they call might use one."""
    scopes = [original.module.ops, *(op.body.ops for op in original.module.walk("builtin.module"))]
    beside = next((ops for ops in scopes if original.function in ops), ())
    declared = [_match(_WRITABLE_GLOBAL, op) for op in beside]
    # One with no initial value is defined elsewhere, so others may have it.
    is_private = {x[2]: x[1] == '"private"' and "=" in x.string for x in declared if x}
    found: dict[str, str] = {}
    for version in (original, rewrite):
        own = set(walk([version.function]))
        is_called = version.function in map(version.callee, version.ops)
        for op in version.ops:
            if op.name.strip('"') == "memref.get_global":
                if is_called or op not in own or not (got := _match(_GET_GLOBAL, op)):
                    return {}
                found |= {got[1]: got[2]} if got[1] in is_private else {}
    arguments, has_memrefs = {}, any(types.memref(v.type) for v in original.function.body.arguments)
    for name, type_ in sorted(found.items()):
        uses = _uses_of_global(name, original.module) if is_private[name] else {"anything"}
        if uses - {*LOADS}:  # Or else it holds what it started with, and not just anything.
            may_be_passed = has_memrefs and uses - {*ACCESSES}
            arguments[name] = Value(name, type_, "" if may_be_passed else "{llvm.noalias}")
    return arguments


def _uses_of_global(name: str, module: Module) -> set[str]:
    others = [op for op in module.walk() if op.name not in KNOWN]
    texts = {op: attributes.expand(print_ops([op], True), op.aliases) for op in others}
    named = [op for op, text in texts.items() if name in text or '@"' in text]  # Or in quotes.
    got = {value for op in named for value in op.results}
    users = [op for op in module.walk() if got.intersection(op.operands)]
    # A global that is itself the stored value has escaped.
    return {"anything" if is_store(op) and op.operands[0] in got else op.name for op in users}


def _with_globals(function: Op, names: dict[str, Value]) -> Op:
    added = {name: replace(value) for name, value in names.items()}  # Each version has its own.
    got = {op: found[1] for op in walk([function]) if (found := _match(_GET_GLOBAL, op))}
    new = {op.result: added[name] for op, name in got.items() if name in added}
    function = _pruned(function, {op for op in got if op.result in new})
    return with_values_replaced([with_arguments(function, list(added.values()))], new)[0]


def _pruned(op: Op, gone: set[Op]) -> Op:
    return with_ops_replaced(op, lambda each: [] if each in gone else None)


def _without_views(function: Op, apart: set[Value]) -> Op:
    """The arguments in `apart` overlap no other."""
    views: dict[Value, _View] = {}
    dummies: dict[Op, Op] = {}
    for op in walk([function]):
        if cast := _cast(op, views):
            views[op.result] = cast
        elif part := _subview(op, views) or _reshape(op, views):
            views[op.result], dummies[op] = part
    made = {op.result for op in walk([function]) if op.name in ALLOCATIONS}
    roots = {*made, *function.body.arguments}

    def are_apart(a: Value, b: Value) -> bool:
        return a is not b and {a, b} <= roots and bool({a, b} & (made | apart))

    def lower(op: Op) -> list[Op] | None:
        if op.regions or op in dummies:
            return None if op.regions else [dummies[op], op]
        return _through(op, views, are_apart) if views.keys() & {*op.operands} else [op]

    function = with_ops_replaced(function, lower)
    for value in reversed(views):  # A view of a view goes first.
        if not any(value in op.operands for op in walk([function])):
            function = _pruned(function, {op for op in walk([function]) if value in op.results})
    return function


def _axis(number: int) -> Sym:
    return Sym(f"axis {number}")


def _whole(memref: Value, views: dict[Value, _View]) -> _View | None:
    found = types.memref(memref.type)
    return views.get(memref) or (found and _View(memref, [*map(_axis, range(len(found.shape)))]))


def _cast(op: Op, views: dict[Value, _View]) -> _View | None:
    """One that claims to know more than its source is undefined if it is wrong, so it stays."""
    if not (found := _match(_CAST, op)):
        return None
    source, target = types.memref(op.operands[0].type), types.memref(found[1])
    if not source or not target or target.layout not in (source.layout, _any_layout(target)):
        return None
    is_vaguer = all(
        new in (old, None) for old, new in zip(source.shape, target.shape, strict=False)
    )
    return _whole(op.operands[0], views) if is_vaguer else None


def _subview(op: Op, views: dict[Value, _View]) -> tuple[_View, Op] | None:
    """The view, and the op that makes its dummy."""
    found = _match(_SUBVIEW, op)
    if (
        not found
        or not (below := _whole(op.operands[0], views))
        or not (target := types.memref(found[4]))
    ):
        return None
    given = iter(op.operands[1:])
    lists = [re.findall(r"[^\s,]+", text) for text in found.groups()[:3]]
    if not all(
        re.fullmatch(r"%\S+|0|-?[1-9]\d*|0x[\da-fA-F]+", word) for each in lists for word in each
    ):
        return None
    offsets, sizes, strides = (
        [Ref(next(given)) if "%" in word else Const(int(word, 0)) for word in each]
        for each in lists
    )
    own: list[Expr] = []
    for size in sizes:  # The view may drop an axis of one cell.
        kept = sum(each is not Const(0) for each in own)
        is_dropped = size is Const(1) and target.shape[kept : kept + 1] != (1,)
        own.append(Const(0) if is_dropped else _axis(kept))
    at = [
        offset + each * stride for offset, each, stride in zip(offsets, own, strides, strict=True)
    ]
    return _view_of(below, at, op, sizes, own)


def _reshape(op: Op, views: dict[Value, _View]) -> tuple[_View, Op] | None:
    """Both shapes list the same cells in the same order, row by row."""
    if not (found := _match(_RESHAPE, op)) or not (below := _whole(op.operands[0], views)):
        return None
    source, target = types.memref(op.operands[0].type), types.memref(found[1])
    if not source or not target or source.layout or not all((*source.shape, *target.shape)):
        return None
    old, new = ([size or 0 for size in each.shape] for each in (source, target))
    own: list[Expr] = [*map(_axis, range(len(new)))]
    at: list[Expr] = []
    for k, size in enumerate(old):
        stride = math.prod(old[k + 1 :])
        # An axis whose stride is a multiple of this one's whole extent cannot move it.
        terms = [(x, math.prod(new[j + 1 :])) for j, x in enumerate(own)]
        flat = sum((x * step for x, step in terms if step % (stride * size)), start=Const(0))
        at.append(flat // stride % size)
    return _view_of(below, at, op, [*map(Const, new)], own)


def _view_of(
    below: _View, at: list[Expr], op: Op, sizes: Sequence[Expr], own: list[Expr]
) -> tuple[_View, Op]:
    shape = "".join("?x" if isinstance(size, Ref) else f"{size}x" for size in sizes)
    dummy = Value(op.result.name, f"memref<{shape}i1>")
    operands = [e.value for e in sizes if isinstance(e, Ref)]
    alloca = Op("memref.alloca", (*operands,), (dummy,), {"sizes": len(operands)}, place=op.place)
    dummies = (*(_View(each.root, _cell(each, at)) for each in below.dummies), _View(dummy, own))
    return _View(below.root, _cell(below, at), dummies), alloca


def _any_layout(like: types.MemRef) -> types.Strided:
    return types.Strided((None,) * len(like.shape), None)


def _cell(view: _View, subscripts: Sequence[Expr]) -> list[Expr]:
    own = {_axis(k): each for k, each in enumerate(subscripts)}
    return [substitute(each, own) for each in view.subscripts]


def _through(op: Op, views: dict[Value, _View], are_apart: Callable[..., bool]) -> list[Op]:
    """The op, on the memrefs behind its views."""
    if op.name in ACCESSES and (view := views.get(buffer_of(op))):
        is_affine = "maps" in op.attributes
        subscripts = over_values(applied_maps(op)[0]) if is_affine else [*map(Ref, indices_of(op))]
        return _access(op, op.operands[: is_store(op)], view, subscripts)
    if op.name in ("memref.dim", "memref.copy", "memref.dealloc", "func.call"):
        roots = {old: view.root for old, view in views.items() if not view.dummies}
        op = replace(op, operands=tuple(roots.get(value, value) for value in op.operands))
    if op.name == "memref.copy" and views.keys() & {*op.operands}:
        source, target = (_whole(value, views) for value in op.operands)
        if source and target and are_apart(source.root, target.root):
            return _copy(op, source, target)
    return [op]


def _access(like: Op, stored: Sequence[Value], view: _View, subscripts: Sequence[Expr]) -> list[Op]:
    probe = Op("affine.load", results=(Value("%in bounds", types.BOOL),), place=like.place)
    checks = [op for each in view.dummies for op in _access(probe, (), each, subscripts)]
    name = "affine.store" if stored else "affine.load"
    op = replace(like, name=name, operands=(*stored, view.root), attributes={})
    return [*checks, with_maps(op, [_applied(_cell(view, subscripts))])]


def _applied(exprs: Sequence[Expr]) -> Applied:
    used = [var for var in variables(*exprs) if isinstance(var, Ref)]
    names = {var: Sym(f"s{k}") for k, var in enumerate(used)}
    found = AffineMap((), (*names.values(),), tuple(substitute(each, names) for each in exprs))
    return Applied(found, tuple(var.value for var in used))


def _copy(op: Op, source: _View, target: _View) -> list[Op]:
    """A nest of loops, if the sizes are known. No assumption can name the values that it adds."""
    kind, other = (types.memref(value.type) for value in op.operands)
    if not kind or not other or kind.shape != other.shape or None in kind.shape:
        return [op]
    counters = [Value(f"%counter {k}", types.INDEX) for k in range(len(kind.shape))]
    cell, at = Value("%copied cell", kind.element), list(map(Ref, counters))
    ops = _access(replace(op, results=(cell,)), (), source, at) + _access(op, [cell], target, at)
    for counter, size in reversed(list(zip(counters, kind.shape, strict=True))):
        body = Block((counter,), (*ops, Op("affine.yield")))
        loop = Op("affine.for", attributes={"steps": (1,)}, regions=((body,),), place=op.place)
        ops = [with_maps(loop, [_applied([Const(0)]), _applied([Const(size or 0)])])]
    return ops
