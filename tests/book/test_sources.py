import base64
import re
import subprocess
import sys

import nbformat
import pytest

import trbm
from trbm import data, experiments
from trbm.book import launching, sources
from trbm.locations import book_sources
from trbm.parameters import parse

NOTEBOOKS = sources.notebooks()


def test_every_figure_and_theorem_has_a_notebook_in_the_contents():
    assert {f"fig{n}" for n in range(1, 8)} | {"theorem1", "theorem2"} <= set(NOTEBOOKS)
    contents = (book_sources() / "_toc.yml").read_text(encoding="utf-8")
    assert set(re.findall(r"notebooks/(\w+)", contents)) == {p.stem for p in NOTEBOOKS.values()}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_committed_as_its_defaults_ran(name):
    """nbval passes a notebook without outputs, and does not look at figures."""
    cells = [cell for cell in nbformat.read(NOTEBOOKS[name], 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    tags = [c.metadata.get("tags") for c in cells if c.id != launching.TAG]
    assert tags[:2] == [["parameters"], ["hide-input"]]
    for parameter, default in sources.defaults(NOTEBOOKS[name]).items():
        assert parse(parameter, default) == default
    figures = [
        (cell, i)
        for cell in cells
        for i, output in enumerate(cell.outputs)
        if "image/png" in output.get("data", {})
    ]
    assert figures
    for cell, i in figures:
        # The book takes the alt text from the cell, so a cell can hold only one figure.
        assert cell.metadata.mystnb.image.alt == cell.outputs[i].metadata["image/png"].alt
        assert cell.outputs[i + 1].data["text/markdown"].startswith("**")


def test_plain_papermill_rejects_a_misspelled_parameter(tmp_path):
    line = [sys.executable, "-m", "papermill", NOTEBOOKS["fig2"], tmp_path / "out.ipynb"]
    done = subprocess.run([*line, "-p", "temperature", "1"], capture_output=True, text=True)
    assert done.returncode != 0 and "Did you mean 'temperatures'" in done.stderr


def test_the_api_page_has_every_public_name():
    page = (book_sources() / "book" / "api.md").read_text(encoding="utf-8")
    for name in trbm.__all__ + experiments.__all__ + data.__all__:
        assert re.search(rf"\.{name}\b", page), name


def test_the_api_pages_examples_run(capsys):
    page = (book_sources() / "book" / "api.md").read_text(encoding="utf-8")
    printed = []
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
        printed.append(float(capsys.readouterr().out.split()[0]))
    error, digit, other_error = printed
    assert error < 0.2 and other_error < 0.2 and digit == data.load_data("sample").test_y[0]


def test_the_readme_shows_the_books_figure_and_numbers():
    figure = sources.output(NOTEBOOKS["baseline"], "baseline").data["image/png"]
    assert (book_sources() / "book" / "baseline.png").read_bytes() == base64.b64decode(figure)
    readme = (book_sources() / "README.md").read_text(encoding="utf-8")
    findings = readme.partition("## Findings")[2].partition("\n## ")[0]
    printed = " ".join(
        output.data.get("text/markdown", "")
        for name in ("fig4", "baseline", "length", "dropout", "verdict")
        for cell in nbformat.read(NOTEBOOKS[name], 4).cells
        for output in cell.get("outputs", ())
    )
    numbers = re.findall(r"\d\.\d\d%", findings)
    assert numbers and all(number in printed for number in numbers)
    assert sources.output(NOTEBOOKS["verdict"], "finding").data["text/plain"] in " ".join(
        findings.split()
    )


@pytest.mark.parametrize("name", sorted(set(NOTEBOOKS) - {"verdict", "howto"}))
def test_a_chapter_ends_with_exercises_and_folded_solutions(name):
    last = nbformat.read(NOTEBOOKS[name], 4).cells[-1].source
    assert last.startswith("## Exercises")
    assert 2 <= last.count("<details><summary>") == last.count("</details>") <= 3
