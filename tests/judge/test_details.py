"""Details of ops that a verdict must not overlook. The prover is asked by itself too."""

import itertools
import re

import pytest

import affine_lessons as al
from support import mlir, pairs, verdicts
from support.programs import constants

DECLARED = """func.func private @ask(i32) -> i32
func.func private @open(index)
func.func private @close(index)
func.func private @fill(memref<i32>)
func.func private @give() -> memref<i32>
"""
CELL = "memref<i32>"
ARGUMENTS = "%x: i32, %y: i32, %n: index, %m: memref<?xi32>"
ASK = "%r = func.call @ask(%v) : (i32) -> i32"
FILL, FREE = f"func.call @fill(%t) : ({CELL}) -> ()", f"memref.dealloc %t : {CELL}"
TOLD = "func.call @{}(%i) : (index) -> ()\n"
RARE = f"{constants(77777)}\n%rare = arith.cmpi eq, %n, %c77777 : index\n"


def program(body):
    end = "return %r : i32" if "%r =" in body else "return %x : i32"
    return f"{DECLARED}func.func @f({ARGUMENTS}) -> i32 {{\n{body}\n{end}\n}}"


RIGHT = {
    "a call's answer does not change as a '?' grows": (
        f"%v = arith.addi %x, %y : i32\n{ASK}\naffine.store %r, %m[3] : memref<?xi32>",
        ("%x, %y : i32", "%y, %x : i32"),
    ),
    "a call that was given poison": (
        f"%v = arith.muli %x, %x overflow<nsw> : i32\n{ASK}",
        ("overflow<nsw>", ""),
    ),
    "the stack serves as well as the heap": (
        f"%t = memref.alloc() : {CELL}\n{FILL}\n%r = affine.load %t[] : {CELL}",
        ("alloc(", "alloca("),
    ),
    "freed memory is not seen": (
        f"%t = memref.alloc() : {CELL}\n{FILL}\naffine.store %x, %t[] : {CELL}\n{FREE}\n"
        "%r = func.call @ask(%x) : (i32) -> i32",
        ("store %x", "store %y"),
    ),
    "no launch has a size of 0": (
        "%i = gpu.thread_id x\n%d = gpu.block_dim x\n%j = arith.addi %i, %i : index\n"
        "%k = arith.subi %j, %i : index\n%r = arith.index_cast %k : index to i32",
        ("subi %j, %i", "remui %i, %d"),
    ),
}
WRONG = {
    "calls within one parallel trip": (
        f"affine.parallel (%i) = (0) to (1) {{\n{TOLD.format('open')}{TOLD.format('close')}}}",
        (TOLD.format("open") + TOLD.format("close"), TOLD.format("close") + TOLD.format("open")),
    ),
    "a memref is freed before its use": (
        f"%t = memref.alloc() : {CELL}\n{FILL}\n{FREE}",
        (f"{FILL}\n{FREE}", f"{FREE}\n{FILL}"),
    ),
    "a store to a memref that a call gave": (
        f"%t = func.call @give() : () -> {CELL}\naffine.store %x, %t[] : {CELL}",
        ("store %x", "store %y"),
    ),
    "a call may answer any number": (
        f"%a = func.call @ask(%x) : (i32) -> i32\n{constants(500, type_='i32')}\n"
        "%r = arith.minsi %a, %c500 : i32",
        ("%a, %c500", "%a, %a"),
    ),
    "a counter that wraps starts unwrapped": (
        "%one = arith.constant 1 : i16\n"
        "%r = affine.for %i = 0 to %n iter_args(%s = %x) -> i32 {\n"
        "%t = arith.trunci %s : i32 to i16\n%u = arith.addi %t, %one : i16\n"
        "%w = arith.extsi %u : i16 to i32\naffine.yield %w : i32\n}",
        (
            "%r = affine.for %i = 0 to %n iter_args(%s = %x)",
            "%a = arith.trunci %x : i32 to i16\n%b = arith.extsi %a : i16 to i32\n"
            "%r = affine.for %i = 0 to %n iter_args(%s = %b)",
        ),
    ),
    "a race on memory that nothing reads": (
        "%t = memref.alloca() : memref<1000xi32>\naffine.for %i = 0 to %n {\n"
        "affine.store %x, %t[%i mod 1000] : memref<1000xi32>\n}",
        ("affine.for %i = 0 to %n", "affine.parallel (%i) = (0) to (symbol(%n))"),
    ),
    "a difference that is first met along with an overflow": (
        f"{constants(0, 55000)}\n%big = arith.muli %c55000, %c55000 : index\n"
        "%square = arith.muli %n, %n : index\n%is = arith.cmpi sgt, %n, %big : index\n"
        "%s = affine.for %i = 0 to 3 iter_args(%sum = %x) -> i32 {\n"
        "%d = arith.addi %sum, %sum : i32\naffine.yield %d : i32\n}\n"
        "%r = arith.select %is, %s, %x : i32",
        ("0 to 3", "0 to 4"),
    ),
    "poison divided by -1": (
        f"{constants(1, -1, type_='i32')}\n%p = arith.addi %x, %c1 overflow<nsw> : i32\n"
        "%q = arith.divsi %p, %c1 : i32",
        ("%p, %c1 :", "%p, %c-1 :"),
    ),
    "a store through a view": (
        f"%t = memref.alloca() : {CELL}\n%v = memref.cast %t : {CELL} to {CELL}\n"
        f"affine.store %x, %t[] : {CELL}\n%r = affine.load %v[] : {CELL}",
        ("store %x", "store %y"),
    ),
}
UNCLEAR = {
    "a region uses another value": (
        "%r = scf.execute_region -> i32 {\nscf.yield %x : i32\n}",
        ("yield %x", "yield %y"),
    ),
    "an op that is only called a constant": ("%r = made.constant %x : i32", ("%x", "%y")),
    "an argument is used after it is freed": (
        f"{RARE}%a = affine.load %m[0] : memref<?xi32>\nmemref.dealloc %m : memref<?xi32>\n// end",
        ("// end", "scf.if %rare {\n%b = affine.load %m[0] : memref<?xi32>\n}"),
    ),
    "two blocks swap their labels": (
        "%c = arith.cmpi slt, %x, %y : i32\ncf.cond_br %c, ^a, ^b\n^a:\nreturn %y : i32\n^b:",
        ("^a:\nreturn %y : i32\n^b:", "^b:\nreturn %y : i32\n^a:"),
    ),
}


