"""Takes one function out of a file, with all that it needs and nothing else."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from affine_lessons.mlir import Module, Op, print_ops

SYMBOL = re.compile(r'@("[^"]*"|[\w$.]+)')


def name_of(op: Op) -> str:
    """The symbol that a function or a global defines."""
    found = SYMBOL.search(print_ops([op], outline=True))
    return found[1].strip('"') if found else ""


def functions_in(module: Module) -> list[Op]:
    """Those with a body, in any dialect and in any module."""
    return [op for op in _members(module.ops) if op.name.endswith(".func") and any(op.regions)]


def alone(module: Module, function: Op, is_for_judge: bool = False) -> Module:
    """The function, made public, with the symbols that it refers to, in the modules around it.

    A pass also gets any transform script. For the judge, callees become private, so that they are
    judged only on what this function gives them.
    """
    symbols = {op: name_of(op) for op in _members(module.ops)}
    siblings = _siblings(module.ops, function)
    is_script = {op: op.name.startswith("transform.") for op in symbols}
    kept = [function, *(op for op in symbols if is_script[op] and not is_for_judge)]
    for op in kept:  # The list grows on the way.
        text = print_ops([op])
        named = {name.strip('"') for name in SYMBOL.findall(text)}
        in_reach = symbols if "::@" in text else siblings
        kept += [each for each in in_reach if symbols[each] in named and each not in kept]

    def pruned(ops: Sequence[Op]) -> Iterator[Op]:
        for op in ops:
            if _is_module(op):
                if inner := tuple(pruned(op.body.ops)):
                    yield replace(op, regions=((replace(op.body, ops=inner),),))
            elif op in kept and op.name == "func.func" and (op is function or is_for_judge):
                visibility = "" if op is function else "private"
                yield replace(op, attributes={**op.attributes, "visibility": visibility})
            elif op in kept:
                yield op

    return replace(module, ops=tuple(pruned(module.ops)))


def _is_module(op: Op) -> bool:
    return op.name.endswith(".module") and any(op.regions)


def _members(ops: Sequence[Op]) -> Iterator[Op]:
    for op in ops:
        yield from _members(op.body.ops) if _is_module(op) else [op]


def _siblings(ops: Sequence[Op], function: Op) -> list[Op]:
    """What stands in the same module as the function."""
    if function in ops:
        return [op for op in ops if not _is_module(op)]
    return [each for op in ops if _is_module(op) for each in _siblings(op.body.ops, function)]
