"""A Sphinx extension that gives each file of the package a page, and leads the links to it there.

A page links a file by its path: `[text](../src/affine_lessons/expr/trees.py#Add)`.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache
from html import escape
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging

import affine_lessons

PACKAGE = Path(affine_lessons.__file__).parent
ENGINE = [
    "expr",
    "mlir",
    "kernel",
    "smt",
    "prover",
    "proofs",
    "simplifier",
    "program",
    "dependence",
    "passes",
    "judge",
    "history",
]
LINK = re.compile(r"(?:\.\./)+src/affine_lessons/([^#]*)(?:#(.*))?")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", list_files)
    app.connect("doctree-read", lead_links, priority=100)  # Before they are taken for downloads.
    app.connect("html-collect-pages", pages)
    return {"parallel_read_safe": True}


@cache
def tree(file: Path) -> ast.Module:
    return ast.parse(file.read_bytes())


def summary(file: Path) -> str:
    return (ast.get_docstring(tree(file)) or "").partition("\n\n")[0].replace("\n", " ")


def definitions(file: Path) -> dict[str, int]:
    """The line on which each top-level function and class starts."""
    return {
        node.name: min(part.lineno for part in [node, *node.decorator_list])
        for node in tree(file).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }


def page_of(file: Path) -> str:
    return f"source/{file.relative_to(PACKAGE).with_suffix('').as_posix()}"


def list_files(app: Sphinx, page: str, text: list[str]) -> None:
    if page != "source":
        return
    for folder in ENGINE:
        top = PACKAGE / folder / "__init__.py"
        text[0] += f"\n## {folder}\n\n{summary(top)}\n\n| File | What it holds |\n|---|---|\n"
        for file in sorted(set(top.parent.rglob("*.py")) - {top}):
            name = file.relative_to(top.parent).as_posix()
            about = summary(file).replace("|", r"\|")
            text[0] += f"| [`{name}`](../src/affine_lessons/{folder}/{name}) | {about} |\n"


def lead_links(app: Sphinx, page: nodes.document) -> None:
    kinds = (addnodes.pending_xref, addnodes.download_reference)
    for link in list(page.findall(lambda node: isinstance(node, kinds))):
        if not (found := LINK.fullmatch(link["reftarget"])):
            continue
        file, name = PACKAGE / found[1], found[2]
        if file.suffix != ".py" or not file.is_file() or (name and name not in definitions(file)):
            logging.getLogger(__name__).warning(f"no such source: {found[0]}", location=link)
        address = app.builder.get_relative_uri(app.env.docname, page_of(file))
        address += f"#{name}" if name else ""
        link.replace_self(nodes.reference("", "", *link.children, refuri=address, internal=True))


def pages(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    repository = app.config.html_context["repository"]
    for file in sorted(PACKAGE.rglob("*.py")):
        name, page = file.relative_to(PACKAGE).as_posix(), page_of(file)
        links = [f'<a href="{app.builder.get_relative_uri(page, "source")}">All the files</a>']
        if repository:
            address = escape(f"{repository}/blob/HEAD/src/affine_lessons/{name}")
            links.append(f'<a href="{address}">This file in the repository</a>')
        body = f"<h1>{name}</h1><p>{' · '.join(links)}</p>{listing(app, file)}"
        yield page, {"title": name, "body": body}, "page.html"


def listing(app: Sphinx, file: Path) -> str:
    html = app.builder.highlighter.highlight_block(file.read_text(encoding="utf-8"), "python")
    before, _, code = html.partition("<pre>")
    lines = code.split("\n")
    for name, line in definitions(file).items():
        lines[line - 1] = f'<span id="{name}" class="definition"></span>{lines[line - 1]}'
    code = "\n".join(lines)
    return f'<div class="highlight-python notranslate source-file">{before}<pre>{code}</div>'
