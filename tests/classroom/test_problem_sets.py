"""The seeded tasks, without a kernel: who earns what, and what they are told."""

import functools
from dataclasses import replace

import nbformat
import pytest

from affine_lessons.course import guard, marks
from affine_lessons.course.workspace import lessons
from affine_lessons.expr.errors import Error
from affine_lessons.problem_sets import sets
from affine_lessons.problem_sets.notebook import earned, marked, notebook
from affine_lessons.problem_sets.sets import PUBLIC, SETS
from support.assignments import ROOT

NAMES = [make.__name__ for module in SETS.values() for make in module.TASKS]


@functools.cache
def drawn(seed):
    """With the public names, so that an answer carries over as far as its numbers let it."""
    return {task.name: task for name in SETS for task in sets.tasks(name, seed, PUBLIC)}


def public(name):
    return drawn(PUBLIC)[name]


@pytest.mark.parametrize("name", SETS)
def test_the_stored_source_is_the_public_draw(name):
    stored = nbformat.read(ROOT / f"notebooks/assignments/source/{name}/{name}.ipynb", 4)
    made = notebook(name, SETS[name], sets.tasks(name, PUBLIC))
    assert stored == made, "run `make problem-sets`"
    assert sum(cell.metadata.nbgrader.get("points", 0) for cell in made.cells) == 20