def both(body, change):
    assert change[0] in body
    return al.parse(program(body)), al.parse(program(body.replace(*change)))


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_rewrite_is_not_refuted(name):
    assert al.check(*both(*RIGHT[name]))


@pytest.mark.parametrize("name", [*WRONG, *UNCLEAR])
def test_a_wrong_rewrite_does_not_pass(name):
    versions = both(*(WRONG | UNCLEAR)[name])
    assert not verdicts.is_proved(*versions)
    assert pairs.status(*versions) == ("refuted" if name in WRONG else "cannot tell")


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("01000000", "02000000", "resource blob"),
        ("@open(index)", "@open(index) attributes {llvm.readnone}", "llvm.readnone"),
        ("@open(index)", "@open(index {llvm.nonnull})", "llvm.nonnull' to argument 0"),
        ("i32 {llvm.noundef}, %y: i32", "i32, %y: i32 {llvm.noundef}", "to argument 1"),
    ],
)
def test_what_stands_around_a_body_is_not_overlooked(old, new, named):
    body = (
        "%d = arith.constant dense_resource<blob> : tensor<1xi32>\ncall @open(%n) : (index) -> ()"
    )
    text = program(body).replace("%x: i32", "%x: i32 {llvm.noundef}")
    text += '\n{-# dialect_resources: { builtin: { blob: "0x0400000001000000" } } #-}'
    assert al.check(text, text).status == "proved"
    with pytest.raises(al.Error, match=f"cannot tell.*{named}"):
        al.check(text, text.replace(old, new))


def two_loads(first, second):
    loads = {
        "a": "%a = affine.load %m[0] HERE : memref<?xi32>",
        "b": "%b = affine.load %m[1] THERE : memref<?xi32>",
    }
    return program(f"{loads[first]}\n{loads[second]}\n%r = arith.subi %a, %b : i32")


def promising(text, attribute, at):
    return re.sub("T?HERE", lambda word: attribute if word[0] == at else "", text)


TWO_CALLS = program("call @open(%n) : (index) -> ()\ncall @close(%n) : (index) -> ()")
TWO_LOOPS = program(
    """affine.for %i = 0 to 4 { affine.store %x, %m[%i] : memref<?xi32> } HERE
    affine.for %j = 0 to 8 {
      %v = affine.load %m[%j] : memref<?xi32>
      affine.store %v, %m[%j + 1] : memref<?xi32>
    } THERE"""
)


