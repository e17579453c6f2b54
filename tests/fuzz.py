"""Fuzzers for the parser and the passes. The tests run a few seeds; this file runs many.

python tests/fuzz.py expressions 0 50000
python tests/fuzz.py passes 0 5000
python tests/fuzz.py facts 0 2000
python tests/fuzz.py native 0 500
python tests/fuzz.py parser 0 50000
"""

import random
import re
import sys

import affine_lessons as al
from affine_lessons.mlir import types
from affine_lessons.mlir.ops import Module
from support import mlir
from support.expressions import as_map, assert_refines, tangled
from support.facts import holds_on_every_run
from support.programs import (
    PASSES,
    assert_same_behaviour,
    behaviour,
    edge_inputs,
    random_inputs,
    random_program,
    without_map_overflow,
)

UNKNOWN_OPS = """#map = affine_map<(d0)[s0] -> (d0 floordiv s0, 4)>
#set = affine_set<(d0) : (d0 - 1 >= 0)>
!t = tensor<?xf32>
module @m attributes {my.tag = "a"} {
  func.func @g(%t: !t {x.y}, %n: index, %m: memref<4x?xf32>) -> !t {
    %c = "arith.constant"() <{value = 2 : index}> : () -> index
    %f = arith.constant 1.5 : f32 loc("a.c":1:2)
    affine.parallel (%i) = (max(0, symbol(%n))) to (9) step (2) {
      affine.if #set(%i) { affine.store %f, %m[%i mod 4, symbol(%n)] : memref<4x?xf32> }
    }
    "affine.for"(%n) <{lowerBoundMap = affine_map<() -> (0)>, step = 1 : index,
        operandSegmentSizes = array<i32: 0, 1, 0>, upperBoundMap = affine_map<()[s0] -> (s0)>}> ({
    ^bb0(%k: index):
      %b = memref.alloc(%k) : memref<?xi8>
      "affine.yield"() : () -> ()
    }) : (index) -> ()
    %r = scf.forall (%j) in (%n) shared_outs(%o = %t) -> (!t) {
      %s = affine.min #map(%j)[%c]
      %e = tensor.extract_slice %o[%j] [%s] [1] : !t to !t
      scf.forall.in_parallel { tensor.parallel_insert_slice %e into %o[%j] [%s] [1] : !t into !t }
    }
    cf.br ^next(%r : !t)
  ^next(%u: !t):
    return %u : !t
  }
}"""
HASHING_USE = """memref.global "private" @hash : memref<i64> = dense<0>
func.func @use(%x: index) {
  %cell = memref.get_global @hash : memref<i64>
  %old = affine.load %cell[] : memref<i64>
  %prime = arith.constant 31 : i64
  %scaled = arith.muli %old, %prime : i64
  %wide = arith.index_cast %x : index to i64
  %new = arith.addi %scaled, %wide : i64
  affine.store %new, %cell[] : memref<i64>
  return
}"""
FILL = """%mem = memref.alloca() : memref<64xindex>
affine.for %at = 0 to 64 {
  %initial = affine.apply affine_map<(d0) -> (d0 * 7 mod 11)>(%at)
  affine.store %initial, %mem[%at] : memref<64xindex>
}"""
MAIN = """
func.func @main() -> i64 {
  CALLS
  %cell = memref.get_global @hash : memref<i64>
  %hash = affine.load %cell[] : memref<i64>
  return %hash : i64
}"""
ASSUMPTIONS = [None] * 6 + [
    "0 <= d0 < 4",
    "0 <= d1 < s0",
    "s0 > 0 and s1 > 0",
    "s0 > 0 and d0 mod s0 == 0",
    "d0 mod 4 == 1 and 0 <= d1 < 3",
    "s0 == 2 * s1",
    "s0 == 2 and 3 <= d1 <= 3",
]
NOISE = [
    *'(){}[]<>%#@^!:,=-+*/"?0\n',
    "->",
    "//",
    "index",
    "i1",
    "f32",
    "mod",
    "9" * 30,
    "\u00a0",
    "loc",
]


def through_the_passes(seed):
    """Each pass alone and all in a random order must keep the behaviour. Returns what they made."""
    original = al.parse(random_program(seed))
    made = [each(original).program for each in PASSES]
    program = original
    for each in random.Random(seed).choices(PASSES, k=5):
        program = each(program).program
    made = list(dict.fromkeys(al.parse(str(each)) for each in [*made, program]))
    compared = sum(assert_same_behaviour(original, each, random_inputs(seed, 12)) for each in made)
    # Where a `linearize_index` overflows it is poison to the passes, while a run lets it wrap.
    for each in [] if original.walk("affine.linearize_index") else made:
        assert_same_behaviour(original, each, edge_inputs(seed, 4, 32))
        assert_same_behaviour(original, each, without_map_overflow(each, edge_inputs(seed, 8, 64)))
    once = al.simplify(original).program
    assert al.simplify(al.parse(str(once))).program == once
    assert _cost(once) <= _cost(original)
    return made, compared


