"""Small functions with one signature, which are defined on most small inputs."""

import re
from contextlib import contextmanager

from support.expressions import DIMS, SYMBOLS, random_tree
from support.programs import BINARY, PREDICATES

SIDE = 8  # Of each memref whose size is not a '?'.
GRID = f"memref<{SIDE}x{SIDE}xi32>"
EDGES = {
    "index": (2**63 - 1, -(2**63), 2**62, 2**32, 2**31, 63, 64),
    "i32": (2**31 - 1, -(2**31), 2**30, 31, 32),
    "i8": (127, -128, 100, 64, 7),
}
HELPER = """func.func private @helper(%p: index, %q: index) -> index {
%sum = arith.addi %p, %q : index
%less = arith.minsi %sum, %q : index
return %less : index
}"""
ROUND_TRIPS = [
    *(("addi", back) for back in ("minsi", "maxsi", "maxui", "divsi")),
    *(("muli", back) for back in ("divsi", "remsi", "divui", "floordivsi")),
    *(("shli", back) for back in ("shrsi", "shrui")),
    ("subi", "minsi"),
]
LEAST_OPS = 5
MOST_OPS = (7, 8, 8, 9, 10, 10, 12, 12, 16, 25)  # One is drawn. The judge's time grows with it.


class _Writer:
    def __init__(self, rng):
        self.rng, self.lines, self.constants, self.count = rng, [], {}, 0
        self.row = rng.choice([f"memref<{SIDE}xi32>", "memref<?xi32>"])
        self.memrefs = {"%A": self.row, "%B": self.row, "%M": GRID}
        self.values = {"index": ["%n", "%m"], "i32": ["%x"], "i8": ["%y"]}
        self.counters = []  # Of the loops around, as `index`.
        self.dims = []  # Those that an affine op may take.
        self.is_affine = rng.random() < 0.4  # MLIR's loop passes want nothing else.

    def fresh(self):
        self.count += 1
        return f"%v{self.count}"

    def emit(self, text, type_=None):
        self.lines.append(f"{(name := self.fresh())} = {text}")
        if type_:
            self.values[type_].append(name)
        return name

    def constant(self, number, type_="index"):
        name = f"%c{number}_{type_}".replace("-", "m").removesuffix("_index")
        self.constants[name] = f"{name} = arith.constant {number} : {type_}"
        return name

    def pick(self, type_="index", other_than=None):
        rng, known = self.rng, [each for each in self.values[type_] if each != other_than]
        if not known or rng.random() < 0.2:
            numbers = EDGES[type_] if rng.random() < 0.3 else (0, 1, 2, 3, 4, -1)
            return self.constant(rng.choice(numbers), type_)
        return known[-1] if rng.random() < 0.6 else rng.choice(known)

    def step(self, type_="index"):
        if self.rng.random() < 0.2:
            return self.values[type_][:2][-1]
        return self.constant(self.rng.choice((1, 1, 1, 2, 3, 4)), type_)

    def some_type(self):
        return self.rng.choice(["index", "index", "index", "i32", "i32", "i8"])

    def cast(self, value, source, target):
        if source == target:
            return value
        names = ["index_cast", "index_cast", "index_castui"]
        if "index" not in (source, target):
            names = ["trunci"] if target == "i8" else ["extsi", "extui"]
        return self.emit(f"arith.{self.rng.choice(names)} {value} : {source} to {target}", target)

    def arithmetic(self, type_=None, first=None):
        rng, type_ = self.rng, type_ or self.some_type()
        name = rng.choice(BINARY if rng.random() < 0.7 else ["addi", "subi", "muli"])
        is_partial = any(word in name for word in ("div", "rem", "sh"))
        first = first or rng.choice(self.values[type_][-2:])
        second = self.step(type_) if is_partial and rng.random() < 0.7 else self.pick(type_, first)
        flags = [""]
        if name in ("addi", "subi", "muli", "shli"):
            flags += ["", "overflow<nsw>", "overflow<nsw>", "overflow<nuw>"]
        elif name in ("divsi", "divui", "shrsi", "shrui"):
            flags += ["", "exact"]
        return self.emit(f"arith.{name} {first}, {second} {rng.choice(flags)} : {type_}", type_)

    def there_and_back(self):
        """Two ops that a pass may fold, but only if the first does not wrap."""
        rng, type_ = self.rng, self.some_type()
        a, b = rng.choice(self.values[type_]), self.constant(rng.choice((1, 2, 3, 4, 62)), type_)
        there, back = rng.choice(ROUND_TRIPS)
        flag = rng.choice(["", "", "", "overflow<nsw>", "overflow<nsw>", "overflow<nuw>"])
        moved = self.emit(f"arith.{there} {a}, {b} {flag} : {type_}")
        operands = f"{moved}, {a if back[:3] in ('min', 'max') else b}"
        return self.emit(f"arith.{back} {operands} : {type_}", type_)

    def test(self):
        type_ = self.some_type()
        a = self.rng.choice(self.values[type_][-2:])
        b = self.pick(type_, a)
        return self.emit(f"arith.cmpi {self.rng.choice(PREDICATES)}, {a}, {b} : {type_}")

    def select(self):
        type_ = self.some_type()
        arms = f"{(first := self.pick(type_))}, {self.pick(type_, first)}"
        return self.emit(f"arith.select {self.test()}, {arms} : {type_}", type_)

    def map(self):
        rng, kind = self.rng, self.rng.choice(["apply", "apply", "min", "max"])
        count = 1 if kind == "apply" else 2
        results = [str(random_tree(rng, rng.randint(1, 2))) for _ in range(count)]
        if kind == "min" and rng.random() < 0.6:
            results = [rng.choice(["s0", "2", "4"]), "d1 - d0"]
        dims, symbols = (", ".join(map(str, each)) for each in (DIMS[:3], SYMBOLS[:2]))
        operands = f"({self.pick()}, %n, {self.pick()})[{self.step()}, %m]"
        found = f"affine_map<({dims})[{symbols}] -> ({', '.join(results)})>"
        return self.emit(f"affine.{kind} {found}{operands}", "index")

    def digits(self):
        name, basis = self.fresh(), self.rng.choice(["4", "2, 4", f"3, {self.step()}"])
        split = f"affine.delinearize_index {self.pick()} into ({basis}) : index, index"
        self.lines.append(f"{name}:2 = {split}")
        self.values["index"] += [f"{name}#0", f"{name}#1"]
        if self.rng.random() < 0.5:
            flag = self.rng.choice(["", "disjoint"])
            join = f"affine.linearize_index {flag} [{name}#0, {self.pick()}] by ({basis}) : index"
            self.emit(join, "index")

    def affine_subscript(self):
        first, second = (self.rng.choice(self.dims * 3 + ["%n", "%m"]) for _ in range(2))
        others = [f"{first} + 1", f"{first} + {second}", f"{first} floordiv 2", f"{first} mod 4"]
        return self.rng.choice([first] * 6 + others + ["0", "0", "1", f"7 - {first}"])

    def subscript(self):
        rng = self.rng
        if rng.random() < 0.2:
            return self.arithmetic("index", rng.choice(self.counters or ["%n"]))
        choices = [*self.counters * 4, "%m", self.values["index"][-1], None, None]
        return rng.choice(choices) or self.constant(rng.randint(0, 1))

    def place(self):
        """The dialect of an access, and the cell that it names."""
        name = self.rng.choice([*self.memrefs, "%A", "%B", *list(self.memrefs)[3:] * 2])
        is_affine = self.is_affine or (self.dims and self.rng.random() < 0.5)
        subscript = self.affine_subscript if is_affine else self.subscript
        subscripts = ", ".join(subscript() for _ in range(2 if name == "%M" else 1))
        return "affine" if is_affine else "memref", f"{name}[{subscripts}] : {self.memrefs[name]}"

    def load(self):
        return self.emit("{}.load {}".format(*self.place()), "i32")

    def store(self):
        kind = self.rng.random()
        value = self.load() if kind < 0.55 else self.values["i32"][-1]
        if kind < 0.3:
            value = self.arithmetic("i32", value)
        elif kind > 0.75:
            value = self.cast(self.values["index"][-1], "index", "i32")
        self.stored(value)

    def stored(self, value):
        dialect, cell = self.place()
        self.lines.append(f"{dialect}.store {value}, {cell}")

    def use(self):
        type_ = self.rng.choice(["index", self.some_type()])
        self.used(self.cast(self.values[type_][-1], type_, "index"))

    def used(self, value):
        self.lines.append(f"func.call @use({value}) : (index) -> ()")

    def show(self, values):
        """Damage to a value that nothing uses would change nothing."""
        for type_, names in values.items():
            for name in names:
                if len(re.findall(rf"{name}\b", "\n".join(self.lines))) > 1 or "#" in name:
                    continue
                if self.is_affine or type_ == "i32":
                    self.stored(self.cast(name, type_, "i32"))
                else:
                    self.used(self.cast(name, type_, "index"))

    def call(self):
        kind = self.rng.choice(["get", "get", "touch", "helper"])
        if kind == "get":
            self.emit(f"func.call @get({self.pick()}) : (index) -> index", "index")
        elif kind == "helper":
            self.emit(f"func.call @helper({self.pick()}, %m) : (index, index) -> index", "index")
        else:
            self.lines.append(f"func.call @touch(%A) : ({self.row}) -> ()")

    def guarded(self):
        """A call that need not return stands between a bad value and its use."""
        value, is_access = self.rng.choice([*self.counters, "%m"]), self.rng.random() < 0.6
        predicate, limit = ("uge", SIDE) if is_access else ("eq", 0)
        bad = self.emit(f"arith.cmpi {predicate}, {value}, {self.constant(limit)} : index")
        self.lines += [f"scf.if {bad} {{", "func.call @stop() : () -> ()", "}"]
        if is_access:
            self.lines.append(f"memref.store {self.pick('i32')}, %A[{value}] : {self.row}")
        else:
            self.emit(f"arith.divui {self.pick()}, {value} : index", "index")

    def size(self):
        return self.emit(f"memref.dim %A, {self.constant(0)} : {self.row}", "index")

    @contextmanager
    def scope(self, head, *arguments):
        outer = {type_: list(known) for type_, known in self.values.items()}
        counters, dims = list(self.counters), list(self.dims)
        self.lines.append(head)
        for name, type_ in arguments:
            self.values[type_].append(name)
        yield
        self.lines.append("}")
        self.values, self.counters, self.dims = outer, counters, dims

    def counted(self, dialect, head, counter, type_, depth, tail=""):
        """The body of a `for`, which may carry a value."""
        carried, result, kind = self.fresh(), self.fresh(), self.rng.choice(["index", "i32"])
        carries = self.rng.random() < 0.35
        if carries:
            head = f"{result} = {head} iter_args({carried} = {self.pick(kind)}) -> ({kind})"
        with self.scope(f"{head} {tail} {{", *[(carried, kind)] * carries, (counter, type_)):
            self.counters.append(self.cast(counter, type_, "index"))
            self.dims += [counter] * (dialect == "affine")
            self.statements(depth + 1)
            if carries:
                self.lines.append(f"{dialect}.yield {self.arithmetic(kind, carried)} : {kind}")
        self.values[kind] += [result] * carries

    def affine_for(self, depth):
        rng, counter = self.rng, self.fresh()
        lower = rng.choice(["0", "0", "0", "0", "1", "%m"])
        uppers = ["%n", "%n", "%n", "3", "4", "7", "min affine_map<()[s0] -> (s0, 7)>()[%n]"]
        uppers += [f"affine_map<(d0) -> (d0 + 1)>({dim})" for dim in self.dims]
        bounds = f"{lower} to {rng.choice(uppers)} step {rng.choice((1, 1, 1, 2, 3))}"
        self.counted("affine", f"affine.for {counter} = {bounds}", counter, "index", depth)

    def bounds(self, type_):
        rng = self.rng
        lower = self.constant(0, type_) if rng.random() < 0.65 else self.pick(type_)
        upper = self.values[type_][0] if rng.random() < 0.6 else self.pick(type_, lower)
        lower = self.constant(1, type_) if lower == upper else lower
        return lower, upper, self.step(type_)

    def scf_for(self, depth):
        type_, counter = self.rng.choice(["index", self.some_type()]), self.fresh()
        sign = "unsigned" if self.rng.random() < 0.1 else ""
        head = "scf.for {} {} = {} to {} step {}".format(sign, counter, *self.bounds(type_))
        self.counted("scf", head, counter, type_, depth, f": {type_}")

    def parallel(self, depth):
        counter = self.fresh()
        head = "scf.parallel ({}) = ({}) to ({}) step ({}) {{"
        with self.scope(head.format(counter, *self.bounds("index")), (counter, "index")):
            self.counters.append(counter)
            self.statements(depth + 2)

    def while_loop(self, depth):
        rng, type_ = self.rng, self.some_type()
        before, counter, test, result = (self.fresh() for _ in range(4))
        start, bound, step = self.bounds(type_)
        move, predicate = "addi", rng.choice(["slt", "slt", "sle", "ult", "ne"])
        if rng.random() < 0.25:
            start, bound, move, predicate = bound, start, "subi", rng.choice(["sgt", "sge", "ne"])
        self.lines += [
            f"{result} = scf.while ({before} = {start}) : ({type_}) -> {type_} {{",
            f"{test} = arith.cmpi {predicate}, {before}, {bound} : {type_}",
            f"scf.condition({test}) {before} : {type_}",
        ]
        with self.scope(f"}} do {{\n^bb0({counter}: {type_}):", (counter, type_)):
            if rng.random() < 0.8:
                self.counters.append(self.cast(counter, type_, "index"))
                self.statements(depth + 2)
            flag = rng.choice(["", "", "overflow<nsw>", "overflow<nuw>"])
            moved = self.emit(f"arith.{move} {counter}, {step} {flag} : {type_}")
            self.lines.append(f"scf.yield {moved} : {type_}")
        self.values[type_].append(result)

    def branch(self, depth):
        if self.dims:
            condition = self.rng.choice(["d0 - 2 >= 0", "s0 - d0 - 1 >= 0", "d0 mod 2 == 0"])
            head = f"affine.if affine_set<(d0)[s0] : ({condition})>({self.dims[-1]})[%m] {{"
        else:
            head = f"scf.if {self.test()} {{"
        for each in [head, "else {"][: self.rng.choice((1, 1, 2))]:
            with self.scope(each):
                self.statements(depth + 1)

    def statements(self, depth):
        rng, outer = self.rng, {type_: len(names) for type_, names in self.values.items()}
        values = [self.arithmetic] * 4 + [self.map] * 3 + [self.load] * 2 + [self.guarded] * 2
        values += [self.select, self.select, self.call, self.call, self.digits, self.size]
        values += [self.there_and_back] * 5 + [self.store] * 3
        nested = [self.scf_for] * 4 + [self.while_loop] * 2 + [self.branch] * 2
        nested += [self.parallel, self.affine_for]
        effects = [self.store] * 3 + [self.use] * 2
        if self.is_affine:
            values = [self.load, self.store, self.store, self.map]
            nested, effects = [self.affine_for] * 5 + [self.branch], [self.store] * 6 + [self.use]
        loops = rng.choice([(0, 1, 1, 1, 1, 1, 2), (0, 0, 0, 1), (0,)][min(depth, 2)])
        for _ in range(rng.choice((0, 0, 1) if loops or depth else (2, 3, 4))):
            rng.choice(values)()
        for _ in range(loops):
            rng.choice(nested)(depth)
        if depth and not loops and rng.random() < 0.4:
            rng.choice(values)()
        if not loops or rng.random() < 0.2:
            rng.choice(effects)()
        end = None if depth else -1  # The function returns the last `index` and the last i32.
        self.show({k: v[outer[k] : None if k == "i8" else end] for k, v in self.values.items()})

    def local_buffer(self):
        type_, counter = f"memref<{SIDE}xi32>", self.fresh()
        name = self.emit(f"memref.{self.rng.choice(['alloc', 'alloca'])}() : {type_}")
        with self.scope(f"affine.for {counter} = 0 to {SIDE} {{"):
            first = self.emit(f"affine.load %B[{counter}] : {self.row}")
            self.lines.append(f"affine.store {first}, {name}[{counter}] : {type_}")
        self.memrefs[name] = type_

    def program(self):
        if self.rng.random() < 0.15:
            self.local_buffer()
        self.statements(0)
        body = "\n".join([*self.constants.values(), *self.lines])
        callees = {
            "@use": "func.func private @use(index)",
            "@get": "func.func private @get(index) -> index",
            "@stop": "func.func private @stop()",
            "@touch": f"func.func private @touch({self.row})",
            "@helper": HELPER,
        }
        share = self.rng.choice((0, 0, 0, 0, 0.6, 1))
        memrefs = ", ".join(
            f"{name}: {self.memrefs[name]}{' {llvm.noalias}' * (self.rng.random() < share)}"
            for name in ("%A", "%B", "%M")
        )
        return "\n".join(
            [
                *(text for name, text in callees.items() if name in body),
                f"func.func @f({memrefs}, %n: index, %m: index, %x: i32, %y: i8)"
                " -> (index, i32) {",
                body,
                f"return {self.values['index'][-1]}, {self.values['i32'][-1]} : index, i32",
                "}",
            ]
        )


def originals(rng):
    most = rng.choice(MOST_OPS)
    while True:
        writer = _Writer(rng)
        text = writer.program()
        count = len(writer.constants) + sum(line[0] != "}" for line in writer.lines)
        if LEAST_OPS <= count <= most:
            yield text
