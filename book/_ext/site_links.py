"""A Sphinx extension for the links out of the book: to the repository, and to run a lesson."""

import os
from html import escape

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

from affine_lessons.course.workspace import lessons


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", name_repository)
    app.connect("doctree-read", offer_browser_edition)
    return {"parallel_read_safe": True}


def name_repository(app: Sphinx, config: Config) -> None:
    """The setting is `repository.url` in `_config.yml`. GitHub Actions can stand in for it."""
    theme = config.html_theme_options
    address = theme.get("repository_url") or ""
    if not address and "GITHUB_REPOSITORY" in os.environ:
        address = f"{os.environ['GITHUB_SERVER_URL']}/{os.environ['GITHUB_REPOSITORY']}"
    address = address.rstrip("/").removesuffix(".git")
    # The theme's own use of the address fails on a host that it does not know.
    theme["repository_url"], config.html_context["repository"] = "", address
    if address:
        theme["icon_links"] = [{"name": "Repository", "url": address, "icon": "fa-solid fa-code"}]
    clone = f"$ git clone {address} affine-lessons\n$ cd affine-lessons\n" if address else ""
    config.myst_substitutions |= {"make_lab": f"```console\n{clone}$ make lab\n```"}


def offer_browser_edition(app: Sphinx, page: nodes.document) -> None:
    """Under the title, in a comment that `book/live/build.py` opens when it adds that edition."""
    name = app.env.docname
    if name == "index":
        address = f"live/lab/index.html?path={lessons()[0].name}"
    elif name.startswith("notebooks/"):
        top = "../" * name.count("/")
        address = f"{top}live/lab/index.html?path={name.removeprefix('notebooks/')}.ipynb"
    else:
        return
    offer = (
        f'<p class="run-live"><a href="{escape(address)}">Run in your browser</a> '
        "<span>Nothing to install. Your answers are kept in this browser.</span></p>"
    )
    title = next(page.findall(nodes.title))
    title.parent.insert(1, nodes.raw("", f"<!--live {offer}-->", format="html"))
