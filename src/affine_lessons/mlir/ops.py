"""Programs: values, operations, blocks and modules. A pass builds new ones and changes none."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, singledispatch
from typing import Any, NamedTuple, NoReturn

from affine_lessons.expr import AffineMap, Error, Place, require_type

TERMINATORS = frozenset(
    {"func.return", "affine.yield", "scf.yield", "scf.condition"}
    | {"scf.reduce", "scf.reduce.return", "scf.forall.in_parallel"}
)


class FrozenDict(dict[str, Any]):
    """Unlike a `MappingProxyType`, this can be copied and pickled."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a program is immutable; build a new op with dataclasses.replace")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


@singledispatch
def show(program: object) -> str:
    """The MLIR text of an op or a module. `printer.py` says how."""
    raise NotImplementedError


@dataclass(frozen=True, eq=False, slots=True)
class Value:
    """An SSA value. Two values are the same only if they are one object: names may repeat."""

    name: str
    type: str
    note: str = ""  # An argument's attributes and location, as written.

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False, slots=True, repr=False)
class Op:
    """An operation. Its class in `dialects/` says what its operands and attributes are.

    The name of an op in generic form that the package does not know keeps its quotes.
    """

    name: str
    operands: tuple[Value, ...] = ()
    results: tuple[Value, ...] = ()
    attributes: Mapping[str, Any] = field(default_factory=FrozenDict)
    regions: tuple[Region, ...] = ()
    extra: str = ""  # Any further attributes, as written: `{tag = 1}`.
    location: str = ""  # MLIR's own `loc(...)`, as written.
    place: Place | None = None
    aliases: Mapping[str, str] = field(default_factory=FrozenDict)  # For `attributes.py`.
    made_by: frozenset[int] = frozenset()  # The patterns that it came of, by their numbers.

    def __post_init__(self) -> None:
        if type(self.attributes) is not FrozenDict:
            object.__setattr__(self, "attributes", FrozenDict(self.attributes))

    @property
    def result(self) -> Value:
        return self.results[0]

    @property
    def body(self) -> Block:
        return self.regions[0][0]

    @property
    def block_arguments(self) -> list[Value]:
        """The arguments of every block of every region."""
        return [value for region in self.regions for block in region for value in block.arguments]

    def __repr__(self) -> str:
        return show(self)


@dataclass(frozen=True, eq=False, slots=True)
class Block:
    """Operations that run in order, and the values handed to them."""

    arguments: tuple[Value, ...]
    ops: tuple[Op, ...]
    label: str = ""


Region = tuple[Block, ...]


class Alias(NamedTuple):
    """`#name = text` or `!name = text`, outside all operations."""

    name: str
    text: str
    is_used_map: bool  # Such an alias is dropped once passes have removed its last use.
    trails: bool  # It stood after the operations, as locations do.


@dataclass(frozen=True, eq=False, repr=False)
class Module:
    """A whole file. `str()` gives its MLIR text."""

    ops: tuple[Op, ...]
    aliases: tuple[Alias, ...] = ()
    metadata: str = ""  # The `{-# ... #-}` section, as written.
    spellings: tuple[tuple[str, str], ...] = ()  # Types with aliases in them: expanded, as written.

    def walk(self, name: str | None = None) -> list[Op]:
        """Every operation, or those called `name`, in reading order."""
        require_type(name, str | None, 'an op\'s name, such as "scf.for"')
        return list(self._ops) if name is None else [op for op in self._ops if op.name == name]

    @cached_property
    def _ops(self) -> tuple[Op, ...]:
        return tuple(walk(self.ops))

    def functions(self) -> Mapping[str, Op]:
        """The functions by name, without the `@`."""
        return self._functions

    @cached_property
    def _functions(self) -> Mapping[str, Op]:
        found: dict[str, Op] = {}
        for op in self.walk("func.func"):
            name = op.attributes["name"].strip('"')
            if found.setdefault(name, op) is not op:
                raise Error(f"two modules have a @{name}; take one module at a time", op.place)
        return FrozenDict(found)

    def callee(self, call: Op) -> Op:
        """The function that a `func.call` names. It may be a declaration, with no body."""
        return self._functions[call.attributes["callee"].strip('"')]

    def with_ops_replaced(self, new: Callable[[Op], Sequence[Op] | None]) -> Module:
        whole = with_ops_replaced(Op("", regions=((Block((), self.ops),),)), new)
        return replace(self, ops=whole.body.ops)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Module) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __repr__(self) -> str:
        return show(self)


