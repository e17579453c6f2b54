"""Whose each file is, and what a zip may not do."""

import io
import itertools
import zipfile
from pathlib import Path

import pytest

from affine_lessons.classroom import handins, submitted
from affine_lessons.classroom.rebuild import Printed
from affine_lessons.classroom.roster import Roster
from affine_lessons.classroom.sheet import as_text
from affine_lessons.expr.errors import Error
from support.classroom import put

HANDOUT = [Printed(True, "x = ...", {"grade_id": "one", "solution": True})]


def zipped(files, day=1):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2026, 3, day, 12, 0, 0)), text)
    return content.getvalue()


def collected(tmp_path, files, day=1):
    download = put(tmp_path, {"all.zip": zipped(files, day)}) / "all.zip"
    return handins.collect(download, "ps1", {"ps2"})


def notebook(source):
    return f'{{"cells": [{{"cell_type": "code", "id": "one", "source": "{source}"}}]}}'


class Folders:
    """As much of a problem set as filing needs."""

    def __init__(self, root, name):
        self.root, self.name = root, name

    def all_sets(self):
        return {"ps1", "ps2"}

    def students(self):
        return [path.parent.name for path in self.root.glob(f"submitted/*/{self.name}")]

    def folder(self, step, student):
        return Path(self.root, step, student, self.name)


def filed(tmp_path, files, day=1, name="ps1"):
    """What stands for each student of the download, once it has been filed."""
    folders = Folders(tmp_path, name)
    hand_ins = [submitted.choose(each, HANDOUT) for each in collected(tmp_path, files, day)]
    submitted.require_this_set(hand_ins, Path("all.zip"), name)
    standing = {}
    for student, hand_in in Roster(folders).enrol(hand_ins).items():
        place = folders.folder("submitted", student) / "work.ipynb"
        submitted.put(hand_in, place)
        standing[student] = place.read_text() if place.exists() else None
    return standing


ONE, TWO, DAMAGED = notebook("x = 1"), notebook("x = 2"), "{"
OTHER_SET = '{"cells": [{"cell_type": "code", "source": "y = 1"}]}'
MOODLE = "Jo Doe_7_assignsubmission_file/ps1.ipynb"


@pytest.mark.parametrize(
    ("names", "owners"),
    [
        (["doejo_12_345_ps1.ipynb", "roeal_LATE_13_346_ps1-1.ipynb"], ["doejo", "roeal"]),
        (["submissions/doejo_12_345_my_2_3_ps1.ipynb"], ["doejo"]),
        (["Jo O'Doe_7_assignsubmission_file_/ps1.ipynb"], ["Jo O'Doe"]),
        (["all/Jo Doe_7_assignsubmission_file/a/b.ipynb"], ["Jo Doe"]),
        (["Jose\u0301_7_assignsubmission_onlinetext_onlinetext.html"], ["José"]),
        (["a.b.ipynb", "ps1_bo.ipynb", "cy-PS1 (2).ipynb"], ["a.b", "bo", "cy"]),
        (["class/ada/ps1.ipynb", "class/bo/ps1.ipynb", "__MACOSX/._x"], ["ada", "bo"]),
        (["class/ada.ipynb", "class/bo.ipynb"], ["ada", "bo"]),
        (["ada/ps1.ipynb", "ada/ps1 (1).ipynb", "ada/notes.pdf"], ["ada"]),
        (["ada/ps1/ps1.ipynb", "bo/ps2/ps2.ipynb"], ["ada"]),
        (["all/ada/ps1/ps1.ipynb", "all/bo/ps1/ps1.ipynb", "all/cy/ps2/ps2.ipynb"], ["ada", "bo"]),
        (["ada/ps1.ipynb", "bo/ps2/ps1.ipynb"], ["ada", "bo"]),
        (["ada\\ps1.ipynb", "bo\\ps1.ipynb"], ["ada", "bo"]),
        (["ps1 (1).ipynb"], ["ps1 (1)"]),
        (["ada_ps1.ipynb", "ada_ps2.ipynb"], ["ada"]),
        (["all/ada.ipynb", "all/bo.ipynb", "Desktop.ini", ".git/HEAD", "~$x.xlsx"], ["ada", "bo"]),
        (
            ["ada.ipynb", "late/bo.ipynb", "late/cy/ps1.ipynb", "Late 2/ada.ipynb"],
            ["ada", "bo", "cy"],
        ),
        (["late/ps1.ipynb", "ada/ps1.ipynb"], ["late/ps1", "ada"]),
        (
            ["section A/ada.ipynb", "section A/bo.ipynb", "section B/ada.ipynb"],
            ["ada", "bo", "ada"],
        ),
        (["a_1_5_x.ipynb", "monday/b_2_6_x.ipynb", "monday/c_3_7_x.ipynb", "all.csv"], list("abc")),
        (["ada/try_1_2_x.ipynb", "bo/try_1_2_x.ipynb", "cy/ps1.ipynb"], ["ada", "bo", "cy"]),
        (["anon_aB3xZ_5_x.ipynb", "LATE_anon_77777_6_x_1_2_.ipynb"], ["anon_aB3xZ", "anon_77777"]),
        (["ada_1_5_Bo_9_assignsubmission_file_ps1.ipynb"], ["ada"]),
        (["Bo_9_assignsubmission_file_ada_1_5_ps1.ipynb"], ["Bo"]),
    ],
)
def test_whose_a_file_is(tmp_path, names, owners):
    found = collected(tmp_path, dict.fromkeys(names, ""))
    assert [files[0].origin.name for files in found] == owners


