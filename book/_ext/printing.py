"""A Sphinx extension that does for the PDF what a browser does for the pages."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform


class ForPaper(SphinxPostTransform):
    """Leave out the code that the pages fold away, keep their anchors, and print the solutions."""

    default_priority = 100
    formats = ("latex",)

    def run(self, **options: Any) -> None:
        for cell in list(self.document.findall(nodes.container)):
            if "tag_hide-input" in cell["classes"]:
                for part in list(cell.children):
                    if isinstance(part, nodes.Element) and "cell_input" in part["classes"]:
                        cell.remove(part)
            if "cell_output" in cell["classes"]:  # a framed box can hold no long table
                cell["classes"].remove("cell_output")
                cell.attributes.pop("nb_element", None)
        for paragraph in list(self.document.findall(nodes.paragraph)):
            if paragraph["ids"]:  # a claim's anchor, which LaTeX gets only from a target
                paragraph.insert(0, nodes.target(ids=paragraph["ids"]))
        for raw in list(self.document.findall(nodes.raw)):
            if "<summary>" in raw.astext():
                raw.replace_self(nodes.paragraph("", "", nodes.emphasis(text="Solution.")))


class FrontPageAsChapter(SphinxPostTransform):
    """Make the front page one chapter. Sphinx would drop its title and promote its sections."""

    default_priority = 100
    formats = ("latex",)

    def run(self, **options: Any) -> None:
        book = next(self.document.findall(nodes.section))
        title, *rest = book.children
        prose = [node for node in rest if not isinstance(node, nodes.compound)]
        for node in prose:
            book.remove(node)
        book.insert(1, nodes.section("", title.deepcopy(), *prose))


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the transforms."""
    app.add_post_transform(ForPaper)
    app.add_post_transform(FrontPageAsChapter)
    return {"parallel_read_safe": True}
