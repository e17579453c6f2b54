import pytest

import affine_lessons as al
from fuzz import UNKNOWN_OPS, mutated, survives
from support import mlir
from support.programs import constants, function, use

LOOP = function(
    constants(0, 4)
    + """
scf.for %i = %c0 to %n step %c4 {
  %size = affine.min affine_map<(d0)[s0] -> (4, s0 - d0)>(%i)[%n]
"""
    + use("%size")
    + "\n}"
)
OTHER_DIALECTS = """
#id = affine_map<(d0) -> (d0)>
#seven = 7 : index
func.func @g(%t: tensor<?xf32>, %m: memref<?xf32>, %p: !llvm.ptr, %c: i1) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %seven = arith.constant #seven
  %twice = arith.addi %seven, %seven : index
  %d = tensor.dim %t, %c0 : tensor<?xf32>
  %size = affine.min affine_map<()[s0] -> (s0, s0 + 1)>()[%d]
  %view = memref.subview %m[0] [%size] [1]  // A comment inside the op.
      : memref<?xf32> to memref<?xf32, strided<[1]>>
  %v = arith.constant dense<[1.0, 2.0]> : vector<2xf32>
  %w = arith.addf %v, %v fastmath<fast> {note = "a // b"} : vector<2xf32>
  %x = llvm.load %p {alignment = 8 : i64} : !llvm.ptr -> i64
  %r = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%t : tensor<?xf32>)
      outs(%t : tensor<?xf32>) {
  ^bb0(%in: f32, %out: f32):
    %sum = arith.addf %in, %out : f32
    linalg.yield %sum : f32
  } -> tensor<?xf32>
  %u = linalg.map ins(%r : tensor<?xf32>) outs(%t : tensor<?xf32>) (%e: f32, %o: f32) {
    linalg.yield %e : f32
  }
  %k = scf.index_switch %size -> index
  case 2 { scf.yield %d : index }
  default { scf.yield %size : index }
  %g = tensor.generate %k { ^bb0(%i: index): %z = arith.constant 0.0 : f32
    tensor.yield %z : f32 } : tensor<?xf32>
  cf.cond_br %c, ^late, ^end(%g : tensor<?xf32>)
^end(%y: tensor<?xf32>):
  return %y : tensor<?xf32>
^uses:
  %again = tensor.empty(%later) : tensor<?xf32>
  cf.br ^end(%again : tensor<?xf32>)
^late:
  %later = affine.max affine_map<()[s0] -> (s0, s0 - 1)>()[%d]
  cf.br ^uses
}
llvm.func @h(%a: i32) -> i32 {
  %0 = llvm.add %a, %a : i32
  llvm.return %0 : i32
}
llvm.func @declared(i32)
func.func @indirect() {
  %itself = constant @indirect : () -> ()
  call_indirect %itself() : () -> ()
  return
}
"""


@pytest.mark.parametrize("text", [UNKNOWN_OPS, OTHER_DIALECTS])
def test_unknown_ops_print_back_as_the_same_program(text):
    assert mlir.opt(str(al.parse(text))) == mlir.opt(text)


def test_uses_inside_unknown_ops_follow_a_rewrite():
    folded = str(al.fold_min(al.parse(OTHER_DIALECTS)))
    assert "%size" not in folded and "%later" not in folded
    assert "memref.subview %m[0] [%d] [1]" in folded and "tensor.empty(%d)" in folded
    mlir.opt(folded)


def test_a_known_op_in_generic_form_is_understood():
    generic = al.parse(mlir.opt(LOOP, "--mlir-print-op-generic"))
    assert [effect.values for effect in al.run(generic, "f", 6).effects] == [(4,), (2,)]


def test_the_spelling_of_2020_is_read():
    old = """func @declared(i64)
    func @f(%m: memref<i64>, %n: index) {
      %c2 = constant 2 : index
      %scratch = alloc() : memref<4xf32>
      dealloc %scratch : memref<4xf32>
      %less = cmpi "slt", %n, %c2 : index
      %k = select %less, %n, %c2 : index
      scf.parallel (%i) = (%k) to (%n) step (%c2) {
        %wide = index_cast %i: index to i64
        store %wide, %m[]: memref<i64>
      }
      return
    }"""
    program = al.parse(old)
    assert al.run(program, "f", 0, 7).memory == {"%m": 6}
    mlir.opt(str(program))


def test_two_results_of_one_op_in_a_subscript_get_names_that_mlir_reads():
    text = function(
        """%r:2 = "a.b"() : () -> (index, index)
        %v = memref.load %m[%r#0, %r#1] : memref<4x4xf32>""",
        "%m: memref<4x4xf32>",
    )
    assert "affine.load" in mlir.opt(str(al.raise_affine(al.parse(text))))


