"""The invented C++ pattern of lesson 8, and a model that runs it on a test. This spoils it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from operator import floordiv
from textwrap import indent

from affine_lessons.course import answers
from affine_lessons.expr import Error
from affine_lessons.mlir import Op, Value
from affine_lessons.passes import constant

CPP = """\
struct FoldBlockOfRecord : OpRewritePattern<arith::FloorDivSIOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(arith::FloorDivSIOp op,
                                PatternRewriter &rewriter) const override {
    auto add = op.getLhs().getDefiningOp<arith::AddIOp>();
    if (!add || !op.getType().isIndex())
      return failure();
    auto mul = add.getLhs().getDefiningOp<arith::MulIOp>();
    if (!mul)
      return failure();

    Value x = mul.getLhs();
    std::optional<int64_t> size = getConstantIntValue(mul.getRhs());
    std::optional<int64_t> offset = getConstantIntValue(add.getRhs());
    std::optional<int64_t> block = getConstantIntValue(op.getRhs());
    if (!size || !offset || !block)
      return failure();

    if (*size <= 0 || *block <= 0 || *block % *size != 0)
      return rewriter.notifyMatchFailure(op, "records do not fill a block");
    if (*offset >= *size)
      return rewriter.notifyMatchFailure(op, "the byte is too far away");

    Value count =
        arith::ConstantIndexOp::create(rewriter, op.getLoc(), *block / *size);
    rewriter.replaceOpWithNewOp<arith::FloorDivSIOp>(op, x, count);
    return success();
  }
};"""
SECOND_CPP = CPP.replace("*offset >= *size", "*offset < 0 || *offset >= *block")

NAMES = ("size", "offset", "block")
BEFORE, AFTER = "(x * size + offset) floordiv block", "x floordiv (block floordiv size)"
FILLS = "size > 0 and block > 0 and block mod size == 0"
SUBMITTED = f"{FILLS} and offset < size"
MENDED = f"{FILLS} and 0 <= offset < size"
SECOND = f"{FILLS} and 0 <= offset < block"


@dataclass(frozen=True)
class Replacement:
    """What the pattern builds. A test is judged by whether it notices a change in this."""

    name: str = "arith.floordivsi"
    count: Callable[[int, int], int] = floordiv  # Of `block` and `size`.
    operands: Callable[[Value, Value, Value], tuple[Value, Value]] = lambda x, _, count: (x, count)


AS_WRITTEN = Replacement()


def run_pattern(test: str, guard: str, builds: Replacement = AS_WRITTEN) -> str:
    """The test's functions after the pattern has run with this guard, named as mlir-opt would."""
    holds = answers.condition(guard, NAMES)
    functions = answers.program(test).walk("func.func")
    if not functions or any(not f.regions[0] or _has_regions(f) for f in functions):
        raise Error("this model takes functions that have a body, and no loop or branch")
    texts = [_printed(each, _rewritten(each, holds, builds)) for each in functions]
    return "\n".join(["module {", *(indent(text, "  ") for text in texts), "}"])


def _has_regions(function: Op) -> bool:
    return any(op.regions for op in function.body.ops)


def _rewritten(function: Op, holds: answers.Test, builds: Replacement) -> list[Op]:
    makers: dict[Value, Op] = {}
    ops: list[Op] = []
    for op in function.body.ops:
        if (found := _match(op, makers)) and holds(found[2]):
            x, product, numbers = found
            new = Value(f"%new.{len(ops)}", "index")
            ops.insert(0, constant(new, builds.count(numbers["block"], numbers["size"]), op))
            op = replace(op, name=builds.name, operands=builds.operands(x, product, new))
        makers |= dict.fromkeys(op.results, op)
        ops.append(op)
    live: list[Op] = []
    for op in reversed(ops):
        if not op.name.startswith("arith.") or any(op.result in user.operands for user in live):
            live.insert(0, op)
    return sorted(live, key=lambda op: op.name != "arith.constant")


def _match(op: Op, makers: dict[Value, Op]) -> tuple[Value, Value, dict[str, int]] | None:
    """`x`, its product with `size`, and the three constants, if the op has the pattern's shape."""
    if op.name != "arith.floordivsi" or op.result.type != "index":
        return None
    if not (add := makers.get(op.operands[0])) or add.name != "arith.addi":
        return None
    if not (mul := makers.get(add.operands[0])) or mul.name != "arith.muli":
        return None
    numbers = {}
    for name, user in zip(NAMES, (mul, add, op), strict=True):
        if not (maker := makers.get(user.operands[1])) or maker.name != "arith.constant":
            return None
        numbers[name] = maker.attributes["value"]
    return mul.operands[0], mul.result, numbers


def _printed(function: Op, ops: list[Op]) -> str:
    names = {value.name: f"%arg{at}" for at, value in enumerate(function.body.arguments)}
    numbers, kept = count(), []
    for op in ops:
        if op.name == "arith.constant" and op.result.type == "index":
            name = f"%c{op.attributes['value']}"
            if name not in names.values():  # Equal constants become one.
                kept.append(op)
            names[op.result.name] = name
        else:
            kept.append(op)
            names |= {value.name: f"%{next(numbers)}" for value in op.results}
    text = repr(replace(function, regions=((replace(function.body, ops=tuple(kept)),),)))
    return re.sub(r"%[\w$.-]+", lambda found: names.get(found[0], found[0]), text.strip())
