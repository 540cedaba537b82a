"""The runs and models that ship with the package: making them, and checking one."""

import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from trbm import files, saving
from trbm.data import EXAMPLE_TABLE, load_data, mnist
from trbm.dbn import DBN
from trbm.experiments import controls, presets
from trbm.experiments.run import Run
from trbm.experiments.settings import Settings, identity
from trbm.experiments.store import Store, require_writable
from trbm.experiments.sweeping import get_network, get_runs, train_runs
from trbm.experiments.training import train
from trbm.locations import PUBLISHED, cache_dir
from trbm.names import choose
from trbm.rbm import TRBM

FIRST_LAYER = Settings()
"""The run whose pretrained first layer is published: `short`, T = 1, seed 0."""
CLASSIFIER = presets.preset_settings("paper").change(temperature=0.5)
"""The run whose network is published: the paper's best temperature at full length, seed 0."""


def catalogue(fetch: controls.Fetch = get_runs) -> list[Run]:
    """The runs that are published, as `fetch` gives them. Only the figures' seed 0 keeps maps."""
    figures = controls.main("short", fetch=fetch) + controls.main("paper", fetch=fetch)
    baseline = controls.baseline("short", fetch=fetch)
    groups = [
        *(group for rates in baseline.values() for group in rates.values()),
        *controls.tuned(baseline, "short", fetch=fetch).values(),
        *controls.factors("short", fetch=fetch).values(),
        *controls.variants("short", fetch=fetch).values(),
        controls.dropout_candidates("short", fetch=fetch),
        controls.dropout("short", fetch=fetch),
        controls.likelihoods("paper", fetch=fetch),
    ]
    table = load_data(EXAMPLE_TABLE)
    quick = presets.preset_settings("quick", table)
    for seed in presets.SEEDS["quick"]:
        example = [quick.change(temperature=T, seed=seed) for T in presets.TEMPERATURES]
        groups.append(fetch(example, table))
    runs = {run.key: _without_maps(run) for group in [figures, *groups] for run in group}
    return list((runs | {run.key: run for run in figures if run.seed == 0}).values())


def _without_maps(run: Run) -> Run:
    return replace(run, arrays={k: v for k, v in run.arrays.items() if not k.startswith("maps")})


def published_model(name: str) -> TRBM | DBN:
    """A trained model that ships with the package, stored in float16.

    "classifier" is the DBN of the `paper` preset at T = 0.5, and "first-layer" the pretrained
    784 × 500 TRBM of the `short` preset at T = 1. Both are from seed 0.
    """
    folder = PUBLISHED / "models"
    choose("published model", name, sorted(path.stem for path in folder.glob("*.npz")))
    return saving.load(folder / f"{name}.npz")


def regenerate(out: Path, jobs: int | None = None, scheduler: str | None = None) -> None:
    """Train the whole catalogue, ignoring what is published, and write it to `out`."""
    for shelf in "runs", "models":
        require_writable(out / shelf)
    for run in catalogue(partial(get_runs, published=False, jobs=jobs, scheduler=scheduler)):
        Store(out).put_run(run)
    write_model(get_network(CLASSIFIER), out / "models" / "classifier.npz")
    # A cluster keeps its pretrained stacks to itself, so this one may have to be trained here.
    brief = FIRST_LAYER.change(finetuning={"epochs": 1})
    with threadpool_limits(1):
        first = train(brief, load_data("mnist"), Store(cache_dir())).rbms[0]
    write_model(first, out / "models" / "first-layer.npz")


def write_model(model: TRBM | DBN, path: Path) -> None:
    """Save a model in float16, which halves its size."""
    record, arrays = saving.pack(model)
    files.write(path, record, {name: array.astype(np.float16) for name, array in arrays.items()})


def verify(settings: Settings) -> str:
    """Retrain a published run from nothing, and report how closely the two agree."""
    old = Store(PUBLISHED).get_run(identity(settings, mnist.FINGERPRINT))
    if old is None:
        raise ValueError("no run is published for that preset, temperature and seed")
    print(f"Published: {old}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        (new,) = train_runs([settings], "mnist", Store(Path(folder)))
    return agreement(old, new)


def agreement(old: Run, new: Run) -> str:
    """Compare a published run with its retraining."""
    lines = [
        f"{title}: {run} with NumPy {run.provenance['numpy']} on {run.provenance['cpu']} "
        f"({', '.join(run.provenance['blas'])})"
        for title, run in (("Published", old), ("Retrained", new))
    ]
    if not (old.diverged or new.diverged):
        differ = np.count_nonzero(old["test_predictions"] != new["test_predictions"])
        gap = np.abs(old["train_loss"] - new["train_loss"]).max()
        lines += [
            f"Test errors differ by {100 * abs(old.test_error - new.test_error):.2f} points.",
            f"Predictions differ on {differ:,} of {len(old['test_predictions']):,} test rows.",
            f"Training losses differ by at most {gap:.2g} over the epochs.",
        ]
    return "\n".join(lines)
