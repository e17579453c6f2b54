"""The built book, opened from disk in Chromium. Run `make book` first."""

import json
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from affine_lessons.course.workspace import lessons
from support.browser import SITE, serving
from support.tools import missing

BOOK = Path(__file__).parents[2] / "book"
PAGES = [
    "index",
    "search",
    "genindex",
    "source",
    "source/kernel/inference",
    "engine",
    "miscompiles",
    "notebooks/practice/01_min_folding",
    *(f"notebooks/{lesson.stem}" for lesson in sorted(BOOK.parent.glob("notebooks/0*.ipynb"))),
    *(f"reference/{source.stem}" for source in sorted(BOOK.glob("reference/*.md"))),
]


@pytest.fixture(autouse=True)
def built_book():
    if not (SITE / "index.html").exists():
        missing("the book: run `make book`")


@cache
def text_of(path):
    return path.read_text(encoding="utf-8")


def is_broken(link):
    url = urlparse(link)
    target = Path(url2pathname(url.path))
    if url.scheme != "file":
        return False
    if not target.is_file():
        return True
    return bool(url.fragment) and f'id="{unquote(url.fragment)}"' not in text_of(target)


def frames_seen(widget):
    """Take each control to both of its ends by keyboard, and collect what is shown."""
    frame = widget.locator(".affine-frame")
    seen = {frame.inner_html()}
    for control in widget.locator("fieldset").locator("input, select").all():
        expect(control).to_be_enabled()
        kind = control.get_attribute("type")
        for key in ["Space", "Space"] if kind == "checkbox" else ["Home", "ArrowRight", "End"]:
            control.press(key)
            seen.add(frame.inner_html())
        if kind == "range":
            last = json.loads(control.get_attribute("data-values"))[
                int(control.get_attribute("max"))
            ]
            expect(control.locator("+ output")).to_have_text(str(last))
    return seen


@pytest.mark.parametrize("name", PAGES)
def test_a_page_works_offline(page, name):
    faults = []

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(lambda url: url.startswith("http"), refuse)
    page.on("requestfailed", lambda request: faults.append(f"not found: {request.url}"))
    page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
    path = SITE / f"{name}.html"
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(path.as_uri())

    for widget in page.locator(".affine-widget").all():
        seen = frames_seen(widget)
        assert len(seen) > 1, "the controls change nothing"
        assert "undefined" not in seen, "a setting has no frame"
    links = page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
    assert [link for link in links if is_broken(link)] == []
    assert faults == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390, "too wide for a phone"
    assert path.stat().st_size < 5_000_000


def test_the_lessons_can_be_downloaded_and_no_other_notebook_is_published():
    published = {path.name for path in SITE.rglob("*.ipynb")} - {"jupyter-lite.ipynb"}
    practice = BOOK.parent.glob("notebooks/practice/*.ipynb")
    assert published == {lesson.name for lesson in (*lessons(), *practice)}
    for lesson in lessons():
        page = text_of(SITE / "notebooks" / f"{lesson.stem}.html")
        assert f'href="../_sources/notebooks/{lesson.name}"' in page


def visit(page, name, width=390):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto((SITE / f"{name}.html").as_uri())


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
def test_a_lesson_has_slides_that_give_no_answer_away(page, lesson):
    errors = []
    page.on("pageerror", errors.append)
    visit(page, f"notebooks/{lesson.stem}", 1200)
    page.get_by_role("link", name="This lesson as slides").click()
    expect(page.locator(".reveal.ready")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".slides > section").nth(1)).to_have_class(re.compile("present"))
    assert page.locator(".slides > section").count() > 10
    assert errors == [] and not page.locator("details, .if-right").count()


def test_the_front_page_lists_every_lesson(page):
    visit(page, "index")
    links = page.locator(".bd-article table a").evaluate_all("all => all.map(link => link.href)")
    assert [Path(link).stem for link in links] == [lesson.stem for lesson in lessons()]


@pytest.mark.parametrize("width", [390, 768, 950])
def test_the_menu_and_the_contents_open_on_a_small_screen(page, width):
    visit(page, "notebooks/01_min_folding", width)
    expect(page.locator(".primary-toggle")).to_have_count(1)
    page.locator(".secondary-toggle").click()
    section = page.locator("dialog[open] a[href^='#']:visible").last
    heading = page.locator(f"[id='{section.get_attribute('href')[1:]}'] > :is(h2, h3)")
    section.click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(heading).to_be_in_viewport()

    page.locator(".primary-toggle").click()
    page.locator("dialog[open] a[href='02_semi_affine_rules.html']").click()
    expect(page).to_have_url(re.compile("02_semi_affine_rules.html$"))


