"""The pattern that the reader of lesson 7 writes, breaks and mends."""

from __future__ import annotations

from affine_lessons.course import Exercise, answers, require
from affine_lessons.mlir import Module
from affine_lessons.program import run

TILES = """
func.func private @work(index, index)
func.func @tiles(%lb: index, %ub: index) {
  %c4 = arith.constant 4 : index
  scf.for %i = %lb to %ub step %c4 {
    %size = affine.min affine_map<(i)[ub] -> (4, ub - i)>(%i)[%ub]
    func.call @work(%i, %size) : (index, index) -> ()
  }
  return
}"""
_RUNNING = [(0, 10), (0, 12), (1, 11), (3, 4), (-5, 6), (2, 2)]


def _require_peeled(peeled: Module, loops: list[tuple[int, int]]) -> None:
    require(len(peeled.walk("scf.for")) == 2, "There should be two loops.", peeled)
    for lb, ub in loops:
        calls, real = (
            run(each, "tiles", lb, ub).effects for each in (peeled, answers.program(TILES))
        )
        made, wanted = (", ".join(map(str, each)) or "no call" for each in (calls, real))
        require(calls == real, f"From {lb} to {ub} it makes {made}. It should make {wanted}.")
        full, given = max(ub - lb, 0) // 4, _trips_of_first(peeled, lb, ub)
        told = f"From {lb} to {ub} the first loop makes {given} trips"
        require(given == full, f"{told}, and there are {full} full tiles.")


def _trips_of_first(peeled: Module, lb: int, ub: int) -> int:
    first, _, second = str(peeled).rpartition("func.call")
    return len(run(answers.program(f"{first}// {second}"), "tiles", lb, ub).effects)


def _judge_draft(answer: object) -> str:
    _require_peeled(answers.fires(answers.pattern(answer), [TILES])[0], _RUNNING)
    return f"It passes its {len(_RUNNING)} tests."


def _judge_mended(answer: object) -> str:
    _require_peeled(answers.fires(answers.pattern(answer), [TILES])[0], [*_RUNNING, (9, 7)])
    return answers.sound_pattern(answer, [TILES], [])


def _solution(name: str, split: str) -> str:
    return f"""
        import affine_lessons as al


        @al.pattern("scf.for", "affine.for")
        def {name}(loop, at):
            if not loop.walk("affine.min"):
                return None
            lb, ub, step = loop.lower, loop.upper, loop.step
            split = {split}
            full = at.copy(loop, upper=split)
            return at.copy(loop, lower=split, initial=full.results)
    """


draft = Exercise(
    "first_try",
    title="Write peeling as a pattern",
    judge=_judge_draft,
    hints=["The short tile has `(ub - lb) % step` cells, and it ends at `ub`."],
    solution=_solution("first_try", "ub - (ub - lb) % step"),
)

peel_loop = Exercise(
    "peel",
    title="Mend the pattern",
    judge=_judge_mended,
    hints=[
        "If the loop is empty, the second loop must be too. Where may it start at the earliest?",
        "The split must never be under `lb`. Use `al.Max`.",
        "Keep `initial=full.results`, or a carried value starts again in the second loop.",
    ],
    solution=_solution("peel", "al.Max(lb, ub - (ub - lb) % step)"),
    why="It needs no guard, so it can peel a loop whose bounds are known only at run time.",
)