def test_namesakes_stay_apart_also_in_a_later_download(tmp_path):
    first, second = notebook("x = 1"), notebook("x = 2")
    assert filed(tmp_path, {"doejo_1_5_ps1.ipynb": first}) == {"doejo": first}
    both = {"doejo_1_5_ps1.ipynb": first, "doejo_2_6_ps1.ipynb": second}
    assert filed(tmp_path, {"doejo_2_6_ps1.ipynb": second}) == {"doejo_2": second}
    assert filed(tmp_path, both) == {"doejo": first, "doejo_2": second}


def test_a_student_is_known_by_number_in_every_set(tmp_path):
    assert list(filed(tmp_path, {"doejo_1_5_ps1.ipynb": ONE})) == ["doejo"]
    assert list(filed(tmp_path, {"doejo_2_6_x.ipynb": ONE}, name="ps2")) == ["doejo_2"]
    assert list(filed(tmp_path, {"marriedjo_1_7_x.ipynb": ONE}, name="ps2")) == ["doejo"]


def test_moodles_numbers_hold_for_one_set(tmp_path):
    def download(*students):
        return {f"{each}_assignsubmission_file/x.ipynb": ONE for each in students}

    assert list(filed(tmp_path, download("Al_1", "Jo_2", "Jo_3"))) == ["Al", "Jo_2", "Jo_3"]
    assert list(filed(tmp_path, download("Al_8", "Jo_9"), name="ps2")) == ["Al", "Jo_9"]


def test_an_anonymous_student_keeps_their_row_once_named(tmp_path):
    assert list(filed(tmp_path, {"anon_aB3xZ_5_ps1.ipynb": ONE})) == ["anon_aB3xZ"]
    assert list(filed(tmp_path, {"anon_aB3xZ_6_ps1.ipynb": TWO})) == ["anon_aB3xZ"]
    assert list(filed(tmp_path, {"doejo_1_6_ps1.ipynb": TWO})) == ["anon_aB3xZ"]
    assert submitted.receipt_in(tmp_path / "submitted/anon_aB3xZ/ps1", "").name == "doejo"


