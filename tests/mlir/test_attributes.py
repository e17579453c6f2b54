"""Attributes, layouts and aliases are read for what they mean, and a program cannot be changed."""

import copy
import dataclasses
import pickle

import pytest

import affine_lessons as al
from affine_lessons.mlir import types
from affine_lessons.mlir.attributes import attribute, index_width, integers
from support import mlir


@pytest.mark.parametrize(
    ("attributes", "bits"),
    [
        ("dlti.dl_spec = #dlti.dl_spec<index = 8 : i32>", 8),
        ("dlti.dl_spec = #dlti.dl_spec<i8 = dense<8> : vector<2xi64>, index = 128>", 128),
        ("dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32>>", 32),
        ("dlti.dl_spec = #the-spec", 16),
        ('dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">', None),
        ('t.a = "#dlti.dl_spec<index = 8>", t.b = {index = 16}', None),
    ],
)
def test_the_width_of_index_comes_from_a_data_layout(attributes, bits):
    text = "#w = 16 : i32\n#the-spec = #dlti.dl_spec<index = #w>\n"
    text += f"module attributes {{{attributes}}} {{}}"
    for form in (text, mlir.opt(text, "--mlir-print-op-generic")):
        assert index_width(al.parse(form).ops[0]) == bits


KERNELS = """#size = array<i32: 32, 4, 1>
func.func @f(%a: memref<4xf32> {llvm.noalias}) attributes {s = "x = #size", "q" = #size} {
  return
}
gpu.module @m {
  gpu.func @k(%a: f32 {t.inner = 1}) kernel attributes {known_block_size = #size} {
    gpu.return
  }
}"""


def test_an_attribute_is_found_by_its_name():
    program = al.parse(KERNELS)
    function, (kernel,) = program.ops[0], program.walk("gpu.func")
    assert attribute(function, "s") == '"x = #size"'
    assert attribute(function, "x") is attribute(kernel, "t.inner") is None
    assert attribute(function, "llvm.noalias", function.body.arguments[0]) == ""
    (generic,) = al.parse(mlir.opt(KERNELS, "--mlir-print-op-generic")).walk('"gpu.func"')
    for op, name in [(function, "q"), (kernel, "known_block_size"), (generic, "known_block_size")]:
        assert integers(attribute(op, name)) == [32, 4, 1]


def test_aliases_that_multiply_meet_a_limit():
    lines = ["#a0 = 1", *(f"#a{k + 1} = [#a{k}, #a{k}]" for k in range(60))]
    with pytest.raises(al.Error, match="aliases expand past"):
        al.parse("\n".join([*lines, "func.func private @f(tensor<4xf32, #a60>)"]))


@pytest.mark.parametrize(
    ("written", "layout"),
    [
        ("", "None"),
        (", 1", "None"),
        (", #gpu.address_space<workgroup>", "None"),
        (", affine_map<(i, j) -> (i + 0, j)>", "None"),
        (", #half-rate, 3", "affine_map<(d0, d1) -> (d1 floordiv 2)>"),
        (", strided<[?, -1], offset: 5>", "Strided(strides=(None, -1), offset=5)"),
    ],
)
def test_a_layout_is_read_through_its_alias(written, layout):
    type_ = f"memref<4x?xf32{written}>"
    text = f"#half-rate = affine_map<(i, j) -> (j floordiv 2)>\nfunc.func private @f({type_})"
    program = al.parse(text)
    assert str(types.memref(program.ops[0].attributes["inputs"][0].type).layout) == layout
    assert type_ in str(program)
    mlir.opt(str(program))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("", ", affine_map<(i) -> (i)>"),
        ("", ", 0"),
        ("", ", 1"),
        ("", ", strided<[1]>"),
        (", strided<[1], offset: 0>", ", strided< [1] >"),
        (", strided<[2]>", ", strided<[3]>"),
        (", affine_map<(i) -> (1 + 2 * i)>", ", affine_map<(d0) -> (d0 * 2 + 1)>"),
        (", affine_map<(i) -> (i mod 2)>", ", affine_map<(i) -> (i floordiv 2)>"),
    ],
)
def test_two_types_are_the_same_where_mlir_says_so(a, b):
    a, b = f"memref<4xf32{a}>", f"memref<4xf32{b}>"
    done = mlir.attempt(f"func.func @f(%a: {a}) -> {b} {{ return %a : {b} }}")
    assert types.same(a, b) == (done.returncode == 0)


def test_a_program_cannot_be_changed():
    program = al.parse("func.func @f() { %a = arith.constant 1 : i8 return }")
    (op,) = program.walk("arith.constant")
    for part, name in [
        (program, "ops"),
        (op, "name"),
        (op.result, "type"),
        (program.ops[0].body, "ops"),
    ]:
        with pytest.raises(AttributeError):
            setattr(part, name, ())
    for mapping in (
        op.attributes,
        dataclasses.replace(op, attributes={}).attributes,
        program.functions(),
    ):
        with pytest.raises(TypeError):
            mapping["value"] = 2
    assert pickle.loads(pickle.dumps(program)) == copy.deepcopy(program) == program