class Applied(NamedTuple):
    """A map or set together with the values that it is applied to."""

    map: AffineMap
    operands: tuple[Value, ...]


def applied_maps(op: Op) -> list[Applied]:
    """The maps of an affine op. Their operands come last, one map after another."""
    maps: tuple[AffineMap, ...] = op.attributes.get("maps", ())
    found, end = [], len(op.operands)
    for each in reversed(maps):
        start = end - len(each.dims) - len(each.symbols)
        found.append(Applied(each, op.operands[start:end]))
        end = start
    return found[::-1]


def plain_operands(op: Op) -> tuple[Value, ...]:
    """The operands that belong to no map."""
    in_maps = sum(len(each.inputs) for each in op.attributes.get("maps", ()))
    return op.operands[: len(op.operands) - in_maps]


def with_maps(op: Op, maps: Iterable[Applied]) -> Op:
    """The same op with these maps in place of those it has."""
    maps = list(maps)
    operands = plain_operands(op) + tuple(value for each in maps for value in each.operands)
    attributes = {**op.attributes, "maps": tuple(each.map for each in maps)}
    return replace(op, operands=operands, attributes=attributes)


def with_values_replaced(ops: Sequence[Op], new: Mapping[Value, Value]) -> list[Op]:
    """The ops with new values for old ones, where they are defined and where they are used."""
    if not new:
        return list(ops)

    def put(values: Sequence[Any]) -> tuple[Any, ...]:
        return tuple([new.get(v, v) if isinstance(v, Value) else v for v in values])

    def block(old: Block) -> Block:
        return Block(put(old.arguments), tuple(map(op, old.ops)), old.label)

    def op(old: Op) -> Op:
        regions = tuple(tuple(map(block, region)) for region in old.regions)
        if (
            "pieces" in old.attributes
        ):  # The text of an unknown op holds the values that it defines.
            old = replace(
                old, attributes={**old.attributes, "pieces": put(old.attributes["pieces"])}
            )
        return replace(old, operands=put(old.operands), results=put(old.results), regions=regions)

    return list(map(op, ops))


def with_ops_replaced(op: Op, new: Callable[[Op], Sequence[Op] | None]) -> Op:
    """With `new(each)` in place of each op inside it. Where that is None, it looks further in."""

    def block(old: Block) -> Block:
        ops = [
            [with_ops_replaced(each, new)] if (found := new(each)) is None else found
            for each in old.ops
        ]
        return replace(old, ops=tuple(each for group in ops for each in group))

    regions = tuple(tuple(map(block, region)) for region in op.regions)
    return replace(op, regions=regions) if regions else op


def with_arguments(function: Op, added: Sequence[Value]) -> Op:
    """The function, with these arguments after its own."""
    body = replace(function.body, arguments=(*function.body.arguments, *added))
    attributes = {**function.attributes, "inputs": (*function.attributes["inputs"], *added)}
    return replace(function, attributes=attributes, regions=((body, *function.regions[0][1:]),))


def walk(ops: Iterable[Op]) -> Iterator[Op]:
    """These operations and all inside them, in reading order."""
    stack = list(ops)[::-1]
    while stack:
        op = stack.pop()
        yield op
        for region in reversed(op.regions):
            for block in reversed(region):
                stack.extend(reversed(block.ops))


def require(condition: object, op: Op, complaint: str) -> None:
    """Blame `op` unless the condition holds."""
    if not condition:
        raise Error(f"{op.name} {complaint}", op.place)
