"""The dependence test, against the accesses that the interpreter really makes."""

import itertools
import random
from collections import Counter, defaultdict
from functools import cache

import pytest

import affine_lessons as al
from affine_lessons.cli import main
from affine_lessons.dependence.accesses import subscripts_of
from affine_lessons.expr.evaluation import as_function
from affine_lessons.expr.walks import variables
from affine_lessons.mlir import types
from affine_lessons.mlir.dialects.memref import ACCESSES
from affine_lessons.mlir.ops import walk
from affine_lessons.program.interpreter import call
from affine_lessons.program.loops import loop_of
from affine_lessons.program.machine import Machine
from affine_lessons.program.memory import Buffer
from affine_lessons.program.operations import prepare
from support import mlir
from support.programs import constants, function, use

TYPE = "memref<?x?xindex>"
ARGUMENTS = f"%n: index, %a: {TYPE} {{llvm.noalias}}, %b: {TYPE}"


def nest(*statements, outer="0 to %n", inner="0 to %n"):
    lines = [f"affine.for %i = {outer} {{", f"affine.for %j = {inner} {{", *statements, "} }"]
    return al.parse(function("\n".join(lines), ARGUMENTS))


def random_nest(rng):
    """Two or three loops of any kinds, around a load and a store."""
    names, lines = ["%i", "%j", "%k"][: rng.choice((2, 2, 3))], [constants(0, 1, 2, 3)]
    for depth, name in enumerate(names):
        lower = rng.choice(["%c0", "%c0", "%c1", *names[:depth]])
        upper, step = rng.choice(["%n", "%n", "%c3"]), rng.choice((1, 1, 1, 2))
        kinds = [
            f"scf.for {name} = {lower} to {upper} step %c{step} {{",
            f"scf.parallel ({name}) = ({lower}) to ({upper}) step (%c{step}) {{",
            f"scf.forall ({name}) = ({lower}) to ({upper}) step ({step}) {{",
            f"affine.for {name} = 0 to {upper} step {step} {{",
        ]
        lines.append(rng.choice(kinds))

    def cell():
        subscripts = []
        for _ in range(2):
            terms = [f"{name[1:]} * {rng.choice((0, 0, 1, 1, 1, 2, -1))}" for name in names]
            text = f"{' + '.join(terms)} + {rng.randint(30, 32)}"
            text = rng.choice([text] * 8 + [f"({text}) floordiv 2", f"({text}) mod 3"])
            dims = ", ".join(names)
            subscripts.append(f"%s{len(lines)}")
            found = f"affine_map<({dims.replace('%', '')}) -> ({text})>({dims})"
            lines.append(f"{subscripts[-1]} = affine.apply {found}")
        return f"{rng.choice(['%a', '%a', '%a', '%b'])}[{', '.join(subscripts)}] : {TYPE}"

    lines.append(f"%v = memref.load {cell()}")
    store = f"memref.store %n, {cell()}"
    guard = f"%t = arith.cmpi {rng.choice(['eq', 'sge', 'ne'])}, %i, %j : index"
    lines += [rng.choice([store, store, f"{guard}\nscf.if %t {{ {store} }}"]), "}" * len(names)]
    return al.parse(function("\n".join(lines), ARGUMENTS))


def real_conflicts(program, numbers):
    """From a whole run: the common loops, the two iterations and the cell of each conflict."""
    (entry,) = [op for op in program.functions().values() if op.regions[0]]
    around, touches = defaultdict(list), defaultdict(dict)
    for loop in filter(None, map(loop_of, program.walk())):
        for op in walk(loop.op.body.ops):
            around[op] += [axis.counter for axis in loop.axes]

    @cache
    def compiled(op):
        inputs = variables(*subscripts_of(op))
        return as_function(subscripts_of(op), inputs), inputs

    def watch(op, frame):
        if op.name in ACCESSES:
            subscripts, inputs = compiled(op)
            at = tuple(subscripts([frame[var.value] for var in inputs]))
            iteration = tuple((counter, frame[counter]) for counter in around[op])
            buffer = frame[op.operands[op.name.endswith("store")]]
            touches[buffer, at][iteration, op.name.endswith("store")] = None

    def argument(value):
        if found := types.memref(value.type):
            filler = 1.5 if types.is_float(found.element) else 1
            return Buffer(
                value.name, tuple(n or 999 for n in found.shape), initial=lambda at: filler
            )
        return 1.5 if types.is_float(value.type) else numbers(value.name)

    call(
        Machine(program, prepare, 10**6, watch=watch),
        entry,
        list(map(argument, entry.body.arguments)),
    )
    for (buffer, at), seen in touches.items():
        for (a, a_writes), (b, b_writes) in itertools.combinations(seen, 2):
            common = [x for (x, _), (y, _) in zip(a, b, strict=False) if x is y]
            if a_writes or b_writes:
                yield common, *(tuple(n for _, n in each) for each in (a, b)), (buffer.name, at)


