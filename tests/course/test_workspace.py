import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from jupyter_core.paths import jupyter_data_dir
from nbformat.sign import NotebookNotary

from affine_lessons.course.workspace import init, lessons, notebooks
from affine_lessons.expr.errors import Error

ROOT = Path(__file__).parents[2]


def is_trusted(path):
    notary = NotebookNotary(data_dir=jupyter_data_dir())
    return notary.check_signature(nbformat.read(path, as_version=4))


def test_init_copies_every_lesson_and_trusts_it(tmp_path):
    copies = init(tmp_path / "new" / "folder")
    assert [copy.name for copy in copies] == [each.name for each in notebooks().values()]
    for copy, lesson in zip(copies, notebooks().values(), strict=True):
        assert nbformat.read(copy, 4).cells == nbformat.read(lesson, 4).cells
    assert all(map(is_trusted, copies))


def test_init_neither_overwrites_nor_trusts_what_was_there(tmp_path):
    mine = tmp_path / lessons()[0].name
    nbformat.write(nbformat.v4.new_notebook(), mine)
    before = mine.read_bytes()
    assert mine not in init(tmp_path)
    assert mine.read_bytes() == before and not is_trusted(mine)
    assert init(tmp_path) == []


def test_init_refuses_a_file(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(Error, match="is a file"):
        init(tmp_path / "taken")


@pytest.mark.parametrize(
    "lesson", sorted(ROOT.glob("notebooks/0*.ipynb")), ids=lambda path: path.stem
)
def test_a_lesson_is_stored_by_make_notebooks(lesson):
    text = lesson.read_text(encoding="utf-8")
    for leftover in ("vnd.jupyter.widget", "iopub.execute_input", "ipykernel_", "site-packages"):
        assert leftover not in text
    assert '"execution_count": null' not in text  # nbval would not compare such a cell.


def test_the_wheel_brings_the_lessons_and_no_assignment(tmp_path):
    project = tmp_path / "project"
    for folder in ("src", "notebooks"):
        shutil.copytree(ROOT / folder, project / folder)
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, project)
    (project / "notebooks" / "assignments").mkdir(exist_ok=True)
    (project / "notebooks" / "assignments" / "01_answers.ipynb").write_text("{}")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run([*build, project], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    packed = sorted((tmp_path / "installed").rglob("*.ipynb"))
    assert [path.name for path in packed] == [each.name for each in notebooks().values()]

    code = "from affine_lessons.course.workspace import lessons; print(lessons()[0])"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    found = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert Path(found.strip()).samefile(packed[0])
