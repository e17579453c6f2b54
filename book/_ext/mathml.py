"""A Sphinx extension that writes formulas as MathML, which browsers draw with no script."""

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_html_math_renderer("mathml", (write_inline, None), (write_block, None))
    return {"parallel_read_safe": True}


def write_inline(page: HTML5Translator, formula: nodes.math) -> None:
    page.body.append(convert(formula.astext()))
    raise nodes.SkipNode


def write_block(page: HTML5Translator, formula: nodes.math_block) -> None:
    page.body.append(page.starttag(formula, "div", CLASS="formula"))
    page.body.append(convert(formula.astext(), display="block") + "</div>")
    raise nodes.SkipNode
