"""The linear prover. It is a search, so the kernel checks what it finds."""

from affine_lessons.prover import elimination, facts, floors, naming
from affine_lessons.prover.derivations import Proof, explain
from affine_lessons.prover.elimination import Budget
from affine_lessons.prover.examples import Point, find_example, value_at
from affine_lessons.prover.facts import (
    Cases,
    Clause,
    Fact,
    Knowledge,
    assumed,
    atoms_in,
    bounds_of,
    compare,
)
from affine_lessons.prover.floors import (
    MOST_DIVISORS,
    Use,
    cancel,
    floor,
    normal_form,
    reduce_fraction,
    rename,
    runs,
    traced,
)
from affine_lessons.prover.naming import Names
from affine_lessons.prover.reasons import NormalForm, Reason, as_expression, told, unfolded
from affine_lessons.prover.refutation import WORK, prove, refute, require_consistent
from affine_lessons.prover.replay import redone, replay
from affine_lessons.prover.sampling import sample
from affine_lessons.prover.terms import collect, collected, least_cost, write
