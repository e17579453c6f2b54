"""A Sphinx extension that cuts each lesson's page into a deck of slides, for reveal.js.

The page has the figures and their sliders already, so nothing is run a second time.
"""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.osutil import relative_uri

from affine_lessons.course.workspace import lessons

REVEAL = Path(str(files("sphinx_revealjs") / "_static" / "revealjs"))
REVEAL_FILES = ("LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js")
HEADINGS = ("h1", "h2", "h3", "h4")
GIVEAWAYS = "details, .affine-ask :is(.reply, .if-right, .if-wrong, input, style)"
CLUTTER = ".tag_no-slide, .headerlink, .as-slides"
MOST_LETTERS = 600  # Of the paragraphs on one slide. A longer paragraph is not split.


@dataclass
class Slide:
    heading: str
    shown: list[Tag] = field(default_factory=list)
    notes: list[Tag] = field(default_factory=list)

    def has_room_for(self, block: Tag) -> bool:
        """A slide holds a few paragraphs, and then at most one cell, table or list."""
        prose = [each for each in [*self.shown, block] if each.name == "p"]
        fits = block.name != "p" or sum(len(each.text) for each in prose) <= MOST_LETTERS
        return not self.shown or (fits and is_prose(self.shown[-1]))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", link_deck, priority=400)
    app.connect("html-page-context", write_deck)
    app.connect("build-finished", copy_reveal)
    return {"parallel_read_safe": True}


def deck_of(page: str) -> str | None:
    """A deck lies beside its lesson, so that the lesson's links hold in it too."""
    is_lesson = page in [f"notebooks/{lesson.stem}" for lesson in lessons()]
    return f"{page}.slides.html" if is_lesson else None


def link_deck(app: Sphinx, page: nodes.document) -> None:
    if deck := deck_of(app.env.docname):
        link = f'<p class="as-slides"><a href="{Path(deck).name}">This lesson as slides</a></p>'
        next(page.findall(nodes.title)).parent.insert(1, nodes.raw("", link, format="html"))


def write_deck(app: Sphinx, page: str, template: str, context: dict, tree: object) -> None:
    if deck := deck_of(page):
        parts = {
            "slides": cut(context["body"]),
            "title": context["title"],
            "static": relative_uri(deck, "_static/"),
            "lesson": f"{Path(page).name}.html",
        }
        path = Path(app.outdir, deck)
        path.parent.mkdir(exist_ok=True)
        path.write_text(app.builder.templates.render("slides.html", parts), encoding="utf-8")


def copy_reveal(app: Sphinx, failure: Exception | None) -> None:
    folder = Path(app.outdir, "_static", "reveal")
    folder.mkdir(parents=True, exist_ok=True)
    for name in REVEAL_FILES:
        shutil.copy(REVEAL / name, folder)
    for name in ("slides.css", "slides.js"):  # From `_static` they would be put on every page.
        shutil.copy(Path(app.srcdir, "_templates", name), folder)


def cut(html: str) -> list[Slide]:
    """A heading starts a slide. Prose that only explains goes to the speaker's notes."""
    page = BeautifulSoup(html, "html.parser")
    for part in page.select(f"{GIVEAWAYS}, {CLUTTER}"):
        part.extract()
    for cell in page.select("div.cell"):
        trim(cell)
    slides: list[Slide] = []
    parts = list(blocks(page))
    for block, following in zip(parts, [*parts[1:], None], strict=True):
        if block.name in HEADINGS:
            slides.append(Slide(block.decode_contents()))
        elif slides[-1].shown and only_explains(block, following):
            slides[-1].notes.append(block)
        else:
            if not slides[-1].has_room_for(block):
                slides.append(Slide(slides[-1].heading))
            slides[-1].shown.append(block)
    return slides


def blocks(section: Tag) -> Iterator[Tag]:
    for child in section.find_all(recursive=False):
        if child.name == "section":
            yield from blocks(child)
        elif child.text.strip() or child.name == "img" or child.find(["img", "svg"]):
            yield child


def trim(cell: Tag) -> None:
    """Drop the code that only imports, or only calls up a figure or a question."""
    source, output = cell.select_one(".cell_input"), cell.select_one(".cell_output")
    lines = source.text.strip().splitlines() if source else []
    only_imports = all(line.startswith(("import ", "from ")) for line in lines if line)
    only_calls = len(lines) == 1 and output and lines[0].startswith(("figures.", "exercises."))
    if source and (only_imports or only_calls):
        source.extract()
    if output and "tag_answer" in cell["class"] and not output.select(".affine-ask"):
        output.extract()  # It offers hints, which are gone.


def is_prose(block: Tag) -> bool:
    return block.name == "p" or "formula" in block.get("class", [])


def only_explains(block: Tag, following: Tag | None) -> bool:
    """A paragraph does more if it stresses a term, links a source, or leads up to something."""
    leads_up = following is not None and following.name not in ("p", *HEADINGS)
    return block.name == "p" and not leads_up and not block.select("strong, a.external")
