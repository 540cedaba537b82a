"""The runs of each control experiment, and the choices made among them on validation rows."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import product
from typing import TypeVar

import numpy as np

from trbm.experiments import designs, presets
from trbm.experiments.run import Run
from trbm.experiments.settings import Settings
from trbm.experiments.sweeping import Source, get_runs

Fetch = Callable[[Sequence[Settings], Source], list[Run]]
Baseline = dict[float, dict[float, list[Run]]]
"""For each temperature and each η/T², a run for each seed."""
Tuned = dict[float, list[Run]]
"""For each temperature, the runs of its chosen rate."""
Key = TypeVar("Key", bound=Hashable)

SEEDS = (0, 1)
MORE_SEEDS = (2, 3, 4)
"""The seeds with which the baseline's choices are trained again."""
EXTENSIONS = 3
"""The most times that the baseline's grid grows. A network that cannot learn has no best rate."""


def main(
    preset: str,
    temperatures: Sequence[float] = presets.TEMPERATURES,
    seeds: Sequence[int] | None = None,
    fetch: Fetch = get_runs,
) -> list[Run]:
    """The paper's experiment, in which only T changes."""
    base = presets.preset_settings(preset)
    grid = {T: base.change(temperature=T) for T in temperatures}
    groups = _over_seeds(grid, seeds or presets.SEEDS[preset], preset, fetch)
    return [run for group in groups.values() for run in group]


def lengths(
    preset: str,
    temperatures: Sequence[float] = presets.TEMPERATURES,
    seeds: Sequence[int] | None = None,
    fetch: Fetch = get_runs,
) -> tuple[list[Run], list[Run]]:
    """The paper's experiment on the short schedule and at full length.

    Unless seeds are given, each schedule has those of its preset.
    """
    full, reduced = _full_length(preset), preset == "quick"
    brief, long = (
        [
            base.change(temperature=T, seed=seed)
            for T, seed in product(
                temperatures, seeds or presets.SEEDS[preset if reduced else name]
            )
        ]
        for name, base in [("short", designs.shortened(full)), ("paper", full)]
    )
    runs = fetch(brief + long, presets.DATA[preset])
    return runs[: len(brief)], runs[len(brief) :]


def baseline(
    preset: str,
    temperatures: Sequence[float] = designs.BASELINE_TEMPERATURES,
    seeds: Sequence[int] = SEEDS,
    fetch: Fetch = get_runs,
) -> Baseline:
    """Every temperature at the same effective rates, with more while a choice is on the edge."""
    base, rates = presets.preset_settings(preset), list(designs.EFFECTIVE_RATES)
    held_out = 1000 if preset == "quick" else 10_000
    for _ in range(1 + EXTENSIONS):
        grid = {
            (T, r): designs.baseline(base, T, r, held_out) for T, r in product(temperatures, rates)
        }
        groups = _over_seeds(grid, seeds, preset, fetch)
        runs = {T: {rate: groups[T, rate] for rate in rates} for T in temperatures}
        best, low, high = chosen_rates(runs).values(), rates[0], rates[-1]
        if low not in best and high not in best:
            break
        rates = [low / 2] * (low in best) + rates + [high * 2] * (high in best)
    return runs


def chosen_rates(runs: Baseline) -> dict[float, float]:
    """At each temperature, the η/T² with the lowest mean validation error, the lower in a tie.

    A rate at which a run diverged is not eligible, and a temperature with no other is left out.
    """
    choices = {}
    for T, groups in runs.items():
        errors = [
            (round(float(np.mean([run.validation_error for run in group])), 12), rate)
            for rate, group in groups.items()
        ]
        if eligible := [pair for pair in errors if not math.isnan(pair[0])]:
            choices[T] = min(eligible)[1]
    return choices


def tuned(
    runs: Baseline, preset: str, more_seeds: Sequence[int] = MORE_SEEDS, fetch: Fetch = get_runs
) -> Tuned:
    """At each temperature, the runs of the chosen rate, with seeds that had no say in it too."""
    chosen = {T: runs[T][rate] for T, rate in chosen_rates(runs).items()}
    seeds = sorted({*more_seeds, *(run.seed for group in chosen.values() for run in group)})
    return _over_seeds({T: group[0].settings for T, group in chosen.items()}, seeds, preset, fetch)


def factors(
    preset: str,
    temperatures: Sequence[float] = (0.1, 0.2),
    seeds: Sequence[int] = SEEDS,
    fetch: Fetch = get_runs,
) -> dict[tuple[float, str], list[Run]]:
    """First layers at T = 1, by the temperature that they imitate and the setting rescaled."""
    base = presets.preset_settings(preset)
    grid = {key: designs.one_factor(base, *key) for key in product(temperatures, designs.FACTORS)}
    return _over_seeds(grid, seeds, preset, fetch)


def variants(
    preset: str,
    temperatures: Sequence[float] = presets.MAP_TEMPERATURES,
    seeds: Sequence[int] = SEEDS,
    fetch: Fetch = get_runs,
) -> dict[str, list[Run]]:
    """The paper's experiment under each reading of what it leaves open."""
    base = presets.preset_settings(preset)
    grid = {(v, T): designs.variant(base, T, v) for v, T in product(designs.VARIANTS, temperatures)}
    groups = _over_seeds(grid, seeds, preset, fetch)
    return {v: [run for T in temperatures for run in groups[v, T]] for v in designs.VARIANTS}


def dropout_candidates(preset: str, fetch: Fetch = get_runs) -> list[Run]:
    """The runs among which `dropout` chooses, each at the rate that the baseline chose."""
    best = tuned(baseline(preset, fetch=fetch), preset, (), fetch)
    wanted = [
        designs.dropout_candidate(best[T][0].settings, hidden)
        for T, hidden in designs.DROPOUT_CANDIDATES
    ]
    return fetch(wanted, presets.DATA[preset])


def chosen_candidate(candidates: Sequence[Run]) -> Run:
    """The first of the runs with the lowest validation error."""
    finished = [run for run in candidates if not run.diverged]
    if not finished:
        raise ValueError("every candidate diverged, so there is none to choose")
    return min(finished, key=lambda run: run.validation_error)


def dropout(preset: str, seeds: Sequence[int] = (0, 1, 2), fetch: Fetch = get_runs) -> list[Run]:
    """The chosen candidate, trained again at full length."""
    choice = chosen_candidate(dropout_candidates(preset, fetch))
    final = designs.dropout_final(choice.settings, _full_length(preset).pretraining.epochs)
    return fetch([final.change(seed=seed) for seed in seeds], presets.DATA[preset])


def likelihoods(
    preset: str,
    temperatures: Sequence[float] = presets.MAP_TEMPERATURES,
    seed: int = 0,
    fetch: Fetch = get_runs,
) -> list[Run]:
    """A first layer at each temperature, with its log-likelihood."""
    base = presets.preset_settings(preset).change(seed=seed)
    return fetch([designs.likelihood(base, T) for T in temperatures], presets.DATA[preset])


def _full_length(preset: str) -> Settings:
    return presets.preset_settings("quick" if preset == "quick" else "paper")


def _over_seeds(
    grid: Mapping[Key, Settings], seeds: Sequence[int], preset: str, fetch: Fetch
) -> dict[Key, list[Run]]:
    wanted = [settings.change(seed=seed) for settings in grid.values() for seed in seeds]
    runs = iter(fetch(wanted, presets.DATA[preset]))
    return {key: [next(runs) for _ in seeds] for key in grid}
