"""How a pattern builds ops: from an expression, from a line of MLIR, or as a copy."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from affine_lessons.expr import (
    Const,
    Error,
    Expr,
    Max,
    Min,
    as_expr,
    nodes,
    require_type,
    substitute,
    variables,
    wrong_type,
)
from affine_lessons.mlir import (
    APPLIES,
    Applied,
    Block,
    Module,
    Op,
    Value,
    applied_maps,
    parse_op,
    types,
    verify_op,
    walk,
    with_maps,
    with_values_replaced,
)
from affine_lessons.passes.rewriting.binding import bind
from affine_lessons.passes.rewriting.naming import Namer, OpList, constant, stem
from affine_lessons.passes.rewriting.operation import Operation, refs
from affine_lessons.program import Ref, Scope, values_in
from affine_lessons.simplifier import Refusal

Number = Expr | int
Body = Callable[..., Any]  # From the counter and the carried values to the next carried values.
Replacing = Mapping[Ref, Number]


class Builder:
    def __init__(
        self, subject: Operation, scope: Scope, names: Namer, module: Module, mark: frozenset[int]
    ) -> None:
        self.subject, self.scope, self.names, self.module = subject, scope, names, module
        self.mark = subject.ir.made_by | mark
        self.ops: list[Op] = []
        self.hoisted: list[Op] = []  # These go to the top level of the function.
        self.values: dict[tuple[Expr, str], Ref] = {}  # So that none is built twice.
        self.because: list[str] = []  # The lines of the step's reasoning.
        self.parent = scope.parents[-1] if scope.parents else None
        self.visible: set[Value] | None = None  # If this is set, each new op is verified.

    def value(self, expr: Number, type: str = types.INDEX) -> Ref:
        """A value that holds the expression: a constant, or an `affine.apply`, `min` or `max`."""
        if isinstance(expr := as_expr(expr), Ref):
            return self._in_scope(expr)
        if (expr, type) not in self.values:
            self.values[expr, type] = self._new_value(expr, type)
        return self.values[expr, type]

    def _new_value(self, expr: Expr, type: str) -> Ref:
        if isinstance(expr, Const):
            made = OpList(self.names, self.subject.ir)
            made.constant(expr.value, type)
            return self.add(made.ops[0]).result
        name = _op_for(expr)
        op = Op(name, results=(self.names.fresh(name.removeprefix("affine."), types.INDEX),))
        return self.add(with_maps(op, [self._bound(_arms(expr, expr.__class__), name)])).result

    def op(self, text: str) -> Any:
        """The op in this line of MLIR. Gives its result, if it has just one, or else the op."""
        require_type(text, str, 'a line of MLIR, such as f"arith.addi {a}, {b} : index"')
        op = parse_op(text.strip(), {value.name: value for value in self.visible or ()})
        word = op.name.strip('"').rpartition(".")[2]
        names = [word if value.name.startswith("%unused") else stem(value) for value in op.results]
        results = tuple(map(self.names.fresh, names, [value.type for value in op.results]))
        made = self.add(replace(op, results=results, place=None))
        return made.result if len(results) == 1 else made

    def loop(
        self,
        lower: Number,
        upper: Number,
        step: Number,
        body: Body,
        initial: Iterable[Number] = (),
        kind: str = "scf.for",
    ) -> Operation:
        """A new `scf.for` or `affine.for`. `body(counter, *carried)` builds the ops inside it."""
        if kind not in ("scf.for", "affine.for"):
            raise Error(f"the kind of a new loop is 'scf.for' or 'affine.for', not {kind!r}")
        known = [each.type for each in (lower, upper, step) if isinstance(each, Ref)]
        counter = Value("%i", known[0] if known and kind == "scf.for" else types.INDEX)
        blank = Op(kind, attributes={"unsigned": False} if kind == "scf.for" else {})
        return self._loop(blank, [counter], (lower, upper, step), list(initial), body)

    def copy(self, op: Operation, replacing: Replacing | None = None, **parts: Any) -> Operation:
        """A copy. For a loop, `lower`, `upper`, `step`, `initial` or `body` may be given anew."""
        require_type(op, Operation, "an op to copy")
        if unknown := parts.keys() - {"lower", "upper", "step", "initial", "body"}:
            raise Error(f"a loop has a lower, upper, step, initial and body, but no {min(unknown)}")
        if not parts:
            (made,) = self._copies([op.ir], self._values(replacing))
            return self.add(made, is_new=op.ir is self.subject.ir)
        if op.name == "scf.while":
            raise Error("a while loop has no bounds to change; build a new loop with at.loop")
        swap = {old: Ref(new) for old, new in self._values(replacing).items()}
        lowers, uppers, step = op.axis[1:]
        old = reduce(Max, lowers), reduce(Min, uppers), step, *op.initial
        lower, upper, step, *initial = (
            substitute(e, {Ref(k): v for k, v in swap.items()}) for e in old
        )
        bounds = parts.get("lower", lower), parts.get("upper", upper), parts.get("step", step)
        body = parts.get("body", lambda *values: self.inline(op, *values, replacing=replacing))
        return self._loop(
            op.ir, op.block.arguments, bounds, list(parts.get("initial", initial)), body
        )

    def inline(
        self, op: Operation, *arguments: Number, replacing: Replacing | None = None
    ) -> list[Ref]:
        """One trip: a copy of the body, for this counter and these carried values.

        It gives what the copy yields. An op whose results are all in `replacing` is left out.
        """
        block = op.block
        if len(arguments) != len(block.arguments):
            wanted = ", ".join(map(str, block.arguments))
            raise Error(f"the body needs a value for each of ({wanted}), and got {len(arguments)}")
        new = self._values(
            {**(replacing or {}), **dict(zip(refs(block.arguments), arguments, strict=True))}
        )
        kept = [each for each in block.ops[:-1] if not each.results or set(each.results) - set(new)]
        for each in self._copies(kept, new):
            self.add(each, is_new=False)
        return refs(new.get(each.value, each.value) for each in op.yielded)

    def edit(self, maps: Sequence[Sequence[Number]]) -> Operation:
        """The op itself, with these results in its maps."""
        op = self.subject
        if len(maps) != len(op.maps):
            raise Error(f"this {op.name} has {len(op.maps)} map(s), not {len(maps)}")
        triples = zip(maps, op.maps, applied_maps(op.ir), strict=True)
        bound = [
            like if new == old else self._bound(new, op.name, like) for new, old, like in triples
        ]
        return self.add(with_maps(op.ir, bound))

    def add(self, op: Op, is_new: bool = True) -> Operation:
        """Put in an op that is ready."""
        origin = self.subject.ir
        if is_new and (op.made_by != self.mark or not op.place):
            op = replace(op, made_by=self.mark, place=op.place or origin.place)
        if self.visible is not None:
            for each in refs(op.operands):
                self._in_scope(each)
            verify_op(op, self.visible, self.scope.roles, self.module)
            self.visible.update(op.results)
        self.scope.roles.define(op, self.parent)
        self.ops.append(op)
        return Operation(op)

    def like_subject(self, expr: Expr, like: Applied | None = None) -> Expr:
        """An `affine.min` that becomes a constant or an `affine.apply` keeps what else it holds."""
        op, name = self.subject.ir, _op_for(expr)
        if op.name not in APPLIES or isinstance(expr, Ref):
            return expr
        if isinstance(expr, Const) and expr.is_writable:
            return self.add(constant(op.result, expr.value, op)).result
        found = self._bound(_arms(expr, expr.__class__), name, like or applied_maps(op)[0])
        return self.add(with_maps(replace(op, name=name), [found])).result

    def _in_scope(self, ref: Ref) -> Ref:
        if self.visible is not None and ref.value not in self.visible:
            whose = "a result of the op that is being replaced"
            where = whose if ref in self.subject.results else "defined only inside another body"
            raise Error(f"{ref} is out of scope here: it is {where}")
        return ref

    def _values(self, replacing: Replacing | None) -> dict[Value, Value]:
        new = {}
        for old, given in (replacing or {}).items():
            require_type(old, Ref, "values of the program as the keys of replacing")
            new[old.value] = self.typed(given, old.value)
        return new

    def typed(self, given: Number, like: Value) -> Value:
        """The value to put in place of `like`."""
        if not types.same((found := self.value(given, like.type)).type, like.type):
            raise Error(f"{like} is {like.type}, but {given} is {found.type}")
        return found.value

    def _copies(self, ops: Sequence[Op], new: dict[Value, Value]) -> list[Op]:
        """Adds to `new` a fresh value for each that the ops define."""
        for value in [v for op in walk(ops) for v in (*op.block_arguments, *op.results)]:
            if value in new:
                raise Error(f"{value} is defined by what is copied, so it cannot be replaced there")
            new[value] = self.names.fresh(stem(value), value.type)
        return with_values_replaced(ops, new)

    def _bound(self, exprs: Iterable[Number], name: str, *like: Applied) -> Applied:
        """A map with these results. A min or a max inside one becomes an op of its own."""
        results = list(map(as_expr, exprs))
        for k, expr in enumerate(results):
            while not expr.is_writable and (
                inner := [n for n in nodes(expr) if isinstance(n, Min | Max)]
            ):
                results[k] = expr = substitute(expr, {inner[-1]: self.value(inner[-1])})
        for var in variables(*results):
            require_type(var, Ref, "an expression made of the program's values")
        for value in values_in(*results):
            if self._in_scope(Ref(value)).type != types.INDEX:
                raise Refusal(f"{value} is {value.type}, and an affine map takes only index")
        if found := bind(results, name, self.scope.roles, *like):
            return found
        roles = self.scope.roles
        for value in values_in(*results):
            if not bind([Ref(value)], name, roles):
                raise InvalidMap(
                    f"{value} is no valid dim or symbol of {name}: it {roles.reason(value)}"
                )
        raise InvalidMap(f"MLIR has no affine map for {', '.join(map(str, results))}")

    def _loop(
        self,
        like: Op,
        old: Sequence[Value],
        bounds: Sequence[Number],
        initial: list[Number],
        body: Body,
    ) -> Operation:
        lower, upper, step = map(as_expr, bounds)
        kinds = [value.type for value in old[1:]] + [types.INDEX] * len(initial)
        starts = [self.value(*pair).value for pair in zip(initial, kinds, strict=False)]
        if like.name == "scf.for":
            op = replace(
                like, operands=(*(self.typed(e, old[0]) for e in (lower, upper, step)), *starts)
            )
        elif not isinstance(step, Const) or step.value < 1:
            raise Error(f"the step of an affine.for must be a positive number, not {step}")
        else:
            maps = [self._bound(_arms(*each), like.name) for each in ((lower, Max), (upper, Min))]
            op = with_maps(
                replace(like, operands=(*starts,), attributes={"steps": (step.value,)}), maps
            )
        wanted = [*map(stem, old), *["carried"] * len(starts)]
        pairs = zip(wanted, [old[0], *starts], strict=False)
        block = self._block(op, tuple(self.names.fresh(name, v.type) for name, v in pairs), body)
        results = tuple(self.names.fresh("loop", value.type) for value in starts)
        return self.add(replace(op, results=results, regions=((block,),)))

    def _block(self, parent: Op, arguments: tuple[Value, ...], body: Body) -> Block:
        outer = self.ops, self.parent, self.visible, self.values
        self.ops, self.parent, self.values = [], parent, dict(self.values)
        self.visible = None if self.visible is None else {*self.visible, *arguments}
        self.scope.roles.enter(parent, Block(arguments, ()))
        given, carried = as_list(body(*refs(arguments))), arguments[1:]
        if len(given) != len(carried):
            raise Error(
                f"the loop carries {len(carried)} value(s), but its body returns {len(given)}"
            )
        end = Op(parent.name.replace("for", "yield"), tuple(map(self.typed, given, carried)))
        block = Block(arguments, (*self.ops, end))
        self.ops, self.parent, self.visible, self.values = outer
        return block


class InvalidMap(Error):
    """MLIR would not take these expressions as a map."""


def as_list(given: Any) -> list[Number]:
    """What a pattern or a body returns: nothing, an op, one value or several."""
    if given is None or isinstance(given, Operation):
        return [*given.results] if given else []
    found = list(given) if isinstance(given, list | tuple) else [given]
    for each in found:
        if not isinstance(each, Number) or isinstance(each, bool):
            raise wrong_type("an op, or a value for each result", each)
    return found


def _op_for(expr: Expr) -> str:
    return f"affine.{expr.word}" if isinstance(expr, Min | Max) else "affine.apply"


def _arms(expr: Expr, kind: type) -> list[Expr]:
    """`a`, `b` and `c`, for `min(min(a, b), c)`."""
    is_split = kind in (Min, Max) and isinstance(expr, kind)
    return [arm for each in expr.children for arm in _arms(each, kind)] if is_split else [expr]
