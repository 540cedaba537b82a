"""Every notebook still writes each released version's files, with their columns.

`make test-book` names this file after the book, whose chapters have written into TRBM_OUTPUT_DIR.
"""

import json
import os
from pathlib import Path

import pytest

WRITTEN = Path(os.environ["TRBM_OUTPUT_DIR"])
RELEASES = {
    f"{path.parent.name}/{notebook}": written["files"]
    for path in sorted(Path(__file__).parent.glob("*/notebooks.json"))
    for notebook, written in json.loads(path.read_bytes()).items()
}
MOVED = {
    "tempering.csv": "dial_likelihood.csv",
    "tempering_candidates.csv": "dial_candidates.csv",
    "tempering_samples.pdf": "dial_samples.pdf",
    "tempering_samples.png": "dial_samples.png",
}
"""As CHANGELOG.md says."""


@pytest.mark.parametrize("notebook", RELEASES)
def test_a_notebook_keeps_its_files_and_their_columns(notebook):
    for name, header in RELEASES[notebook].items():
        content = (WRITTEN / MOVED.get(name, name)).read_bytes()
        assert content and (not header or content.decode("utf-8-sig").startswith(header)), name
