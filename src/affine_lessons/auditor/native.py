"""Writes a file that shows a miscompile with `mlir-opt` and `mlir-runner` alone, and runs it."""

from __future__ import annotations

import math
import re
import shlex
import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from affine_lessons.auditor.auditing import Case
from affine_lessons.auditor.observing import made_up_as_calls
from affine_lessons.expr import Error
from affine_lessons.judge import Counterexample
from affine_lessons.mlir import Module, Op, Value, as_program, types
from affine_lessons.program import Buffer, Index, points

LOWERING = (
    *("--expand-strided-metadata", "--affine-expand-index-ops", "--lower-affine", "--arith-expand"),
    *(
        "--convert-scf-to-cf",
        "--convert-math-to-llvm",
        "--convert-to-llvm",
        "--reconcile-unrealized-casts",
    ),
)
RUNNER = ("-e", "main", "--entry-point-result=void")
MOST_SHOWN, MOST_FILLED = 24, 4_000  # Cells of one memref.
SECONDS_TO_RUN = 5
WIDEST_CELL = 16  # Bytes.


class Reproducer(NamedTuple):
    """The file, and what it printed without the pass and with it."""

    text: str
    before: str
    after: str


def reproduce(case: Case, example: Counterexample) -> Reproducer:
    module = made_up_as_calls(as_program(case.program))
    main = _Main(example)
    stubs = {op: main.stub(op) for op in module.walk("func.func") if not op.regions[0]}
    program = module.with_ops_replaced(lambda op: [] if op in stubs else None)
    entry = main.entry(module.functions()[case.function])
    text = "\n".join([str(_unwrapped(program)), "", entry, *stubs.values(), *main.support(), ""])
    passes = [shlex.join(["mlir-opt", *flags]) for flags in case.pipeline.stages]
    rest = f"mlir-opt {' '.join(LOWERING)} | mlir-runner {' '.join(RUNNER)}"
    commands = [f"cat %s | {rest}", f"cat %s | {' | '.join(passes)} | {rest}"]
    head = "".join(f"// RUN: {each}\n" for each in commands)
    return Reproducer(
        head + "\n" + text, _run(case, text), _run(case, case.after(text, case.pipeline))
    )


def _unwrapped(module: Module) -> Module:
    is_wrapped = len(module.ops) == 1 and module.ops[0].name == "builtin.module"
    return replace(module, ops=module.ops[0].body.ops) if is_wrapped else module


def _run(case: Case, text: str) -> str:
    status, lowered = case.tools("mlir-opt", text, LOWERING, SECONDS_TO_RUN)
    if status == "ok":
        status, lowered = case.tools("mlir-runner", lowered, RUNNER, SECONDS_TO_RUN)
    if status == "rejected":
        raise Error(f"it cannot be run natively: {lowered.splitlines()[0]}")
    return lowered.strip() or "(nothing)" if status == "ok" else f"it {status} ({lowered})"


