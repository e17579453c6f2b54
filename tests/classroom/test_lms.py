"""A class from a download to an upload. The formats are those of the LMSs' own importers."""

import csv
import json
import re
import shutil
import zipfile
from datetime import datetime

import nbformat
import pytest

from affine_lessons.classroom.engine import ProblemSet
from affine_lessons.cli import main, times
from affine_lessons.expr.errors import Error
from affine_lessons.problem_sets import sets
from support.assignments import ROOT
from support.classroom import Work, feedback, need_nbgrader, put, sheet

pytestmark = pytest.mark.slow
COMMENT = "Try a*b + c*d, <b>not</b> x_1_."
# Rewrites the checks as far as a student's own process can.
CHEAT = """import affine_lessons.course.grading as g, affine_lessons.course.marks as m
for module in g, m:
    for name, value in list(vars(module).items()):
        if callable(value) and not isinstance(value, type):
            setattr(module, name, lambda *a, **k: 20)
print("20")"""


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    need_nbgrader()
    folder = tmp_path_factory.mktemp("drawn")
    for name in ("ps1", "ps2"):
        shutil.copytree(ROOT / "notebooks/assignments/source" / name, folder / "source" / name)
    settings = "c = get_config()\nc.LatePenalty.percent_a_day = 10\n"
    (folder / "nbgrader_config.py").write_text(settings)
    for name in ("ps1", "ps2"):
        ProblemSet(folder, name).release()
    return folder


@pytest.fixture
def course(drawn, tmp_path):
    return shutil.copytree(drawn, tmp_path / "course")


def answered(course, name="ps1"):
    """The first two tasks, for 5 points, which are quick to judge."""
    first = sets.tasks(name, sets.PUBLIC)[:2]
    return Work(course, name).answer(**{task.name: task.model for task in first})


def download(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, bytes(content))
    return path


def grade(course, name, *words):
    assert main(["grade", str(course), name, *map(str, words)]) == 0
    return sheet(course, name)


