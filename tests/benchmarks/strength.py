"""How much is folded and simplified, beside MLIR 22 and SymPy, on generated cases."""

import random
import re
import shutil
import time

import sympy

import affine_lessons as al
from support import mlir
from support.expressions import as_map, assert_refines, disguised, random_tree
from support.tilings import every_tiling

SEED = 2027  # Not one that the tests use.
CASES = 600
FOLDING_PIPELINES = [
    ["--scf-for-loop-canonicalization"],
    ["--canonicalize", "--scf-for-loop-canonicalization", "--canonicalize"],
    ["--pass-pipeline=builtin.module(func.func(affine-simplify-min-max,canonicalize))"],
    ["--int-range-optimizations", "--canonicalize", "--affine-simplify-structures"],
]
SIMPLIFYING_PIPELINES = [
    ["--canonicalize"],
    ["--affine-simplify-structures"],
    ["--canonicalize", "--affine-simplify-structures", "--canonicalize"],
]
HAS_MLIR = shutil.which("mlir-opt-22")


def folds():
    texts = [text for _, text in every_tiling()]
    before = [_extremes(text) for text in texts]
    ours = sum(
        _is_folded(al.fold_min(al.parse(text)).program, n)
        for text, n in zip(texts, before, strict=True)
    )
    theirs = sum(
        any(_is_folded(mlir.attempt(text, *flags).stdout, n) for flags in FOLDING_PIPELINES)
        for text, n in zip(texts, before, strict=True)
        if HAS_MLIR
    )
    row = [
        f"Tiled loops whose min can fold, of {len(texts)}",
        ours,
        theirs if HAS_MLIR else "not installed",
    ]
    return [["Folds", "affine-lessons", "MLIR 22"], row]


def _extremes(text):
    return len(re.findall(r"affine\.m(?:in|ax)", str(text)))


def _is_folded(output, before):
    """Tiles of tiles have a second min, which is needed. One min fewer counts as the fold."""
    return bool(str(output).strip()) and _extremes(output) < before


def simplifications():
    rng = random.Random(SEED)
    pairs = [disguised(rng) for _ in range(CASES)]
    exprs = [expr for expr, _ in pairs] + [random_tree(rng, 3 + n % 2) for n in range(CASES)]
    ours, our_time = _timed(lambda expr: al.simplify(expr).program, exprs)
    for expr, result in zip(exprs, ours, strict=True):
        assert_refines(expr, result)
    by_sympy, sympy_time = _timed(sympy.simplify, [al.to_sympy(expr) for expr in exprs])
    columns = [[e.cost for e in ours], _mlir_costs(exprs), list(map(_sympy_cost, by_sympy))]
    reached, totals = [], []
    for costs in columns:
        hits = sum(cost <= short.cost for cost, (_, short) in zip(costs, pairs, strict=False))
        reached.append(f"{hits / CASES:.1%}" if costs else "not installed")
        totals.append(sum(min(cost, expr.cost) for cost, expr in zip(costs, exprs, strict=False)))
    shares = [
        f"{total:,} ({total / (totals[1] or totals[0]):.2f})" if total else "" for total in totals
    ]
    return [
        ["Simplification", "affine-lessons", "MLIR 22", "SymPy"],
        [f"Disguises that reach the short form, of {CASES}", *reached],
        [
            f"Total cost of those and {CASES} random ones, from {sum(e.cost for e in exprs):,}",
            *shares,
        ],
        [
            "Time for one expression",
            f"{our_time:.2f} ms",
            "",
            f"{sympy_time:.1f} ms ({sympy_time / our_time:.0f} times)",
        ],
    ]


def _timed(function, inputs):
    start = time.process_time()
    outputs = [function(each) for each in inputs]
    return outputs, (time.process_time() - start) * 1000 / len(inputs)


def _mlir_costs(exprs):
    if not HAS_MLIR:
        return []
    batches = [exprs[start : start + 25] for start in range(0, len(exprs), 25)]
    runs = [
        [c for batch in batches for c in _mlir_batch(batch, flags)]
        for flags in SIMPLIFYING_PIPELINES
    ]
    return list(map(min, *runs))


def _mlir_batch(exprs, flags):
    """A crash or a wrong answer earns the input's own cost."""
    run = al.mlir_opt(as_map(exprs), *flags)
    if run.status == "ok":
        pairs = zip(exprs, run.program.results, strict=True)
        return [new.cost if _is_right(old, new) else old.cost for old, new in pairs]
    if len(exprs) == 1:
        return [exprs[0].cost]
    return _mlir_batch(exprs[: len(exprs) // 2], flags) + _mlir_batch(
        exprs[len(exprs) // 2 :], flags
    )


def _is_right(original, rewritten):
    try:
        assert_refines(original, rewritten)
    except (AssertionError, ZeroDivisionError):
        return False
    return True


def _sympy_cost(expr):
    """The same prices, on SymPy's tree. The bar of `floor(a/b)` is a part of the division."""
    if isinstance(expr, sympy.floor | sympy.ceiling):
        return 4 + sum(map(_sympy_cost, sympy.fraction(sympy.together(expr.args[0]))))
    if isinstance(expr, sympy.Mod):
        return 4 + sum(map(_sympy_cost, expr.args))
    if isinstance(expr, sympy.Add):
        is_negative = [term.could_extract_minus_sign() for term in expr.args]
        terms = [
            -term if minus else term for term, minus in zip(expr.args, is_negative, strict=True)
        ]
        return len(terms) - 1 + all(is_negative) + sum(map(_sympy_cost, terms))
    return max(len(expr.args) - 1, 0) + sum(map(_sympy_cost, expr.args))