@pytest.mark.parametrize(
    "saved",
    [
        LOOP.replace("\n", "\r\n"),
        "\ufeff" + LOOP,
        LOOP.replace(" ", "\t"),
        LOOP.replace("\n", " // größe ≤ 4 \u00a0\n"),
        LOOP.replace("\n", " "),
    ],
)
def test_how_a_file_was_saved_changes_nothing(saved):
    assert str(al.parse(saved)) == str(al.parse(LOOP))


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [
        ("s0 - d0", "s0 / 2", "6:52", "write floordiv"),
        ("s0 - d0", "s0 // 2", "6:52", "starts a comment"),
        ("s0 - d0", "s0 % 2", "6:52", "write mod"),
        ("s0 - d0", "s0 %2", "6:52", "write mod"),
        ("s0 - d0", "s0 \u2212 d0", "6:52", "ASCII minus"),
        ("s0 - d0", "s0\u00a0- d0", "6:51", "no-break space"),
        ("s0 - d0", "\x1b[31ms0", "6:49", "colour code"),
        ("\n", "\n+", "2:1", "as in a diff"),
        ("s0 - d0", "d0 * d0", "6:52", "not affine"),
        ("s0 - d0", "s0 mod d0", "6:52", "not affine"),
        ("s0 - d0", "s1", "6:49", "'s1' is not among"),
        ("s0 - d0", "9223372036854775808", "6:49", "too large"),
        ("[%n]", "[%m]", "6:63", "%m is not defined"),
        ("[%n]", "", "6:58", "1 dim(s) and 1 symbol(s)"),
        ("%size =", "%c4 =", "6:3", "already defined"),
        ("4 : index", "4 : i32", "5:1", "has type i32"),
        ("@use(%size)", "@other(%size)", "7:1", "neither defined nor declared"),
        ("affine.min", "affine.mni", "6:11", "did you mean affine.min?"),
        ("scf.for", "scf.fo", "5:1", "did you mean scf.for?"),
        ("return", "retrun", "9:1", "expected an operation"),
        ("return", "", "5:1|2:1", "must end in a return"),
        ("return\n}", "return", "9:7", "the text ends here"),
        ("func.func private", "```mlir\nfunc.func private", "1:1", "code fence"),
    ],
)
def test_an_error_names_the_place_and_the_cause(old, new, place, words):
    with pytest.raises(al.Error, match=f"^loop.mlir:({place}): error: ") as caught:
        al.parse(LOOP.replace(old, new), "loop.mlir")
    assert words in str(caught.value)
    assert str(caught.value).endswith("^")


def test_two_slashes_in_a_bare_expression_are_not_silently_a_comment():
    with pytest.raises(al.Error, match="floordiv"):
        al.parse("d0 // 2")


VALUES = {
    "argument": "%n",
    "affine counter": "%i",
    "scf counter": "%j",
    "carried": "%sum",
    "apply of a counter": "%applied",
    "pure op of symbols": "%twice",
    "pure op of a counter": "%shifted",
    "division by a symbol": "%divided",
    "division by a constant": "%halved",
    "load": "%loaded",
}
USES = [
    "affine.for %k = 0 to affine_map<(d0) -> (d0)>(VALUE) {}",
    "affine.for %k = 0 to VALUE {}",
    "%r = affine.apply affine_map<()[s0] -> (s0)>()[VALUE]",
    "%r = affine.min affine_map<()[s0] -> (s0, 1)>()[VALUE]",
    "%r = affine.load %m[VALUE] : memref<?xindex>",
    "affine.if affine_set<()[s0] : (s0 >= 0)>()[VALUE] {}",
]
NEST = """%c2 = arith.constant 2 : index
%total = affine.for %i = 0 to %n iter_args(%sum = %n) -> (index) {
  scf.for %j = %n to %n step %n {
    %applied = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    %twice = arith.addi %n, %n : index
    %shifted = arith.addi %i, %n : index
    %divided = arith.divsi %n, %n : index
    %halved = arith.divsi %n, %c2 : index
    %loaded = memref.load %m[%n] : memref<?xindex>
    USE
  }
  affine.yield %sum : index
}"""


def test_valid_dims_and_symbols_are_those_of_mlir():
    bodies = [NEST.replace("USE", u.replace("VALUE", v)) for u in USES for v in VALUES.values()]
    texts = [function(body, "%n: index, %m: memref<?xindex>") + "\n" for body in bodies]
    printed = mlir.attempt(mlir.BREAK.join(texts), "--split-input-file").stdout.split(mlir.BREAK)
    theirs = [bool(output.strip()) for output in printed]
    assert [survives(text) for text in texts] == theirs
    assert 15 < sum(theirs) < 50


@pytest.mark.parametrize(
    "body",
    [
        "%x = arith.addi %x, %n : index",
        "%x = arith.addf %n, %n : index",
        "%x = arith.constant 300 : i8",
        "%x = arith.extsi %n : index to i64",
        "%x, %y = arith.addi %n, %n : index",
        "%x = affine.apply affine_map<(d0) -> (d0, d0)>(%n)",
        "%m = memref.alloc() : memref<?xf32>",
        "%m = memref.alloc() : memref<4xf32>\n%x = memref.load %m[%n, %n] : memref<4xf32>",
        "%x = scf.for %i = %n to %n step %n iter_args(%a = %n) -> (index) {}",
        "scf.for %i = %n to %n step %n { return }",
        "scf.for %i = %n to %n step %n {}\n" + use("%i"),
        "%t = arith.constant true\n%x = scf.if %t -> (index) { scf.yield %n : index }",
        "func.call @use() : () -> ()",
        '%x = "arith.addi"(%n) : (index) -> index',
        "return\n" + use("%n"),
    ],
)
def test_what_mlir_rejects_is_rejected(body):
    with pytest.raises(al.Error):
        al.parse(function(body))
    assert mlir.attempt(function(body)).returncode == 1


@pytest.mark.parametrize(
    "text",
    [
        "d0" + " + d0" * 30_000,
        "d0 + " + "9" * 100_000,
        function("scf.if %c {\n" * 5000 + "}" * 5000, "%c: i1"),
        function('%r:999999999 = "a.b"() : () -> ()'),
        function("", "%a: i99999999"),
    ],
    ids=["terms", "digits", "regions", "results", "bits"],
)
def test_past_a_limit_comes_a_refusal_that_names_it(text):
    with pytest.raises(al.Error, match="limit"):
        al.parse(text)


def test_mutated_programs_are_read_or_refused_and_never_crash():
    accepted = sum(survives(mutated(seed)) for seed in range(600))
    assert 60 < accepted < 500
