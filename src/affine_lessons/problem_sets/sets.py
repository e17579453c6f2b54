"""Draws the problem sets from a seed. Each of `ps1` to `ps7` makes the tasks of one set."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from nbformat import NotebookNode

from affine_lessons.expr import Error
from affine_lessons.problem_sets import ps1, ps2, ps3, ps4, ps5, ps6, ps7
from affine_lessons.problem_sets.draw import Draw, Unsuitable
from affine_lessons.problem_sets.notebook import earned, marked, notebook
from affine_lessons.problem_sets.task import Task

SETS = {
    module.__name__.rpartition(".")[2]: module for module in (ps1, ps2, ps3, ps4, ps5, ps6, ps7)
}
PUBLIC = "public"  # The seed of the course in `source/`, whose answers anyone can read.
MOST_DRAWS = 50


def tasks(name: str, seed: str, names_seed: str | None = None) -> list[Task]:
    """One set's tasks. With a `names_seed`, they take that seed's names, to compare two draws."""
    return [_drawn(make, seed, names_seed or seed) for make in SETS[name].TASKS]


def source(name: str, seed: str) -> NotebookNode:
    """The instructor's notebook of a set, once each of its tasks is confirmed."""
    drawn = tasks(name, seed)
    for task in drawn:
        confirm(task)
    return notebook(name, SETS[name], drawn)


def confirm(task: Task) -> None:
    if found := faults(task):
        raise Error(f"the task '{task.name}' is faulty with this seed, so try another: {found[0]}")


def faults(task: Task) -> list[str]:
    """None if the task can be solved, is not solved already, and gives a near miss some marks."""
    found = [f"the checker says {verdict}" for verdict in task.verdicts() if not verdict]
    points, passes, told = marked(task, task.model)
    if points != task.points:
        found.append(f"the model answer does not earn every point:\n{told.rstrip()}")
    elif not passes:
        found.append("the model answer fails on the examples")
    return found + _flaws(task)


@lru_cache(maxsize=16)
def _flaws(task: Task) -> list[str]:
    """With unlucky numbers, a planted fault does no harm on some kind of case, or on any."""
    if earned(task, task.starter) != (0, False):
        return ["the handout earns points as it is"]
    if task.near_miss and not 0 < earned(task, task.near_miss)[0] < task.points:
        return ["a near miss earns all or nothing"]
    return []


@lru_cache(maxsize=128)
def _drawn(make: Callable[[Draw], Task], seed: str, names_seed: str) -> Task:
    """Draw until the numbers suit the task, and the public answer, renamed, earns nothing."""
    for attempt in range(MOST_DRAWS):
        try:
            task = make(Draw(f"{seed}/{attempt}", names_seed, make.__name__))
        except Unsuitable:
            continue
        if _flaws(task):
            continue
        if seed == PUBLIC or not earned(task, task.copied(_drawn(make, PUBLIC, names_seed)))[0]:
            return task
    raise Error(f"no numbers suit the task '{make.__name__}' with this seed; try another")