@pytest.mark.parametrize(
    ("downloads", "stands"),
    [
        ([("a_1_9_x.ipynb", TWO, 1), ("a_1_8_x.ipynb", ONE, 2)], TWO),
        ([("a_1_7_x.ipynb", ONE, 1), ("a_1_8_x.ipynb", TWO, 1), ("a_1_9_x.ipynb", ONE, 1)], ONE),
        ([("a_1_9_x.ipynb", TWO, 1), ("a_1_8_x.ipynb", DAMAGED, 1)], TWO),
        ([("a_1_8_x.ipynb", ONE, 1), ("a.ipynb", TWO, 2), ("a_1_8_x.ipynb", ONE, 3)], TWO),
        ([(MOODLE, TWO, 2), (MOODLE, ONE, 1)], TWO),
        ([(MOODLE, ONE, 1), (MOODLE, TWO, 1), (MOODLE, ONE, 1)], TWO),
        ([(MOODLE, DAMAGED, 1), (MOODLE, TWO, 1), (MOODLE, DAMAGED, 1)], TWO),
        ([(MOODLE, ONE, 1), (MOODLE, TWO, 2), (MOODLE, ONE, 3)], ONE),
        ([(MOODLE, ONE, 1), ("Jo Doe.ipynb", TWO, 2), (MOODLE, ONE, 3)], TWO),
        ([("a.ipynb", TWO, 2), ("a.ipynb", ONE, 1)], TWO),
        ([("a.ipynb", ONE, 1), ("a.ipynb", TWO, 2), ("a.ipynb", ONE, 3)], TWO),
    ],
)
def test_the_newest_hand_in_stands(tmp_path, downloads, stands):
    for name, content, day in downloads:
        standing = filed(tmp_path, {name: content}, day)
    assert list(standing.values()) == [stands]
    assert len(list(tmp_path.glob("submitted/*"))) == 1


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_later_damaged_file_replaces_nothing_and_is_told(tmp_path, order):
    for upload in order:
        files = {f"a_1_{7 + upload}_x.ipynb": [ONE, TWO, DAMAGED][upload], "b_2_5_x.ipynb": ONE}
        standing = filed(tmp_path, files)
    receipt = submitted.receipt_in(tmp_path / "submitted/a/ps1", "a")
    assert standing["a"] == TWO and receipt.files == ["a_1_8_x.ipynb"]
    assert "a_1_9_x.ipynb" in receipt.unread


def test_another_sets_notebook_replaces_nothing(tmp_path):
    filed(tmp_path, {"ada.ipynb": ONE})
    assert filed(tmp_path, {"ada.ipynb": OTHER_SET, "bo.ipynb": ONE}, 2)["ada"] == ONE
    with pytest.raises(Error, match="2 of its 3 hand-ins hold none of the tasks of ps1"):
        filed(tmp_path, {"ada.ipynb": TWO, "bo.ipynb": OTHER_SET, "cy.ipynb": OTHER_SET}, 3)
    with pytest.raises(Error, match="holds no notebook"):
        filed(tmp_path, {"ada.pdf": "%PDF"}, 3)


def test_a_student_cannot_supply_the_time(tmp_path):
    stamp = "2026-01-01 00:00:00 UTC"
    files = {
        MOODLE: ONE,
        MOODLE.replace("ps1.ipynb", "timestamp.txt"): stamp,
        "bo.zip": zipped({"ps1.ipynb": ONE, "timestamp.txt": stamp}),
    }
    filed(tmp_path, files)
    filed(tmp_path, {"cy/ps1.ipynb": ONE, "cy/timestamp.txt": stamp})
    (kept,) = tmp_path.glob("submitted/*/ps1/timestamp.txt")
    assert (kept.parts[-3], kept.read_text()) == ("cy", stamp)
    filed(tmp_path, {"cy/ps1.ipynb": TWO}, 2)
    assert kept.read_text() == ""


def test_of_several_notebooks_the_latest_with_answers_is_taken(tmp_path):
    files = {
        "doejo_1_10_ps1-1.ipynb": notebook("x = 2"),
        "doejo_1_9_ps1.ipynb": notebook("x = 1"),
        "doejo_1_11_ps1-2.ipynb": notebook("x = ..."),
        "roeal_2_12_work.zip": zipped({"work/ps1.ipynb.txt": notebook("x = 3")}),
    }
    assert filed(tmp_path, files) == {"doejo": notebook("x = 2"), "roeal": notebook("x = 3")}


def test_a_zip_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ada.ipynb", "")
        archive.infolist()[0].file_size = handins.MOST_BYTES + 1
    with pytest.raises(Error, match="more than 500 MB"):
        handins.collect(tmp_path / "big.zip", "ps1", set())


def test_a_link_is_not_followed(tmp_path):
    put(tmp_path, {"answers.ipynb": b"secret", "in/bo.ipynb": b""})
    (tmp_path / "in" / "ada.ipynb").symlink_to(tmp_path / "answers.ipynb")
    (file,) = handins.collect(tmp_path / "in", "ps1", set())[0]
    assert file.content == b"" and "link" in file.problem


def test_names_stay_text_in_a_spreadsheet():
    for name in ("=1+1", "+1", "-a", "@a", " =1", "\ta", "007", "1e5", "3-4", "1" * 16):
        assert as_text(name) == f"'{name}"
    for name in ("Jo O'Doe-Roe", "12345", "3a", ""):
        assert as_text(name) == name
