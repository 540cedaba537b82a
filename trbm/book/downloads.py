"""What a reader takes away from the book: the package, and notebooks that stand alone."""

import json
import re
import shutil
import tempfile
from pathlib import Path
from urllib.parse import urljoin

import nbformat
from hatchling.builders.wheel import WheelBuilder

from trbm.book import sources
from trbm.support.locations import PACKAGE, book_sources

LINK = re.compile(r"(?<!\\)\[([^\[\]]+)\]\(((?:\.\./book/)?\w+)\.(?:ipynb|md)(#[\w-]+)?\)")
"""A chapter's link to another page: its words, the page and the section."""
HOW_TO_RUN = (
    "*To run this chapter, get the package from the book's page "
    "[Reproducing the book](../book/reproduce.md). Then* `pip install {wheel} jupyterlab` *and* "
    "`jupyter lab {name}`."
)


def build_wheel(folder: Path) -> Path:
    """Write the running package's wheel into `folder`, whether that is a checkout or installed."""
    root, skip = book_sources(), shutil.ignore_patterns("sources", "__pycache__", ".*")
    with tempfile.TemporaryDirectory() as project:
        for tree in PACKAGE, root / "book", root / "notebooks":
            shutil.copytree(
                tree, Path(project, tree.name), ignore=skip, copy_function=shutil.copyfile
            )
        for name in "pyproject.toml", "README.md", "LICENSE", "_config.yml", "_toc.yml":
            shutil.copyfile(root / name, Path(project, name))
        (wheel,) = WheelBuilder(project).build(directory=str(folder), versions=["standard"])
    return Path(wheel)


def prepare(site: Path, wheel: Path) -> None:
    """Make a built site's chapters stand alone, and give each text to download a script.

    A browser saves no file from the disk, but it runs FILE.js, which hands the text to reading.js.
    """
    for chapter in site.glob("_sources/notebooks/*.ipynb"):
        stand_alone(chapter, wheel)
    for path in *site.glob("_*/*/*.ipynb"), *site.glob("_sources/*/*.md"):
        script = f"saveFile(...{json.dumps([path.name, path.read_bytes().decode()])});\n"
        path.with_name(f"{path.name}.js").write_text(script, encoding="utf-8")


def stand_alone(path: Path, wheel: Path | None = None) -> None:
    """Rewrite a copy of a chapter, which has no other page beside it.

    Its links lead to the site if `_config.yml` gives `html.baseurl`, and else leave only their
    words. With a `wheel`, it also says how to run it.
    """
    site = sources.config()["html"]["baseurl"].rstrip("/")

    def outward(link: re.Match[str]) -> str:
        words, page, section = link.groups("")
        address = urljoin(f"{site}/notebooks/", f"{page}.html{section}")
        return f"[{words}]({address})" if site else words

    notebook = nbformat.read(path, 4)
    if wheel:
        note = HOW_TO_RUN.format(wheel=wheel.name, name=path.name)
        notebook.cells.insert(1, nbformat.v4.new_markdown_cell(note, id="how-to-run"))
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = LINK.sub(outward, cell.source)
        for output in cell.get("outputs", ()):
            if text := output.get("data", {}).get("text/markdown"):
                output.data["text/markdown"] = LINK.sub(outward, text)
    nbformat.write(notebook, path)
