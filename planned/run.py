"""Train the runs of the designs that no chapter shows yet, and keep each one in `runs`.

    python planned/run.py noise | whole_network | squared_error

The designs are the last three of book/designs.md. What `runs` holds is not trained again. A chapter
that asks for these settings finds them in the cache, from which `refresh --publish` takes them.
"""

import shutil
import sys
from pathlib import Path

import faster
import pandas as pd

from trbm.experiments import (
    Run,
    Settings,
    at_effective_rate,
    chosen_rates,
    get_runs,
    preset_settings,
    run_choices,
    try_rates,
)
from trbm.experiments.publishing import publish
from trbm.experiments.store import Store
from trbm.support.locations import PUBLISHED, cache_dir

HERE = Path(__file__).parent


def keep(runs: list[Run], maps: bool = False) -> None:
    """Add those that are neither published nor kept yet."""
    for run in runs:
        if not any(Store(folder).path("runs", run.key).exists() for folder in (PUBLISHED, HERE)):
            publish([run], maps, HERE)


def noise_arms() -> list[Settings]:
    """The 21 arms on one layer."""
    layer = Settings(hidden=(500,), labels=1000, pretraining={"epochs": 40})

    def arm(T: float = 1.0, **pretraining: float) -> Settings:
        return at_effective_rate(layer.change(pretraining=pretraining), T, 0.1)

    arms = [arm()]
    for k in 2, 4, 0.5, 8:
        decay = layer.pretraining.decay / k
        arms += [
            arm(1 / k),
            arm(rate=0.1 * k, decay=decay),
            arm(batch_size=int(100 / k), decay=decay),
            arm(initial_momentum=1 - 0.5 / k, momentum=1 - 0.1 / k, decay=decay),
        ]
    larger_batches = [arm(0.5, batch_size=200), arm(0.25, batch_size=400)]
    return [*arms, *larger_batches, arm(epochs=80), arm(decay=layer.pretraining.decay / 2)]


def noise() -> None:
    """Seed 0 keeps its filters, of which the chapter should publish only those that it draws."""
    for seed in range(5):
        keep(get_runs([arm.change(seed=seed) for arm in noise_arms()]), maps=seed == 0)


def whole_network() -> None:
    """The two decisive arms, beside T = 1 and T = 0.5."""
    for data, base, rate, seeds in (
        ("mnist", Settings(validation=10_000, labels=1000), 0.1, range(5, 13)),
        ("fashion-mnist", Settings(), 0.4, range(8)),
    ):
        arms = [
            at_effective_rate(base.change(pretraining=pretraining), T, rate)
            for T, pretraining in (
                (1, {}),
                (0.5, {}),
                (1, {"batch_size": 50, "decay": 0.0001}),
                (0.5, {"batch_size": 200}),
            )
        ]
        for seed in seeds:
            keep(get_runs([arm.change(seed=seed) for arm in arms], data))


def squared_error() -> None:
    """Each seed's fine-tunings follow each other, so that they share its pretrained layers."""
    base = preset_settings("paper").change(finetuning={"loss": "squared_error"})
    grid = pd.concat(try_rates(base, [T], [0, 1], "mnist", [0.8, 1.6, 3.2]) for T in (0.5, 1))
    keep(list(grid.run))
    at_equal_rate = at_effective_rate(base, 0.5, chosen_rates(grid)[1])
    for seed in range(8):
        keep(list(run_choices(base, grid, [seed], "mnist").run))
        keep(get_runs([at_equal_rate.change(seed=seed)]))


if __name__ == "__main__":
    designs = {"noise": noise, "whole_network": whole_network, "squared_error": squared_error}
    design = designs[sys.argv[1]]
    shutil.copytree(HERE / "runs", cache_dir() / "runs", dirs_exist_ok=True)
    faster.install()
    design()
