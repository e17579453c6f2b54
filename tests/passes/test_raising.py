import itertools

import pytest

import affine_lessons as al
from support import mlir
from support.programs import assert_same_behaviour, constants, function, use
from support.tilings import every_tiling

SIGNATURE = "%n: index, %m: index, %mem: memref<64xindex>"


def raised(body, signature=SIGNATURE, numbers=range(-3, 8)):
    result = al.raise_affine(al.parse(function(constants(0, 1, 2, 4) + "\n" + body, signature)))
    inputs = itertools.product(numbers, repeat=signature.count("%") - signature.count("memref"))
    verified = al.parse(mlir.opt(str(result.program)))
    assert assert_same_behaviour(result.original, result.program, inputs)
    assert len(verified.walk()) == len(result.program.walk()) + 1
    return result


def loop(*lines, bounds="%i = %c0 to %n step %c1"):
    return "\n".join([f"scf.for {bounds} {{", *lines, "}"])


def inner(bounds):
    return loop(use("%j"), bounds=f"%j = {bounds}")


def store(at):
    return f"memref.store %n, %mem[{at}] : memref<64xindex>"


def op(text):
    return f"%{text.replace('= ', '= arith.', 1)} : index"


@pytest.mark.parametrize(
    "body",
    [
        loop(op("e = muli %i, %c2"), op("u = addi %e, %m"), inner("%i to %u step %c2")),
        loop(op("l = maxsi %i, %m"), op("u = minsi %n, %c4"), inner("%l to %u step %c2")),
        loop(op("s = minsi %i, %m"), op("u = addi %s, %c2"), inner("%c0 to %u step %c1")),
        loop(op("s = minsi %i, %m"), op("l = subi %n, %s"), inner("%l to %n step %c1")),
        loop(op("t = cmpi slt, %i, %m"), op("u = select %t, %i, %m"), inner("%c0 to %u step %c1")),
        loop(op("u = minsi %i, %c4"), inner("%c1 to %u step %m")),
        loop(op("q = divsi %i, %c2"), op("r = remsi %i, %c4"), store("%q"), store("%r")),
        loop(op("row = muli %i, %m"), op("at = addi %row, %c4"), store("%at")),
        loop(op("s = xori %n, %m"), inner("%c0 to %s step %c1")),
        loop(
            op("a = cmpi sge, %i, %c2"),
            op("b = cmpi ult, %i, %c4"),
            "%t = arith.andi %a, %b : i1",
            "%r = scf.if %t -> (index) { scf.yield %i : index } else { scf.yield %m : index }",
            use("%r"),
        ),
        f"""scf.parallel (%i, %j) = (%c0, %c1) to (%n, %c4) step (%c2, %m) {{
          {store("%j")} {use("%i")}
        }}""",
        f"""%r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%m) -> index {{
          scf.reduce(%i : index) {{
          ^bb0(%a: index, %b: index):
            {op("s = addi %a, %b")}
            scf.reduce.return %s : index
        }} }}\n{use("%r")}""",
    ],
)
def test_all_that_is_affine_is_raised(body):
    result = raised(body)
    assert not result.declined
    assert not [each for each in result.program.walk() if each.name.startswith(("scf", "memref"))]


@pytest.mark.parametrize(
    ("body", "culprit"),
    [
        (loop("%u = memref.load %mem[%i] : memref<64xindex>", inner("%c0 to %u step %c1")), "%u"),
        (loop(op("sq = muli %i, %i"), store("%sq")), "%sq"),
        (loop(op("d = subi %i, %c2"), op("q = divsi %d, %c4"), store("%q")), "%q"),
        (loop(op("d = subi %i, %c2"), op("r = remsi %d, %c2"), store("%r")), "%r"),
        (loop(op("l = minsi %i, %m"), inner("%l to %n step %c1")), "%l"),
        (loop(op("l = maxsi %i, %c2"), inner("%l to %n step %m")), "%l"),
        (loop(op("s = addi %i, %c1"), inner("%c0 to %n step %s")), "%s"),
        (loop(op("t = cmpi ne, %i, %m"), f"scf.if %t {{ {use('%i')} }}"), "%t"),
        (loop(op("t = cmpi ult, %i, %m"), f"scf.if %t {{ {use('%i')} }}"), "%m"),
    ],
)
def test_what_is_not_affine_stays_beside_what_is_with_its_reason(body, culprit):
    result = raised(body)
    assert len(result.program.walk("affine.for")) == 1
    (refusal,) = result.declined
    assert culprit in refusal.reason


