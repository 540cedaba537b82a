import re
import runpy
import subprocess
from pathlib import Path

import pytest

from trbm.experiments import Estimate
from trbm.notebook import export

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "book" / "article"
MANUSCRIPT = (FOLDER / "manuscript.tex").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def article():
    return runpy.run_path(str(FOLDER / "build.py"))


def typed_numbers(source):
    """The digits of the prose that name no temperature, figure, source or confidence level."""
    prose = source.partition(r"\begin{document}")[2]
    computed = r"<<.*?>>|<%.*?%>"
    names = (
        r"T = [\d.]*\d|T\^2|1/T|\(1,|\(1 - m\)|95\\%|around 1|Figure~\d|\\cite\w*\{.*?\}|fig\d|"
        r"[\d.]*\\linewidth\]?"
    )
    return re.findall(r"\d[\d.]*", re.sub(f"{computed}|{names}", "", prose, flags=re.DOTALL))


def test_no_number_of_the_manuscript_is_typed():
    assert typed_numbers(MANUSCRIPT) == []
    assert typed_numbers(MANUSCRIPT + r"At $T = 0.5$ it has 1.18\% errors") == ["1.18"]


def test_a_chapters_table_reaches_the_text_with_its_intervals(article, tmp_path, monkeypatch):
    monkeypatch.setenv("TRBM_OUTPUT_DIR", str(tmp_path))
    export([{"η": 0.5, "gain": Estimate(0.1, -0.2, 0.4), "note": "+ 5% & more"}], "some")
    template = '<% set t = table("some", "η") %><< t.gain[0.5]|n >>, << t.note[0.5]|text >>'
    assert article["fill"](template, tmp_path) == r"0.10 (−0.20 to 0.40), + 5\% \& more"


def test_words_that_the_numbers_contradict_stop_the_build(article, tmp_path):
    assert article["fill"]('<< require(1 < 2, "cold wins") >>', tmp_path) == ""
    with pytest.raises(SystemExit, match="says that cold wins"):
        article["fill"]('<< require(2 < 1, "cold wins") >>', tmp_path)


@pytest.mark.slow
def test_the_article_is_typeset_from_the_published_runs(article, html, tmp_path):
    pdf = article["build"](html.parent / "outputs", tmp_path)
    text = subprocess.check_output(["pdftotext", pdf, "-"], text=True)
    assert 7 <= text.count("\f") <= 9
    lowest = article["table"](tmp_path, "fig4_means", "T")["mean"][0.5].mean
    assert f"{lowest:.2f}%" in text and not re.search(r"\bnan\b|\?\?|<<", text)
    assert "Overfull" not in (tmp_path / "article.log").read_text(encoding="latin-1")
