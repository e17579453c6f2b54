"""nbgrader's own commands, from handout to grades, on a copy of the course."""

import csv
import html
import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from affine_lessons.course.workspace import lessons
from support import tools
from support.assignments import COURSE, ROOT, SETS, TASKS, cells, handout, model, parts
from support.mistakes import HARD_CODED, PLAUSIBLE

# Under pytest-xdist's `--dist loadgroup`, one worker grades the class.
pytestmark = pytest.mark.xdist_group("nbgrader")

MODELS = {task: model(task) for task in TASKS}
ANSWERS = {
    "model": MODELS,
    "blank": {task: handout(task) for task in TASKS},
    "mistaken": {task: PLAUSIBLE[task][0][0] for task in TASKS},
    "parrot": {task: HARD_CODED.get(task, handout(task)) for task in TASKS if TASKS[task] == "ps2"},
    # In both of these, the last task of the set is answered rightly.
    "endless": {
        "windows": "while True:\n    pass",
        "nest": MODELS["nest"],
        "aligned": "aligned = 1 // 0",
        "split": "split = = 1",
        "prune": MODELS["prune"],
    },
    "quitter": {
        "settled": "exit()",
        "points": "input()",
        "negligible": MODELS["negligible"],
        "padding": "@al.rule('spin', 'it never ends')\ndef padding(expr):\n    while True: pass",
        "wrap_once": MODELS["wrap_once"],
    },
    # This student deletes the test cells.
    "tidy": {task: MODELS[task] for task in TASKS if TASKS[task] == "ps5"},
}


def nbgrader(course, *arguments):
    home = course.parent / "jupyter"
    environment = os.environ | {"JUPYTER_PREFER_ENV_PATH": "1"}
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"):
        environment[name] = str(home / name.lower())
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=course, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def hand_in(course, student):
    for name in {TASKS[task] for task in ANSWERS[student]}:
        notebook = nbformat.read(course / "release" / name / f"{name}.ipynb", as_version=4)
        for task, cell in cells(notebook, "solution").items():
            cell.source = ANSWERS[student][task]
        if student == "tidy":
            notebook.cells = [cell for cell in notebook.cells if not cell.metadata.nbgrader.grade]
        folder = course / "submitted" / student / name
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / f"{name}.ipynb")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    try:
        import nbgrader as _  # noqa: F401
    except ImportError:
        tools.missing("nbgrader")
    folder = tmp_path_factory.mktemp("nbgrader") / "course"
    shutil.copytree(COURSE / "source", folder / "source")
    shutil.copy(COURSE / "nbgrader_config.py", folder)
    nbgrader(folder, "generate_assignment", "ps*")
    for student in ANSWERS:
        hand_in(folder, student)
    nbgrader(folder, "autograde", "ps*")
    nbgrader(folder, "generate_feedback", "ps*")
    nbgrader(folder, "export", "--to", "grades.csv")
    return folder


def scores(course, student):
    with (course / "grades.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["student_id"] == student]
    assert {float(row["max_score"]) for row in rows} == {20}
    return {row["assignment"]: float(row["score"]) for row in rows}


def feedback(course, student, name):
    page = (course / "feedback" / student / name / f"{name}.html").read_text(encoding="utf-8")
    return html.unescape(re.sub(r"<[^>]*>", "", page))


def text_of(path):
    if path.suffix == ".ipynb":
        return "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)
    return path.read_text(encoding="utf-8")


def telling_lines(task):
    """The lines of a model answer that its handout lacks, if long enough to mean something."""
    lines = {line.split("  #")[0].strip() for line in model(task).splitlines()}
    return {line for line in lines if len(line) > 12 and line not in handout(task)}


def test_model_answers_score_full_marks(course):
    assert scores(course, "model") == dict.fromkeys(SETS, 20)


def test_the_blank_handout_scores_nothing(course):
    assert scores(course, "blank") == dict.fromkeys(SETS, 0)


def test_mistakes_get_partial_credit(course):
    expected = dict.fromkeys(SETS, 0)
    for task, name in TASKS.items():
        expected[name] += sum(parts(task)[part] for part in PLAUSIBLE[task][0][1])
    assert scores(course, "mistaken") == expected


def test_hard_coding_the_examples_scores_nothing(course):
    assert scores(course, "parrot")["ps2"] == 0


@pytest.mark.parametrize(("student", "name"), [("endless", "ps1"), ("quitter", "ps2")])
def test_a_loop_or_an_exception_costs_only_its_task(course, student, name):
    right = [task for task, answer in ANSWERS[student].items() if answer == MODELS[task]]
    assert scores(course, student)[name] == sum(sum(parts(task).values()) for task in right)


def test_deleted_test_cells_are_put_back(course):
    assert scores(course, "tidy")["ps5"] == 20


def test_feedback_shows_the_counterexample(course):
    assert "At lb = 1, step = 2, line = 2:" in feedback(course, "mistaken", "ps1")
    assert "did not finish" in feedback(course, "quitter", "ps2")


@pytest.mark.parametrize("name", SETS)
def test_neither_handout_nor_feedback_holds_an_answer(course, name):
    given = text_of(course / "release" / name / f"{name}.ipynb")
    told = feedback(course, "blank", name)
    assert "unseen" not in given and "unseen" in told
    assert [path.name for path in (course / "release" / name).iterdir()] == [f"{name}.ipynb"]
    secrets = {line for task in TASKS if TASKS[task] == name for line in telling_lines(task)}
    assert {line for line in secrets if line in feedback(course, "model", name)} == secrets
    assert {line for line in secrets if line in given or line in told} == set()


def test_neither_the_package_nor_the_book_holds_an_answer():
    files = [*(ROOT / "src").rglob("*.py"), *(ROOT / "book").glob("reference/*.md"), *lessons()]
    published = "\n".join(map(text_of, files))
    for task in TASKS:
        lines = telling_lines(task)
        # Any two programs may share a line or two, such as `for a, b in pairs:`.
        assert len([line for line in lines if line in published]) <= len(lines) // 3, task