@pytest.mark.parametrize("unsigned", ["", "unsigned"])
def test_a_triangular_nest_on_narrow_integers_is_raised_whole(unsigned):
    cast = "index_castui" if unsigned else "index_cast"
    body = f"""%one = arith.constant 1 : i8
    scf.for {unsigned} %i = %a to %b step %one : i8 {{
      scf.for {unsigned} %j = %a to %i step %one : i8 {{
        %at = arith.{cast} %j : i8 to index
        {use("%at")}
    }} }}"""
    result = raised(body, "%a: i8, %b: i8", (-128, -120, -2, 0, 3, 120, 127))
    assert len(result.program.walk("affine.for")) == 2


def test_narrow_subscripts_are_absorbed_only_if_they_cannot_wrap():
    body = """%zero = arith.constant 0 : i8
    %one = arith.constant 1 : i8
    scf.for %i = %zero to %a step %one : i8 {
      %next = arith.addi %i, %one : i8
      %far = arith.addi %i, %a : i8
      %safe = arith.index_cast %next : i8 to index
      %unsafe = arith.index_cast %far : i8 to index
      memref.store %c0, %mem[%safe] : memref<64xindex>
      memref.store %c1, %mem[%unsafe] : memref<64xindex>
    }"""
    result = raised(body, "%a: i8, %mem: memref<64xindex>")
    assert "affine.store %c0, %mem[%i_index + 1]" in str(result.program)
    assert "%far may wrap" in result.declined[0].reason


@pytest.mark.parametrize(
    ("attributes", "loop_head", "type_"),
    [
        ("", "scf.for unsigned", "index"),
        ("", "scf.for", "i128"),
        ("attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>}", "scf.for", "i64"),
    ],
)
def test_a_counter_that_index_cannot_hold_is_declined(attributes, loop_head, type_):
    text = function(f"{loop_head} %i = %a to %a step %a : {type_} {{}}", f"%a: {type_}")
    result = al.raise_affine(al.parse(f"module {attributes} {{\n{text}\n}}"))
    assert not result.steps and "index" in result.declined[0].reason


def test_the_divisions_that_mlir_lowers_are_recognised_again():
    body = """affine.for %i = -5 to %n {
      affine.store %n, %mem[%i floordiv 4 + 9] : memref<64xindex>
      affine.store %n, %mem[%i ceildiv 3 + %i mod 5 + 9] : memref<64xindex>
    }"""
    lowered = al.parse(mlir.opt(function(body, SIGNATURE), "--lower-affine"))
    result = al.raise_affine(lowered)
    assert not result.declined and not result.program.walk("arith.select")
    assert [e.values for e in al.run(result.program, "f", 9, 0, [0] * 64).effects] == [
        e.values for e in al.run(lowered, "f", 9, 0, [0] * 64).effects
    ]


def test_folding_still_works_after_raising():
    unfolded = []
    for name, text in every_tiling():
        program = al.fold_min(al.raise_affine(al.parse(text)).program).program
        unfolded += [name] * ("%size = affine.m" in str(program))
    assert unfolded == []


def test_a_min_that_became_a_loop_bound_folds_there():
    size = "%size = affine.min affine_map<(i) -> (4, 8 - i)>(%i)"
    body = loop(size, inner("%c0 to %size step %c1"), bounds="%i = %c0 to %c4 step %c4")
    assert "affine.for %j = 0 to 4 {" in str(al.fold_min(raised(body).program))


def test_nested_unsigned_loops_may_share_a_bound():
    body = f"""%zero = arith.constant 0 : i8
    %one = arith.constant 1 : i8
    scf.for unsigned %i = %zero to %a step %one : i8 {{
      scf.for unsigned %j = %zero to %a step %one : i8 {{ {use("%c1")} }}
    }}"""
    assert len(raised(body, "%a: i8").program.walk("affine.for")) == 2


@pytest.mark.parametrize(("type_", "is_raised"), [("i32", True), ("i64", False)])
def test_a_comparison_is_raised_only_if_the_difference_fits_index(type_, is_raised):
    body = f"%t = arith.cmpi slt, %a, %b : {type_}\nscf.if %t {{ {use('%c1')} }}"
    assert bool(raised(body, f"%a: {type_}, %b: {type_}").steps) == is_raised


def test_a_size_asked_for_inside_a_loop_is_a_symbol():
    size = "%size = memref.dim %mem, %c0 : memref<64xindex>"
    assert not raised(loop(size, inner("%c0 to %size step %c4"))).declined


def test_nothing_is_hoisted_out_of_an_unknown_op():
    text = """llvm.func @g() {
      %x = arith.constant 2.5 : f32
      %n = arith.fptosi %x : f32 to i32
      %one = arith.constant 1 : i32
      scf.for %i = %one to %n step %one : i32 {}
      llvm.return
    }"""
    assert (
        len(al.parse(mlir.opt(str(al.raise_affine(al.parse(text)).program))).ops[0].body.ops) == 1
    )
