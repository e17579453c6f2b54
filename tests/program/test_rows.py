"""Each reading of the rows against the others, and the integer reading against real MLIR."""

import itertools
import math
import random
import struct

import pytest

import affine_lessons as al
from affine_lessons.judge.proving.obligations import Prover
from affine_lessons.mlir.dialects import arith, index
from affine_lessons.program.floats import rounded
from affine_lessons.program.rows import row_of, values_of
from affine_lessons.smt import encoding as smt
from affine_lessons.smt.numbers import INTEGERS
from affine_lessons.smt.terms import F, substitute, variable
from fuzz import native_hash
from support.programs import function, use

FLAGGED = ["addi nsw", "addi nuw", "subi nuw", "muli nsw", "muli nuw", "shli nsw", "shli nuw"]
OPS = [f"{name} %a, %b : i8" for name in arith.INTEGER_BINARY]
OPS += ["arith.{} %a, %b overflow<{}> : i8".format(*each.split()) for each in FLAGGED]
OPS += [f"arith.{name} %a, %b exact : i8" for name in ("divsi", "divui", "shrsi", "shrui")]
OPS += [f"arith.cmpi {each}, %a, %b : i8" for each in arith.PREDICATES["arith.cmpi"].split()]
OPS += [f"arith.trunci %a {flag} : i8 to i4" for flag in ("", "overflow<nsw>", "overflow<nuw>")]
OPS += ["arith.extsi %a : i8 to i16", "arith.extui %a : i8 to i16"]
EDGES = (-128, -127, -7, -1, 0, 1, 2, 7, 8, 64, 127)


def meaning(op, n, operands):
    row = row_of(op)
    bits = int(op.result.type[1:])
    tests = [test(n, *operands) if test else False for test in (row.undefined, row.poison)]
    return [*tests, n.wrap(values_of(row, n, operands)[0], bits)]


@pytest.mark.parametrize("text", OPS)
def test_formulas_and_z3_read_a_row_as_integers_do(text):
    op = al.parse(function(f"%r = {text}", "%a: i8, %b: i8")).functions()["f"].body.ops[0]
    names = [variable(value.name, 8) for value in op.operands]
    formulas, agreements = meaning(op, F, names), []
    for point in itertools.product(EDGES, repeat=len(names)):
        undefined, poison, value = meaning(op, INTEGERS, point)
        found = [substitute(each, dict(zip(names, point, strict=True))) for each in formulas]
        assert found[0] == undefined and (undefined or found[1] == poison), point
        if not (undefined or poison):
            assert found[2] == value, point
            here = F.all(*map(F.equal, names, point))
            agreements.append(F.implies(here, F.equal(formulas[2], value)))
    against, prover = [F.no(F.all(*agreements[::3]))], Prover()
    assert prover._solve(smt.Vectors(against), 10**8)[0] == "unsat"
    if not any(word in text for word in ("andi", "ori", ".sh")):  # Integers leave those open.
        assert (
            prover._solve(smt.Integers(smt.bounded(against), is_linear=False), 10**8)[0] == "unsat"
        )


def test_the_formulas_shortcuts_keep_every_value():
    rng, names = random.Random(0), [variable(name, 8) for name in "abc"]

    def tree(depth):
        if depth == 0:
            return rng.choice([0, 1, 2, -4, 7, 255, 256, "a", "b", "c", "a", "b"])
        return rng.choice(range(9)), rng.choice((1, 4, 8)), tree(depth - 1), tree(depth - 1)

    def read(n, node, values):
        if not isinstance(node, tuple):
            return values.get(node, node)
        kind, bits, a, b = *node[:2], *(read(n, part, values) for part in node[2:])
        positive, low = n.most(b, -b) + 1, (n.wrap(a, bits), n.wrap(b, bits), bits)
        choices = [a + b, a - b, a * b, n.floor(a, positive), n.mod(a * b, positive), low[0]]
        choices += [n.least(a, b), n.bitwise("and", *low), n.bitwise("xor", *low)]
        return choices[kind]

    for node in (tree(rng.randint(1, 3)) for _ in range(300)):
        term = read(F, node, dict(zip("abc", names, strict=True)))
        for point in ([rng.choice(EDGES) for _ in names] for _ in range(4)):
            wanted = read(INTEGERS, node, dict(zip("abc", point, strict=True)))
            assert substitute(term, dict(zip(names, point, strict=True))) == wanted