def compare_with_runs(program, size, tally, assume=None):
    """Returns whether the directions given were exactly those seen at this size."""
    answers = al.dependences(program, assume=assume)
    counters = [axis.counter for op in program.walk() if loop_of(op) for axis in loop_of(op).axes]
    seen, pairs = defaultdict(set), {}
    for common, a, b, _ in real_conflicts(program, lambda name: size):
        vector = tuple("<=>"[(x >= y) + (x > y)] for x, y in zip(a[: len(common)], b, strict=False))
        if "<" in vector:
            seen[common[vector.index("<")]].add(vector)
            pairs[(*common, *vector)] = common, a, b  # One pair for each direction will do.

    @cache
    def witnesses(symbols):
        return {
            each[1:] for each in real_conflicts(program, lambda name: dict(symbols).get(name, 2))
        }

    def assert_replays(answer):
        witness = tuple(answer.first.values()), tuple(answer.second.values()), answer.cell
        assert witness in witnesses(tuple(answer.symbols.items())), answer

    for counter, answer in zip(counters, answers, strict=True):
        tally[answer.status] += 1
        assert seen[counter] <= set(answer.directions), answer
        assert (answer.status == "parallel") == (not answer.directions)
        tally["exact"] += seen[counter] == set(answer.directions)
        if answer.status == "carries" and max(answer.symbols.values(), default=0) < 12:
            assert_replays(answer)
    for (x, outer), (y, inner) in itertools.combinations(zip(counters, answers, strict=True), 2):
        if inner.loop not in walk([outer.loop]):
            continue
        swap, tile = outer.can_swap(inner), outer.can_tile(inner)
        tally.update([swap.status, tile.status])
        for common, a, b in pairs.values():
            if y in common:
                m, n = common.index(x), common.index(y)
                order = [n if k == m else m if k == n else k for k in range(len(common))]
                assert not swap or [a[k] for k in order] <= [b[k] for k in order], swap
                assert not tile or a[:m] != b[:m] or all(a[k] <= b[k] for k in range(m, n + 1)), (
                    tile
                )
        if swap.status == "illegal" and max(swap.symbols.values(), default=0) < 12:
            assert_replays(swap)
            names = [
                outer.counter if c == inner.counter else inner.counter if c == outer.counter else c
                for c in swap.first
            ]
            assert [swap.first[name] for name in names] > [swap.second[name] for name in names]
        if tile.status == "illegal" and max(tile.symbols.values(), default=0) < 12:
            assert_replays(tile)
            assert any(tile.first[name] > tile.second.get(name, 99) for name in tile.first)


def test_each_answer_agrees_with_the_interpreters_accesses():
    rng, tally = random.Random(0), Counter()
    for _ in range(60):
        compare_with_runs(random_nest(rng), 5, tally)
    assert min(tally[status] for status in ("parallel", "carries", "legal", "illegal")) > 30
    assert tally["cannot tell"] < 12


def test_polybench_gets_exact_answers():
    tally = Counter()
    for file in sorted(mlir.public_inputs("mlir-tests/polybench").glob("*.mlir")):
        compare_with_runs(al.parse(file.read_text()), 5, tally, "no-alias")
    loops = tally["parallel"] + tally["carries"]
    assert loops > 140 and tally["exact"] > 0.95 * loops


