"""Generated loop nests with symbolic sizes, what MLIR's loop passes make of them, and damage."""

import random
import re

from support import mlir

SIGNATURE = "%A: memref<?x?xi32>, %B: memref<?x?xi32>, %C: memref<?x?xi32>"
SIGNATURE += ", %n: index, %m: index, %p: index"
NOT_NEGATIVE = "%n >= 0, %m >= 0, %p >= 0"
CELL = "memref<?x?xi32>"


def in_function(name):
    return f"--pass-pipeline=builtin.module(func.func({name}))"


def _subscripts(rng, counters, shifted):
    picked = rng.sample(counters, 2) if len(counters) > 1 else [counters[0], "0"]
    picked = picked if rng.random() < 0.4 else sorted(picked)
    return ", ".join(f"{each} + {rng.randint(0, 2)}" if shifted else each for each in picked)


def _statement(rng, counters, number):
    """A copy, a sum into one cell, or a stencil, which carries dependences."""
    kind = rng.choice(["map", "map", "sum", "stencil", "counter"])
    target, x, y, z = rng.choice(["%B", "%C"]), *(f"%{name}{number}" for name in "xyz")
    cell = _subscripts(rng, counters, kind == "stencil")
    other = {"sum": f"{target}[{cell}]", "stencil": f"{target}[{_subscripts(rng, counters, True)}]"}
    second = f"affine.load {other.get(kind, f'%A[{_subscripts(rng, counters, False)}]')} : {CELL}"
    if kind == "counter":
        second = f"arith.index_cast {rng.choice(counters)} : index to i32"
    return [
        f"{x} = affine.load %A[{_subscripts(rng, counters, rng.random() < 0.3)}] : {CELL}",
        f"{y} = {second}",
        f"{z} = arith.{rng.choice(['addi', 'addi', 'subi', 'muli'])} {x}, {y} : i32",
        f"affine.store {z}, {target}[{cell}] : {CELL}",
    ]


def nest(rng, depth, is_plain=False):
    """A perfect nest of affine loops. A plain one is a box that starts at 0 and steps by 1."""
    counters, lines = ["%i", "%j", "%k"][:depth], []
    for number, (counter, size) in enumerate(zip(counters, ["%n", "%m", "%p"], strict=False)):
        lower, step = (
            (0, 1) if is_plain else (rng.choice((0, 0, 1, 2)), rng.choice((1, 1, 1, 2, 3)))
        )
        if number and not is_plain and rng.random() < 0.15:
            size = f"affine_map<(d0) -> (d0 + 1)>({counters[number - 1]})"
        lines.append(f"affine.for {counter} = {lower} to {size} step {step} {{")
    for number in range(rng.choice((1, 1, 2))):
        lines += _statement(rng, counters, number)
    return "\n".join([f"func.func @f({SIGNATURE}) {{", *lines, "}" * depth, "return", "}"])


def _permutation(rng, depth):
    order = list(range(depth))
    while order == sorted(order):
        rng.shuffle(order)
    return [f"--test-loop-permutation=permutation-map={','.join(map(str, order))}"]


# For each pass: the least depth of a nest that it changes, and its flags.
PASSES = {
    "tiling": (1, lambda rng, _: [f"--affine-loop-tile=tile-size={rng.choice((2, 3, 4, 8, 32))}"]),
    "permuting": (2, _permutation),
    "unrolling": (
        1,
        lambda rng, _: [in_function(f"affine-loop-unroll{{unroll-factor={rng.randint(2, 4)}}}")],
    ),
    "unroll-and-jam": (
        2,
        lambda rng, _: [
            in_function(f"affine-loop-unroll-jam{{unroll-jam-factor={rng.randint(2, 4)}}}")
        ],
    ),
    "normalising": (1, lambda rng, _: ["--affine-loop-normalize"]),
    "peeling": (1, lambda rng, _: ["--lower-affine", "--scf-for-loop-peeling"]),
    "coalescing": (
        2,
        lambda rng, _: (
            ["--lower-affine", "--cse"] * (rng.random() < 0.5) + ["--affine-loop-coalescing"]
        ),
    ),
}


def transformed(seed):
    """The pass's name, a nest, and what the pass made of it; None if it did not change it."""
    rng = random.Random(seed)
    name = list(PASSES)[seed % len(PASSES)]
    least, flags = PASSES[name]
    depth = rng.randint(least, 3)
    before, flags = (
        nest(rng, depth, rng.random() < (0.8 if name == "coalescing" else 0.3)),
        flags(rng, depth),
    )
    done = mlir.attempt(before, *flags)
    if done.returncode or done.stdout == mlir.opt(before, *flags[:-1]):
        return None
    after = done.stdout
    if extra := rng.choice([[], [], ["--canonicalize"], ["--lower-affine"]]):
        after = mlir.opt(after, *extra)
    return name, before, after


def damaged(text, seed):
    """The program with one number that a loop's bound or step rests on changed by one."""
    rng = random.Random(seed)
    in_bounds = "\n".join(re.findall(r"(?:affine|scf)\.for .*", text))
    spots = [
        number
        for line in re.finditer(r".+", text)
        if ".for " in line[0]
        or ("=" in line[0] and re.search(rf"{line[0].split()[0]}\b", in_bounds))
        for number in re.compile(r"(?<![\w#%.-])-?\d+\b").finditer(text, *line.span())
    ]
    if not spots:
        return None
    spot = rng.choice(spots)
    new = int(spot[0]) + rng.choice((1, -1))
    return text[: spot.start()] + str(new or 2 if int(spot[0]) == 1 else new) + text[spot.end() :]
