"""Small random programs, for trying out a pattern or a pass of MLIR."""

from __future__ import annotations

import random
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from affine_lessons.judge.generate import random_expression
from affine_lessons.mlir import Module, as_program

Bound = int | str
# The lower bound, upper bound and step of a loop. "%outer" is the counter of the loop around it.
RANGES: list[tuple[Any, Any, Any]] = [
    *[(0, 4, 1), (0, 8, 4), (1, 6, 2), (0, 7, 3), (2, 10, 4), (0, 3, 1), (1, 5, 1)],
    *[(3, 3, 1), (5, 2, 1), (6, 1, 2)],  # Empty.
    *[(0, 1, 1), (2, 3, 4)],  # One trip.
    *[(-3, 2, 1), (-4, -1, 2), (-2, "%n", 3)],
    *[(0, "%n", 1), (0, "%n", 4), ("%m", "%n", 1), ("%m", "%n", 2), (1, "%n", 1), (0, "%outer", 1)],
    *[("%m", "%n", "%s"), (0, "%n", "%s"), (0, 8, "%s")],
]
ARITHMETIC = (
    "addi subi muli divsi remsi divui remui floordivsi ceildivsi minsi maxsi andi shli shrsi"
)
ROW, GRID = "memref<16xindex>", "memref<12x12xindex>"
EARLIEST = 4  # No counter starts further below 0, so this is what a subscript adds to one.
DEEPEST = 2


def random_program(rng: random.Random, wanted: Collection[str] = ()) -> Module:
    """One that is likely to hold an op with one of the `wanted` names."""
    writer = _Writer(rng, wanted)
    for _ in range(rng.choice((1, 1, 2))):
        writer.loop() if rng.random() < 0.85 else writer.statement()
    mark = " {llvm.noalias}" if rng.random() < 0.8 else ""
    memrefs = f"%A: {ROW}{mark}, %B: {ROW}{mark}, %M: {GRID}{mark}"
    lines = [
        "func.func private @use(index)",
        f"func.func @f({memrefs}, %m: index, %n: index, %s: index) -> index {{",
        *writer.constants.values(),
        *writer.lines,
        f"return {writer.values[-1]} : index",
    ]
    return as_program(str(as_program("\n".join([*lines, "}"]))))