def test_index_ops_compute_what_llvm_does():
    lines = []
    for n, (a, b) in enumerate(itertools.product((-(2**63) + 1, -7, 0, 13, 2**62), (1, 5, 63))):
        lines += [f"%a{n} = index.constant {a}", f"%b{n} = index.constant {b}"]
        for k, name in enumerate(set(index.BINARY) - {"index.mul", "index.shl", "index.sub"}):
            lines += [f"%r{n}_{k} = {name} %a{n}, %b{n}", use(f"%r{n}_{k}")]
        lines.append(
            f"%d{n}:3 = affine.delinearize_index %a{n} into (%b{n}, 4) : index, index, index"
        )
        lines.append(
            f"%l{n} = affine.linearize_index [%b{n}, %d{n}#2, %b{n}] by (3, %b{n}) : index"
        )
        lines += map(use, [f"%d{n}#0", f"%d{n}#1", f"%d{n}#2", f"%l{n}"])
    program = al.parse(function("\n".join(lines), ""))
    ours, theirs = native_hash(program, program, [()])
    assert ours == theirs != 0


@pytest.mark.parametrize(("type_", "code"), [("f16", "e"), ("f32", "f")])
def test_floats_round_as_the_hardware_does(type_, code):
    rng = random.Random(0)
    for number in (rng.uniform(-1, 1) * 2.0 ** rng.randint(-160, 130) for _ in range(3000)):
        try:
            (wanted,) = struct.unpack(code, struct.pack(code, number))
        except OverflowError:
            wanted = math.copysign(math.inf, number)
        assert repr(rounded(number, type_)) == repr(wanted)


@pytest.mark.parametrize(
    ("op", "signature", "arguments", "wanted"),
    [
        ("math.powf %a, %b : f32", "%a: f32, %b: f32", (0, -1), math.inf),
        ("math.powf %a, %b : f32", "%a: f32, %b: f32", (-10, 1001), -math.inf),
        ("arith.sitofp %a : i64 to f32", "%a: i64", (2**60 + 2**36 + 1,), 2.0**60 + 2.0**37),
        ("arith.truncf %a upward : f64 to f32", "%a: f64", (1 + 2**-30,), 1 + 2**-23),
        ("arith.truncf %a toward_zero : f64 to f32", "%a: f64", (-1e300,), 2.0**104 - 2.0**128),
        ("arith.constant 0xFF800000 : f32", "", (), -math.inf),
    ],
)
def test_floats_at_the_edges(op, signature, arguments, wanted):
    program = al.parse(function(f"%r = {op}\nreturn %r : f32", signature, "f32"))
    assert al.run(program, "f", *arguments).results == (wanted,)


@pytest.mark.parametrize("layout", ["affine_map<(d0, d1) -> (d1)>", "strided<[0, 1]>"])
def test_a_layout_is_obeyed(layout):
    type_ = f"memref<2x2xindex, {layout}>"
    body = f"""affine.store %n, %m[0, 1] : {type_}
    %r = affine.load %m[1, 1] : {type_}
    return %r : index"""
    program = al.parse(function(body, f"%n: index, %m: {type_}", "index"))
    assert al.run(program, "f", 9, [[1, 2], [1, 2]]).results == (9,)
    with pytest.raises(al.Error, match="by its layout"):
        al.run(program, "f", 9, [[1, 2], [3, 4]])


def test_copying_and_freeing():
    start = (
        "%t = memref.alloc() : memref<2xi8>\nmemref.copy %m, %t : memref<2xi8> to memref<2xi8>\n"
    )
    load, free = "%r = affine.load %t[1] : memref<2xi8>\n", "memref.dealloc %t : memref<2xi8>\n"
    good, bad = (
        al.parse(function(start + middle + "return %r : i8", "%m: memref<2xi8>", "i8"))
        for middle in (load + free, free + load)
    )
    assert al.run(good, "f", [3, 4]).results == (4,)
    assert "used after it is freed" in str(al.check(good, bad))
