"""What MLIR 22 reads is read, and what it refuses gets an error with its place."""

import pytest

import affine_lessons as al
from support import mlir


def function(body):
    head = "func.func @f(%x: index, %f: f32, %a: i32) {\n%c0 = arith.constant 0 : index"
    return f"{head}\n{body}\nreturn\n}}"


def reduction(kind, value, type_):
    head = f'affine.parallel (%i) = (0) to (4) reduce ("{kind}") -> {type_}'
    return f"{head} {{ affine.yield {value} : {type_} }}"


@pytest.mark.parametrize(
    "body",
    [
        "cf.br ^next\n^next():\n%y = arith.addi %x, %x : index",
        'cf.br ^b(%x : index)\n^b(%y: index loc(callsite("f"("a":1:1) at "b":1:1))):',
        reduction("addf", "%f", "f32"),
        reduction("assign", "%x", "index"),
    ],
)
def test_what_mlir_reads_is_read(body):
    assert mlir.opt(str(al.parse(function(body)))) == mlir.opt(function(body))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (reduction("addi", "%f", "f32"), "cannot addi f32"),
        (reduction("mulf", "%a", "i32"), "cannot mulf i32"),
        (reduction("bogus", "%a", "i32"), 'no reduction "bogus"'),
        ("scf.parallel (%i) = (%c0) to (%x) step (%c0) {}", "positive steps"),
        ("func.func private @g()", "cannot stand in func.func"),
        ("arith.addi %x, %x {a = 1, a = 2} : index", "given twice"),
        ("arith.addi %x, %x {a = } : index", "expected an attribute"),
        ("arith.addi %x, %x {a = [#b]} : index", "#b is not defined"),
        ("memref.alloc() : memref<4xf32, #b>", "#b is not defined"),
        ("memref.alloc() : memref<4f32>", "an element type"),
        ("memref.alloc() : memref<4xf32, strided<[1, 1]>>", "1 stride"),
        ('""() : () -> ()', "not an operation's name"),
        ("[32marith.addi[0m %x, %x : index", "colour code"),
        ("arith.addi ^[[1;34m%x^[[0m, %x : index", "colour code"),
        ('"\x1b[32marith.addi\x1b[0m"(%x) : (index) -> \x1b[0mindex', "colour code"),
    ],
)
def test_what_mlir_refuses_is_refused_with_its_cause(body, cause):
    assert mlir.attempt(function(body)).returncode
    with pytest.raises(al.Error, match=cause) as caught:
        al.parse(function(body))
    assert caught.value.place.line == 3


def test_a_newer_alignment_is_printed_as_mlir_22_has_it():
    new = al.parse(function("%m = memref.alloc() alignment = 64 {t.a} : memref<4xf32>"))
    old = function("%m = memref.alloc() {alignment = 64, t.a} : memref<4xf32>")
    assert mlir.opt(str(new)) == mlir.opt(old)
