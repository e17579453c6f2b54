"""Fuzzers for the parser and the passes. The tests run a few seeds; this file runs many.

python tests/fuzz.py passes 0 5000
python tests/fuzz.py parser 0 50000
"""

import random
import re
import sys

import affine_lessons as al
from affine_lessons.ir.ops import Module
from support import mlir
from support.programs import PASSES, assert_same_behaviour, random_inputs, random_program

UNKNOWN_OPS = """#map = affine_map<(d0)[s0] -> (d0 floordiv s0, 4)>
#set = affine_set<(d0) : (d0 - 1 >= 0)>
!t = tensor<?xf32>
module @m attributes {tag = "a"} {
  func.func @g(%t: !t {x.y}, %n: index, %m: memref<4x?xf32>) -> !t {
    %c = "arith.constant"() <{value = 2 : index}> : () -> index
    %f = arith.constant 1.5 : f32 loc("a.c":1:2)
    affine.parallel (%i) = (max(0, symbol(%n))) to (9) step (2) {
      affine.if #set(%i) { affine.store %f, %m[%i mod 4, symbol(%n)] : memref<4x?xf32> }
    }
    "affine.for"(%n) <{lowerBoundMap = affine_map<() -> (0)>, step = 1 : index,
        upperBoundMap = affine_map<()[s0] -> (s0)>}> ({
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
    once = al.simplify(original).program
    assert al.simplify(al.parse(str(once))).program == once
    return made, compared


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


def main(target, first, last):
    programs, count = [], 0
    for seed in range(first, last):
        try:
            if target == "parser":
                count += survives(mutated(seed))
                continue
            made, compared = through_the_passes(seed)
            programs, count = programs + made, count + compared
            if len(programs) > 500 or seed == last - 1:
                batch, programs = programs, []
                mlir.opt_each(batch)
        except Exception as error:
            print(f"seed {seed}: {type(error).__name__}: {str(error)[:400]}")
    print(f"{last - first} seeds; {count} {'accepted' if target == 'parser' else 'runs compared'}")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
