"""A Sphinx extension that gives each formula a MathML copy, for a browser without JavaScript."""

import re
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform


class WithoutScripts(SphinxPostTransform):
    """Put the copy beside the TeX, which MathJax typesets if it can, and book.css else hides."""

    default_priority = 100
    formats = ("html",)

    def run(self, **options: Any) -> None:
        for kind, display in (nodes.math, "inline"), (nodes.math_block, "block"):
            for formula in list(self.document.findall(kind)):
                tex = formula.astext().replace("{aligned}", "{align*}")
                tex = re.sub(r"\\[bB]igg?[lr]?\b", "", tex)  # or a \langle after it stays TeX
                copy = f"<noscript>{convert(tex, display=display)}</noscript>"
                siblings = formula.parent
                siblings.insert(siblings.index(formula) + 1, nodes.raw("", copy, format="html"))


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the transform."""
    app.add_post_transform(WithoutScripts)
    return {"parallel_read_safe": True}
