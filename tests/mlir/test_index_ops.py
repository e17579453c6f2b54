"""Index ops, flags and constants: read, printed and verified as MLIR 22 does."""

import math
import subprocess

import pytest

import affine_lessons as al
from support.tools import need

HEAD = "func.func @f(%x: index, %n: index, %t: tensor<?xf32>, %m: memref<?xf32>, %f: f32, %a: i32)"


def function(body):
    return f"{HEAD} {{\n%c0 = arith.constant 0 : index\n{body}\nreturn\n}}"


def mlir(text, *flags):
    """What MLIR prints, or None if it refuses."""
    done = subprocess.run([need("mlir-opt-22"), *flags], input=text, capture_output=True, text=True)
    return None if done.returncode else done.stdout


def we_accept(text):
    try:
        return bool(al.parse(text))
    except al.Error as error:
        assert error.place
        return False


EVERY_FORM = function("""
  %d:3 = affine.delinearize_index %x into (%n, 4) {a} : index, index, index
  %l = affine.linearize_index disjoint [%x, %n] by (3, %n) {a} : index
  %r = scf.forall (%i, %j) = (0, %x) to (%n, 7) step (2, %n)
      shared_outs(%o = %t) -> (tensor<?xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %o[0][%n][1] : tensor<?xf32> into tensor<?xf32>
    } {b}
  } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
  scf.forall (%i) in (4) {}
  %c = index.constant {a} 3
  %b = index.bool.constant {a} true
  %s = index.sizeof {a}
  %e = index.cmp ult(%x, %n) {a}
  %g = index.add %x, %n {a}
  %h = index.casts %x {a} : index to i32
  memref.copy %m, %m {a} : memref<?xf32> to memref<?xf32>
  memref.dealloc %m {a} : memref<?xf32>
  %k = tensor.dim {a} %t, %c : tensor<?xf32>
  %1 = gpu.thread_id x upper_bound 32 {a}
  %2 = gpu.lane_id upper_bound 32 {a}
  %3 = gpu.subgroup_id upper_bound 32 {a} : index
  %4 = gpu.subgroup_size : index
  %5 = gpu.num_subgroups : index
  %6 = gpu.cluster_dim_blocks y
  %7 = arith.truncf %f to_nearest_even fastmath<nnan,ninf> : f32 to f16
  %8 = arith.trunci %a overflow<nuw,nsw> : i32 to i8
  %9 = arith.shrsi %a, %a exact : i32
  %10 = arith.addf %f, %f fastmath<reassoc,nnan,ninf,nsz,arcp,contract,afn> : f32
  %11 = arith.extf %f fastmath<contract,afn> : f32 to f64
  %12 = arith.addi %a, %a overflow<none> : i32
""")


@pytest.mark.parametrize("form", [None, (), ("--mlir-print-op-generic",)])
def test_every_form_comes_back_the_same(form):
    program = al.parse(EVERY_FORM if form is None else mlir(EVERY_FORM, *form))
    assert mlir(str(program)) == mlir(EVERY_FORM) is not None
    found = {op.name: op.attributes for op in reversed(program.walk())}
    assert found["affine.delinearize_index"] == {"basis": (None, 4)}
    assert found["affine.linearize_index"] == {"basis": (3, None), "disjoint": True}
    assert found["scf.forall"] == {"bounds": (0, None, None, 7, 2, None)}
    assert found["index.bool.constant"] == {"value": -1}
    assert found["index.cmp"] == {"predicate": "ult"}
    assert found["gpu.thread_id"] == {"dimension": "x", "upper_bound": 32}
    assert found["arith.truncf"]["flags"] == {"to_nearest_even", "nnan", "ninf"}
    assert found["arith.addi"]["flags"] == frozenset()


DEFINITIONS = [
    *(f"index.{name} %x, %x" for name in ("add", "divs", "remu", "shl", "ceildivs")),
    *(f"arith.{name} %x, %x : index" for name in ("remsi", "remui", "divsi", "floordivsi")),
    *(f"arith.{name} %x, %c0 : index" for name in ("ceildivsi", "ceildivui", "remsi")),
    "index.sizeof",
    "index.add %i, %x",
    "gpu.thread_id x",
    "gpu.lane_id",
    "tensor.dim %t, %c0 : tensor<?xf32>",
    "affine.linearize_index [%x, %x] by (%x) : index",
    "affine.linearize_index [%i, %x] by (%x) : index",
    "affine.linearize_index [%x, %x] by (%i) : index",
    "affine.linearize_index [%x, %x] by (0) : index",
    "affine.linearize_index [%x, %x] by (2, 3, 4) : index",
    "affine.delinearize_index %x into (%x) : index",
    "affine.delinearize_index %i into (%x) : index",
    "affine.delinearize_index %x into () : index",
    "affine.delinearize_index %x into (0) : index",
]


@pytest.mark.parametrize("definition", DEFINITIONS)
@pytest.mark.parametrize("use", ["%v", "symbol(%v)"])
def test_dims_and_symbols_are_mlirs(definition, use):
    load = f"affine.load %m[{use}] : memref<?xf32>"
    text = function(f"affine.for %i = 0 to 4 {{\n%v = {definition}\n{load}\n}}")
    assert we_accept(text) == (mlir(text) is not None)


@pytest.mark.parametrize(
    "line",
    [
        "arith.addi %a, %a banana : i32",
        "arith.divsi %a, %a overflow<nsw> : i32",
        "arith.addi %a, %a overflow<nnan> : i32",
        "arith.extf %f : f32 to f16",
        "arith.constant -0x3 : f32",
        "index.casts %a : i32 to i64",
        "scf.forall (%i, %j) in (4) {}",
        "scf.forall (%i) in (4) { affine.load %m[%i] : memref<?xf32> }",
    ],
)
def test_what_mlir_refuses_is_refused(line):
    assert mlir(function(line)) is None
    assert not we_accept(function(line))


@pytest.mark.parametrize(
    ("literal", "value"),
    [("0x4B800000 : f32", 2.0**24), ("0xFF800000 : f32", -math.inf), ("0x3FC0 : bf16", 1.5)]
    + [("0x3FF8000000000000 : f64", 1.5), ("200 : i8", -56), ("true", -1)],
)
@pytest.mark.parametrize("use", ["{}", "#b-c"])
def test_a_constant_has_its_value(literal, value, use):
    program = al.parse(f"#a = {literal}\n#b-c = #a\n%k = arith.constant {use.format(literal)}")
    assert al.parse(str(program)).ops[0].attributes["value"] == value
    assert mlir(str(program))


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        ("arith.addi %a, %a {overflowFlags = #arith.overflow<nsw>, a} : i32", "flags", {"nsw"}),
        ("scf.for %i = %x to %n step %n {} {unsignedCmp}", "unsigned", True),
        ("gpu.thread_id x {upper_bound = 4 : index}", "upper_bound", 4),
    ],
)
def test_a_flag_among_the_attributes_counts(line, key, value):
    program = al.parse(function(line))
    assert program.ops[0].body.ops[1].attributes[key] == value
    assert mlir(str(program)) == mlir(function(line)) is not None