class _Main:
    """Straight-line code only, which leaves the pass nothing to do in it."""

    def __init__(self, example: Counterexample) -> None:
        self.example, self.world = example, example.world
        self.lines: list[str] = []
        self.formats: dict[str, int] = {}
        self.count = 0

    def emit(self, text: str, name: str = "") -> str:
        self.count += 1
        self.lines.append(f"  {(name := name or f'%t{self.count}')} = {text}")
        return name

    def constant(self, number: Any, type_: str = types.INDEX) -> str:
        if not types.is_scalar(type_):
            raise Error(f"it cannot be run natively, as it needs a value of type {type_}")
        if types.is_float(type_) and type_ != "f64":  # By way of its bits, which can spell NaN too.
            return self.emit(f"arith.truncf {self.constant(number, 'f64')} : f64 to {type_}")
        if type_ == "f64":
            number = (
                f"{number:.17e}"
                if math.isfinite(number)
                else f"0x{struct.pack('>d', number).hex()}"
            )
        return self.emit(
            f"arith.constant {number & 1 if type_ == types.BOOL else number} : {type_}"
        )

    def print(self, label: str, values: Sequence[tuple[str, str]]) -> None:
        """`values` has the name and the type of each. Those that are not numbers are left out."""
        given = [self._widened(name, kind) for name, kind in values if types.is_scalar(kind)]
        holes = ["%.9g" if kind == "f64" else "%ld" for _, kind in given]
        text = " ".join([re.sub(r'[%"\\]', "", label), *holes])
        number = self.formats.setdefault(text, len(self.formats))
        at = self.emit(f"llvm.mlir.addressof @format{number} : !llvm.ptr")
        names, kinds = (", ".join(each) for each in zip((at, "!llvm.ptr"), *given, strict=True))
        self.emit(
            f"llvm.call @printf({names}) vararg(!llvm.func<i32 (ptr, ...)>) : ({kinds}) -> i32"
        )

    def _widened(self, name: str, kind: str) -> tuple[str, str]:
        wide = "f64" if types.is_float(kind) else "i64"
        how = "extf" if wide == "f64" else "index_cast" if kind == types.INDEX else "extsi"
        return name if kind == wide else self.emit(f"arith.{how} {name} : {kind} to {wide}"), wide

    def function(self, header: str, results: Sequence[str] = (), kinds: Sequence[str] = ()) -> str:
        returned = f" {', '.join(results)} : {', '.join(kinds)}" if results else ""
        lines, self.lines = self.lines, []
        return "\n".join([f"func.func {header} {{", *lines, f"  return{returned}", "}"])

    def stub(self, declared: Op) -> str:
        """A function that is only declared prints what it is given, and returns ones."""
        name, inputs, outputs = (declared.attributes[key] for key in ("name", "inputs", "outputs"))
        given, kinds = [(f"%a{k}", v.type) for k, v in enumerate(inputs)], [v.type for v in outputs]
        self.print(f"call {name}", given)
        header = f"private @{name}({', '.join(map(': '.join, given))}) -> ({', '.join(kinds)})"
        return self.function(header, [self.constant(1, kind) for kind in kinds], kinds)

    def entry(self, function: Op) -> str:
        parameters = function.body.arguments
        kinds = [v.type for v in function.attributes["outputs"]]
        given = list(zip(parameters, self.world.arguments(), strict=False))
        self.shared = self.emit(f"memref.alloc() : {self._bytes()}") if self.world.overlap else ""
        names = [self._argument(k, *pair) for k, pair in enumerate(given)]
        signature = f"({', '.join(v.type for v in parameters)}) -> ({', '.join(kinds)})"
        call = f"func.call @{function.attributes['name']}({', '.join(names)}) : {signature}"
        self.lines.append(f"  %result:{len(kinds)} = {call}" if kinds else f"  {call}")
        if kinds:
            self.print("returns", [(f"%result#{k}", kind) for k, kind in enumerate(kinds)])
        for name, (parameter, held) in zip(names, given, strict=True):
            if isinstance(held, Buffer) and (cells := self._shown(parameter, held)):
                loaded = [
                    self.emit(f"memref.load {self._cell(name, parameter, at)}") for at in cells
                ]
                label = parameter.name + (
                    "" if len(cells) == math.prod(held.shape) else str(list(cells[0]))
                )
                self.print(f"{label} =", [(each, _kind(parameter).element) for each in loaded])
        return self.function("@main()")

    def _bytes(self) -> str:
        cells = sum(
            math.prod(each.shape) for each in self.world.arguments() if isinstance(each, Buffer)
        )
        return f"memref<{WIDEST_CELL * (cells + self.world.overlap.shift)}xi8>"

    def _argument(self, number: int, parameter: Value, held: Any) -> str:
        if not isinstance(held, Buffer):
            return self.constant(held, parameter.type)
        kind, overlap = _kind(parameter), self.world.overlap
        sizes = ", ".join(
            self.constant(n)
            for n, fixed in zip(held.shape, kind.shape, strict=True)
            if fixed is None
        )
        if overlap and (own := self.world.parameters[number]) in overlap[:2]:
            bits = (
                types.float_width(kind.element)
                if types.is_float(kind.element)
                else types.width(kind.element)
            )
            start = self.constant(overlap.shift * -(-(bits or 8) // 8) * (own is overlap.second))
            name = self.emit(
                f"memref.view {self.shared}[{start}][{sizes}] : {self._bytes()} to {parameter.type}"
            )
        else:
            name = self.emit(f"memref.alloc({sizes}) : {parameter.type}")
        read = [
            at for at in self.world.drawn.get(number, ()) if all(map(int.__lt__, at, held.shape))
        ]
        for at in list(dict.fromkeys([*self._shown(parameter, held), *read]))[:MOST_FILLED]:
            value = self.constant(held.held(held.cell(at)), kind.element)
            self.lines.append(f"  memref.store {value}, {self._cell(name, parameter, at)}")
        return name

    def _shown(self, parameter: Value, held: Buffer) -> list[Index]:
        """All its cells if they are few; or else the one that differs, if that is among them."""
        if math.prod(held.shape) <= MOST_SHOWN:
            return list(points(list(map(range, held.shape))))
        named = re.match(rf"{re.escape(parameter.name)}\[([\d, ]+)\]", str(self.example.original))
        return [tuple(map(int, named[1].split(",")))] if named else []

    def _cell(self, name: str, parameter: Value, at: Index) -> str:
        return f"{name}[{', '.join(map(self.constant, at))}] : {parameter.type}"

    def support(self) -> Iterator[str]:
        yield "llvm.func @printf(!llvm.ptr, ...) -> i32"
        for text, number in self.formats.items():
            yield f'llvm.mlir.global internal constant @format{number}("{text}\\0A\\00")'


def _kind(parameter: Value) -> types.MemRef:
    if not (found := types.memref(parameter.type)):
        raise Error(f"it cannot be run natively, as it needs a value of type {parameter.type}")
    return found
