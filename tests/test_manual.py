"""The manual's examples run as they are written, and its limits are the code's."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

import affine_lessons as al
from affine_lessons.cli import main
from affine_lessons.dependence import conflicts
from affine_lessons.expr import limits
from affine_lessons.kernel import polynomials as poly
from affine_lessons.passes import min_folding as fold_min
from affine_lessons.passes.raising import forms
from affine_lessons.program import memory
from affine_lessons.prover import facts
from affine_lessons.simplifier import flattening as flatten
from affine_lessons.simplifier import spelling

ROOT = Path(__file__).parents[1]
PAGES = {
    page.name: page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("book/reference/*.md"))]
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")])
def test_python_examples(page):
    test = doctest.DocTestParser().get_doctest("".join(blocks(page, "pycon")), {}, page, page, 0)
    outcome = doctest.DocTestRunner().run(test)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("page", [page for page in PAGES if "$ affine-lessons" in PAGES[page]])
def test_shell_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for text in blocks(page, "mlir"):
        Path(text.split()[1]).write_text(text)
    for session in "".join(blocks(page, "console")).split("$ affine-lessons ")[1:]:
        command, _, printed = session.partition("\n")
        main(shlex.split(command))
        assert capsys.readouterr().out == printed


def test_the_limits_page_has_the_codes_numbers():
    stated = [int(n.replace(",", "")) for n in re.findall(r"\| ([\d,]+) \|", PAGES["limits.md"])]
    assert stated == [
        *(value for name, value in vars(limits).items() if name.isupper()),
        memory.LARGEST_LISTING,
        flatten.LARGEST_INPUT,
        poly.LARGEST_PRODUCT,
        spelling.MOST_FLOORS,
        facts.MOST_FACTS,
        fold_min.MOST_RIVALS,
        forms.LARGEST_FORM,
        conflicts.MOST_PAIRS,
    ]


def test_every_public_name_is_in_the_manual():
    assert [name for name in al.__all__ if not re.search(rf"[.`]{name}\b", PAGES["api.md"])] == []


def test_the_readmes_links_lead_somewhere():
    links = re.findall(r"\]\(([^)]+)\)", PAGES["README.md"])
    assert links and [link for link in links if not (ROOT / link).exists()] == []