def test_seidel_may_not_be_tiled_whether_lowered_or_not():
    text = mlir.public_inputs("mlir-tests/polybench/seidel-2d.mlir").read_text()
    for program in (text, mlir.opt(text, "--lower-affine")):
        t, i, j = al.dependences(al.parse(program))
        assert {t.can_tile(j).status, i.can_tile(j).status, j.can_swap(i).status} == {"illegal"}
        assert i.directions == (("=", "<", "<"), ("=", "<", "="), ("=", "<", ">"))


@pytest.mark.parametrize(
    ("statement", "statuses"),
    [
        (f"affine.store %n, %a[%i, %j] : {TYPE}", ["parallel", "parallel"]),
        (f"affine.store %n, %a[%i, 0] : {TYPE}", ["parallel", "carries"]),
        (f"affine.store %n, %a[%i * symbol(%n) + %j, 0] : {TYPE}", ["parallel", "parallel"]),
        (
            "%t = memref.alloca() : memref<index>\naffine.store %n, %t[] : memref<index>",
            ["parallel"] * 2,
        ),
        (
            "%s = affine.for %k = 0 to 2 iter_args(%x = %n) -> (index) { affine.yield %k : index }",
            ["parallel", "parallel", "carries"],
        ),
        (f"memref.store %n, %a[%i, %j] : {TYPE}", ["parallel"] * 2),
        (
            f"%p = affine.load %b[%i, %j] : {TYPE}\nmemref.store %n, %a[%i, %p] : {TYPE}",
            ["parallel", "carries"],
        ),
        (f"memref.copy %a, %b : {TYPE} to {TYPE}", ["cannot tell"] * 2),
        (use("%i"), ["cannot tell"] * 2),
    ],
)
def test_typical_nests(statement, statuses):
    assert [answer.status for answer in al.dependences(nest(statement))] == statuses


# In each, %p and %q are equal, or %q is odd. Taken for free values they would make a conflict.
TIED = {
    "a bitwise op": "%p = arith.constant 0 : index\n%q = arith.ori %n, %c1 : index",
    "two sizes": f"%p = memref.dim %a, %c0 : {TYPE}\n%q = memref.dim %a, %c0 : {TYPE}",
    "an allocation": "%p = arith.addi %n, %c0 : index\n%t = memref.alloc(%n) : memref<?xi8>\n"
    "%q = memref.dim %t, %c0 : memref<?xi8>",
    "two loads": f"%p = affine.load %b[0, 0] : {TYPE}\n%q = affine.load %b[0, 0] : {TYPE}",
    "a stored value": f"%p = arith.addi %n, %c0 : index\naffine.store %n, %b[0, 0] : {TYPE}\n"
    f"%q = affine.load %b[0, 0] : {TYPE}",
    "a call": "%p = arith.addi %n, %c0 : index\n%q = func.call @same(%n) : (index) -> index",
}


@pytest.mark.parametrize("kind", TIED)
def test_a_witness_never_rests_on_a_value_that_a_symbol_cannot_have(kind):
    body = f"""{constants(0, 1)}\n{TIED[kind]}
    affine.for %i = 0 to 9 {{
      %v = affine.load %a[0, %i * 2 + symbol(%p)] : {TYPE}
      affine.store %v, %a[0, %i * 2 + symbol(%q)] : {TYPE}
    }}"""
    same = "\nfunc.func @same(%x: index) -> index { return %x : index }"
    (answer,) = al.dependences(al.parse(function(body, ARGUMENTS) + same))
    assert answer.status == (
        "parallel" if kind in ("two sizes", "an allocation") else "cannot tell"
    )


@pytest.mark.parametrize(
    ("layout", "status"),
    [
        ("affine_map<(d) -> (d floordiv 2)>", "cannot tell"),
        ("#every-other", "cannot tell"),
        ("strided<[?]>", "cannot tell"),
        ("strided<[0]>", "cannot tell"),
        ("strided<[3], offset: ?>", "parallel"),
    ],
)
def test_a_layout_may_put_two_subscripts_in_one_cell(layout, status):
    type_ = f"memref<10xindex, {layout}>"
    body = f"affine.for %i = 0 to 10 {{ affine.store %i, %a[%i] : {type_} }}"
    text = "#every-other = affine_map<(d) -> (d mod 2)>\n" + function(body, f"%a: {type_}")
    assert al.dependences(al.parse(text))[0].status == status


