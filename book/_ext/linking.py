"""A Sphinx extension that makes two kinds of link land: on a claim's test, and on the API."""

import re
from itertools import accumulate
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from trbm.notebook.gathering import records


def _anchor_records(app: Sphinx, page: nodes.document) -> None:
    """Give each test of a claim or an expectation the anchor that its record's link names."""
    path = Path(app.env.doc2path(app.env.docname))
    if path.suffix != ".ipynb":
        return
    anchors = [found["link"].partition("#")[2] for found in records(path)]
    shown = [
        strong.parent
        for strong in page.findall(nodes.strong)
        if strong.parent.parent.get("mime_type") == "text/markdown"
        and re.fullmatch(r"Claim \w+\.|We expected:", strong.astext())
    ]
    known = app.env.metadata[app.env.docname].setdefault("myst_slugs", {})
    for anchor, paragraph in zip(filter(None, anchors), shown, strict=True):
        paragraph["ids"].append(anchor)
        known[anchor] = paragraph.line, anchor, ""


def _mend_backlinks(app: Sphinx, page: str, template: str, context: Any, doctree: Any) -> None:
    """Sphinx assumes that a module's names are all documented under the same package."""
    if not page.startswith("_modules/"):
        return
    objects = app.env.domaindata["py"]["objects"]
    packages = list(accumulate(page.split("/")[1:], "{}.{}".format))

    def mended(link: re.Match[str]) -> str:
        names = link[3], *(f"{package}.{link[2]}" for package in packages)
        return link[1] + next(objects[name].node_id for name in names if name in objects)

    block = r'(id="([\w.]+)">\s*<a class="viewcode-back" href="[^#]*#)([^"]*)'
    context["body"] = re.sub(block, mended, context["body"])


def setup(app: Sphinx) -> dict[str, bool]:
    """Register both."""
    app.connect("doctree-read", _anchor_records)
    app.connect("html-page-context", _mend_backlinks)
    return {"parallel_read_safe": True}
