"""Judges the judge. The truth comes from compiling both programs with MLIR and running them."""

import itertools
import random
import re
import subprocess
from typing import NamedTuple

import affine_lessons as al
from affine_lessons.judge.proving import prove
from affine_lessons.judge.proving.obligations import NoProof, Prover
from affine_lessons.judge.versions import Version
from fuzz import native_hash
from support import mlir, nests
from support.programs import PASSES, random_inputs, random_program
from support.tools import need

SIZES = [*itertools.product((-3, -1, 0, 1, 2, 5, 9), repeat=3)]
SIZES += [sizes for large in (17, 33, 35, 66) for sizes in itertools.permutations((large, 7, 4))]
SIDE = 80
ENDLESS = 10  # Seconds. A slip may keep a loop from ever ending.
# The three memrefs lie in one buffer with room around each, so that a stray store is seen too.
HASH = f"""
func.func @hash_NAME(%n: index, %m: index, %p: index) -> i64 {{
  %bytes = memref.alloc() : memref<{SIDE * SIDE * 16}xi8>
  %c0 = arith.constant 0 : index
  %side = arith.constant {SIDE} : index
  %all = memref.view %bytes[%c0][] : memref<{SIDE * SIDE * 16}xi8> to memref<{SIDE * SIDE * 4}xi32>
  affine.for %at = 0 to {SIDE * SIDE * 4} {{
    %x = affine.apply affine_map<(d0) -> (d0 * 7919 mod 10007 * 2 - 10007)>(%at)
    %v = arith.index_cast %x : index to i32
    affine.store %v, %all[%at] : memref<{SIDE * SIDE * 4}xi32>
  }}
  VIEWS
  func.call @NAME(%A, %B, %C, %n, %m, %p) : ({", ".join([nests.CELL] * 3 + ["index"] * 3)}) -> ()
  %zero = arith.constant 0 : i64
  %prime = arith.constant 1000003 : i64
  %hash = affine.for %at = 0 to {SIDE * SIDE * 4} iter_args(%h = %zero) -> i64 {{
    %v = affine.load %all[%at] : memref<{SIDE * SIDE * 4}xi32>
    %w = arith.extsi %v : i32 to i64
    %g = arith.muli %h, %prime : i64
    %s = arith.addi %g, %w : i64
    affine.yield %s : i64
  }}
  memref.dealloc %bytes : memref<{SIDE * SIDE * 16}xi8>
  return %hash : i64
}}""".replace(
    "VIEWS",
    "\n".join(
        f"%o{name} = arith.constant {SIDE * SIDE * (1 + 5 * k)} : index\n%{name} = memref.view "
        f"%bytes[%o{name}][%side, %side] : memref<{SIDE * SIDE * 16}xi8> to {nests.CELL}"
        for k, name in enumerate("ABC")
    ),
)
MAIN = """
memref.global constant @sizes : memref<COUNTx3xindex> = dense<SIZES>
func.func @main() -> i64 {
  %sizes = memref.get_global @sizes : memref<COUNTx3xindex>
  %zero = arith.constant 0 : i64
  %bits = affine.for %k = 0 to COUNT iter_args(%so_far = %zero) -> i64 {
    %n = affine.load %sizes[%k, 0] : memref<COUNTx3xindex>
    %m = affine.load %sizes[%k, 1] : memref<COUNTx3xindex>
    %p = affine.load %sizes[%k, 2] : memref<COUNTx3xindex>
    %old = func.call @hash_old(%n, %m, %p) : (index, index, index) -> i64
    %new = func.call @hash_new(%n, %m, %p) : (index, index, index) -> i64
    %apart = arith.xori %old, %new : i64
    %all = arith.ori %so_far, %apart : i64
    affine.yield %all : i64
  }
  return %bits : i64
}"""


class Outcome(NamedTuple):
    kind: str
    differs: bool  # Native runs tell the two apart.
    status: str
    is_false: bool


