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


def test_a_private_global_escapes_when_it_is_itself_stored():
    store = f"memref.store %g, %to[] : {BOX}"
    leak = f"{PRIVATE}\nfunc.func @leak(%to: {BOX}) {{\n{GET}{store}\nreturn\n}}"
    versions = (function(GET + body, leak) for body in (STORE + LOAD, LOAD + STORE))
    assert pairs.status(*versions) != "proved"


RARE = """%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index
%c4 = arith.constant 4 : index\n%k = arith.constant 7 : i32\n%w = arith.constant 86415 : i32
%m = arith.muli %x, %k : i32\n%rare = arith.cmpi eq, %m, %w : i32
"""


def parallel(counters, body):
    lower, upper, step = (", ".join([each] * len(counters)) for each in ("%c0", "%c4", "%c1"))
    header = f"scf.parallel ({', '.join(counters)}) = ({lower}) to ({upper}) step ({step})"
    return f"{header} {{\n{body}\n}}"


def test_a_buffer_that_leaves_one_axis_of_a_parallel_loop_is_shared_by_its_trips():
    start = f"{RARE}%M = memref.get_global @m : memref<4x4xi32>\n"
    cell = "%t = memref.alloca() : memref<i32>\n"
    work = "scf.if %rare { memref.store %x, %t[] : memref<i32> }\n"
    work += "memref.store %x, %M[%i, %j] : memref<4x4xi32>"
    nests = parallel(["%i", "%j"], cell + work), parallel(["%i"], cell + parallel(["%j"], work))
    around = "memref.global @m : memref<4x4xi32> = dense<0>"
    assert pairs.status(*(function(start + nest, around) for nest in nests)) == "refuted"


def test_one_reduction_that_depends_on_its_grouping_does_not_excuse_another():
    def reduction(name, word, of):
        return f"""{name} = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%x) -> i32 {{
          %v = memref.load %A[%i] : {ROW}\n%twice = arith.addi %v, %v : i32
          %negated = arith.subi %v, %twice : i32
          scf.reduce({of} : i32) {{
          ^bb0(%a: i32, %b: i32):
            %s = arith.{word} %a, %b : i32\nscf.reduce.return %s : i32
          }}\n}}\n"""

    before = RARE + reduction("%unused", "subi", "%v") + reduction("%r", "addi", "%v")
    after = RARE + reduction("%r", "subi", "%negated")
    assert pairs.status(function(before), function(after)) != "proved"


def test_a_huge_static_size_is_no_input_of_32_bits():
    huge = f"memref<{2**32}xi8>"
    before = f"""func.func @f(%A: {huge}, %x: i32) -> index {{\n{RARE}
      %n = memref.dim %A, %c0 : {huge}\n%r = arith.addi %n, %c0 : index
      %s = arith.select %rare, %r, %c0 : index\nreturn %s : index\n}}"""
    scaled = f"affine.apply affine_map<()[s0] -> ((s0 * {2**31}) floordiv {2**31})>()[%n]"
    assert pairs.status(before, before.replace("arith.addi %n, %c0 : index", scaled)) == "refuted"