@pytest.mark.parametrize(
    ("text", "attribute"),
    [
        (two_loads("a", "b"), "{alignment = 64}"),
        (TWO_LOOPS, "{independent}"),
        (
            TWO_CALLS.replace("n(index)", "n(index) HERE").replace("e(index)", "e(index) THERE"),
            "attributes {llvm.readnone}",
        ),
        (
            TWO_CALLS.replace("n(index)", "n(index HERE)").replace("e(index)", "e(index THERE)"),
            "{llvm.noundef}",
        ),
    ],
    ids=["load", "loop", "declaration", "argument"],
)
def test_an_attribute_may_stay_on_its_op_but_not_move(text, attribute):
    original, moved = (promising(text, attribute, at) for at in ("HERE", "THERE"))
    for rename in (str, lambda text: re.sub(r"%(\w)", r"%new_\1", text)):
        longer = rename(original).replace("return", "%unused = arith.constant 1 : i8\nreturn")
        assert al.check(original, longer).status == "proved"
        with pytest.raises(al.Error, match="cannot tell.*may have moved"):
            al.check(original, rename(moved))


def test_an_attribute_follows_its_op_when_two_change_places():
    original = promising(two_loads("a", "b"), "{alignment = 64}", "HERE")
    kept, left = (
        promising(two_loads("b", "a"), "{alignment = 64}", at) for at in ("HERE", "THERE")
    )
    exchange = {"%a": "%b", "%b": "%a"}  # Names say nothing about which op is which.
    for rename in (str, lambda text: re.sub(r"%[ab]\b", lambda name: exchange[name[0]], text)):
        assert al.check(original, rename(kept)).status == "proved"
        with pytest.raises(al.Error, match="may have moved"):
            al.check(original, rename(left))


def test_a_new_op_does_not_inherit_an_attribute():
    load = "%r = affine.load %m[0] {alignment = 64} : memref<?xi32>"
    other = "\n%unused = affine.load %m[1] {alignment = 64} : memref<?xi32>"
    original, rewrite = (program(body).replace("?", "4") for body in (load, load + other))
    assert pairs.status(original, rewrite) == "cannot tell"
    assert pairs.status(original, original.replace("64", "64 : i64")) == "proved"


def test_a_module_may_lose_an_attribute_but_not_gain_one():
    bare, marked = (f"module {x} {{ {program('')} }}" for x in ("", "attributes {my.fast}"))
    assert pairs.status(marked, bare) == pairs.status(marked, marked) == "proved"
    assert pairs.status(bare, marked) == "cannot tell"


def test_running_every_input_does_not_prove_a_fastmath_promise():
    text = """func.func @f(%a: i8) -> f32 {{
      %x = arith.sitofp %a : i8 to f32
      %s = arith.addf %x, %x {} : f32
      %r = arith.divf %s, %x {} : f32
      return %r : f32
    }}"""
    flag = "fastmath<nnan>"  # On the division it is broken by 0 / 0.
    assert pairs.status(text.format(flag, ""), text.format("", flag)) == "refuted"
    assert al.check(text.format(flag, ""), text.format("", "")).status == "proved"


def test_memory_holds_only_what_fits_a_narrow_index():
    text = """module attributes {{dlti.dl_spec = #dlti.dl_spec<index = 32>}} {{
    func.func @f(%m: memref<4xindex>) -> index {{
      %v = affine.load %m[0] : memref<4xindex>
      %zero = arith.constant 0 : index
      %w = arith.addi %v, %zero : index
      %r = affine.for %k = 0 to {} iter_args(%s = %v) -> index {{ affine.yield {} : index }}
      return %r : index
    }} }}"""
    assert al.check(text.format(1, "%v"), text.format(2, "%w"), exact_index=True)


def test_a_private_function_is_judged_on_what_its_callers_give_it():
    double = (
        "func.func private @g(%a: i32) -> i32 {\n%d = arith.addi %a, %a : i32\nreturn %d : i32\n}\n"
    )
    text = double + program("%v = arith.constant 3 : i32\n" + ASK.replace("ask", "g"))
    assert al.check(text, text.replace("addi %a, %a", "constant 6")).status == "proved"
    assert al.check(text, text.replace("addi %a, %a", "constant 7")).status == "refuted"


