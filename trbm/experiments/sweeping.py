"""Asking for runs: the published one if it matches, else the cached one, else a new one."""

import os
import sys
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike

from tqdm import tqdm

from trbm import checks
from trbm.data import Dataset, load_data, mnist
from trbm.dbn import DBN
from trbm.experiments import planning, pools, presets
from trbm.experiments.run import Run
from trbm.experiments.settings import Settings, identity
from trbm.experiments.store import Store
from trbm.locations import PUBLISHED, cache_dir
from trbm.names import choose

Source = str | PathLike[str] | Dataset


def sweep(
    preset: str = "short",
    temperatures: Iterable[float] = presets.TEMPERATURES,
    seeds: Iterable[int] | None = None,
    data: Source | None = None,
    *,
    maps: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Run]:
    """A preset's runs at each temperature and seed. The other arguments are `get_runs`'s."""
    base, source = prepare(preset, data)
    seeds = tuple(presets.SEEDS[preset] if seeds is None else seeds)
    grid = [base.change(temperature=T, seed=seed) for T in temperatures for seed in seeds]
    return get_runs(grid, source, maps=maps, jobs=jobs, scheduler=scheduler)


def prepare(preset: str, data: Source | None = None) -> tuple[Settings, Source]:
    """A preset's settings for `data`, and the data, loaded unless it is MNIST."""
    choose("preset", preset, presets.DATA)
    source = _open(presets.DATA[preset] if data is None else data)
    dataset = source if isinstance(source, Dataset) else None
    return presets.preset_settings(preset, dataset), source


def get_runs(
    settings: Sequence[Settings],
    data: Source = "mnist",
    *,
    maps: bool = False,
    published: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Run]:
    """One run for each of `settings`, trained only if it is neither published nor cached.

    `maps=True` passes over published runs that come without their filter maps, and
    `published=False` over all of them. `jobs` is the number of processes (default: one per core),
    and `scheduler` a Dask address to use instead.
    """
    data = _open(data)
    keys = [identity(s, fingerprint(data)) for s in settings]
    stores = [Store(cache_dir())]
    if published and not retraining():
        stores.insert(0, Store(PUBLISHED))
    found, missing = {}, {}
    for key, wanted in dict(zip(keys, settings, strict=True)).items():
        for store in stores:
            run = store.get_run(key)
            if run and (run.diverged or "maps1" in run.arrays or not maps):
                found[key] = run
                break
        else:
            missing[key] = wanted
    if jobs is not None:
        checks.count("jobs", jobs)
    if missing:
        trained = train_runs(list(missing.values()), data, Store(cache_dir()), jobs, scheduler)
        found |= {run.key: run for run in trained}
    if isinstance(data, Dataset):  # the same numbers may have come under other names before
        return [replace(found[key], data=data.description) for key in keys]
    return [found[key] for key in keys]


def retraining() -> bool:
    """Whether the environment says to ignore the published runs."""
    return os.environ.get("TRBM_RETRAIN", "0") not in ("", "0")


def get_network(settings: Settings, data: Source = "mnist") -> DBN:
    """The fine-tuned network of a run: from the cache, or trained now."""
    data, cache = _open(data), Store(cache_dir())
    key = identity(settings, fingerprint(data))
    if network := cache.get_network(key):
        return network
    (run,) = train_runs([settings], data, cache)
    if network := cache.get_network(key):
        return network
    raise ValueError(f"the run diverged, so there is no network: {run.diverged}")


def train_runs(
    settings: Sequence[Settings],
    data: Source,
    cache: Store,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Run]:
    """Train every run, and store each one as it ends."""
    cache.prepare()
    dataset = data if isinstance(data, Dataset) else load_data(data)
    queue = planning.order(settings, dataset.fingerprint)
    bar = None

    def announce(workers: int) -> None:
        nonlocal bar
        if workers == 0:
            print("The scheduler has no workers yet; waiting for one.", file=sys.stderr)
        print(planning.announcement(queue, dataset, cache, workers or 1), file=sys.stderr)
        bar = tqdm(total=len(queue), unit="run", smoothing=0)

    if scheduler:
        outcomes = pools.on_cluster(queue, dataset, scheduler, announce)
    else:
        outcomes = pools.on_this_machine(queue, dataset, cache.folder, jobs, announce)
    runs = []
    try:
        for run, network in outcomes:
            if network:
                cache.put_network(run.key, network)
            cache.put_run(run)
            runs.append(run)
            if bar is not None:
                bar.update()
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the runs that it cancels
            outcomes.close()
        if bar is not None:
            bar.close()
    return runs


def _open(data: Source) -> Source:
    return data if isinstance(data, Dataset) or data == "mnist" else load_data(data)


def fingerprint(data: Source) -> str:
    """The fingerprint of a loaded data set, or of "mnist" without loading it."""
    return data.fingerprint if isinstance(data, Dataset) else mnist.FINGERPRINT
