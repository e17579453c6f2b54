"""What every op's syntax is made of: values, types, attributes, blocks and regions."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from affine_lessons.expr import (
    AffineMap,
    Error,
    IntegerSet,
    LimitReached,
    Place,
    Scanner,
    Source,
    T,
    limits,
    parse_affine,
    scan,
)
from affine_lessons.mlir import attributes, types
from affine_lessons.mlir.ops import TERMINATORS, Block, FrozenDict, Op, Region, Value

_PLAIN_BRACKETS = re.compile(r"<[\w?, ]+>")  # As in most types. They are passed in one jump.
_PLAIN_DICTIONARY = re.compile(r'\{[^{}"/\n]*\}')  # No string or comment hides its end.


class Entry(NamedTuple):
    """`name = value` in an attribute dictionary."""

    offset: int  # Where the value starts.
    value: str
    whole: str


@dataclass(slots=True)
class Draft:
    """An `Op` while it is being read."""

    name: str
    place: Place
    operands: tuple[Value, ...] = ()
    attributes: Mapping[str, Any] = field(default_factory=dict)
    regions: tuple[Region, ...] = ()
    extra: str = ""


def amend(value: Value, **parts: str) -> None:
    """A value may be used before the text gives its type. Only a reader may fill that in."""
    for name, text in parts.items():
        object.__setattr__(value, name, text)


class Reader(Scanner):
    """A scanner that also knows which names are in scope."""

    def __init__(self, source: Source, start: int, stop: int, read_op: Callable[[Reader], Op]):
        super().__init__(source, start, stop)
        self.read_op = read_op
        self.tick: Callable[[], None] = lambda: None  # Called for each op in a block.
        self.maps: dict[str, AffineMap] = {}
        self.aliases = FrozenDict()  # The text of each `#name` and `!name`.
        self.spellings: dict[str, str] = {}  # How a type was written, if with aliases.
        self.alias_starts: dict[str, int] = {}  # Where the text of each `#name` begins.
        self.last_extra: dict[str, Entry] = {}  # The dictionary that `extra` passed last.
        self.types_read: dict[str, str] = {}  # From a type as written to its expanded text.
        self.dictionaries_read: dict[str, tuple[int, dict[str, Entry]]] = {}  # With their starts.
        self.visible: dict[str, Value] = {}
        self.awaited: dict[str, tuple[Value, int]] = {}  # Used, at this offset, but not defined.
        # For each region that is open: where it starts, and the names that it has defined.
        self.scopes: list[tuple[int, list[str]]] = [(start, [])]
        self.unknown_depth = 0  # How many of the enclosing ops we do not know.
        self.op_start = start

    def lookup(self, name: str) -> Value | None:
        if name in self.visible:
            return self.visible[name]
        # `%r` and `%r#0` are two spellings of an op's first result.
        twin = name.removesuffix("#0") if "#" in name else name + "#0"
        return self.visible.get(twin)

    def use(self, type_: str = types.UNKNOWN) -> Value:
        """Read an operand. After a branch between blocks, it may be defined further down."""
        value = self.lookup(self.token)
        if value is None:
            if not self.at_value():
                self.unexpected("a value such as %x")
            fresh = (Value(self.token, types.UNKNOWN), self.start)
            value = self.awaited.setdefault(self.token, fresh)[0]
        if type_ != types.UNKNOWN:
            self._learn_type(value, type_, self.start)
        self.advance()
        return value

    def typed(self, values: Sequence[Value], declared: Sequence[str]) -> tuple[Value, ...]:
        """Hold operands to the types that the op's text gives them."""
        if len(values) != len(declared):
            self.fail(f"found {len(values)} value(s) but {len(declared)} type(s)", self.op_start)
        for value, type_ in zip(values, declared, strict=True):
            if value.type != type_:
                self._learn_type(value, type_, self.op_start)
        return tuple(values)

    def _learn_type(self, value: Value, type_: str, offset: int) -> None:
        if value.type == types.UNKNOWN:
            amend(value, type=type_)
        elif not types.same(value.type, type_):
            self.fail(f"{value} has type {value.type}, but is used here as {type_}", offset)

    def new_name(self) -> str:
        if not self.at_value() or "#" in self.token:
            self.unexpected("a name such as %x")
        return self.advance()

    def define(self, value: Value, offset: int) -> Value:
        """Bring a value into scope. If its name was used further up, that use is this value."""
        if self.lookup(value.name):
            self.fail(f"{value.name} is already defined; a name is given only once", offset)
        region_start, names = self.scopes[-1]
        if value.name in self.awaited and self.awaited[value.name][1] >= region_start:
            early, used_at = self.awaited.pop(value.name)
            self._learn_type(early, value.type, used_at)
            amend(early, note=value.note)
            value = early
        self.visible[value.name] = value
        names.append(value.name)
        return value

    def type(self) -> str:
        start = self.start
        if self.token == "(":  # The type of a function.
            self.bracketed()
            self.expect("->")
            if self.token == "(":
                self.bracketed()
            else:
                self.type()
            return attributes.expand(self.since(start), self.aliases)
        if types.is_scalar(self.token):
            if not types.width(self.token) and self.token[0] == "i" and self.token != "i0":
                message = f"{self.token} is wider than the limit of {limits.INTEGER_BITS} bits"
                raise LimitReached(message, self.place)
            return self.advance()
        if self.token not in types.CONTAINERS and self.token[:1] != "!":
            self.unexpected("a type")
        name = self.advance()
        if plain := _PLAIN_BRACKETS.match(self.text, self.start, self.stop):
            self.jump(plain.end())
        elif self.token == "<":
            self.bracketed()
        elif name in types.CONTAINERS:
            self.unexpected("'<'")
        written = self.since(start)
        if written not in self.types_read:
            self.types_read[written] = self._checked_type(written, start)
        return self.types_read[written]

    def _checked_type(self, written: str, start: int) -> str:
        self.check_aliases(written, start)
        try:
            type_ = attributes.expand(written, self.aliases)
            types.memref(type_)
        except Error as error:
            self.fail(f"cannot read this type: {error.message}", start)
        if type_ != written and written[0] != "!":
            self.spellings.setdefault(type_, written)
        return type_

    def check_aliases(self, text: str, start: int) -> None:
        """Every alias in the text must be defined.

        `#gpu.dim` and `#gpu<...>` are none: they belong to a dialect, with all that they hold.
        """
        scanner = scan(text if "#" in text or "!" in text else "")
        while scanner.token:
            name = scanner.advance()
            is_name = name[0] in "#!" and len(name) > 1
            if (is_name and scanner.token == "<") or (name == "loc" and scanner.token == "("):
                scanner.bracketed()
            elif is_name and "." not in name and name not in self.aliases:
                kind = "type alias" if name[0] == "!" else "alias"
                self.fail(f"the {kind} {name} is not defined above", start)

    def colon_type(self) -> str:
        self.expect(":")
        return self.type()

    def result_types(self) -> list[str]:
        return self.list_of(self.type) if self.token == "(" else [self.type()]

    def arrow_types(self) -> list[str]:
        return self.result_types() if self.accept("->") else []

    def function_type(self) -> tuple[list[str], list[str]]:
        inputs = self.list_of(self.type)
        self.expect("->")
        return inputs, self.result_types()

    def typed_uses(self) -> tuple[Value, ...]:
        """`%a, %b : type, type`, or nothing."""
        if not self.at_value():
            return ()
        values = self.one_or_more(self.use)
        self.expect(":")
        return self.typed(values, self.one_or_more(self.type))

    def extra(self, keyword: bool = False) -> str:
        """An attribute dictionary, if there is one. Some ops announce it with a keyword."""
        if keyword and not self.accept("attributes"):
            return ""
        if self.token != "{":
            return ""
        start = self.start
        self.last_extra = self.dictionary()
        return self.since(start)

    def dictionary(self) -> dict[str, Entry]:
        """`{name = value, ...}`. Most repeat an earlier one, and only their offsets differ."""
        start, plain = self.start, _PLAIN_DICTIONARY.match(self.text, self.start, self.stop)
        if not plain:
            return self._entries()
        if plain[0] not in self.dictionaries_read:
            self.dictionaries_read[plain[0]] = start, self._entries()
        self.jump(plain.end())
        first, entries = self.dictionaries_read[plain[0]]
        return {key: Entry(at - first + start, *texts) for key, (at, *texts) in entries.items()}

    def _entries(self) -> dict[str, Entry]:
        found: dict[str, Entry] = {}

        def entry() -> None:
            start, (key, offset, text) = self.start, self.entry()
            if key in found:
                self.fail(f"the attribute '{key}' is given twice", start)
            self.check_aliases(text, offset)
            found[key] = Entry(offset, text, self.since(start))

        self.list_of(entry, "{")
        return found

    def location(self) -> str:
        if not self.accept("loc"):
            return ""
        if self.token != "(":
            self.unexpected("'('")
        return "loc" + self.bracketed()

    def affine(self, is_set: bool = False) -> AffineMap:
        """A map or a set, written out or by its alias."""
        keyword, start = "affine_set" if is_set else "affine_map", self.start
        if self.token == keyword:
            return parse_affine.map_or_set(self)
        if self.token[:1] != "#":
            self.unexpected(f"{keyword}<...> or an alias such as #name")
        name = self.advance()
        if name not in self.maps or isinstance(self.maps[name], IntegerSet) != is_set:
            self.fail(f"{name} is not defined as an {keyword} above this line", start)
        return self.maps[name]

    def resolved(self, read: Callable[[], T]) -> T:
        """Read an attribute: here, or where it is written out if an alias stands here."""
        if self.token not in self.alias_starts:
            return read()
        resume = self.end
        self.jump(self.alias_starts[self.token])
        found = read()
        self.jump(resume)
        return found

    def remember_map(self, name: str, found: AffineMap) -> None:
        self.maps[name] = replace(found, alias=name)

    def argument(self) -> Value:
        """`%name: type`, with any attributes and location."""
        name = self.new_name()
        self.expect(":")
        return self.annotated(name)

    def annotated(self, name: str = "") -> Value:
        return Value(name, self.type(), f"{self.extra()} {self.location()}".strip())

    def region(self, arguments: Sequence[Value] = ()) -> Region:
        """`{ blocks }`. The op's own syntax may have named the first block's arguments."""
        if len(self.scopes) > limits.REGION_DEPTH:
            message = f"regions nest deeper than the limit of {limits.REGION_DEPTH}"
            raise LimitReached(message, self.place)
        outer_op = self.op_start
        self.scopes.append((self.start, []))
        self.expect("{")
        blocks = []
        if arguments or (self.token != "}" and self.token[:1] != "^"):
            blocks.append(self._block(arguments, "", outer_op))
        while self.token[:1] == "^":
            start, label = self.start, self.advance()
            declared = self.list_of(self.argument) if self.token == "(" else []
            self.expect(":")
            blocks.append(self._block(declared, label, start))
        self.expect("}")
        for name in self.scopes.pop()[1]:
            del self.visible[name]
        self.op_start = outer_op
        return tuple(blocks)

    def _block(self, arguments: Sequence[Value], label: str, offset: int) -> Block:
        defined = tuple(self.define(value, offset) for value in arguments)
        ops = []
        while self.token not in ("}", "") and self.token[0] != "^":
            ops.append(self.read_op(self))
            self.tick()
        return Block(defined, tuple(ops), label)

    def body(
        self, terminator: str, arguments: Sequence[Value] = (), regions: tuple[Region, ...] = ()
    ) -> Region:
        """A region whose terminator may be left out. It is then added, with these `regions`."""
        first, *others = self.region(arguments) or (Block((), ()),)
        if not first.ops or first.ops[-1].name not in TERMINATORS:
            end = Op(terminator, regions=regions, place=Place(self.source, self.passed_end - 1))
            first = Block(first.arguments, (*first.ops, end), first.label)
        return (first, *others)

    def finish(self) -> None:
        """At the end of the text, no value may still be awaited."""
        for name, (_, offset) in self.awaited.items():
            raise Error(f"{name} is not defined here", Place(self.source, offset))
