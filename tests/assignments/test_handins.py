"""Whose each file is, and what a zip may not do."""

import io
import zipfile

import pytest

from affine_lessons.classroom import handins, submitted
from affine_lessons.classroom.rebuild import Printed
from affine_lessons.classroom.sheet import as_text
from affine_lessons.ir.errors import Error
from support.classroom import put

HANDOUT = [Printed(True, "x = ...", {"grade_id": "one", "solution": True})]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def collected(tmp_path, files):
    return handins.collect(put(tmp_path, {"all.zip": zipped(files)}) / "all.zip", "ps1", {"ps2"})


def notebook(source):
    return f'{{"cells": [{{"cell_type": "code", "id": "one", "source": "{source}"}}]}}'


def filed(tmp_path, files):
    def place(student):
        return tmp_path / "submitted" / student / "ps1" / "ps1.ipynb"

    students = submitted.file_all(collected(tmp_path, files), HANDOUT, place)
    return {student: place(student).read_text() for student in students}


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
    ],
)
def test_whose_a_file_is(tmp_path, names, owners):
    assert [each.name for each in collected(tmp_path, dict.fromkeys(names, ""))] == owners


def test_namesakes_stay_apart_also_in_a_later_download(tmp_path):
    first, second = notebook("x = 1"), notebook("x = 2")
    assert filed(tmp_path, {"doejo_1_5_ps1.ipynb": first}) == {"doejo": first}
    both = {"doejo_1_5_ps1.ipynb": first, "doejo_2_6_ps1.ipynb": second}
    assert filed(tmp_path, {"doejo_2_6_ps1.ipynb": second}) == {"doejo_2": second}
    assert filed(tmp_path, both) == {"doejo": first, "doejo_2": second}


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
    (file,) = handins.collect(tmp_path / "in", "ps1", set())[0].files
    assert file.content == b"" and "link" in file.problem


def test_names_stay_text_in_a_spreadsheet():
    for name in ("=1+1", "+1", "-a", "@a", " =1", "\ta", "007", "1e5", "3-4", "1" * 16):
        assert as_text(name) == f"'{name}"
    for name in ("Jo O'Doe-Roe", "12345", "3a", ""):
        assert as_text(name) == name