class _Writer:
    def __init__(self, rng: random.Random, wanted: Collection[str]) -> None:
        self.rng, self.wanted = rng, sorted(wanted)
        self.lines: list[str] = []
        self.constants: dict[int, str] = {}
        self.values = ["%m", "%n"]
        self.loops: list[tuple[str, Bound, Bound]] = []  # The counter, end and step of each.
        self.count = 0
        is_affine = any(
            name in ("affine.for", "affine.if", "affine.load", "affine.store") for name in wanted
        )
        is_scf = any(name.startswith(("scf.", "memref.")) for name in wanted)
        self.is_affine = is_affine if is_affine != is_scf else rng.random() < 0.5
        # A call pins the order of the trips, and so keeps most passes from firing.
        self.has_calls = "scf.while" not in wanted and rng.random() < 0.35

    def fresh(self, stem: str = "v") -> str:
        self.count += 1
        return f"%{stem}{self.count}"

    def emit(self, text: str) -> str:
        self.values.append(name := self.fresh())
        self.lines.append(f"{name} = {text}")
        return name

    def value(self, given: Bound) -> str:
        if isinstance(given, str):
            return given
        name = f"%c{given}".replace("-", "_")
        self.constants[given] = f"{name} = arith.constant {given} : index"
        return name

    def pick(self) -> str:
        counters = [counter for counter, _, _ in self.loops]
        return self.rng.choice([*self.values[-2:], *counters * 2, "%m", "%n"])

    def favoured(self, names: list[str]) -> str:
        wanted = [name for name in names if name in self.wanted]
        return self.rng.choice(wanted if wanted and self.rng.random() < 0.8 else names)

    @contextmanager
    def region(self, header: str, *arguments: str) -> Iterator[None]:
        outer, self.values = self.values, [*self.values, *arguments]
        self.lines.append(header + " {")
        yield
        self.values = outer
        self.lines.append("}")

    def arithmetic(self, name: str) -> str:
        other = self.rng.choice(list[Bound]([1, 2, 2, 3, 4, 8, 0, -1, "%s", "%n", self.pick()]))
        return self.emit(f"{name} {self.pick()}, {self.value(other)} : index")

    def apply(self, name: str) -> str:
        expr = random_expression(self.rng, self.rng.randint(1, 2))
        dims = [*(counter for counter, _, _ in self.loops), "%m", "%n"][:2]
        return self.emit(
            f"{name} affine_map<(d0, d1)[s0, s1] -> ({expr})>({', '.join(dims)})[%s, %n]"
        )

    def extreme(self, name: str) -> str:
        """Most often the size of a tile, or something close to that."""
        rng, (counter, upper, step) = self.rng, self.loops[-1] if self.loops else ("%m", "%n", 2)
        size = rng.choice(["s0", "s0", "s0", "s0 + 1", "2", "0"])
        rest = rng.choice(["s1 - d0"] * 4 + ["d0"])
        results = rng.sample([size, rest], 2) + [rng.choice(["d0 + 2", "s1", "8"])] * (
            rng.random() < 0.2
        )
        found = f"affine_map<(d0)[s0, s1] -> ({', '.join(results)})>"
        return self.emit(f"{name} {found}({counter})[{self.value(step)}, {self.value(upper)}]")

    def test(self) -> str:
        predicate, name = self.rng.choice(["slt", "sle", "eq", "ne", "sgt", "ult"]), self.fresh()
        other = self.rng.choice([self.value(0), self.value(2), "%n", self.pick()])
        self.lines.append(f"{name} = arith.cmpi {predicate}, {self.pick()}, {other} : index")
        return name

    def select(self, name: str) -> str:
        return self.emit(f"arith.select {self.test()}, {self.pick()}, {self.pick()} : index")

    def cell(self, memref: str = "") -> str:
        """The dialect of an access, and the cell that it names."""
        rng, memref = self.rng, memref or self.rng.choice(["%A", "%A", "%B", "%M"])
        counters = [counter for counter, _, _ in self.loops]
        if memref == "%M" and len(counters) < 2:
            memref = "%A"
        chosen = counters[-2:] if memref == "%M" else [rng.choice([*counters * 4, ""])]
        offsets = [EARLIEST + rng.choice((0, 0, 0, 1, -1)) for _ in chosen]
        subscripts = [
            (f"{counter} + {offset}" if counter else str(offset))
            if self.is_affine
            else self.subscript(counter, offset)
            for counter, offset in zip(chosen, offsets, strict=True)
        ]
        return f"{memref}[{', '.join(subscripts)}] : {GRID if memref == '%M' else ROW}"

    def subscript(self, counter: str, offset: int) -> str:
        if not counter:
            return self.value(offset)
        self.lines.append(
            f"{(name := self.fresh())} = arith.addi {counter}, {self.value(offset)} : index"
        )
        return name

    def load(self, name: str = "", memref: str = "") -> str:
        return self.emit(f"{'affine' if self.is_affine else 'memref'}.load {self.cell(memref)}")

    def compute(self) -> str:
        kinds: dict[str, Callable[[str], str]] = {
            f"arith.{word}": self.arithmetic for word in ARITHMETIC.split()
        }
        kinds |= {
            "affine.min": self.extreme,
            "affine.max": self.extreme,
            "affine.apply": self.apply,
        }
        kinds |= {"arith.select": self.select, "arith.cmpi": self.select}
        kinds |= {"memref.load": self.load, "affine.load": self.load}
        name = self.favoured(
            [*kinds, *["arith.muli", "arith.addi", "affine.apply", "memref.load"] * 3]
        )
        return kinds[name](name)

    def statement(self) -> None:
        """It computes something, and lets that be seen."""
        rng, memref = self.rng, self.rng.choice(["%A", "%A", "%B", "%M", "%M"])
        value = self.compute() if rng.random() < 0.7 else self.pick()
        if rng.random() < (0.8 if {"scf.if", "affine.if"} & {*self.wanted} else 0.08):
            condition = (
                f"affine_set<(d0) : (d0 - 2 >= 0)>({self.loops[-1][0] if self.loops else '%n'})"
            )
            with self.region(
                f"affine.if {condition}" if self.is_affine else f"scf.if {self.test()}"
            ):
                self.show(value, memref)
        else:
            self.show(value, memref)

    def show(self, value: str, memref: str) -> None:
        if self.has_calls:
            self.lines.append(f"func.call @use({value}) : (index) -> ()")
            return
        if self.rng.random() < 0.5:
            value = self.emit(f"arith.addi {self.load(memref=memref)}, {value} : index")
        self.lines.append(
            f"{'affine' if self.is_affine else 'memref'}.store {value}, {self.cell(memref)}"
        )

    def loop(self) -> None:
        rng, counter = self.rng, self.fresh("i")
        kinds = (
            ["affine.for"] if self.is_affine else ["scf.for"] * 8 + ["scf.while", "scf.parallel"]
        )
        kind, outer = self.favoured(kinds), self.loops[-1][0] if self.loops else "%n"
        lower, upper, step = (outer if each == "%outer" else each for each in rng.choice(RANGES))
        carried = [self.fresh("sum")] * (kind != "scf.parallel" and rng.random() < 0.35)
        result, start = self.fresh("r"), self.value(1)
        if kind == "affine.for":
            step = 2 if isinstance(step, str) else step
            top = f"affine_map<(d0) -> (d0)>({upper})" if upper == outer != "%n" else upper
            header = f"affine.for {counter} = {lower} to {top} step {step}"
        elif kind == "scf.while":
            header = self.test_of_while(result, counter, carried, lower, upper)
        else:
            shape = (
                "{} = {} to {} step {}" if kind == "scf.for" else "({}) = ({}) to ({}) step ({})"
            )
            header = f"{kind} {shape.format(counter, *map(self.value, (lower, upper, step)))}"
        if carried and kind != "scf.while":
            header = f"{result} = {header} iter_args({carried[0]} = {start}) -> index"
        with self.region(header, counter, *carried):
            self.body(kind, (counter, upper, step), carried)
        results = [f"{result}#{k}" for k in range(len(carried) + (kind == "scf.while"))]
        self.values += rng.sample(results, len(results))

    def test_of_while(
        self, result: str, counter: str, carried: list[str], lower: Bound, upper: Bound
    ) -> str:
        own, more = [self.fresh("w") for _ in [counter, *carried]], self.fresh("more")
        starts = ", ".join(f"{a} = {self.value(b)}" for a, b in zip(own, (lower, 1), strict=False))
        kinds = ", ".join(["index"] * len(own))
        with self.region(f"{result}:{len(own)} = scf.while ({starts}) : ({kinds}) -> ({kinds})"):
            self.lines.append(f"{more} = arith.cmpi slt, {own[0]}, {self.value(upper)} : index")
            self.lines.append(f"scf.condition({more}) {', '.join(own)} : {kinds}")
        return "do"

    def body(self, kind: str, loop: tuple[str, Bound, Bound], carried: list[str]) -> None:
        rng, (counter, _, step), following = self.rng, loop, list[str]()
        if kind == "scf.while":
            self.lines.append(
                f"^bb0({', '.join(f'{each}: index' for each in [counter, *carried])}):"
            )
        self.loops.append(loop)
        if len(self.loops) < DEEPEST and rng.random() < (0.5 if self.is_affine else 0.25):
            self.loop()
        else:
            for _ in range(rng.choice((1, 1, 2))):
                self.statement()
        if kind == "scf.while":
            following = [
                self.emit(f"arith.addi {counter}, {self.value(step)} overflow<nsw> : index")
            ]
        for total in carried:  # Tripled first, so that the order of the trips shows.
            tripled = self.emit(f"arith.muli {total}, {self.value(3)} : index")
            summed = self.emit(f"arith.addi {tripled}, {counter} : index")
            following.append(summed if rng.random() < 0.85 else counter)
        self.loops.pop()
        if following:
            kinds = ", ".join(["index"] * len(following))
            self.lines.append(f"{kind.partition('.')[0]}.yield {', '.join(following)} : {kinds}")
