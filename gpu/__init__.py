"""Train runs on a GPU: inside `with on_gpu():`, `get_runs` uses it for whatever is missing.

A run draws the same random numbers as with NumPy, and differs only in rounding, as it does between
two processors. Its provenance names the device. JAX must be installed.
"""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Any
from unittest.mock import patch

import jax
from threadpoolctl import threadpool_limits

from gpu.trainers import Finetuner, Pretrainer
from trbm.data import Dataset
from trbm.experiments import Settings, pools, training, worker


@contextmanager
def on_gpu(threads: int = 16) -> Iterator[None]:
    """So many `threads` share the device, each with a run."""
    locks: dict[str, Lock] = defaultdict(Lock)
    pretrained = training.pretrained
    device = {"blas": [f"JAX {jax.__version__}"], "cpu": jax.devices()[0].device_kind}

    def pretrained_once(settings: Settings, x: Any, key: str, cache: Any) -> Any:
        with locks[key]:
            return pretrained(settings, x, key, cache)

    def in_threads(
        runs: Sequence[Settings], data: Dataset, cache: Path, _: Any, announce: Callable[..., None]
    ) -> Generator[pools.Outcome, None, None]:
        for future in as_completed(pool.submit(worker.perform, s, data, cache) for s in runs):
            run, network = future.result()
            yield replace(run, provenance={**run.provenance, **device, "seconds": {}}), network

    with (
        ThreadPoolExecutor(threads) as pool,
        threadpool_limits(1),
        patch("trbm.pretraining.RBMTrainer", Pretrainer),
        patch("trbm.finetuning.DBNTrainer", Finetuner),
        patch("trbm.experiments.training.pretrained", pretrained_once),
        patch("trbm.experiments.pools.on_this_machine", in_threads),
    ):
        yield
