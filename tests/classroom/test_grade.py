"""`affine-lessons grade`, on the first release's handouts, gradebook and settings."""

import csv
import functools
import shutil
import signal
import subprocess
import sys
import zipfile

import pytest

from affine_lessons.cli import main
from support.assignments import ROOT, model
from support.classroom import Work, feedback, nbgrader, put, released_course, sheet, words

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return released_course(tmp_path_factory.mktemp("released") / "course", "ps[12]")


@pytest.fixture
def course(released, tmp_path):
    return shutil.copytree(released, tmp_path / "course")


def grade(course, name, source, *options):
    assert main(["grade", str(course), name, str(source), *options]) == 0
    return sheet(course, name)


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory):
    top = tmp_path_factory.mktemp("class")
    course = shutil.copytree(released, top / "course")
    with (course / "nbgrader_config.py").open("a") as settings:
        settings.write("c.RunApart.answer_seconds = 4\nc.RunApart.megabytes = 200\n")

    def right():
        return Work(course, "ps1").solved()

    untidy = right().duplicate("windows", marks={}).duplicate("nest").delete("aligned-given")
    untidy.split("prune", "        if all(").split("split", "  scf.for").delete("prune-job")
    untidy.add("nest", "last = least_size = 3").add("nest-second", "sorted = 0")
    fatal = right().add(None, "import os\nos._exit(0)").add("imports", "while True: pass")
    fatal.answer(nest="import os\nos.abort()", windows="x = []\nwhile 1: x.append(' ' * 10**6)")
    wrong, meddling = (right().answer(aligned="aligned = 'line mod step == 0'") for _ in range(2))
    files = {
        "Ada Blank_11_assignsubmission_file_/ps1.ipynb": Work(course, "ps1"),
        "Bo Untidy_12_assignsubmission_file_/ps1 (1).ipynb": untidy,
        "Bo Untidy_12_assignsubmission_file_/notes.pdf": b"%PDF",
        "Zoë Bare_13_assignsubmission_file_ps1.ipynb": b"\xef\xbb\xbf" + bytes(right().strip()),
        "Di Fatal_14_assignsubmission_file_/ps1.ipynb": fatal,
        "=1+1_15_assignsubmission_file_/ps1.ipynb": wrong,
        "Ed Cut_16_assignsubmission_file_/ps1.ipynb": bytes(right())[:900],
        "Fy Other_17_assignsubmission_file_/ps1.ipynb": Work(course, "ps2").solved(),
        "<img src=x>_18_assignsubmission_file_/ps1.ipynb": meddling.add(
            "aligned", "import affine_lessons.course.grading as g\ng.sound = print  # <b>"
        ),
        "../../escaped.ipynb": right(),
    }
    with zipfile.ZipFile(top / "download.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, bytes(content))
    return course, grade(course, "ps1", top / "download.zip"), files


def test_the_sheet_has_a_column_for_each_task(graded):
    row = graded[1]["'=1+1"]
    assert list(row)[:8] == [
        "student",
        "score",
        "status",
        "windows",
        "nest",
        "aligned",
        "split",
        "prune",
    ]
    assert list(row.values())[1:8] == ["18", "graded", "3", "4", "2", "4", "5"]
    assert graded[1]["Ada Blank"]["score"] == "0"


def test_every_file_is_accounted_for(graded):
    course, rows, files = graded
    assert sorted(name for row in rows.values() for name in row["files"].split("; ")) == sorted(
        "'" * name.startswith("=") + name for name in files
    )
    assert "left out notes.pdf" in rows["Bo Untidy"]["status"]
    assert not list(course.parents[1].rglob("escaped.ipynb"))


@pytest.mark.parametrize("student", ["Bo Untidy", "Zoë Bare"])
def test_untidiness_costs_nothing_and_a_guess_is_told(graded, student):
    assert graded[1][student]["score"] == "20"
    assert "guessed" in graded[1][student]["status"]


def test_code_that_kills_the_kernel_costs_only_its_task(graded):
    row = graded[1]["Di Fatal"]
    assert [row[task] for task in ("score", "windows", "nest")] == ["13", "0", "0"]
    for told in ("nest ended the kernel", "windows used more than 200 MB", "more than 4 seconds"):
        assert told in row["status"]


@pytest.mark.parametrize(
    ("student", "why"),
    [("Ed Cut", "damaged"), ("Fy Other", "none of this set's"), ("escaped", "out of the zip")],
)
def test_what_cannot_be_graded_has_no_score(graded, student, why):
    row = graded[1][student]
    assert row["score"] == row["prune"] == ""
    assert row["status"].startswith("could not be graded") and why in row["status"]


def test_replacing_a_check_earns_nothing(graded):
    assert graded[1]["<img src=x>"]["aligned"] == "2"


def test_feedback_names_its_parts_and_is_final(graded):
    told = feedback(graded[0], "_1_1", "ps1")
    assert "Task 3: state the missing condition" in told and "Does the job" in told
    assert "At lb = 1, step = 2, line = 2" in told
    blank = feedback(graded[0], "Ada Blank", "ps1")
    assert not any(each in told + blank for each in ("Test cell", "Not yet", "unseen_grid"))
    assert "(n - 10) floordiv 3" in told and "(n - 10) floordiv 3" not in blank


def test_the_report_counts_counterexamples_and_keeps_names_as_text(graded):
    report = graded[0] / "grades" / "ps1.html"
    assert "At lb = 1, step = 2, line = 22 students" in words(report)
    assert "6 of 9 students have a score" in words(report)
    pages = [report, *graded[0].glob("feedback/*/ps1/ps1.html")]
    assert not any("<img" in page.read_text() or "# <b>" in page.read_text() for page in pages)


def test_a_scratch_variable_does_not_replace_the_judges(course, tmp_path):
    work = Work(course, "ps2").solved().add("points", "swap = (5, 2, 3)\ngrading = len = 0")
    rows = grade(course, "ps2", put(tmp_path / "in", {"ada/ps2.ipynb": work}))
    assert rows["ada"]["points"] == "4"


def test_a_second_run_does_only_what_is_new_and_a_damaged_file_costs_no_mark(
    course, tmp_path, capsys
):
    from nbgrader.api import Gradebook

    right = Work(course, "ps1").answer(nest=model("nest"))
    grade(course, "ps1", put(tmp_path / "in", {"ada.ipynb": right, "bo.ipynb": right}))
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        gradebook.find_grade("prune-job", "ps1", "ps1", "ada").manual_score = 1.5
        gradebook.add_student("cy")
    rows = grade(course, "ps1", put(tmp_path / "late", {"bo.ipynb": b"{"}))
    assert "0 to grade, 2 graded already" in capsys.readouterr().err
    assert [row["score"] for row in rows.values()] == ["5.5", "4", ""]
    assert rows["cy"]["status"] == "no hand-in"
    assert "5.5 of 20" in feedback(course, "ada", "ps1")
    assert "left out bo.ipynb" in grade(course, "ps1", tmp_path / "in")["bo"]["status"]
    kept = (course / "submitted" / "bo").rglob("*.unread")
    assert [path.read_bytes() for path in kept] == [b"{"]


def test_a_run_can_be_stopped_and_resumed(course, tmp_path, capsys):
    with (course / "nbgrader_config.py").open("a") as settings:
        settings.write("c.RunApart.answer_seconds = 600\n")
    quick = Work(course, "ps1").answer(nest=model("nest"))
    slow = Work(course, "ps1").answer(nest="import time\ntime.sleep(300)")
    folder = put(tmp_path / "in", {"ada.ipynb": quick, "bo.ipynb": slow})
    command = [sys.executable, "-m", "affine_lessons", "grade", course, "ps1", folder, "--jobs=1"]
    # A shell's background job ignores Ctrl-C, and would hand that on.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        next(line for line in process.stderr if line.startswith("[1/2] ada: 4"))
        process.send_signal(signal.SIGINT)
        assert "go on from here" in process.stderr.read()
    assert process.returncode == 130
    told = [(row["score"], row["status"]) for row in sheet(course, "ps1").values()]
    assert told == [("4", "graded"), ("", "not graded yet")]
    assert grade(course, "ps1", put(folder, {"bo.ipynb": quick}))["bo"]["score"] == "4"
    assert "1 to grade, 1 graded already" in capsys.readouterr().err


def test_nbgraders_own_commands_gain_the_repairs(course, tmp_path):
    def exported():
        nbgrader(course, "export", "--assignment", "ps1", "--to", "grades.csv")
        with (course / "grades.csv").open(newline="") as file:
            return {row["student_id"]: row["score"] for row in csv.DictReader(file)}

    shutil.copy(ROOT / "notebooks" / "assignments" / "nbgrader_config.py", course)
    shutil.rmtree(course / "source" / "ps1")  # The gradebook is enough.
    work = Work(course, "ps1").solved().duplicate("nest", marks={}).add(None, "exit()")
    put(course / "submitted", {"ada/ps1/ps1 (1).ipynb": work, "bo/ps1/ps1.ipynb": work})
    nbgrader(course, "autograde", "ps1")
    put(course / "submitted", {"bo/ps1/ps1.ipynb": b"{"})
    nbgrader(course, "autograde", "ps1", "--student", "bo", "--force", status=1)
    assert exported() == {"ada": "20.0", "bo": ""}
    nbgrader(course, "generate_feedback", "ps1")
    assert "ps1: 20 of 20" in feedback(course, "ada", "ps1")
    rows = grade(course, "ps1", course / "submitted")
    assert [row["score"] for row in rows.values()] == ["20", ""]


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (("course", "ps9", "nowhere"), "has no set 'ps9'; it has ps1, ps2"),
        (("course/source", "ps1", "course"), "is not a course"),
        (("course", "ps1", "nowhere"), "there is no nowhere"),
        (("course", "ps1", "course/gradebook.db"), "neither a folder nor a zip"),
        (("course", "ps1", "course"), "is the course itself"),
        (("course", "ps1", "course/release/ps2"), "is not a download of ps1"),
        (("course", "ps1", "--due", "01/02/2027"), "--due: write '01/02/2027' as a time"),
        (("course", "ps1", "--extend", "ada", "two"), "'two' is not a number of days"),
        (("course", "ps1", "--extend", "ada", "2"), "'ada' is not the name or id"),
    ],
)
def test_bad_arguments_get_a_message(course, words, told, capsys, monkeypatch):
    monkeypatch.chdir(course.parent)
    assert main(["grade", *words]) == 2
    assert told in capsys.readouterr().err
    assert not (course / "submitted").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gradebook.db", "no database at all", "gradebook of"),
        ("nbgrader_config.py", "c.RunApart.megabytes = 'many'", "has a wrong setting"),
        ("submitted/ada/ps1/.handin/receipt.json", "[]", "is damaged"),
        ("feedback", "a file where the folder should be", "1 feedback page(s) could not"),
    ],
)
def test_a_damaged_course_gets_a_message(course, tmp_path, capsys, name, content, message):
    (tmp_path / "ada.ipynb").write_bytes(bytes(Work(course, "ps1")))
    (course / name).parent.mkdir(parents=True, exist_ok=True)
    (course / name).write_text(content)
    assert main(["grade", str(course), "ps1", str(tmp_path / "ada.ipynb")]) == 2
    assert message in capsys.readouterr().err
