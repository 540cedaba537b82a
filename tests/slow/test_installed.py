"""The package as a user gets it: no extras, no checkout, no activation, and an awkward path."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def call(*line, **options):
    done = subprocess.run([str(word) for word in line], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "mes données à moi"
    call(sys.executable, "-m", "venv", folder / "env")
    return folder


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("trbm-*.whl"))


def install(home, source):
    pip = home / "env" / "bin" / "python", "-m", "pip"
    call(*pip, "uninstall", "--yes", "trbm")
    call(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", source)


def trbm(home, line):
    environment = os.environ | {"PATH": os.defpath, "TRBM_CACHE_DIR": str(home / "cache é")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # or each kernel compiles every import anew
    return call(home / "env" / "bin" / "trbm", *line.split(), cwd=home, env=environment)


def check_run_and_sweep(home, out):
    trbm(home, f"run fig5 -p preset quick -p temperatures 0.3 -p seeds 0 --out {out}")
    trbm(home, f"sweep --preset short --temperatures 0.5,1 --out {out}")
    assert (home / out / "fig5_kinds.csv").exists()
    assert len((home / out / "results.csv").read_text(encoding="utf-8").splitlines()) == 11


def shorten_quick_preset(home):
    """A fifth of the epochs, in the installed copy: the reduced book trains some 200 runs."""
    (path,) = home.glob("env/lib/*/site-packages/trbm/experiments/presets.py")
    text, changes = re.subn(
        r'"(epochs|momentum_delay)": (\d+) \* n',
        r'"\1": \2 // 5 * n',
        path.read_text(encoding="utf-8"),
    )
    assert changes
    path.write_text(text, encoding="utf-8")


def pages(home, out):
    paths = [
        *(home / out / "html").glob("book/*.html"),
        *(home / out / "html").glob("notebooks/*.html"),
    ]
    assert len(paths) > 20
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


# Keep this longest test first, with two after it: xdist queues another file behind a worker
# as soon as it has only two tests left.
def test_the_reduced_book_from_a_wheel(home, wheel):
    install(home, wheel)
    shorten_quick_preset(home)
    assert "index.html" in trbm(home, "book --preset quick --out réduit")
    for name, page in pages(home, "réduit").items():
        assert "Reduced run: this copy" in page, name
    assert "60,000 rows" not in pages(home, "réduit")["fig4_test_error"]


def test_run_and_sweep_from_a_wheel(home, wheel):
    install(home, wheel)
    check_run_and_sweep(home, "wheel")


def test_from_a_git_url(home):
    install(home, f"git+{ROOT.as_uri()}")
    check_run_and_sweep(home, "git")
    trbm(home, "book --out livre")
    built = pages(home, "livre")
    assert "shows 24 runs" in built["fig4_test_error"] and "Reduced run:" not in built["index"]
    for name, page in built.items():
        assert not re.search(r'<(script|link|img)[^>]*(src|href)="(https?:)?//', page), name
        assert not re.search(r'<img[^>]*alt="[^"]*\.png"', page), name
