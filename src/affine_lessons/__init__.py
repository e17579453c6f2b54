"""A course on how compilers rewrite loop and index arithmetic, and the engine that it runs on.

Each name below is imported at its first use, so that the command line starts at once.
"""

from __future__ import annotations

import importlib
import sys
from typing import Any

_HOMES = {
    "ir.errors": "Error Undefined",
    "ir.expr": "Expr Const Dim Sym Neg Add Sub Mul FloorDiv CeilDiv Mod dims symbols",
    "ir.syntax.parser": "parse",
    "semantics.evaluate": "evaluate",
    "semantics.interpreter": "run",
    "semantics.symbolic": "to_sympy",
    "search.reasons": "normal_form",
    "search.verify": "verify",
    "passes.result": "Declined",
    "passes.rules": "rule rewrite",
    "passes.fold_min": "fold_min",
    "passes.divisibility": "divide_by_symbols",
    "passes.flatten": "flatten",
    "passes.simplify": "simplify",
    "passes.uplift": "uplift_while",
    "passes.raising": "raise_affine",
    "analysis.dependence": "dependences",
    "checker.judge": "check",
    "checker.shrink": "shrink",
    "checker.mlir": "mlir_opt",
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
