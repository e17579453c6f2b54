"""MLIR's, Polygeist's and PolyBench's own test inputs, judged by real MLIR."""

import json
import re
from collections import Counter
from functools import cache

import pytest

import affine_lessons as al
from affine_lessons.mlir import types
from support import mlir
from support.programs import PASSES


@cache
def accepted_chunks():
    """Each chunk that mlir-opt accepts, beside what mlir-opt prints for it."""
    files = sorted(mlir.public_inputs("mlir-tests").rglob("*.mlir"))
    chunks = [c for file in files for c in re.split(r"(?m)^// -----.*\n", file.read_text() + "\n")]
    printed = mlir.attempt(mlir.BREAK.join(chunks), "--split-input-file").stdout.split(mlir.BREAK)
    return {chunk: out.strip() for chunk, out in zip(chunks, printed, strict=True) if out.strip()}


def test_every_chunk_prints_back_as_the_same_program():
    chunks = accepted_chunks()
    assert len(chunks) > 240
    assert mlir.opt_each([al.parse(chunk) for chunk in chunks]) == list(chunks.values())


@pytest.mark.parametrize("form", ["--mlir-print-op-generic", "--mlir-print-local-scope"])
def test_other_forms_and_locations_survive(form):
    printed = mlir.opt_each(list(accepted_chunks()), form, "--mlir-print-debuginfo")
    ours = [al.parse(chunk) for chunk in printed]
    assert mlir.opt_each(ours) == mlir.opt_each(printed)
    for theirs, module in zip(printed, ours, strict=True):
        assert set(re.findall(r'loc\("[^)]*\)', str(module))) >= set(
            re.findall(r'(?m)loc\("[^)]*\)$', theirs)
        )


@pytest.mark.parametrize("order", [PASSES, PASSES[::-1]])
def test_every_chunk_still_verifies_after_all_passes(order):
    programs = [al.parse(chunk) for chunk in accepted_chunks()]
    changed = programs
    for each in order:
        changed = [each(program).program for program in changed]
    mlir.opt_each([al.parse(str(program)) for program in changed])
    assert sum(a != b for a, b in zip(programs, changed, strict=True)) > 100


def test_exactly_the_needless_mins_of_a_tiled_matmul_fold():
    folded = al.fold_min(al.parse(mlir.public_inputs("tiled-matmul.mlir").read_text()))
    assert [step.after for step in folded.steps] == [
        "%8 = arith.constant 8 : index",
        "%9 = arith.constant 16 : index",
    ]
    assert mlir.opt(str(folded.program)).count("affine.min") == 1


def test_all_that_mlir_folds_from_loop_facts_folds_and_its_missing_cases_too():
    file = mlir.public_inputs("mlir-tests/llvm/Dialect/SCF/for-loop-canonicalization.mlir")
    chunks = file.read_text().split(mlir.BREAK)
    beyond = []
    for chunk, theirs in zip(
        chunks, mlir.opt_each(chunks, "--scf-for-loop-canonicalization"), strict=True
    ):
        ours = al.fold_min(al.parse(chunk)).program
        left = [len(re.findall("affine.m(?:in|ax)", str(text))) for text in (ours, theirs)]
        assert left[0] <= left[1]
        beyond += list(ours.functions()) * (left[0] < left[1])
    # The invalid loop never runs, so any answer is right there.
    assert beyond == [
        f"scf_for_{n}" for n in ("not_canonicalizable_2", "not_canonicalizable_3", "invalid_loop")
    ]


def test_all_that_upstream_uplifts_is_uplifted_unless_it_can_wrap():
    file = mlir.public_inputs("mlir-tests/llvm/Dialect/SCF/uplift-while.mlir")
    for chunk in file.read_text().split(mlir.BREAK):
        program = al.parse(chunk)
        assert "sign of the step" in al.uplift_while(program).declined[0].reason
        fits = ", %arg1 < 1000, %arg2 < 1000" if "i64" in chunk else ", no-overflow"
        result = al.uplift_while(program, assume="%arg2 > 0" + fits)
        assert not result.program.walk("scf.while")
        assert al.check(result)


def test_every_map_of_the_bug_reports_keeps_its_values():
    cases = json.loads(mlir.public_inputs("cases.json").read_text())
    compared = 0
    for case in cases:
        subject = al.parse(case["input"])
        is_map = case["input"].startswith("affine_map")
        passes = (al.simplify, al.flatten, al.divide_by_symbols) if is_map else PASSES
        for version in [subject, *(al.parse(str(each(subject).program)) for each in passes)]:
            for where, wanted in re.findall(r"((?:\w+=-?\d+,? )+)-> (-?\d+)", case["right"]):
                point = {name: int(n) for name, n in re.findall(r"(\w+)=(-?\d+)", where)}
                assert al.evaluate(version, **point) == (int(wanted),), case["kind"]
                compared += 1
            for where, wanted in re.findall(r"f\(([-\d, ]+)\) = (-?\d+)", case["right"]):
                assert al.run(version, "f", *json.loads(f"[{where}]")).results == (int(wanted),)
                compared += 1
    assert compared > 250


