"""Generated programs with every kind of loop and branch, and the interpreter as their judge."""

import random

import affine_lessons as al
from affine_lessons.expr.errors import IndexOverflow, LimitReached
from affine_lessons.expr.walks import substitute
from affine_lessons.program.interpreter import call
from affine_lessons.program.machine import Machine
from affine_lessons.program.memory import Buffer
from affine_lessons.program.operations import prepare
from support.expressions import DIMS, SYMBOLS, disguised, random_tree

PASSES = (al.fold_min, al.simplify, al.uplift_while, al.raise_affine)
HEAD = """func.func private @use(index)
func.func @f(%a: index, %b: index, %c: index, %x: i8, %y: i8, %mem: memref<64xindex>) {"""
BINARY = [
    "addi",
    "addi",
    "addi",
    "subi",
    "subi",
    "muli",
    "muli",
    "minsi",
    "maxsi",
    "divsi",
    "remsi",
    "floordivsi",
    "ceildivsi",
    "divui",
    "remui",
    "ceildivui",
    "andi",
    "shli",
    "shrsi",
    "shrui",
    "minui",
    "maxui",
    "ori",
    "xori",
]  # noqa: SIM905
PREDICATES = "slt sle sgt sge slt sle sgt sge eq ne ult ule ugt uge".split()  # noqa: SIM905