def test_the_stricter_meaning_still_refutes_a_race():
    body = "%v = affine.load %m[%i] : memref<?xi32>\naffine.store %v, %m[%i + 1] : memref<?xi32>\n}"
    loops = ("affine.for %i = 0 to 4 {\n", "affine.parallel (%i) = (0) to (4) {\n")
    assert "a race" in str(al.check(*(program(loop + body) for loop in loops), same_order=True))


def test_an_unknown_function_of_math_is_no_obstacle_to_a_swap():
    body = """%v = affine.load %a[%i, %j] : memref<?x?xf32>
    %w = math.erf %v : f32
    affine.store %w, %a[%i, %j] : memref<?x?xf32>"""
    text = "func.func @f(%a: memref<?x?xf32>, %n: index) {{\n{} {{\n{} {{\n{}\n}}\n}}\nreturn\n}}"
    loops = ["affine.for %i = 0 to %n", "affine.for %j = 0 to %n"]
    assert al.check(text.format(*loops, body), text.format(*loops[::-1], body)).status == "proved"


def test_a_copy_is_proved_to_be_its_loop():
    copy = "%t = memref.alloc(%n) : memref<?xi32>\n{}\n%r = affine.load %t[0] : memref<?xi32>"
    loop = """affine.for %i = 0 to %n {{
      %v = affine.load %m[{}] : memref<?xi32>
      affine.store %v, %t[%i] : memref<?xi32>
    }}"""
    before = program(copy.format("memref.copy %m, %t : memref<?xi32> to memref<?xi32>"))
    assert al.check(before, program(copy.format(loop.format("%i")))).status == "proved"
    assert not al.check(before, program(copy.format(loop.format("symbol(%n) - 1 - %i"))))


def test_a_calls_answer_is_followed_through_a_tiling():
    body = "%a = func.call @ask(%x) : (i32) -> i32\n%b = func.call @ask(%a) : (i32) -> i32"
    tiles = "affine.for %t = 0 to %n step 4 {\naffine.for %i = affine_map<(t) -> (t)>(%t) to min "
    tiles += "affine_map<(t)[n] -> (t + 4, n)>(%t)[%n] {\n"
    before = program(f"affine.for %i = 0 to %n {{\n{body}\n}}")
    assert "by instances" in al.check(before, program(tiles + body + "\n}\n}")).detail
    assert not al.check(before, program(tiles + body.replace("(%a)", "(%x)") + "\n}\n}"))


@pytest.mark.parametrize("kind", ["f32", "f64"])
def test_floats_fold_as_they_do_in_mlir(kind, need):
    need("mlir-opt-22")
    numbers = ["0.1", "-0.0", "0.0", "3.0", "1.0e-42", "-3.0e38", "16777217.0"]
    cases = list(itertools.product(["addf", "subf", "mulf", "divf"], numbers, numbers))
    lines = [f"func.func private @use({kind})", "func.func @f() {"]
    lines += [f"%c{k} = arith.constant {number} : {kind}" for k, number in enumerate(numbers)]
    for k, (word, a, b) in enumerate(cases):
        if word != "divf" or float(a) or float(b):  # 0 / 0 is a NaN, which has many patterns.
            lines.append(f"%{k} = arith.{word} %c{numbers.index(a)}, %c{numbers.index(b)} : {kind}")
            lines.append(f"call @use(%{k}) : ({kind}) -> ()")
    before = "\n".join([*lines, "return", "}"])
    after = mlir.opt(before, "--canonicalize")
    assert "arith.mulf" not in after and al.check(before, after).status == "proved"
    assert not al.check(before, after.replace("-0.000000e+00", "0.000000e+00"))


def test_an_overlap_far_into_a_long_memref_is_found():
    head = "func.func @f(%a: memref<10x10xi32>, %c: memref<10xi32>, %x: i32) -> i32 {\n"
    load = "%r = affine.load %a[9, 9] : memref<10x10xi32>\n"
    store, end = "affine.store %x, %c[0] : memref<10xi32>\n", "return %r : i32\n}"
    verdict = al.check(head + load + store + end, head + store + load + end)
    assert verdict.status == "refuted" and "99 cell(s)" in str(verdict)
    copy = "affine.store %r, %c[9] : memref<10xi32>\nreturn %x : i32\n}"
    assert "%c[9] =" in str(al.check(head + load + store + copy, head + store + load + copy))
