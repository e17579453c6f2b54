"""A course on how compilers rewrite loop and index arithmetic, and the engine that it runs on.

Each name below is imported at its first use, so that the command line starts at once.
"""

from __future__ import annotations

import importlib
import sys
from typing import Any

_HOMES = {
    "expr.errors": "Error Undefined",
    "expr.trees": "Expr Const Dim Sym Neg Add Sub Mul FloorDiv CeilDiv Mod dims symbols",
    "expr.conditions": "Min Max",
    "mlir.parser": "parse",
    "expr.evaluation": "evaluate",
    "program.interpreter": "run",
    "expr.symbolic": "to_sympy",
    "prover.reasons": "normal_form",
    "proofs.verification": "verify",
    "simplifier.steps": "Declined",
    "simplifier.rules": "rule",
    "passes.rewriting": "pattern",
    "passes.patterns": "rewrite",
    "passes.min_folding": "fold_min",
    "passes.divisibility": "divide_by_symbols",
    "simplifier.flattening": "flatten",
    "passes.simplifying": "simplify",
    "passes.uplift": "uplift_while",
    "passes.raising": "raise_affine",
    "dependence.legality": "dependences",
    "judge.checking": "check",
    "judge.shrinking": "shrink",
    "auditor": "audit report",
    "judge.real_mlir": "mlir_opt",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'affine_lessons' has no attribute '{name}'")
    found = globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    importlib.import_module(f"{__name__}.views.notebook").install(_shell)
