"""The passes see through (de)linearize, the index dialect, forall, GPU ids and sizes."""

import itertools

import pytest

import affine_lessons as al
from support import mlir
from support.programs import assert_same_behaviour, constants, function, use

ARGUMENTS = "%x: index, %y: index, %p: index, %q: index"
INPUTS = list(itertools.product((-7, 0, 2, 29), (-1, 0, 2, 9), (1, 3), (2, 5)))
MIN = "%m = affine.min affine_map<()[s0, s1] -> (s0, s1)>()"


def returned(lines, *results):
    kinds = ", ".join(["index"] * len(results))
    return al.parse(function(f"{lines}\nreturn {', '.join(results)} : {kinds}", ARGUMENTS, kinds))


def ops_of(program):
    return [op.name for op in program.functions()["f"].body.ops[:-1]]


@pytest.mark.parametrize("basis", ["5, 3", "7, 5, 3", "%p, %q", "%q, 4, %p", "%c4, %c4"])
def test_linearizing_the_digits_gives_the_number_back(basis):
    lines = f"""{constants(4)}
    %d:3 = affine.delinearize_index %x into ({basis}) : index, index, index
    %r = affine.linearize_index [%d#0, %d#1, %d#2] by ({basis}) : index"""
    program = returned(lines, "%r")
    simpler = al.simplify(program).program
    assert ops_of(simpler) == [] and assert_same_behaviour(program, simpler, INPUTS)


@pytest.mark.parametrize("basis", ["8", "4, 8", "%q", "%p, %q"])
@pytest.mark.parametrize(
    ("flag", "assume", "folds"),
    [("disjoint", None, True), ("", "0 <= %y < 2", True), ("", None, False)],
)
def test_the_digits_come_back_only_if_each_is_below_its_size(basis, flag, assume, folds):
    lines = f"""%n = affine.linearize_index {flag} [%x, %y] by ({basis}) : index
    %d:2 = affine.delinearize_index %n into ({basis}) : index, index"""
    program = returned(lines, "%d#0", "%d#1")
    simpler = al.simplify(program, assume=assume and f"{assume}, %q >= 2").program
    assert (ops_of(simpler) == []) == folds
    assert assert_same_behaviour(program, simpler, [p for p in INPUTS if not assume or p[1] == 0])


def test_another_basis_is_no_round_trip():
    lines = """%d:2 = affine.delinearize_index %x into (4, 8) : index, index
    %r = affine.linearize_index [%d#0, %d#1] by (8, 4) : index"""
    assert not al.simplify(returned(lines, "%r")).steps


def test_one_digit_may_fold_alone():
    lines = """%n = affine.apply affine_map<()[s0] -> (s0 * 8)>()[%x]
    %d:3 = affine.delinearize_index %n into (3, 4) : index, index, index"""
    program = returned(lines, "%d#0", "%d#1", "%d#2")
    simpler = al.simplify(program).program
    assert "arith.constant" in ops_of(simpler) and assert_same_behaviour(program, simpler, INPUTS)
    assert not al.simplify(simpler).steps


KNOWN_BLOCK = "attributes {gpu.known_block_size = array<i32: 32, 4, 1>}"
TENSOR = "tensor<?x8xf32>"
# Each ends in a min of %a and %b, where %a never exceeds %b.
BELOW = {
    "a digit": "%d:2 = affine.delinearize_index %x into (%p) : index, index\n"
    "%a = index.add %d#1, %c1\n%b = index.mul %p, %c1",
    "a middle digit": "%d:3 = affine.delinearize_index %x into (%p, %q) : index, index, index\n"
    "%a = index.add %d#1, %c1\n%b = index.mul %p, %c1",
    "the index dialect": "%n = index.maxs %x, %c0\n%t = index.divu %n, %c4\n"
    "%a = index.mul %t, %c4\n%b = index.add %n, %c0",
    "a bounded id": "%a = gpu.block_id y upper_bound 5\n%b = index.constant 4",
    "a known block": "%a = gpu.thread_id x\n%b = index.constant 31",
    "an id and its size": "%t = gpu.block_id x\n%a = index.add %t, %c1\n%b = gpu.grid_dim x",
    "one id twice": "%a = gpu.block_id z\n%b = gpu.block_id z",
    "a fixed size": f"%a = tensor.dim %t0, %c1 : {TENSOR}\n%b = index.constant 8",
    "one size twice": f"%a = tensor.dim %t0, %c0 : {TENSOR}\n%b = tensor.dim %t0, %c0 : {TENSOR}",
    "any size": f"%a = index.constant 0\n%b = tensor.dim %t0, %c0 : {TENSOR}",
}


