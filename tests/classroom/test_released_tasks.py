"""The first release's test cells, run without a kernel: who earns what, and what they are told."""

import pytest

from affine_lessons.course import guard
from support.assignments import SETS, TASKS, cells, failures, handout, model, parts, source
from support.mistakes import HARD_CODED, PLAUSIBLE, slip


def earned(task, answer, hidden=True):
    return set(parts(task)) - set(failures(task, answer, hidden))


@pytest.mark.parametrize("name", SETS)
def test_a_set_has_four_to_six_tasks_and_twenty_points(name):
    tasks = cells(source(name), "solution")
    assert 4 <= len(tasks) <= 6
    assert sum(sum(parts(task).values()) for task in tasks) == 20


@pytest.mark.parametrize("task", TASKS)
def test_a_heading_gives_its_tasks_points(task):
    heading = cells(source(TASKS[task]), "locked")[f"{task}-task"].source.split("\n")[0]
    assert heading.endswith(f"({sum(parts(task).values())} points)")


@pytest.mark.parametrize("task", TASKS)
def test_the_model_answer_earns_every_part(task):
    assert failures(task, model(task)) == {}


@pytest.mark.parametrize("task", TASKS)
def test_the_handout_fails_every_visible_check(task):
    assert earned(task, handout(task), hidden=False) == set()


@pytest.mark.parametrize("task", TASKS)
def test_plausible_mistakes_earn_only_their_part(task):
    for answer, expected in PLAUSIBLE[task]:
        assert earned(task, answer) == expected, answer


@pytest.mark.parametrize("task", HARD_CODED)
def test_knowing_only_the_examples_earns_nothing(task):
    assert failures(task, HARD_CODED[task], hidden=False) == {}
    assert earned(task, HARD_CODED[task]) == set()


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ("aligned", "aligned = 'lb - (lb floordiv step) * step + line mod step < 1'"),
        ("meeting", "exit_at_17 = 5\nexit_value = al.parse('n + 3 * (-n floordiv 5)')"),
        ("aligned", "aligned = '(line mod step == 0) and (lb mod step == 0)'"),
        ("windows", slip("windows", "= 7", "= 7.0")),
        ("windows", slip("windows", "= 7", "= __import__('numpy').int64(7)")),
        ("disjoint", "disjoint = 'rows < 2 or stride * stride >= width * width'"),
        ("padding", slip("padding", "(-a) % s", "(0 - a) % s")),
    ],
)
def test_another_right_answer_earns_as_much(task, answer):
    assert failures(task, answer) == {}


@pytest.mark.parametrize(
    ("task", "answer", "told"),
    [
        ("aligned", "aligned = 'line mod step == 0'", "At lb = 1, step = 2, line = 2:"),
        ("aligned", "aligned = 'line / step == 0'", "write floordiv"),
        ("aligned", "aligned = 'tile > 0'", "there is no tile"),
        ("aligned", "aligned = 'step > 0 or'", "each side of an `or`"),
        ("aligned", "aligned = True", "should be text"),
        ("aligned", "aligned = '0 == 1'", "fires on no case"),
        ("padding", slip("padding", " and s == t", ""), "the original gives"),
        ("padding", "def padding(expr): ...", "under @al.rule"),
        ("padding", slip("padding", "(-a) % s", "al.simplify(expr).program"), "may not call"),
        ("padding", slip("padding", "(-a) % s", "al.divide_by_symbols(expr)"), "may not call"),
        ("prune", "def prune(results, lb):\n    return []", "lb = 0:\nKeep some"),
        ("prune", "def prune(results, lb):\n    return 1 // 0", "raised ZeroDivisionError"),
        ("prune", "def prune(results, lb):\n    raise SystemExit", "raised SystemExit"),
        ("prune", "def prune(results, lb):\n    return prune(results, lb)", "calls itself"),
        ("prune", "def prune(results, lb):\n    while True: pass", "did not finish"),
        ("split", "split = 'd0 + 1'", "a whole program"),
        ("uplifted", slip("uplifted", "(lb + 1, ub)", "(lb + 9999999, ub)"), "did not finish"),
    ],
)
def test_feedback_says_what_went_wrong(task, answer, told, monkeypatch):
    monkeypatch.setattr(guard, "MOST_STEPS", 100_000)
    assert told in failures(task, answer)["sound"]


def test_a_wrong_prediction_is_not_told_the_value():
    told = failures("windows", slip("windows", "= 7", "= 8"))["value"]
    assert not any(map(str.isdigit, told))


def test_what_an_answer_prints_is_dropped(capsys):
    noise = "import sys; print('noise'); print('noise', file=sys.stderr); kept = []"
    assert failures("prune", slip("prune", "kept = []", noise)) == {}
    assert "noise" not in "".join(capsys.readouterr())