@pytest.mark.parametrize(
    ("update", "place", "status"),
    [("addi", "%j", "parallel"), ("addi", "%c0", "carries"), ("muli", "%j", "cannot tell")],
)
def test_a_while_loop_gets_an_answer(update, place, status):
    body = f"""{constants(0, 1, 2)}
    %end = scf.while (%i = %c1) : (index) -> index {{
      %go = arith.cmpi slt, %i, %n : index
      scf.condition(%go) %i : index
    }} do {{
    ^bb0(%j: index):
      memref.store %j, %a[%c0, {place}] : {TYPE}
      %next = arith.{update} %j, %c2 overflow<nsw> : index
      scf.yield %next : index
    }}"""
    assert [each.status for each in al.dependences(al.parse(function(body, ARGUMENTS)))] == [status]


def test_a_memref_from_an_unknown_op_conflicts_with_itself():
    body = """%g = memref.get_global @g : memref<8xindex>
    affine.for %i = 0 to 8 { affine.store %i, %g[%i floordiv 2] : memref<8xindex> }"""
    assert al.dependences(al.parse(function(body)))[0].cell == ("%g", (0,))


def test_a_witness_obeys_the_assumptions_and_needs_no_long_run():
    body = (
        f"%v = affine.load %a[%i - symbol(%n), %j] : {TYPE}\naffine.store %v, %a[%i, %j] : {TYPE}"
    )
    program = nest(body, outer="0 to 1000000", inner="0 to 1000000")
    outer, _ = al.dependences(program, assume="%n >= 70000")
    assert outer.second["%i"] - outer.first["%i"] == outer.symbols["%n"] >= 70000
    assert al.dependences(program, assume="%n == 0")[0].status == "parallel"


def test_only_a_perfect_nest_of_one_call_is_judged():
    store = f"affine.store %n, %a[%i, 0] : {TYPE}"
    body = f"affine.for %i = 0 to 4 {{ {store}\naffine.for %j = 0 to 4 {{ }} }}"
    program = al.parse(function(body + "\naffine.for %k = 0 to 4 { }", ARGUMENTS))
    i, j, k = al.dependences(program)
    assert not i.can_swap(j) and "not perfect" in i.can_tile(j).reason
    for other in (k, "%j", al.dependences(program)[1]):
        with pytest.raises(al.Error):
            i.can_swap(other)


def test_the_command(tmp_path, capsys):
    body = f"%v = affine.load %a[%i - 1, %j + 1] : {TYPE}\naffine.store %v, %a[%i, %j] : {TYPE}"
    (file := tmp_path / "nest.mlir").write_text(str(nest(body, outer="1 to %n")))
    assert main(["dependences", str(file)]) == 0
    printed = capsys.readouterr().out
    for line in (
        "%i: carries",
        "directions: (<, >)",
        "%j: parallel",
        "swapping %i and %j: illegal",
    ):
        assert line in printed
    assert main(["dependences", str(file), "--assume", "%n <= 2"]) == 0
    assert "tiling %i, %j: legal" in capsys.readouterr().out


def test_no_direction_is_read_off_an_unsigned_counter_that_changes_its_sign():
    program = """func.func @f(%A: memref<8xindex>) {
      %from = arith.constant 127 : i8
      %to = arith.constant 129 : i8
      %one = arith.constant 1 : i8
      scf.for unsigned %i = %from to %to step %one : i8 {
        affine.for %j = 0 to 4 { affine.store %j, %A[%j] : memref<8xindex> }
      }
      return
    }"""
    assert al.dependences(program)[0].directions == (("<",),)


@pytest.mark.parametrize(("second", "status"), [("%A", "cannot tell"), ("%B", "parallel")])
def test_no_alias_does_not_part_what_a_call_here_overlaps(second, status):
    kind = "memref<8xindex>"
    program = f"""func.func private @shift(%X: {kind}, %Y: {kind}) {{
      affine.for %i = 0 to 7 {{
        %v = affine.load %X[%i] : {kind}
        affine.store %v, %Y[%i + 1] : {kind}
      }}
      return
    }}
    func.func @f(%A: {kind}, %B: {kind}) {{
      func.call @shift(%A, {second}) : ({kind}, {kind}) -> ()
      return
    }}"""
    assert al.dependences(program, assume="no-alias")[0].status == status
