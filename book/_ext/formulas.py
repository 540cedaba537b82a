"""A Sphinx extension for formulas: a MathML copy for browsers without scripts, and line breaks."""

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


class WithTheirPunctuation(SphinxPostTransform):
    """A line may break after a typeset formula, which would leave a comma to start the next."""

    default_priority = 90
    formats = ("html",)

    def run(self, **options: Any) -> None:
        for formula in list(self.document.findall(nodes.math)):
            text = formula.next_node(descend=False, siblings=True)
            if isinstance(text, nodes.Text) and (marks := re.match(r"[.,:;?)]+", text)):
                formula.parent.replace(text, nodes.Text(text[marks.end() :]))
                whole = nodes.inline("", "", formula.deepcopy(), nodes.Text(marks[0]))
                whole["classes"].append("unbroken")
                formula.parent.replace(formula, whole)


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the transforms."""
    app.add_post_transform(WithTheirPunctuation)
    app.add_post_transform(WithoutScripts)
    return {"parallel_read_safe": True}
