"""Views, globals and memrefs that escape: memory that is reached under two names."""

import pytest

from support import pairs

ROW, BOX = "memref<8xi32>", "memref<memref<8xi32>>"
ARGUMENTS = f"%A: {ROW}, %B: {ROW}, %box: {BOX}, %x: i32"


def view(name, of, start, size):
    type_ = f"memref<{size}xi32, strided<[1], offset: {start}>>"
    return f"{name} = memref.subview {of}[{start}] [{size}] [1] : {ROW} to {type_}\n", type_


def load_through(size):
    line, type_ = view("%s", "%A", 0, size)
    return f"{line}%r = affine.load %s[5] : {type_}"


def function(body, around=""):
    result = "%r" if "%r =" in body else "%x"
    return f"{around}\nfunc.func @f({ARGUMENTS}) -> i32 {{\n{body}\nreturn {result} : i32\n}}"


(SOURCE, FROM), (TARGET, TO) = view("%s", "%A", 0, 4), view("%t", "%B", 1, 4)
SHIFT = f"""affine.for %i = 0 to 4 {{
%v = affine.load %A[%i] : {ROW}\naffine.store %v, %B[%i + 1] : {ROW}\n}}"""
BOXED = f"%t = memref.alloc() : {ROW}\nmemref.store %t, %box[] : {BOX}\n"
FREE = f"memref.dealloc %t : {ROW}\n"
UNBOX = f"%u = memref.load %box[] : {BOX}\naffine.store %x, %u[0] : {ROW}\n"
ROUGH = """%a = arith.sitofp %x : i32 to f32\n%k = arith.constant 3.0 : f32
%rough = arith.divf %a, %k fastmath<arcp> : f32\n%exact = arith.divf %a, %k : f32
%r = arith.bitcast {} : f32 to i32"""
WRONG = {
    "a copy between memrefs that may overlap": (
        SHIFT,
        f"{SOURCE}{TARGET}memref.copy %s, %t : {FROM} to {TO}",
    ),
    "a view has bounds of its own": (load_through(8), load_through(2)),
    "memory is freed under another name": (BOXED + UNBOX + FREE, BOXED + FREE + UNBOX),
    "the stack does not outlive the function": (BOXED, BOXED.replace("alloc(", "alloca(")),
    "a flag is not lent to the same op elsewhere": (ROUGH.format("%exact"), ROUGH.format("%rough")),
}
GET = f"%g = memref.get_global @g : {ROW}\n"
STORE, LOAD = f"affine.store %x, %g[0] : {ROW}\n", f"%r = affine.load %A[0] : {ROW}\n"
PUBLIC = f"memref.global @g : {ROW} = dense<0>"
PRIVATE = PUBLIC.replace("@g", '"private" @g')
GIVEN_OUT = f"{PRIVATE}\nfunc.func @give() -> {ROW} {{\n{GET}return %g : {ROW}\n}}"


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_rewrite_is_not_proved(name):
    assert pairs.status(*map(function, WRONG[name])) != "proved"


@pytest.mark.parametrize(
    ("around", "is_right"), [(PRIVATE, True), (PUBLIC, False), (GIVEN_OUT, False)]
)
def test_an_argument_may_be_any_global_that_a_caller_can_reach(around, is_right):
    versions = (function(GET + body, around) for body in (STORE + LOAD, LOAD + STORE))
    assert (pairs.status(*versions) == "proved") == is_right