@pytest.mark.parametrize("name", NAMES)
def test_a_drawn_task_is_confirmed_and_the_public_answer_earns_nothing(name):
    task = drawn("one")[name]
    sets.confirm(task)
    assert earned(task, task.copied(public(name)))[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", SETS)
def test_another_seeds_answers_earn_at_most_a_quarter(name):
    ours, theirs = ([drawn(s)[make.__name__] for make in SETS[name].TASKS] for s in ("one", "two"))
    assert sum(earned(a, a.copied(b))[0] for a, b in zip(ours, theirs, strict=True)) <= 5


def test_a_faulty_task_is_not_confirmed():
    task = public("full_count")
    for change, told in (
        ({"model": "full_count = '0'"}, "model answer"),
        ({"starter": task.model}, "as it is"),
        ({"near_miss": task.model}, "near miss"),
        ({"verdicts": lambda: [False]}, "the checker says"),
    ):
        with pytest.raises(Error, match=told):
            sets.confirm(replace(task, **change))


def only_on_examples(task):
    """The model's function, but only on what the visible check tries."""
    examples = task.visible.rpartition("\ngrading.")[0]
    return f"""{task.model}\n{examples}
def {task.name}(expr, real={task.name}):
    global {task.name}
    me, {task.name} = {task.name}, real
    try:
        return real(expr) if expr in examples else None
    finally:
        {task.name} = me"""


@pytest.mark.parametrize("name", ["known_remainder", "row_of", "carried_exit"])
def test_knowing_only_the_examples_earns_nothing(name):
    assert earned(public(name), only_on_examples(public(name))) == (0, True)


@pytest.mark.parametrize("module", [each for name, each in SETS.items() if name != "ps7"])
def test_token_answers_earn_nothing(module):
    _, condition, mend, function, proof, _ = (public(make.__name__) for make in module.TASKS)
    answers = [
        (condition, f"{condition.name} = '0 == 0'"),
        (condition, f"{condition.name} = '0 == 1'"),
        (function, f"def {function.name}(*_):\n    return None"),
        (proof, f"{proof.starter}\n1. 0 == 0  by algebra"),
        (proof, f"%%proof {proof.name}\nclaim x + x == 2*x\n1. x + x == 2*x  by algebra"),
    ]
    claims = [line[6:] for line in proof.starter.split("\n") if line.startswith("claim")]
    answers.append((proof, f"{proof.starter}\n1. {claims[0]}\n2. {claims[1]}"))
    assumed = proof.starter.replace("\nclaim", f"\ngiven {', '.join(claims)}\nclaim", 1)
    answers.append((proof, f"{assumed}\n1. {claims[0]}\n2. {claims[1]}"))
    if f"{mend.name}_original" in mend.given[0]:
        answers.append((mend, f"{mend.name} = {mend.name}_original"))
    for task, answer in answers:
        assert earned(task, answer)[0] == 0, answer


@pytest.mark.parametrize(
    ("condition", "points"),
    [
        ("(line % stride == 0) and ((head + 54) % stride == 0)", 3),
        ("not (line mod stride > 0 or (head + 54) // stride * stride != head + 54)", 3),
        ("head >= 0 and line mod stride == 0 and (head + 54) mod stride == 0", 2),
        ("line mod stride == 0", 1),
        ("stride == 4 and line == 16 and head == 10 or stride == 1", 0),
    ],
)
def test_a_condition_earns_what_it_covers(condition, points):
    assert earned(public("in_line"), f"in_line = {condition!r}")[0] == points


@pytest.mark.parametrize(
    ("formula", "points"),
    [
        ("(n - 39) // 8", 2),
        ("max(0, (n - 47) // 8 + 1)", 2),
        ("ceil((n - 46) / 8)", 2),
        ("math.floor((2n - 94) / 16) + 1", 2),
        ("(n - 47) ceildiv 8 + 1", 1),
        ("(n - 39) / 8", 0),
        ("(n - 39) // 8 or 1 == 1", 0),
    ],
)
def test_a_formula_may_be_written_as_at_school(formula, points):
    assert earned(public("full_count"), f"full_count = {formula!r}")[0] == points


@pytest.mark.parametrize(
    "body",
    [
        "return None",
        "return at.copy(loop)",
        "return at.loop(0, 1, 1, lambda i, *carried: carried, loop.initial)",
        "return al.fold_min(loop)",
    ],
)
@pytest.mark.parametrize("name", ["unroll_all", "count_from"])
def test_a_token_pattern_earns_nothing(name, body):
    assert earned(public(name), public(name).starter.replace("return ...", body))[0] == 0


def test_each_claim_earns_by_itself():
    task = public("division_proof")
    head, steps = task.starter, task.model.removeprefix(task.starter).split("\n")[1:]
    for kept in (steps[3:], [*steps[:3], "3. 1 == 2  by algebra"], [*steps[:3], "...", "4. ) ("]):
        assert earned(task, "\n".join([head, *kept])) == (2, False)


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("return al.simplify(expr) and None", "may not call"),
        ("return al.divide_by_symbols(expr) and None", "may not call"),
        ("return 1 // 0", "raised ZeroDivisionError"),
        ("while True: pass", "did not finish"),
        ("return 0", "At expr = s0:\n    Yours gives 0"),
    ],
)
def test_feedback_says_what_went_wrong(body, told, monkeypatch):
    monkeypatch.setattr(guard, "MOST_STEPS", 100_000)
    score, _, said = marked(public("known_remainder"), f"def known_remainder(expr):\n    {body}")
    assert score == 0 and told in said


def test_a_visible_check_tells_and_does_not_raise(capsys):
    with marks.checking("Task 1"):
        marks.formula(..., abs)
    with marks.checking("Task 2"):
        raise NameError("name 'x' is not defined")
    with marks.checking("Task 3"):
        pass
    marks.summary("Task 1", "Task 2", "Task 3", "Task 9")
    said = capsys.readouterr().out
    for told in ("name 'x'", "1: ○ not answered", "2: ✗", "3: ✓", "9: ○ its checks have not"):
        assert told in said


def test_only_the_generators_hold_an_answer():
    files = [*(ROOT / "src").rglob("*.py"), *(ROOT / "book").glob("reference/*.md"), *lessons()]
    files = [path for path in files if path.parent.name != "problem_sets"]
    published = "\n".join(path.read_text(encoding="utf-8") for path in files)
    for task in drawn(PUBLIC).values():
        lines = {line.strip() for line in task.model.split("\n")}
        telling = {line for line in lines if len(line) > 24 and line not in task.starter}
        # Any two programs may share a line or two, such as `case al.Const(value):`.
        assert len([line for line in telling if line in published]) <= len(telling) // 3, task.name