@cache
def kernels(*flags):
    """Each PolyBench kernel by name: its SCF form, and that raised."""
    files = sorted(mlir.public_inputs("mlir-tests/polybench").glob("*.mlir"))
    lowered = mlir.opt_each([file.read_text() for file in files], *flags, "--lower-affine")
    modules = [al.parse(text) for text in lowered]
    return {f.stem: (m, al.raise_affine(m).program) for f, m in zip(files, modules, strict=True)}


TILED = ("--affine-loop-tile=tile-size=4",)


def test_polybench_is_raised_whole():
    raised = [after for _, after in kernels().values()]
    counts = Counter(op.name for module in raised for op in module.walk())
    assert (counts["affine.for"], counts["scf.for"]) == (155, 0)
    assert counts["affine.load"] + counts["affine.store"] == 454
    assert (counts["affine.if"], counts["scf.if"]) == (4, 1)  # The last compares floats.
    assert counts["arith.muli"] == 0  # The subscript arithmetic is gone.
    mlir.opt_each(raised)


def test_tiled_polybench_is_raised_whole():
    pairs = kernels(*TILED).values()
    assert sum(len(before.walk("arith.minsi")) for before, _ in pairs) > 50
    left = {op.name for _, after in pairs for op in after.walk()}
    assert not left & {"scf.for", "memref.load", "memref.store", "arith.minsi"}
    mlir.opt_each([after for _, after in pairs])


@pytest.mark.parametrize("flags", [(), TILED])
def test_raised_kernels_do_the_same_in_the_interpreter(flags):
    for name, (before, after) in kernels(*flags).items():
        (function,) = before.functions().values()
        arguments = [
            _small_argument(value.type, n) for n, value in enumerate(function.body.arguments)
        ]
        runs = [al.run(module, None, *arguments) for module in (before, after)]
        assert runs[0].effects, name
        assert repr(runs[0].memory) == repr(runs[1].memory), name


def _small_argument(type_, number):
    layout = types.memref(type_)
    if layout is None:
        return 1.5 if types.is_float(type_) else 5 + number % 2

    def filled(shape, seed):
        if not shape:
            return seed % 13 / 4 + 1 if types.is_float(layout.element) else seed % 4
        return [filled(shape[1:], seed * 3 + k * 7 + 1) for k in range(shape[0])]

    return filled(layout.shape, number)


@pytest.mark.parametrize("flags", [(), TILED])
@pytest.mark.slow
def test_raised_kernels_do_the_same_natively(flags):
    sizes = json.loads(mlir.public_inputs("mlir-tests/polybench/sizes.json").read_text())
    checksums = set()
    for name, pair in kernels(*flags).items():
        (function,) = pair[0].functions().values()
        before, after = (mlir.run_natively(_with_main(m, function, sizes[name])) for m in pair)
        assert before == after, name
        checksums.add(before)
    assert len(checksums) == 30


def _with_main(module, function, sizes):
    """A @main that fills each memref, calls the kernel, and returns a hash of all the memory."""
    setup, hashing, sizes = [], ["%h = memref.alloca() : memref<i64>"], iter(sizes)
    hashing += ["%prime = arith.constant 31 : i64", "affine.store %prime, %h[] : memref<i64>"]
    arguments = function.body.arguments
    for value in arguments:
        layout = types.memref(value.type)
        if layout is None:
            literal = 1.5 if types.is_float(value.type) else next(sizes)
            setup.append(f"{value} = arith.constant {literal} : {value.type}")
            continue
        counters = [f"%i{axis}" for axis in range(len(layout.shape))]
        loops = [
            f"affine.for {i} = 0 to {n} {{" for i, n in zip(counters, layout.shape, strict=True)
        ]
        cell, element = f"{value}[{', '.join(counters)}] : {value.type}", layout.element
        seed = "affine.apply affine_map<(a, b) -> ((a * 7 + b * 3) mod 11 + 1)>"
        bits = "i" + element[1:]
        setup += [f"{value} = memref.alloc() : {value.type}", *loops]
        setup += [
            f"%s = {seed}(%i0, {counters[-1]})",
            f"%n = arith.index_cast %s : index to {bits}",
        ]
        setup += [
            f"%v = arith.{'sitofp' if element != bits else 'bitcast'} %n : {bits} to {element}"
        ]
        setup += [f"affine.store %v, {cell}", "}" * len(loops)]
        hashing += [
            *loops,
            f"%v = affine.load {cell}",
            f"%b = arith.bitcast %v : {element} to {bits}",
        ]
        hashing += [f"%w = arith.{'bitcast' if bits == 'i64' else 'extsi'} %b : {bits} to i64"]
        hashing += ["%old = affine.load %h[] : memref<i64>", "%m = arith.muli %old, %prime : i64"]
        hashing += ["%new = arith.addi %m, %w : i64", "affine.store %new, %h[] : memref<i64>"]
        hashing += ["}" * len(loops)]
    names, kinds = (
        ", ".join(map(str, side)) for side in zip(*((v, v.type) for v in arguments), strict=True)
    )
    call = f"func.call @{function.attributes['name']}({names}) : ({kinds}) -> ()"
    end = ["%hash = affine.load %h[] : memref<i64>", "return %hash : i64", "}", "}"]
    inside = str(module).rpartition("}")[0]
    return "\n".join([inside, "func.func @main() -> i64 {", *setup, call, *hashing, *end])
