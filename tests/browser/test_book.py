"""The built book, opened from disk in Chromium. Run `make book` first."""

from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from affine_lessons.course.workspace import lessons
from support.tools import missing

BOOK = Path(__file__).parents[2] / "book"
SITE = BOOK / "_build" / "html"
PAGES = [
    "index",
    "search",
    "genindex",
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
            last = control.get_attribute("data-values").strip("[]").split()[-1]
            expect(control.locator("+ output")).to_have_text(last)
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
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(path.as_uri())

    for widget in page.locator(".affine-widget").all():
        seen = frames_seen(widget)
        assert len(seen) > 1, "the controls change nothing"
        assert "undefined" not in seen, "a setting has no frame"
    links = page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
    assert [link for link in links if is_broken(link)] == []
    assert faults == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 375, "too wide for a phone"
    assert path.stat().st_size < 5_000_000


def test_the_lessons_can_be_downloaded_and_no_other_notebook_is_published():
    published = sorted(path.name for path in SITE.rglob("*.ipynb"))
    assert published == [lesson.name for lesson in lessons()]
    for lesson in lessons():
        page = text_of(SITE / "notebooks" / f"{lesson.stem}.html")
        assert f'href="../_sources/notebooks/{lesson.name}"' in page
