"""Generated tiled loops, each with a min that always folds, and its near misses."""

import itertools
import re

import affine_lessons as al

ARGUMENTS = ("n", "lb", "t", "p", "np")


class Writer:
    """Writes a function of `ARGUMENTS` that passes each min to @use."""

    def __init__(self, tile, style, loop):
        """The style is "affine", "arith", or "nsw" for arith ops that are marked so."""
        self.tile, self.style, self.loop_kind = tile, style, loop
        self.lines, self.depth, self.count = [], 0, 0

    def fresh(self):
        self.count += 1
        return f"v{self.count}"

    def on(self, *texts):
        """An affine_map of these results, applied to the names in them."""
        texts = [text.replace("T", f"({self.tile})") for text in texts]
        words = re.findall(r"[a-z]\w*", " ".join(texts))
        names = [word for word in dict.fromkeys(words) if not word.endswith(("div", "mod"))]
        dims = [name for name in names if name in ("i", "j", "m")]
        symbols = [name for name in names if name not in dims]
        given = ["".join(f"%{name}, " for name in group)[:-2] for group in (dims, symbols)]
        head = f"({', '.join(dims)})[{', '.join(symbols)}]"
        return f"affine_map<{head} -> ({', '.join(texts)})>({given[0]})[{given[1]}]"

    def let(self, text):
        """The name of a value that holds this expression."""
        if self.style != "affine":
            return self.with_arith(al.parse(text.replace("T", f"({self.tile})")))
        self.lines.append(f"%{(name := self.fresh())} = affine.apply {self.on(text)}")
        return name

    def with_arith(self, expr):
        if isinstance(expr, al.Sym):
            return expr.name
        if isinstance(expr, al.Const):
            self.lines.append(f"%{(name := self.fresh())} = arith.constant {expr.value} : index")
            return name
        ops = {"+": "addi", "-": "subi", "*": "muli", "floordiv": "divsi", "mod": "remsi"}
        a, b, op = *map(self.with_arith, expr.children), ops.get(expr.word, "ceildivsi")
        mark = "overflow<nsw> " * (self.style == "nsw" and expr.word in "+-*")
        self.lines.append(f"%{(name := self.fresh())} = arith.{op} %{a}, %{b} {mark}: index")
        return name

    def loop(self, counter, lower, upper, step):
        self.depth += 1
        stride = al.simplify(al.parse(step.replace("T", f"({self.tile})"))).program
        if self.loop_kind == "affine.for" and isinstance(stride, al.Const) and self.depth == 1:
            bounds = f"{self.on(lower)} to {self.on(upper)}"
            self.lines.append(f"affine.for %{counter} = {bounds} step {stride} {{")
            return
        a, b, c = map(self.let, (lower, upper, step))
        if self.loop_kind == "scf.parallel":
            self.lines.append(f"scf.parallel (%{counter}) = (%{a}) to (%{b}) step (%{c}) {{")
        else:
            self.lines.append(f"scf.for %{counter} = %{a} to %{b} step %{c} {{")

    def guard(self, predicate, a, b):
        self.depth += 1
        a, b, test = self.let(a), self.let(b), self.fresh()
        self.lines += [
            f"%{test} = arith.cmpi {predicate}, %{a}, %{b} : index",
            f"scf.if %{test} {{",
        ]

    def finish(self, *results, kind="min"):
        if kind == "max":
            results = [f"-({result})" for result in results]
        self.lines += [f"%size = affine.{kind} {self.on(*results)}"]
        self.lines += ["func.call @use(%size) : (index) -> ()", "}" * self.depth, "return", "}"]
        head = f"func.func @f({', '.join(f'%{name}: index' for name in ARGUMENTS)}) {{"
        return "\n".join(["func.func private @use(index)", head, *self.lines])


def simple(lower, upper, step="T", extent=None):
    def write(w, miss):
        w.loop("i", lower, upper, step)
        return "T", f"{extent or upper} - i - {miss}"

    return write


def remainder_loop(w, miss):
    w.loop("i", "n - (n - lb) mod T", "n", "T")
    return "T", f"n - i + {2 * miss}"


def tiles_of_tiles(extent):
    def write(w, miss):
        w.loop("i", "0", extent, "T * 3")
        w.lines.append(f"%m = affine.min {w.on('T * 3', f'{extent} - i')}")
        w.loop("j", "0", "m", "T")
        return "T", f"m - j - {miss}"

    return write


def absolute_inner_tiles(w, miss):
    w.loop("i", "lb", "lb + n * T", "T * 2")
    w.lines.append(f"%m = affine.min {w.on('i + T * 2', 'lb + n * T')}")
    w.loop("j", "i", "m", "T")
    return "T", f"m - j - {miss}"


def guarded(predicate, a, b):
    def write(w, miss):
        w.loop("i", "0", "n", "T")
        w.guard(predicate, a, b)
        return "T", f"n - i - {miss}"

    return write


KINDS = {
    "whole tiles": simple("0", "42 * T"),
    "tile squared": simple("0", "T * T"),
    "n tiles": simple("0", "n * T"),
    "n tiles from lb": simple("lb", "lb + n * T"),
    "one tile": simple("lb", "lb + T"),
    "padded": simple("0", "(n ceildiv T) * T"),
    "padded by floordiv": simple("0", "((n + T - 1) floordiv T) * T"),
    "peeled by mod": simple("lb", "n - (n - lb) mod T", extent="n"),
    "peeled by floordiv": simple("lb", "lb + ((n - lb) floordiv T) * T", extent="n"),
    "peeled by bound": simple("lb", "n - T + 1", extent="n"),
    "remainder": remainder_loop,
    "cyclic": simple("p * T", "n * T", "np * T"),
    "cyclic, padded": simple("p * T", "(n ceildiv T) * T", "2 * T"),
    "tiles of tiles": tiles_of_tiles("n * T"),
    "tiles of padded tiles": tiles_of_tiles("(n ceildiv T) * T"),
    "tiles from the outer counter": absolute_inner_tiles,
    "guarded by room": guarded("sle", "i + T", "n"),
    "guarded by divisibility": guarded("eq", "n mod T", "0"),
}
TILES = ("4", "7", "t", "t + 1")
LOOPS = ("scf.for", "scf.parallel", "affine.for")


def tiling(kind, tile, style="affine", loop="scf.for", miss=0, extreme="min"):
    writer = Writer(tile, style, loop)
    return writer.finish(*KINDS[kind](writer, miss), kind=extreme)


def every_tiling(miss=0, arith="nsw"):
    """Each kind with each tile, its bounds written with affine and with arith ops."""
    choices = itertools.product(KINDS, TILES, ("affine", arith))
    for number, (kind, tile, style) in enumerate(choices):
        loop, extreme = LOOPS[number % 3], "max" if number % 5 == 4 else "min"
        yield f"{kind}, {tile}, {style}, {loop}", tiling(kind, tile, style, loop, miss, extreme)