@pytest.mark.parametrize("kind", BELOW)
def test_a_min_folds_and_its_near_miss_does_not(kind):
    def program(miss):
        body = f"{constants(0, 1, 4)}\n{BELOW[kind]}\n%e = index.add %a, %c{miss}"
        least = "%m = affine.min affine_map<()[s0, s1] -> (s0, s1)>()[%e, %b]"
        text = function(f"{body}\n{least}\n{use('%m')}", f"{ARGUMENTS}, %t0: {TENSOR}")
        return al.parse(text.replace(f"{TENSOR}) {{", f"{TENSOR}) {KNOWN_BLOCK} {{"))

    folded = al.fold_min(program(0)).program
    assert not folded.walk("affine.min") and mlir.opt(str(folded))
    assert not any("%b never beats" in step.because[0] for step in al.fold_min(program(1)).steps)


def test_ids_along_two_axes_or_in_two_functions_are_unrelated():
    one = f"%a = gpu.thread_id x upper_bound 4\n%b = gpu.thread_id y\n{MIN}[%a, %b]\n{use('%m')}"
    other = f"%a = gpu.thread_id x\n%b = index.constant 4\n{MIN}[%a, %b]\n{use('%m')}"
    text = function(one) + f"\nfunc.func @g() {{\n{other}\nreturn\n}}"
    assert not al.fold_min(al.parse(text)).steps


@pytest.mark.parametrize(("extent", "folds"), [(64, True), (62, False)])
def test_a_forall_over_tensors_gives_facts(extent, folds):
    kind = f"tensor<{extent}xf32>"
    body = f"""{constants(0)}
    %n = tensor.dim %t, %c0 : {kind}
    %r = scf.forall (%i) = (0) to (%n) step (4) shared_outs(%o = %t) -> ({kind}) {{
      %m = affine.min affine_map<(d0)[s0] -> (s0 - d0, 4)>(%i)[%n]
      %s = tensor.extract_slice %o[%i] [%m] [1] : {kind} to tensor<?xf32>
      scf.forall.in_parallel {{
        tensor.parallel_insert_slice %s into %o[%i] [%m] [1] : tensor<?xf32> into {kind}
      }}
    }}"""
    program = al.parse(function(body, f"%t: {kind}"))
    folded = al.fold_min(program).program
    assert (not folded.walk("affine.min")) == folds and mlir.opt(str(folded))
    assert "tensors" in al.raise_affine(program).declined[0].reason


def test_a_forall_over_memrefs_is_raised_with_its_digits():
    body = """scf.forall (%i, %j) = (0, %x) to (12, %y) step (1, %p) {
      %d:2 = affine.delinearize_index %i into (3, 4) : index, index
      %k = index.add %d#1, %j
      memref.store %i, %a[%d#0, %k] : memref<?x?xindex>
    }"""
    program = al.parse(function(body, f"{ARGUMENTS}, %a: memref<?x?xindex>"))
    raised = al.raise_affine(program)
    assert not raised.declined and raised.program.walk("affine.parallel")
    assert mlir.opt(str(raised.program)) and al.check(raised)
    mapped = str(program).replace("  }\n", "  } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}\n")
    assert al.raise_affine(al.parse(mapped)).program.walk("scf.forall")
