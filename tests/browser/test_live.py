"""The browser edition, below a path of a plain file server. Run `make live` first."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from affine_lessons.course.editions import STAMP, stamp_of
from affine_lessons.course.status import answer_cells, status_of
from affine_lessons.course.workspace import lessons, notebooks
from support.browser import SITE, WIDGET, Notebook, serving, text_of
from support.notebooks import code_cells, fresh_shell, read, run_cell, solved
from support.tools import missing

LESSON = "01_min_folding.ipynb"
TASKS = ("overrun", "counter", "divides_step")  # Its first three.


@pytest.fixture
def site(page):
    if not (SITE / "live").exists():
        missing("the browser edition: run `make live`")
    outside = []
    with serving(SITE) as server:

        def note(request):
            if request.url.startswith("http") and not request.url.startswith(server.url):
                outside.append(request.url)

        page.context.on("request", note)
        yield server
    # Both are on the same host: the browser's own guess, and one that a service worker answers.
    host = server.url.removesuffix("/some/path")
    assert set(outside) <= {f"{host}/favicon.ico", f"{host}/api/service-worker-heartbeat"}


def open_lesson(page, site, name):
    page.goto(f"{site.url}/live/lab/index.html?path={name}")
    return Notebook(page, name)


def solutions(lesson):
    """The source of each answer cell with its solution in it, by the cell's place."""
    notebook = read(lesson)
    with fresh_shell() as shell:
        for cell in code_cells(notebook):
            if "exercises" not in shell.user_ns:
                run_cell(shell, cell)
        exercises = shell.user_ns["exercises"]
    return {
        notebook.cells.index(cell): solved(cell.source, getattr(exercises, name))
        for name, cell in answer_cells(notebook).items()
    }


