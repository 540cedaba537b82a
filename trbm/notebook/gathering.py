"""Reading the records in the chapters' outputs."""

import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from trbm.experiments import record
from trbm.experiments.statistics import Estimate
from trbm.experiments.sweeping import retraining
from trbm.notebook.parsing import parse
from trbm.support.locations import CHAPTERS_VARIABLE

COLUMNS = ["kind", "name", "where", "outcome", "text", "values", "runs", "title", "link"]


def records(path: Path) -> Iterator[dict[str, Any]]:
    """An executed notebook's records, each with its chapter's `title` and a `link` to its place.

    The book gives a claim or an expectation an anchor of its own, such as `claim-7`, and
    `claim-7-2` to a chapter's second test of that claim.
    """
    headings = []
    seen: Counter[str] = Counter()
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] == "markdown":
            headings += re.findall(r"^#+ (.*)", "".join(cell["source"]), re.MULTILINE)
        for output in cell.get("outputs", ()):
            if "kind" in (found := output.get("metadata", {}).get("trbm", {})):
                link = path.name
                if "name" in found:
                    link += f"#{found['kind']}-{found['name']}"
                    seen[link] += 1
                    link += f"-{seen[link]}" * (seen[link] > 1)
                values = {
                    k: Estimate(*np.array(v, float).tolist()) for k, v in found["values"].items()
                }
                title = headings[0].partition(":")[0]
                yield found | {"values": values, "title": title, "link": link}


def gather(**parameters: Any) -> pd.DataFrame:
    """A row for each test of a claim in the chapters, in the order of the contents.

    The chapters that take one of these `parameters` are executed with it first.
    """
    from trbm.book import sources  # here, so that no other chapter loads it

    if not isinstance(parameters.get("data"), None | str | PathLike):
        raise ValueError("the chapters run in kernels of their own, so give them data as a file")
    given = {k: parse(k, v) for k, v in parameters.items() if v and (k, v) != ("label", "label")}
    executed, found = os.environ.get(CHAPTERS_VARIABLE), []
    for path in sources.chapters():
        tests = _tests(Path(executed, path.name) if executed else path)
        known = sources.defaults(path)
        own = {name: value for name, value in given.items() if name in known}
        if tests and not executed and (own or (retraining() and "changes" in known)):
            tests = _executed(path, own)
        found += tests
    return pd.DataFrame(found, columns=COLUMNS)


def _tests(path: Path) -> list[dict[str, Any]]:
    return [found for found in records(path) if found["kind"] == "claim"]


def _executed(path: Path, parameters: Mapping[str, Any]) -> list[dict[str, Any]]:
    from trbm.book.execution import execute  # here, since reading records needs no papermill

    with tempfile.TemporaryDirectory() as folder:
        record.note(execute(path, Path(folder, path.name), parameters))
        return _tests(Path(folder, path.name))