class _Generator:
    def __init__(self, rng):
        self.rng, self.lines, self.count = rng, [], 0
        self.values = {"index": ["%a", "%b", "%c"], "i8": ["%x", "%y"]}
        self.has_dims = False  # Then affine.apply may refuse some values as symbols.

    def fresh(self):
        self.count += 1
        return f"%v{self.count}"

    def emit(self, text, type_=None):
        self.lines.append(f"{(name := self.fresh())} = {text}")
        if type_:
            self.values[type_].append(name)
        return name

    def constant(self, type_, choices=(0, 0, 1, 2, 3, 4, 4, 8, 12, -1, -4)):
        extremes = (100, 127, -128, -100) if type_ == "i8" and 0 in choices else ()
        return self.emit(f"arith.constant {self.rng.choice(choices + extremes)} : {type_}")

    def pick(self, type_="index"):
        if self.rng.random() < 0.25:
            return self.constant(type_)
        known = self.values[type_]
        return self.rng.choice(known[-3:] if self.rng.random() < 0.6 else known)

    def step(self, type_="index"):
        if self.rng.random() < 0.7:
            return self.constant(type_, (1, 1, 2, 3, 4, 4))
        return self.rng.choice(self.values[type_][:3])

    def some_type(self):
        return "i8" if self.rng.random() < 0.25 else "index"

    def use(self, value, type_="index"):
        if type_ != "index":
            cast = self.rng.choice(["index_cast", "index_castui"])
            value = self.emit(f"arith.{cast} {value} : {type_} to index", "index")
        self.lines.append(f"func.call @use({value}) : (index) -> ()")

    def arithmetic(self):
        name, type_ = self.rng.choice(BINARY), self.some_type()
        a, b = self.pick(type_), self.pick(type_)
        if name[:3] not in ("add", "sub", "min", "max") and self.rng.random() < 0.8:
            b = self.step(type_)
        if type_ == "index" and self.rng.random() < 0.2:
            self.emit(f"index.{name.removesuffix('i')} {a}, {b}", type_)
            return
        flag = "overflow<nsw>" if name in ("addi", "muli") and self.rng.random() < 0.3 else ""
        self.emit(f"arith.{name} {a}, {b} {flag} : {type_}", type_)

    def cast(self):
        source, target = self.rng.choice([("i8", "index"), ("index", "i8")])
        self.emit(f"arith.index_cast {self.pick(source)} : {source} to {target}", target)

    def test(self):
        type_ = self.some_type()
        a, b = self.pick(type_), self.pick(type_)
        predicate = self.rng.choice(PREDICATES)
        if type_ == "index" and self.rng.random() < 0.2:
            test = self.emit(f"index.cmp {predicate}({a}, {b})")
        else:
            test = self.emit(f"arith.cmpi {predicate}, {a}, {b} : {type_}")
        if self.rng.random() < 0.3:
            joint = self.rng.choice(["andi", "andi", "ori", "xori"])
            return self.emit(f"arith.{joint} {test}, {self.test()} : i1")
        return test

    def select(self):
        self.emit(f"arith.select {self.test()}, {self.pick()}, {self.pick()} : index", "index")

    def expression(self):
        kind = self.rng.random()
        expr = disguised(self.rng)[0] if kind < 0.15 else random_tree(self.rng, 1 + (kind < 0.5))
        return substitute(expr, {DIMS[2]: DIMS[0]})

    def affine(self):
        kind = self.rng.choice(["apply", "apply", "min", "min", "max"])
        results = [
            self.expression() for _ in range(1 if kind == "apply" else self.rng.randint(2, 3))
        ]
        if kind == "min" and self.rng.random() < 0.5:
            results = [self.rng.choice([SYMBOLS[0], 2, 4]), DIMS[1] - DIMS[0]]
        symbol = self.step() if kind == "apply" and self.has_dims else self.pick()
        operands = f"({self.pick()}, {self.pick()})[{self.step()}, {symbol}]"
        found = f"affine_map<(d0, d1)[s0, s1] -> ({', '.join(map(str, results))})>"
        self.use(self.emit(f"affine.{kind} {found}{operands}", "index"))

    def digits(self):
        """A delinearize and a linearize, in either order, often with one basis."""
        rng, count = self.rng, self.rng.randint(2, 3)
        sizes = [rng.choice(["2", "3", "4", "8", self.step()]) for _ in range(count)]
        number = self.pick()
        digits = [self.pick() for _ in sizes]
        for turn in rng.sample(["split", "join"], 2):
            basis = ", ".join(rng.choice([sizes, sizes, sizes[1:], sizes[::-1]]))
            if turn == "split":
                name, kinds = self.fresh(), ", ".join(["index"] * count)
                op = f"affine.delinearize_index {number} into ({basis}) : {kinds}"
                self.lines.append(f"{name}:{count} = {op}")
                digits = [f"{name}#{k}" for k in range(count)]
                self.values["index"] += digits
            else:
                flag, listed = rng.choice(["", "", "disjoint"]), ", ".join(digits)
                op = f"affine.linearize_index {flag} [{listed}] by ({basis}) : index"
                number = self.emit(op, "index")
        self.use(self.values["index"][-1])

    def size(self):
        self.emit(f"memref.dim %mem, {self.constant('index', (0,))} : memref<64xindex>", "index")

    def access(self):
        place = f"%mem[{self.pick()}] : memref<64xindex>"
        if self.rng.random() < 0.5:
            self.emit(f"memref.load {place}", "index")
        else:
            self.lines.append(f"memref.store {self.pick()}, {place}")

    def body(self, head, depth, arguments=(), end=lambda: ""):
        outer = {type_: list(known) for type_, known in self.values.items()}
        self.lines.append(head)
        for name, type_ in arguments:
            self.values[type_].append(name)
        self.statements(depth + 1)
        self.use(self.pick())
        self.lines += [end(), "}"]
        self.values = outer

    def for_loop(self, depth):
        type_, counter, carried, result = self.some_type(), self.fresh(), self.fresh(), self.fresh()
        bounds = f"{self.pick(type_)} to {self.pick(type_)} step {self.step(type_)}"
        unsigned = "unsigned" if self.rng.random() < 0.12 else ""
        iter_args = f"iter_args({carried} = {self.pick()}) -> (index)"
        head = f"{result} = scf.for {unsigned} {counter} = {bounds} {iter_args} : {type_} {{"
        arguments = [(carried, "index"), (counter, type_)]
        self.body(head, depth, arguments, lambda: f"scf.yield {self.pick()} : index")
        self.use(result)

    def parallel(self, depth):
        i, j, result, kind = self.fresh(), self.fresh(), self.fresh(), self.rng.choice(BINARY[:9:2])
        lower, upper = (f"{self.pick()}, {self.pick()}" for _ in range(2))
        head = f"{result} = scf.parallel ({i}, {j}) = ({lower}) to ({upper})"
        head += f" step ({self.step()}, {self.step()}) init ({self.pick()}) -> index {{"
        combine = f"%r = arith.{kind.replace('subi', 'ori')} %p, %q : index"
        region = f"{{\n^bb0(%p: index, %q: index):\n{combine}\nscf.reduce.return %r : index\n}}"
        self.body(
            head, depth, [(i, "index"), (j, "index")], lambda: f"scf.reduce({i} : index) {region}"
        )
        self.use(result)

    def forall(self, depth):
        lower, upper = self.rng.choice(["0", "1", self.pick()]), self.rng.choice(["6", self.pick()])
        step, counter = self.rng.choice(["1", "4", self.step()]), self.fresh()
        head = f"scf.forall ({counter}) = ({lower}) to ({upper}) step ({step}) {{"
        self.body(head, depth, [(counter, "index")])

    def affine_loop(self, depth):
        counter, step, self.has_dims = self.fresh(), self.rng.choice((1, 1, 2, 4)), True
        if self.rng.random() < 0.5:
            lower = self.rng.choice(["0", "%c", "max affine_map<()[s0] -> (s0, 2)>()[%c]"])
            upper = self.rng.choice(["%a", "min affine_map<()[s0, s1] -> (s0, s1 * 4)>()[%a, %b]"])
            head = f"affine.for {counter} = {lower} to {upper} step {step} {{"
        else:
            head = f"affine.parallel ({counter}) = (0) to (min(symbol(%a), 8)) step ({step}) {{"
        self.body(head, depth, [(counter, "index")])

    def while_loop(self, depth):
        type_, rng = self.some_type(), self.rng
        counter, carried, test, result = (self.fresh() for _ in range(4))
        start, bound, initial = self.pick(type_), self.pick(type_), self.pick()
        step = (
            self.constant(type_, (1, 1, 2, 3, -1, -2)) if rng.random() < 0.8 else self.pick(type_)
        )
        sides = ", ".join(rng.sample([counter, bound], 2))
        flag = rng.choice(["", "", "overflow<nsw>", "overflow<nuw>"])
        head = f"""{result}:2 = scf.while ({counter} = {start}, {carried} = {initial})
            : ({type_}, index) -> (index, {type_}) {{
          {test} = arith.cmpi {rng.choice(PREDICATES)}, {sides} : {type_}
          scf.condition({test}) {carried}, {counter} : index, {type_}
        }} do {{
        ^bb0({carried}: index, {counter}: {type_}):"""

        def end():
            moved = self.emit(
                f"arith.{rng.choice(['addi', 'subi'])} {counter}, {step} {flag} : {type_}"
            )
            return f"scf.yield {moved}, {self.pick()} : {type_}, index"

        self.body(head, depth, [(carried, "index"), (counter, type_)], end)
        self.use(f"{result}#0")
        self.use(f"{result}#1", type_)

    def branch(self, depth):
        self.body(f"scf.if {self.test()} {{", depth)
        if self.rng.random() < 0.5:
            self.body("else {", depth)

    def statements(self, depth):
        plain = [self.arithmetic] * 4 + [self.affine] * 4 + [self.cast, self.select, self.access]
        nested = [self.for_loop] * 3 + [self.branch] * 2 + [self.parallel, self.while_loop]
        plain += [self.digits, self.size]
        nested += [self.forall, self.affine_loop]
        for _ in range(self.rng.randint(1, 4)):
            self.rng.choice(plain)()
        if self.rng.random() < 1 - depth / 3:
            self.rng.choice(nested)(depth)


