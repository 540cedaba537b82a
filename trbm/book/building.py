"""Building the book: execute a copy of every notebook, then run Jupyter Book on the copies."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import joblib
import yaml

from trbm.book import downloads, launching, sources
from trbm.book.execution import execute
from trbm.experiments.sweeping import retraining
from trbm.support.files import require_writable
from trbm.support.locations import CHAPTERS_VARIABLE, OUTPUT_VARIABLE, book_sources

REDUCED = (
    "Reduced run: this copy was built with the quick preset, on small networks and a sample of "
    "the data. Its numbers are not those of the replication."
)
TEX_PROGRAMS = ("make", "latexmk", "xelatex", "xindy")
MOST_KERNELS = 4
"""Notebooks that run at once, at most. Each kernel needs its own memory."""


class BuildFailed(RuntimeError):
    """Jupyter Book reported a warning or an error."""


def build(
    out: Path,
    preset: str | None = None,
    pdf: bool = False,
    changes: Mapping[str, Any] | None = None,
) -> Path:
    """Write `out`/html or `out`/trbm.pdf, and return the file to open."""
    html = out / "html"
    if pdf and (missing := [name for name in TEX_PROGRAMS if not shutil.which(name)]):
        raise ValueError(
            f"the PDF needs {', '.join(missing)}. The book's page on publishing names the packages"
        )
    if not pdf and any(html.glob("*")) and not (html / ".buildinfo").exists():
        raise ValueError(f"{html} holds files that are not a built book; choose another --out")
    require_writable(out)
    with tempfile.TemporaryDirectory(prefix="trbm-") as folder:
        copy = Path(folder)
        _copy_prose(copy, preset == "quick", changes or {})
        _execute_notebooks(copy, {"preset": preset, "changes": changes})
        print("Building the pages", file=sys.stderr)
        wheel = downloads.build_wheel(copy)
        if pdf:
            _jupyter_book(copy, "pdflatex")
            return Path(shutil.copyfile(copy / "_build" / "latex" / "trbm.pdf", out / "trbm.pdf"))
        _jupyter_book(copy, "html", **{"TRBM_RETRAIN": "1"} if preset == "quick" else {})
        downloads.prepare(copy / "_build" / "html", wheel)
        if html.exists():
            shutil.rmtree(html)
        shutil.copytree(copy / "_build" / "html", html)
    return html / "index.html"


def _copy_prose(copy: Path, reduced: bool, changes: Mapping[str, Any]) -> None:
    root = book_sources()
    for folder in "book", "notebooks/assignments/student":
        skip = shutil.ignore_patterns("__pycache__")
        shutil.copytree(root / folder, copy / folder, ignore=skip, copy_function=shutil.copyfile)
    shutil.copyfile(root / "_toc.yml", copy / "_toc.yml")
    config = launching.with_buttons(sources.config())
    changed = ", ".join(f"{name} = {value}" for name, value in changes.items())
    notices = [REDUCED] * reduced + [f"Changed settings: {changed}."] * bool(changes)
    if notices:
        config["html"]["announcement"] = " ".join(notices)
    if reduced:
        config["title"] += " (reduced run)"
    (copy / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def _execute_notebooks(copy: Path, parameters: Mapping[str, Any]) -> None:
    files_to = os.environ.get(OUTPUT_VARIABLE)

    def execute_copy(path: Path) -> None:
        target, note = copy / "notebooks" / path.name, ""
        if launching.set_install_step(path, target, sources.config()):
            note = "  Its install step for Colab is stale: run `make notebooks`\n"
        sys.stderr.write(f"Executing {path.stem}\n{note}")  # one write, so threads mix no lines
        known = sources.defaults(path)
        given = {name: value for name, value in parameters.items() if value and name in known}
        variables = {CHAPTERS_VARIABLE: str(copy / "notebooks")}
        if parameters["preset"] == "quick" and "preset" in known:
            variables["TRBM_RETRAIN"] = "1"
        execute(target, target, given, Path(files_to) if files_to else None, **variables)

    trains = any(parameters.values()) or retraining()  # sweeps fill the cores, and share their runs
    with ThreadPoolExecutor(1 if trains else min(joblib.cpu_count(), MOST_KERNELS)) as pool:
        list(pool.map(execute_copy, sources.chapters()))
    execute_copy(sources.find("verdict"))


def _jupyter_book(folder: Path, builder: str, **variables: str) -> None:
    program = "from jupyter_book.cli.main import main; main()"
    options = ["-q", "-W", "--keep-going", "--builder", builder]
    done = subprocess.run(
        [sys.executable, "-c", program, "build", *options, str(folder)],
        env=os.environ | {"PYTHONUTF8": "1", "LATEXMKOPTS": "-halt-on-error"} | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode or (builder != "html" and not any(folder.glob("_build/latex/trbm.pdf"))):
        raise BuildFailed(f"Jupyter Book failed:\n{done.stdout[-5000:]}{done.stderr}")