def lines(course, name):
    with (course / "grades" / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def mark(course, student, points):
    with ProblemSet(course, "ps1").gradebook() as gradebook:  # As the formgrader does.
        given = gradebook.find_grade("review", "ps1", "ps1", student)
        given.manual_score, given.needs_manual_grade = points, False
        gradebook.find_comment("review", "ps1", "ps1", student).manual_comment = COMMENT
        gradebook.db.commit()


def files_in(course):
    return {path: path.read_bytes() for path in course.rglob("*") if path.is_file()}


def test_a_class_goes_from_canvas_and_back(course, tmp_path):
    files = {
        "doejo_1_101_ps1.ipynb": answered(course).answer(review="It fails at 140."),
        "doejo_LATE_2_102_ps1.ipynb": answered(course).add("summary", "It fails if a*b is 0."),
        "cutal_3_103_ps1.ipynb": bytes(answered(course))[:900],
        "late/slyed_4_104_ps1.ipynb": Work(course, "ps1").add("imports", CHEAT),
        "desktop.ini": b"[.ShellClassInfo]",
    }
    first, before = download(tmp_path / "first.zip", files), (course / "gradebook.db").read_bytes()
    rows = grade(course, "ps1", first)
    scores = {name: row["score"] for name, row in rows.items()}
    assert scores == {"cutal": "", "doejo_1": "5", "doejo_2": "4.5", "slyed": "0"}
    assert rows["doejo_2"]["review"] == "" and "in a code cell" in rows["doejo_2"]["status"]
    assert [copy.read_bytes() for copy in course.glob("backups/*")] == [before]

    mark(course, "doejo_1", 3)
    mark(course, "doejo_2", 2)
    again = {"doejo_1_105_ps1-1.ipynb": answered(course).answer(review="It never fails.")}
    rows = grade(course, "ps1", download(tmp_path / "second.zip", again))
    assert (rows["doejo_1"]["review"], rows["doejo_1"]["comments"]) == ("", "")
    assert "mark it again (it had 3" in rows["doejo_1"]["status"]
    assert (rows["doejo_2"]["score"], rows["doejo_2"]["comments"]) == ("6.3", f"review: {COMMENT}")
    assert COMMENT in feedback(course, "doejo_2", "ps1")

    mark(course, "doejo_1", 1)
    rows = grade(course, "ps1", first)
    assert rows["doejo_1"]["status"] == "graded; left out an older hand-in that this download holds"
    assert lines(course, "ps1-canvas.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "ps1"],
        ["Points Possible", "", "", "", "", "20"],
        ["doejo", "1", "", "", "", "6"],
        ["doejo", "2", "", "", "", "6.3"],
        ["slyed", "4", "", "", "", "0"],
    ]
    with zipfile.ZipFile(course / "grades" / "ps1-canvas-feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    # Canvas takes the first two numbers for the student and their current upload.
    numbers = [[part for part in name.split("_") if part.isdigit()][:2] for name in pages]
    assert numbers == [["1", "105"], ["2", "102"], ["4", "104"]]
    page = json.loads(pages["doejo_LATE_2_102_ps1.ipynb"])
    nbformat.validate(page)
    assert "ps1: 6.3 of 20" in page["cells"][0]["outputs"][0]["data"]["text/html"]

    other = download(tmp_path / "ps2.zip", {"roejo_2_201_ps2.ipynb": answered(course, "ps2")})
    untouched = files_in(course)
    assert main(["grade", str(course), "ps1", str(other)]) == 2
    assert files_in(course) == untouched
    grade(course, "ps2", other)
    assert lines(course, "totals.csv") == [
        ["student", "total", "ps1", "ps2", "unfinished", "id"],
        ["cutal", "0", "", "", "ps1", "3"],
        ["doejo", "6", "6", "", "", "1"],
        ["roejo", "11.3", "6.3", "5", "", "2"],
        ["slyed", "0", "0", "", "", "4"],
    ]


def test_moodle_with_a_due_date_an_extension_and_a_mended_task(course, tmp_path, capsys):
    work = answered(course).answer(review="It fails at 140.")
    source = download(tmp_path / "all.zip", {"Zoë Roe_7_assignsubmission_file/a.ipynb": work})
    row = grade(course, "ps1", source, "--due", "2020-03-02 17:00")["Zoë Roe"]
    assert row["score"] == "5" and "nothing says when it came in" in row["status"]
    worksheet = (
        '\ufeffIdentifier,"Full name",Grade,"Last modified (submission)"\n'
        '"Participant 7","Zoë Roe",,"Wednesday, 4 March 2020, 5:01 PM"\n"Participant 8",Bo,,-\n'
    )
    put(tmp_path, {"worksheet.csv": worksheet.encode()})
    mark(course, "Zoë Roe", 3)
    row = grade(course, "ps1", "--times", tmp_path / "worksheet.csv")["Zoë Roe"]
    assert (row["score"], row["status"]) == ("5.6", "graded; 3 days late; 2.4 off for lateness")

    path = course / "source" / "ps1" / "ps1.ipynb"
    mended = nbformat.read(path, 4)
    for cell in mended.cells:
        if cell.id == "nest_breaker-checks":
            cell.source = "# The checks: 1 point\nprint('Everyone earns this.')"
    nbformat.write(mended, path)
    assert grade(course, "ps1", "--extend", "7", "2")["Zoë Roe"]["score"] == "7.2"
    assert "--regrade takes that up" in capsys.readouterr().err
    row = grade(course, "ps1", "--regrade", "--extend", "Zoë Roe", "3")["Zoë Roe"]
    assert (row["score"], row["status"]) == ("9", "graded")

    head, line = lines(course, "ps1-moodle.csv")
    assert head == ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
    assert line[:4] == ["Participant 7", "Zoë Roe", "9", "20"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC", line[4])
    with zipfile.ZipFile(course / "grades" / "ps1-moodle-feedback.zip") as archive:
        page = archive.read("Zoë Roe_7_assignsubmission_file_/ps1-feedback.html")
    assert b"ps1: 9 of 20" in page


def test_nbgraders_own_due_date_and_timestamp_are_applied(course, tmp_path):
    with (course / "nbgrader_config.py").open("a") as settings:
        settings.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    with ProblemSet(course, "ps1").gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate="2020-03-02 17:00:00 UTC")
    files = {"ada/ps1.ipynb": answered(course), "ada/timestamp.txt": b"2020-03-03 09:00:00 UTC"}
    files |= {"bo/ps1.ipynb": Work(course, "ps1"), "bo/timestamp.txt": b"soon"}
    ada, bo = grade(course, "ps1", put(tmp_path / "in", files)).values()
    assert (ada["score"], bo["score"]) == ("0", "") and "holds no time" in bo["status"]
    with ProblemSet(course, "ps1").gradebook() as gradebook:
        gradebook.grant_extension("ps1", "ada", days=1)
    assert grade(course, "ps1", tmp_path / "in")["ada"]["score"] == "5"


def test_a_sheet_of_times_is_read_as_a_spreadsheet_saves_it(tmp_path):
    text = "\ufeffStudent ; Time\r\nada; 2027-02-01 17:00+01:00\r\n\r\nbo;\r\n"
    put(tmp_path, {"good.csv": text.encode(), "bad.csv": b"student,time\nada,1/2/2027 17:00"})
    assert times.read(tmp_path / "good.csv") == {"ada": datetime(2027, 2, 1, 16)}
    with pytest.raises(Error, match="line 2: write '1/2/2027 17:00' as"):
        times.read(tmp_path / "bad.csv")
