"""Filter maps in numbers: their size, and the counts of blanks, strokes, digits and snowflakes."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np

from trbm.checks import Array
from trbm.experiments.run import Run
from trbm.experiments.statistics import Estimate, by_temperature
from trbm.features import KINDS, THRESHOLDS
from trbm.reports.sentences import NOTHING, trend
from trbm.reports.text import Rows

LEEWAY = 0.05
FORMATS = dict.fromkeys(KINDS, ".0f")
ABOUT_COUNTS = (
    "The table gives mean shares in per cent. Its brackets show how much the rules matter: they "
    f"hold the range of the mean when each threshold moves by up to {LEEWAY} either way."
)


def rules() -> str:
    """The rules of `classify_maps`, as a Markdown table."""
    return (
        "| Kind | Rule |\n| :-- | :-- |\n"
        f"| blank | The map is faint, with a root mean square below {THRESHOLDS['size']:.2f} of "
        "its layer's. Or it is noise or flat: the covariance of neighbouring pixels is below "
        f"{THRESHOLDS['structure']:.2f} of its mean square. |\n"
        "| stroke | One square window, a third of the side wide, holds at least "
        f"{THRESHOLDS['locality']:.2f} of the variance. Spots count as strokes. |\n"
        f"| digit | The map or its negative has a correlation of at least "
        f"{THRESHOLDS['likeness']:.2f} with one of about 1,000 training images. |\n"
        "| snowflake | None of these: a pattern that is spread out and resembles no digit. |"
    )


def countable(runs: Sequence[Run]) -> bool:
    """Whether the data are images and some run has finished."""
    return any("layer1_structure" in run.arrays for run in runs)


def shares(layer: int) -> dict[str, Callable[[Run], float]]:
    """For each kind, the function that gives its share of a run's units, in per cent."""
    return {kind: partial(_share, layer=layer, kind=kind) for kind in KINDS}


def counts(runs: Sequence[Run], layer: int) -> Rows:
    """Each kind's mean share at each temperature, and its range as the thresholds move."""
    shifted = [
        {
            name: value + shift
            for (name, value), shift in zip(THRESHOLDS.items(), shifts, strict=True)
        }
        for shifts in product((0, -LEEWAY, LEEWAY), repeat=len(THRESHOLDS))
    ]
    rows = []
    for T, group in by_temperature(run for run in runs if not run.diverged).items():
        row: dict[str, object] = {"T": T}
        for kind in KINDS:
            means = [float(np.mean([_share(r, layer, kind, s) for r in group])) for s in shifted]
            row[kind] = Estimate(means[0], min(means), max(means))
        rows.append(row)
    return rows


def examples(runs: Sequence[Run], layer: int, n: int = 14) -> dict[str, Array]:
    """Up to `n` of the displayed maps of each kind, evenly spaced through the runs."""
    runs = [run for run in runs if not run.diverged]
    maps = np.concatenate([run.maps(layer) for run in runs])
    found = np.concatenate([run.kinds(layer)[run[f"maps{layer}_units"]] for run in runs])
    groups = {kind: maps[found == i] for i, kind in enumerate(KINDS)}
    return {
        kind: m[np.linspace(0, len(m) - 1, min(n, len(m))).astype(int)]
        for kind, m in groups.items()
    }


def sizes(runs: Sequence[Run], layer: int) -> Rows:
    """The root mean square of each run's displayed maps, as they are and with W/T for W."""
    rms = {r.temperature: np.sqrt(np.mean(r.maps(layer) ** 2)) for r in runs if not r.diverged}
    return [{"T": T, "maps": size, "maps with W/T": size / T**layer} for T, size in rms.items()]


def map_rows(runs: Sequence[Run], layer: int) -> Rows:
    """A row for each displayed map, with a column for each feature."""
    return [
        {"temperature": run.temperature, "seed": run.seed, "unit": int(unit)}
        | {f"feature {i}": float(f"{w:.3g}") for i, w in enumerate(weights.tolist())}
        for run in runs
        if not run.diverged
        for unit, weights in zip(run[f"maps{layer}_units"], run.maps(layer), strict=True)
    ]


def finding(runs: Sequence[Run], layer: int, kinds: Sequence[str]) -> str:
    """How the shares of `kinds` change with temperature."""
    if all(run.diverged for run in runs):
        return NOTHING
    if not countable(runs):
        return "These features are not square images, so the four kinds of map do not apply."
    where = ("first", "second")[layer - 1]

    def fraction(kind: str) -> Callable[[Run], float]:
        return lambda run: _share(run, layer, kind) / 100

    subjects = [f"In the {where} hidden layer, the share", *["The share"] * (len(kinds) - 1)]
    return " ".join(
        trend(runs, f"{subject} of {kind}s", fraction(kind), ".0%")
        for subject, kind in zip(subjects, kinds, strict=True)
    )


def _share(run: Run, layer: int, kind: str, thresholds: Mapping[str, float] = THRESHOLDS) -> float:
    return 100 * float(np.mean(run.kinds(layer, thresholds) == KINDS.index(kind)))