def differ_natively(before, after, sizes):
    """Do two nests leave different memory, or does the second crash, at any of these sizes?"""
    functions = [
        mlir.opt(text.replace("@f(", f"@{name}("), "--mlir-print-local-scope").strip()[8:-1]
        + HASH.replace("NAME", name)
        for name, text in (("old", before), ("new", after))
    ]
    main = MAIN.replace("COUNT", str(len(sizes))).replace("SIZES", str(list(map(list, sizes))))
    lowered = mlir.opt("".join(functions) + main, "--affine-expand-index-ops", *mlir.LOWERING)
    command = [need("mlir-runner-22"), "-e", "main", "--entry-point-result=i64"]
    done = subprocess.run(command, input=lowered, capture_output=True, text=True, timeout=300)
    assert done.returncode <= 0, done.stderr[:2000]
    return done.returncode < 0 or int(done.stdout) != 0


def on_a_nest(seed, is_damaged):
    """What MLIR's pass made of a nest, perhaps with a bound damaged. None if there is no such."""
    if not (made := nests.transformed(seed)):
        return None
    kind, before, after = made
    after = nests.damaged(after, seed) if is_damaged else after
    if after is None or mlir.attempt(after, "--lower-affine").stderr:
        return None
    least = (None, 0, 2)[seed % 3]
    assume = None if least is None else f"%n >= {least}, %m >= {least}, %p >= {least}"
    verdict = al.check(before, after, assume=[assume, "no-alias", "no-overflow"])
    sizes = [each for each in SIZES if least is None or min(each) >= least]
    if example := verdict.counterexample:
        found = [example.inputs[name] for name in ("%n", "%m", "%p")]
        sizes += [found] * (max(found) < SIDE - 4)
    differs = differ_natively(before, after, sizes)
    # A load out of bounds is undefined, and yet may leave no trace.
    is_traceless = bool(example) and "undefined" in str(example.rewritten)
    return Outcome(kind, differs, verdict.status, differs == bool(verdict) and not is_traceless)


SLIPS = [
    ("addi subi muli", r"(?<=arith\.)(addi|subi|muli)\b"),
    (
        "minsi maxsi minui divsi divui remsi floordivsi",
        r"(?<=arith\.)(m..[su]i|\w*div[su]i|rem[su]i)",
    ),
    ("slt sle sgt ult ne", r"\b[su][lg][te]\b"),
    ("floordiv ceildiv mod", r"\b(floordiv|ceildiv|mod)\b"),
    ("affine.min affine.max", r"affine\.(min|max)"),
    ("0 1 2 3 -1", r"(?<= )-?\d+\b"),
    ("%a %b %c", r"%[abc]\b(?!:)"),
]


def on_a_program(seed):
    """A generated program, against what a pass makes of it with one slip. None if that is invalid.

    The prover is asked by itself too, since the tests that come first could hide a false proof.
    """
    rng, before = random.Random(seed), al.parse(random_program(seed))
    text = str(rng.choice(PASSES)(before).program)
    spots = [(words, spot) for words, pattern in SLIPS for spot in re.finditer(pattern, text)]
    words, spot = rng.choice(spots or [("", re.match("", text))])
    try:
        after = al.parse(
            text[: spot.start()] + rng.choice(words.split() or [""]) + text[spot.end() :]
        )
        verdict = al.check(before, after)
    except al.Error:
        return None
    is_false = not verdict and is_proved(before, after)
    if "non-positive" in mlir.attempt(str(after), "--lower-affine").stderr:
        return Outcome("slip", not verdict, verdict.status, is_false)
    example, inputs = verdict.counterexample, list(random_inputs(seed, 12))
    # The native run hashes calls in order, on one memory, so it cannot confirm every refutation.
    is_visible = example and not re.search("load|parallel|forall", str(before))
    is_visible = is_visible and "call" in str(example) and "poison" not in str(example)
    if example and not is_visible:
        return Outcome("slip", True, verdict.status, is_false)
    try:
        inputs = [list(example.inputs.values())] if example else inputs
        expected, found = native_hash(before, after, inputs, timeout=ENDLESS if example else 300)
    except subprocess.TimeoutExpired:
        expected, found = "an end", "no end"
    if example and not expected:  # The original was too long to run, so nothing was compared.
        return Outcome("slip", True, verdict.status, is_false)
    is_ordered = not re.search("parallel|forall", str(before))
    is_false |= (expected != found) == bool(verdict) and is_ordered
    return Outcome("slip", expected != found, verdict.status, is_false)


def is_proved(before, after):
    try:
        prove(Prover(), *(Version(m, m.functions()["f"], m is before) for m in (before, after)))
    except NoProof:
        return False
    return True
