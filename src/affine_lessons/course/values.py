"""Answers as JSON. What is unpacked is built here, so it brings no code of a student's along."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from affine_lessons.course.answers import plain
from affine_lessons.expr import Add, CeilDiv, Const, Dim, FloorDiv, Mod, Mul, Neg, Sub, Sym
from affine_lessons.mlir import Module, parse
from affine_lessons.proofs import Checked, verify
from affine_lessons.simplifier import Declined

_NODES = (Const, Dim, Sym, Neg, Add, Sub, Mul, FloorDiv, CeilDiv, Mod)


@dataclass(frozen=True)
class Written:
    """The name and the text of a proof, after those of the proofs that it may cite."""

    texts: tuple[tuple[str, str], ...]


@dataclass(frozen=True, eq=False)
class Other:
    """Stands for a value that is not plain. It equals nothing."""

    shown: str

    def __repr__(self) -> str:
        return self.shown


def packed(value: Any) -> Any:
    """A number or a text as it is, and anything else as a list: its kind, then its parts."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Real):
        return plain(value if value % 1 == 0 else float(value))
    kind, *parts = _taken_apart(value)
    return [kind, *map(packed, parts)]


def _taken_apart(value: Any) -> tuple[Any, ...]:
    if type(value) in _NODES:
        return type(value).__name__, *(getattr(value, name) for name in value.__match_args__)
    match value:
        case Module():
            return "program", str(value)
        case Written(texts):
            return "proof", *texts
        case Declined(reason):
            return "declined", reason
        case Mapping():
            return "dict", *value.items()
        case Iterable():
            kind = "set" if isinstance(value, Set) else "list"
            return "tuple" if isinstance(value, tuple) else kind, *value
    return ("blank",) if value is ... else ("other", repr(value)[:200])


def unpacked(data: Any) -> Any:
    if isinstance(data, list | dict):
        return _MAKERS[data[0]](*map(unpacked, data[1:]))
    return data


def _checked(*texts: tuple[str, str]) -> Checked:
    known: list[Checked] = []
    for name, text in texts:
        proof = verify(text, known, name or "<cell>")
        known += filter(None, (*proof.earlier, proof, replace(proof, name=name.lower())))
    return proof or replace(proof, earlier=(*known, *proof.earlier))


_MAKERS: dict[str, Callable[..., object]] = {
    **{node.__name__: node for node in _NODES},
    "program": parse,
    "proof": _checked,
    "declined": lambda reason: Declined(str(reason)),
    "dict": lambda *pairs: dict(pairs),
    "set": lambda *parts: set(parts),
    "list": lambda *parts: list(parts),
    "tuple": lambda *parts: parts,
    "blank": lambda: ...,
    "other": lambda shown: Other(str(shown)),
}
