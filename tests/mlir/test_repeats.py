"""A line that is read from the model of an earlier one gives the op that reading it would."""

import random
import re

import pytest

import affine_lessons as al
from affine_lessons.mlir import repeats
from affine_lessons.mlir.dialects import reader
from fuzz import mutated
from support.programs import random_program

LOOK_ALIKES = """func.func private @"%a"(index)
func.func private @"%b"(index)
func.func @f(%a: index, %b: index, %m: memref<4x4xf32>, %w: i32) {
  %0 = affine.load %m[%a, %b] : memref<4x4xf32>
  %1 = affine.load %m[%a, %a] : memref<4x4xf32>
  %2 = affine.load %m[%b, %a] : memref<4x4xf32>
  %3 = arith.constant 1
  %4 = arith.constant 1
    : i8
  %5 = arith.addi %a, %a : index
  %6 = arith.addi %b, %b : index
    loc("a":1:1)
  %7 = arith.subi %a, %b {t.s = "%a"} : index
  %8 = arith.subi %b, %a {t.s = "%b"} : index
  %u = t.op
  %9 = arith.addi %u, %u : index
  func.call @"%a"(%a) : (index) -> ()
  func.call @"%b"(%b) : (index) -> ()
  %10 = "arith.cmpi"(%a, %b) <{predicate = 2 : i64}> : (index, index) -> i1
  %11 = "arith.cmpi"(%b, %a) <{predicate = 2 : i64}> : (index, index) -> i1
  "scf.if"(%10) ({
    "t.op"() {predicate = 20 : i64} : () -> ()
    "scf.yield"() : () -> ()
  }, {
    "t.op"() {t.s = "}", t.u} : () -> ()
    "scf.yield"() : () -> ()
  }) : (i1) -> ()
  return
}"""


def reading(text):
    try:
        program = al.parse(text)
    except al.Error as error:
        return str(error)
    ops = program.walk() if hasattr(program, "walk") else []
    return str(program), [(str(op.place), [v.type for v in op.operands + op.results]) for op in ops]


@pytest.mark.parametrize("seed", range(8))
def test_models_change_nothing(seed, monkeypatch):
    rng = random.Random(seed)
    # A fault in a repeated dictionary is blamed on its own line.
    blamed = LOOK_ALIKES.replace(
        "return", '"arith.cmpi"(%w, %w) {predicate = 20 : i64} : (i32, i32) -> i1'
    )
    texts = [LOOK_ALIKES, blamed, random_program(seed)]
    for text in texts * 20:
        names = re.findall(r"%\w+", text)
        texts += [
            mutated(rng.randrange(9999)),
            text.replace(f" {rng.choice(names)},", f" {rng.choice(names)},"),
        ]
    quick = list(map(reading, texts))
    assert not isinstance(quick[0], str)
    monkeypatch.setattr(repeats, "LONGEST_LINE", 0)
    monkeypatch.setattr(reader, "_PLAIN_DICTIONARY", re.compile("(?!)"))
    assert quick == list(map(reading, texts))