def random_program(seed):
    generator = _Generator(random.Random(seed))
    generator.statements(0)
    return "\n".join([HEAD, *generator.lines, "return", "}"])


def random_inputs(seed, count):
    rng = random.Random(seed)
    for number in range(count):
        low = 1 if number % 2 else -6
        narrow = [rng.choice([rng.randint(1, 9), rng.randint(-128, 127)]) for _ in range(2)]
        yield (*(rng.randint(low, 13) for _ in range(3)), *narrow)


def edge_inputs(seed, count, bits):
    """Inputs of which some `index` ones are near the ends of this many bits, or half way there."""
    rng, top = random.Random(seed), 2 ** (bits - 1)
    for arguments in random_inputs(seed, count):
        edge = rng.choice([top - 14, 6 - top, top // 2, -top // 2, top // 4])
        ends = [rng.choice([n, n, edge + n, edge + n, -1 - edge - n]) for n in arguments[:3]]
        yield (*ends, *arguments[3:])


def without_map_overflow(program, inputs):
    """Beyond 32 bits, a pass answers only for the inputs on which its maps do not overflow."""
    for arguments in inputs:
        try:
            behaviour(program, arguments, is_original=True)
        except IndexOverflow:
            continue
        except al.Error as error:
            if "the counter would pass" in error.message and "affine." in str(error):
                continue
        yield arguments


def behaviour(module, arguments, is_original, steps=3_000, overflows=True):
    """The results and effects of @f. Where `overflows` is false, index arithmetic may not."""
    function = module.functions()["f"]
    memory = [Buffer("%mem", (64,), initial=lambda at: at[0] * 7 % 11)]
    machine = Machine(module, prepare, steps * (1 if is_original else 20), index_wraps=overflows)
    results = call(machine, function, [*arguments, *memory][: len(function.body.arguments)])
    return results, list(map(repr, machine.effects))


def assert_same_behaviour(original, rewritten, inputs, overflows=True):
    """Returns on how many inputs the original was defined, and had an effect or a result."""
    compared = 0
    for arguments in inputs:
        try:
            wanted = behaviour(original, arguments, is_original=True, overflows=overflows)
        except (al.Undefined, LimitReached):
            continue
        assert behaviour(rewritten, arguments, is_original=False) == wanted, arguments
        compared += any(wanted)
    return compared


def function(body, arguments="%n: index", results=""):
    """A program of one function @f, which may call @use. Without results, a return is added."""
    end = "" if results else "return"
    head = f"func.func @f({arguments}) {results and f'-> ({results}) '}{{"
    return f"func.func private @use(index)\n{head}\n{body}\n{end}\n}}"


def use(name):
    return f"func.call @use({name}) : (index) -> ()"


def constants(*numbers, type_="index"):
    return "\n".join(f"%c{n} = arith.constant {n} : {type_}" for n in numbers)