def test_a_lesson_downloads_from_disk(page):
    lesson = lessons()[0]
    visit(page, f"notebooks/{lesson.stem}")
    page.get_by_role("button", name="Download this page").click()
    with page.expect_download() as download:
        page.locator(".btn-download-source-button").click()
    assert download.value.suggested_filename == lesson.name
    sources = [
        ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
        for path in (download.value.path(), lesson)
    ]
    assert sources[0] == sources[1]


@pytest.mark.parametrize(
    ("name", "prompt"), [("reference/command-line", r"\$"), ("reference/api", r">>>|\.\.\.")]
)
def test_copying_takes_the_commands_alone(page, name, prompt):
    visit(page, name, 1200)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    blocks = page.locator("div.highlight:has(.gp):has(.go)").all()
    assert blocks
    for block in blocks[:3]:
        commands = re.findall(rf"^(?:{prompt}) (.*)", block.locator("pre").inner_text(), re.M)
        block.locator(".copybtn").click()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert [line for line in copied.splitlines() if line] == commands


def test_a_search_hit_is_marked_and_in_view(page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto((SITE / "search.html").as_uri() + "?q=jedi")  # It is far down its page.
    page.locator("#search-results a[href*='publishing']").first.click()
    mark = page.locator(".bd-article span.highlighted").first
    expect(mark).to_have_text("jedi")
    expect(mark).to_be_in_viewport()
    assert page.evaluate("scrollY") > 700


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
def test_tables_can_be_read_on_a_phone(page, lesson):
    visit(page, f"notebooks/{lesson.stem}")
    faults = page.locator(".bd-article :is(td, th):visible").evaluate_all(
        """cells => cells.filter(cell => {
            let box = cell;
            while (box && !/auto|scroll/.test(getComputedStyle(box).overflowX)) {
                box = box.parentElement;
            }
            const beyond = cell.getBoundingClientRect().right > innerWidth;
            const isSentence = cell.innerText.length > 24 && !cell.closest(".affine-frame");
            return (beyond && (!box || isSentence)) || (isSentence && cell.offsetWidth < 130);
        }).map(cell => cell.innerText)"""
    )
    assert faults == []


def test_each_step_on_the_rules_page_changes_something(page):
    visit(page, "reference/rules")
    changes = page.locator(".cell_output table:has(th:text-is('Before')) tbody tr").evaluate_all(
        """rows => rows.map(row => {
            const heads = [...row.closest("table").tHead.rows[0].cells].map(it => it.innerText);
            return ["Step", "Before", "After"].map(it => row.cells[heads.indexOf(it)].innerText);
        })"""
    )
    assert {"push", "scale", "semi-affine-local"} <= {step for step, _, _ in changes}
    assert [step for step, before, after in changes if before == after] == []


def test_a_slider_ends_at_its_examples_last_step(page):
    visit(page, "notebooks/03_flattening", 1200)
    widget = page.locator(".affine-widget").filter(has_text="Step 1 of").element_handle()
    slider, menu = widget.query_selector("input[type=range]"), widget.query_selector("select")
    for example in ("no locals", "a gcd", "a hidden remainder"):
        menu.select_option(label=example)
        slider.press("End")
        step = widget.query_selector("output").inner_text()
        assert f"Step {step} of {step} " in widget.text_content()


@pytest.mark.parametrize(
    ("query", "secret"),
    [
        ("extra tiles", "empty the extra"),
        ("whole hour between", "rounds each down"),
    ],
)
def test_a_search_excerpt_gives_no_answer_away(page, query, secret):
    with serving(SITE) as server:  # From disk there are no excerpts.
        page.goto(f"{server.url}/search.html?q={query}")
        hits = page.locator("#search-results li:has(a[href*='notebooks/'])")
        expect(page.locator(".search-summary")).to_contain_text("finished")
        page.wait_for_load_state("networkidle")
        assert hits.locator(".context").count() and secret not in "".join(hits.all_inner_texts())