def _cost(module):
    maps = [each for op in module.walk() for each in op.attributes.get("maps", ())]
    return sum(result.cost for each in maps for result in each.results)


def native_hash(original, rewritten, inputs, timeout=300):
    """A hash of all that @use is given: by the original in our interpreter, and by the rewritten
    program compiled by real MLIR. Inputs on which the original is undefined are left out."""
    expected, calls = 0, []
    parameters = original.functions()["f"].body.arguments
    for arguments in inputs:
        try:
            effects = behaviour(original, arguments, is_original=True)[1]
        except al.Error:
            continue
        for used in re.findall(r"call @use\((-?\d+)\)", " ".join(effects)):
            expected = types.wrap(expected * 31 + int(used), 64)
        given = zip(parameters, arguments, strict=False)
        numbers = "\n".join(f"{value} = arith.constant {n} : {value.type}" for value, n in given)
        names, kinds = (
            ", ".join(map(str, side)) for side in (parameters, [v.type for v in parameters])
        )
        call = f"func.call @f({names}) : ({kinds}) -> ()"
        calls += ["affine.for %once = 0 to 1 {", numbers, FILL, call, "}"]
    text = str(rewritten).replace("func.func private @use(index)", HASHING_USE)
    return expected, mlir.run_natively(text + MAIN.replace("CALLS", "\n".join(calls)), timeout)


def runs_natively(seed):
    """After all passes, real MLIR must compute what the interpreter did before them."""
    program = original = al.parse(random_program(seed))
    for each in (al.uplift_while, al.raise_affine, al.fold_min, al.simplify):
        program = each(program).program
    if "non-positive" in mlir.attempt(str(program), "--lower-affine").stderr:
        return False  # MLIR refuses such a constant divisor even in code that never runs.
    inputs = [*random_inputs(seed, 12), *edge_inputs(seed, 6, 32)]
    expected, found = native_hash(original, program, inputs)
    assert expected == found
    return expected != 0


def simplifies_rightly(seed):
    """A tangled expression keeps its value, with an assumption or without."""
    rng = random.Random(seed)
    expr = tangled(rng, rng.randint(2, 5))
    assume = rng.choice(ASSUMPTIONS)
    result = al.simplify(as_map([expr]), assume=assume).program
    (simpler,) = al.parse(str(result)).results
    assert simpler.cost <= expr.cost
    assert al.simplify(result, assume=assume).program == result
    python = compile((assume or "True").replace(" mod ", " % "), "", "eval")
    defaults = {"d0": 0, "d1": 0, "s0": 2, "s1": 1}
    return assert_refines(expr, simpler, lambda point: eval(python, defaults | point), 150) > 0


def mutated(seed):
    rng = random.Random(seed)
    tokens = re.findall(r"\s+|[%#\w.]+|.", UNKNOWN_OPS if seed % 2 else random_program(seed % 50))
    for _ in range(rng.choice((1, 1, 2, 4))):
        at, other = rng.randrange(len(tokens)), rng.choice(tokens)
        same_kind = rng.choice([token for token in tokens if token[0] == tokens[at][0]])
        changes = [[], [other], [same_kind], [same_kind], [rng.choice(NOISE)], [tokens[at], other]]
        tokens[at : at + rng.choice((1, 1, 1, 1, 9))] = rng.choice(changes)
    return "".join(tokens)


def survives(text):
    """A text is refused with a message, or else prints stably and goes through every pass."""
    try:
        program = al.parse(text)
    except al.Error as error:
        assert error.place, text
        return False
    assert str(al.parse(str(program))) == str(program), text
    for each in PASSES if isinstance(program, Module) else ():
        program = al.parse(str(each(program).program))
    return True


def verified_by_mlir(seed):
    made, compared = through_the_passes(seed)
    mlir.opt_each(made)
    return compared


FUZZERS = {
    "expressions": simplifies_rightly,
    "passes": verified_by_mlir,
    "facts": holds_on_every_run,
    "native": runs_natively,
    "parser": lambda seed: survives(mutated(seed)),
}


def main(target, first, last):
    count, failures = 0, 0
    for seed in range(first, last):
        try:
            count += FUZZERS[target](seed)
        except Exception as error:
            failures += 1
            print(f"seed {seed}: {type(error).__name__}: {str(error)[:400]}", flush=True)
    print(f"{target}: {last - first} seeds, {count} compared or accepted, {failures} failed")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