def needs_a_tool(cell):
    return any(tag.startswith("needs-") for tag in cell["metadata"].get("tags", []))


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
def test_a_lesson_runs_and_its_solutions_pass(page, site, lesson, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers = solutions(lesson)
    page.goto(f"{site.url}/notebooks/{lesson.stem}.html")
    page.get_by_role("link", name="Run in your browser").click()
    notebook = Notebook(page, lesson.name)
    notebook.do(
        "for (const [at, text] of given) book.widgets[at].model.sharedModel.setSource(text)",
        [list(answer) for answer in answers.items()],
    )
    notebook.run_all()

    assert notebook.unexpected_errors() == []
    cells = notebook.cells()
    assert [text_of(cells[at]) for at in answers if status_of(cells[at]) != "right"] == []
    for cell, stored in zip(cells, read(lesson).cells, strict=True):
        assert ("does not run in a browser" in text_of(cell)) == needs_a_tool(cell), cell["source"]
        assert not needs_a_tool(cell) or text_of(cell).endswith(text_of(stored))
    widgets = sum(WIDGET in it.get("data", {}) for cell in cells for it in cell.get("outputs", []))
    expect(notebook.panel.locator(".affine-frame")).to_have_count(widgets)
    if notebook.panel.locator(".widget-slider").count():
        notebook.move_a_slider()


def test_a_first_visit(page, site):
    page.goto(f"{site.url}/index.html")
    page.get_by_role("link", name="Run in your browser").click()
    expect(page.get_by_role("status").first).to_contain_text("Starting Python")
    notebook = Notebook(page, lessons()[0].name)
    expect(page.locator("#affine-bar")).to_contain_text("Ready")
    expect(page.locator("#affine-bar")).to_contain_text("kept in this browser")

    def fetched(library):
        return any(f"/pyodide/{library}" in path for path in site.asked)

    notebook.run("import affine_lessons as al")
    assert not fetched("z3") and not fetched("sympy")
    assert notebook.run("import z3; z3.solve(z3.Int('x') * 6 == 42)") == "[x = 7]\n"
    assert notebook.run("str(al.to_sympy(al.parse('d0 + d0')))") == "'2*d0'"
    assert fetched("z3") and fetched("sympy")

    notebook.run("%%proof mine\nclaim x + x == 2 * x\nx + x == 2 * x by algebra")
    assert notebook.run("mine.status") == "'proved'"
    for source in ("import matplotlib.pyplot", "al.mlir_opt('d0')"):
        assert "does not run in a browser" in notebook.run(source)

    notebook.run(
        "from affine_lessons.course import Exercise\n"
        "task = Exercise('f', judge=lambda f: f(), hints=['Try less.'], solution='f = int')"
    )
    assert "never ends" in notebook.run("def f():\n    while True: pass\ntask.check(f)")
    assert notebook.unexpected_errors() == []
    notebook.panel.get_by_text("Hint 1 of 1").last.click()
    expect(notebook.panel.get_by_text("Try less.", exact=True)).to_be_visible()
    notebook.follow_a_link_to_the_source()


def test_a_lesson_has_the_room_on_a_phone(page, site):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(f"{site.url}/live/lab/index.html?path={LESSON}")
    expect(page.locator(".jp-Notebook h1").first).to_be_in_viewport()
    expect(page.locator("#filebrowser")).to_be_hidden()


def test_answers_outlast_a_reload_and_a_new_release(page, site, tmp_path):
    lesson = next(path for path in lessons() if path.name == LESSON)
    at, answer = next(iter(solutions(lesson).items()))
    notebook = open_lesson(page, site, LESSON)
    page.get_by_role("button", name="Run all", exact=True).click()
    assert "✓ Right" in notebook.run(answer, at)
    moved = notebook.move_a_slider()
    expect(notebook.panel.locator(".affine-stand-in").filter(has_text=moved)).not_to_have_count(0)
    notebook.wait_until_saved()
    expect(page.locator("#affine-update")).to_be_hidden()

    newer = json.loads((SITE / "live" / "files" / LESSON).read_bytes())
    newer["cells"].insert(0, {"cell_type": "markdown", "id": "n", "metadata": {}, "source": "New"})
    newer["metadata"][STAMP] = stamp_of(newer)
    site.changed[f"/live/files/{LESSON}"] = release = tmp_path / LESSON
    release.write_text(json.dumps(newer))

    notebook = open_lesson(page, site, LESSON)
    assert notebook.cells()[at]["source"] == answer
    notebook.expect_saved_pictures()
    expect(notebook.panel.locator(".affine-stand-in:visible").first).to_contain_text(moved)
    page.get_by_role("button", name="Get the newer edition").click()
    expect(page.locator("#affine-report")).to_contain_text("old copy is 01_min_folding.old.ipynb")
    page.keyboard.press("Escape")
    expect(page.locator("#affine-update")).to_be_hidden()
    assert notebook.saved_cells("01_min_folding.old.ipynb")[at]["source"] == answer
    assert notebook.saved_cells(LESSON)[at + 1]["source"] == answer

    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert download.value.suggested_filename == LESSON
    cells = read(download.value.path()).cells
    assert (cells[0].source, cells[at + 1].source) == ("New", answer)


def open_to_read(page, site, name=LESSON):
    """Editing and saving need no Python, which takes long to start."""
    page.goto(f"{site.url}/live/lab/index.html?path={name}")
    return Notebook(page, name, needs_kernel=False)


def without_python(page):
    page.context.route("**/lab/start.mjs", lambda route: route.abort())


def test_no_keystroke_in_an_older_tab_loses_an_answer(page, site):
    without_python(page)
    older, newer = open_to_read(page, site), open_to_read(page.context.new_page(), site)
    expected = [cell["source"] for cell in older.cells()]
    first, second, third = ([c["id"] for c in older.cells()].index(f"answer-{it}") for it in TASKS)
    newer.type(first, " # in the newer")
    newer.type(second, " # newer too")
    newer.do("panel.model.sharedModel.deleteCell(given)", third)
    newer.do("panel.model.sharedModel.insertCell(0, {cell_type: 'raw', source: 'Mine'})")
    newer.wait_until_saved()
    older.type(second, " # older, and slowly", delay=150)  # It is saved half way through.
    older.wait_until_saved()
    newer.type(2, " # and back")
    newer.wait_until_saved()

    expect(page.locator(".jp-Dialog")).to_have_count(0)
    expect(page.locator("#affine-state")).to_contain_text("Both versions are kept")
    del expected[third]
    expected[1] += " # and back"
    expected[first] += " # in the newer"
    both = [f"{expected[second]} # {note}" for note in ("older, and slowly", "newer too")]
    expected[second : second + 1] = both
    assert [cell["source"] for cell in newer.saved_cells(LESSON)] == ["Mine", *expected]


def upload(page, path):
    with page.expect_file_chooser() as chooser:
        page.locator("#filebrowser").get_by_title("Upload Files").first.click()
    chooser.value.set_files(path)


def test_a_released_notebooks_answers_are_carried_across_files(page, site):
    released = Path(__file__).parents[1] / "course" / "released" / "00_writing_proofs.ipynb"
    notebook = open_lesson(page, site, LESSON)
    upload(page, released)
    page.get_by_role("button", name="Get the newer edition").click()
    expect(page.locator("#affine-report")).to_contain_text("00_writing_proofs.old.ipynb")
    carried = {"".join(it["source"]) for name in notebooks() for it in notebook.saved_cells(name)}
    answers = {cell.source for cell in answer_cells(read(released)).values()}
    assert answers and answers <= carried


def test_an_upload_replaces_the_open_lesson(page, site, tmp_path):
    without_python(page)
    notebook = open_to_read(page, site)
    notebook.type(1, " # in the browser")
    saved = json.loads((SITE / "live" / "files" / LESSON).read_bytes())
    saved["cells"][3]["source"] = "From my other computer"
    (tmp_path / LESSON).write_text(json.dumps(saved))
    notebook.wait_until_saved()
    upload(page, tmp_path / LESSON)
    page.get_by_role("button", name="Overwrite").click()
    expect(notebook.panel).to_contain_text("From my other computer")
    notebook.type(1, " # later")
    notebook.wait_until_saved()
    cells = open_to_read(page, site).cells()
    assert cells[3]["source"] == "From my other computer"
    assert cells[1]["source"] == "".join(saved["cells"][1]["source"]) + " # later"


@pytest.mark.parametrize("part", ["pyodide.mjs", "*.wasm", "*lock.json", "affine_lessons-*"])
def test_a_failed_download_is_reported_and_can_be_tried_again(page, site, part, tmp_path):
    (file,) = (SITE / "live" / "static" / "pyodide").glob(part)
    site.changed[f"/live/static/pyodide/{file.name}"] = tmp_path / "absent"
    notebook = open_to_read(page, site)
    expect(page.locator("#affine-state")).to_contain_text("Python could not be downloaded")
    notebook.type(1, " # meanwhile")
    site.changed.clear()
    with page.expect_navigation():
        page.get_by_role("button", name="Try again").click()
    notebook = Notebook(page, LESSON, needs_kernel=part == "*.wasm")  # Once is enough.
    assert notebook.cells()[1]["source"].endswith(" # meanwhile")
    expect(page.locator("#affine-retry")).to_be_hidden()


def test_the_browser_is_asked_to_keep_the_answers(page, site):
    without_python(page)
    page.add_init_script("navigator.storage.persist = async () => (window.wasAsked = true)")
    open_to_read(page, site)
    assert page.evaluate("window.wasAsked")
    expect(page.locator("#affine-kept")).to_contain_text("Download a copy")


def test_only_the_lesson_in_front_opens_again(page, site):
    without_python(page)
    open_to_read(page, site, lessons()[0].name)
    page.evaluate("path => { jupyterapp.commands.execute('docmanager:open', {path}) }", LESSON)
    expect(page).to_have_url(re.compile(f"path={LESSON}$"))
    page.wait_for_timeout(2000)  # JupyterLab notes what is open after a pause.
    assert Notebook(page, LESSON, needs_kernel=False).do(
        "return book.node.matches(':focus-within')"
    )
    page.reload()
    Notebook(page, LESSON, needs_kernel=False)
    expect(page.locator(".jp-NotebookPanel")).to_have_count(1)


def test_the_theme_is_the_systems_or_that_chosen_in_the_book(page, site):
    without_python(page)
    page.emulate_media(color_scheme="dark")
    open_to_read(page, site)
    expect(page.locator("body")).to_have_attribute("data-jp-theme-name", "JupyterLab Dark")
    page.goto(f"{site.url}/index.html")
    while page.evaluate("localStorage.mode") != "light":
        page.locator(".theme-switch-button:visible").first.click()
    open_to_read(page, site)
    expect(page.locator("body")).to_have_attribute("data-jp-theme-name", "JupyterLab Light")
