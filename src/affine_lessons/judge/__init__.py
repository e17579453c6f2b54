"""The judge: it proves a rewrite, refutes it, or says how far it was tested.

`checking.py` is the way in. It hands over to `expressions.py`, `rules.py` or `programs.py`. Each
pair of functions goes to `functions.py`, which takes turns with `testing/` and `proving/`.
"""

from affine_lessons.judge import functions, testing
from affine_lessons.judge.checking import check
from affine_lessons.judge.expressions import ExpressionJudge, NeverDefined
from affine_lessons.judge.functions import NOTHING_TO_SEE
from affine_lessons.judge.inputs import satisfied
from affine_lessons.judge.programs import function_judges
from affine_lessons.judge.random_programs import random_program
from affine_lessons.judge.real_mlir import (
    MlirRun,
    Subject,
    Tools,
    answer,
    as_text,
    find_tool,
    mlir_opt,
    run_tool,
)
from affine_lessons.judge.reducing import reduce_program
from affine_lessons.judge.testing.made_up import is_made_up
from affine_lessons.judge.verdict import Counterexample, Verdict
