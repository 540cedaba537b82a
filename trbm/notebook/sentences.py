"""Sentences that give the numbers in a table of results. What they mean is the page's to say."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from trbm.data import fashion, mnist
from trbm.experiments.contrasts import at, gain
from trbm.experiments.run import Run
from trbm.experiments.statistics import compare
from trbm.support.text import counted, listing, literal, number

DATA_SETS = {mnist.FINGERPRINT: "MNIST", fashion.FINGERPRINT: "Fashion-MNIST"}
SCHEDULES = {
    "quick": "at a small size",
    "short": "on the short schedule",
    "paper": "at full length",
}
LENGTHS = {(10, 12): "short schedule", (50, 20): "full length"}


def about(table: pd.DataFrame, preset: str | None = None, *, opening: str = "Here we have") -> str:
    """In Markdown: what was trained, on what, and which runs failed.

    `preset` names the schedule, if the runs have one of those. `opening` gives the words before the
    number of runs.
    """
    runs = list({run.key: run for run in table.run}.values())
    settings, data = runs[0].settings, runs[0].data
    sizes = "-".join(map(str, [data["features"], *settings.hidden, len(data["classes"])]))
    seeds = f"{'seeds' if table.seed.nunique() > 1 else 'seed'} {listing(sorted(set(table.seed)))}"
    rows = [f"{data['train_rows'] - settings.validation:,} rows to train"]
    if settings.validation:
        rows.append(f"{settings.validation:,} held out")
    schedule = f" {SCHEDULES[preset]}" if preset else ""
    text = (
        f"{opening} {counted(len(runs), 'run')}{schedule}, with "
        f"{seeds}. The network is {sizes}. The data is "
        f"{_data_name(runs[0])}: {', '.join(rows)} and {data['test_rows']:,} to test. Each layer "
        f"is pretrained for {settings.pretraining.epochs} epochs, and fine-tuning takes "
        f"{settings.finetuning.epochs}."
    )
    return "\n\n".join([text, *failures(table)])


def failures(table: pd.DataFrame) -> list[str]:
    """A sentence on the runs that diverged, and one on those that learned nothing."""
    runs, lines = {run.key: run for run in table.run}.values(), []
    if diverged := [run for run in runs if run.diverged]:
        lines.append(f"{_which(diverged)} diverged. In the first, {diverged[0].diverged}.")
    if guessing := [run for run in runs if not (run.diverged or run.learned)]:
        lines.append(f"{_which(guessing)} learned nothing: a guess would do as well.")
    return lines


def obstacle(table: pd.DataFrame) -> str:
    """Why these runs can bear no finding, or "" if they can."""
    if all(table.diverged != ""):
        return "Every run diverged, so there is nothing to measure."
    designs = table[table.diverged == ""].groupby(["temperature", "effective_rate"]).run
    if not any(all(run.learned for run in runs) for _, runs in designs):
        return "The networks behind this result learned nothing, so there is nothing to compare."
    return ""


def qualified(text: str, table: pd.DataFrame) -> str:
    """A finding, with a warning if it has one seed only, or else the `obstacle` to it."""
    if table.seed[table.diverged == ""].nunique() == 1:
        text += " This rests on one seed, so it has no interval over seeds and may be chance."
    return obstacle(table) or text


def lowest_error(table: pd.DataFrame) -> str:
    """The lowest mean test error, those at the two ends, and the gain over T = 1."""
    means = _finished(table).test_error.mean()
    if reason := obstacle(table):
        return reason
    best = means.idxmin()
    parts = [f"The mean test error is lowest at T = {best:g}, with {means[best]:.2%}."]
    if others := sorted({means.index[0], means.index[-1]} - {best}):
        parts.append(f"It is {at_each(table, 'test_error', '.2%', others)}.")
    if best != 1 and pd.notna((over := gain(table, best)).mean):
        parts.append(f"T = {best:g} gains {over:.2f} points on the ordinary RBM, T = 1.")
    return " ".join(parts)


def at_each(table: pd.DataFrame, column: str, spec: str, temperatures: Iterable[float] = ()) -> str:
    """A column's mean at these temperatures, or at the two ends: "3 at T = 0.1 and 5 at T = 2"."""
    means = _finished(table)[column].mean()
    wanted = list(temperatures) or sorted({means.index.min(), means.index.max()})
    return listing(f"{number(means[T], spec)} at T = {T:g}" for T in wanted)


def trend(table: pd.DataFrame, what: str, column: str, spec: str) -> str:
    """A column's mean in the coldest runs and in the hottest, and the change between them."""
    table = table[(table.diverged == "") & table[column].notna()]
    if table.empty:
        return f"{what} cannot be measured in these runs."
    text = f"{what} is {at_each(table, column, spec)}"
    cold, hot = table.temperature.min(), table.temperature.max()
    change = compare(at(table, hot), at(table, cold), column)
    return f"{text}, a change of {change:{spec}}." if change.low < change.high else f"{text}."


def origins(runs: Iterable[Run]) -> list[dict[str, Any]]:
    """The data, schedule, training rows and seeds of each kind of run among these."""
    seeds: dict[tuple[str, str, int], set[int]] = {}
    for run in runs:
        s = run.settings
        epochs = s.pretraining.epochs, s.finetuning.epochs
        schedule = LENGTHS.get(epochs, "{} + {} epochs".format(*epochs))
        kind = _data_name(run), schedule, run.data["train_rows"] - s.validation
        seeds.setdefault(kind, set()).add(run.seed)
    return [
        {"data": data, "schedule": schedule, "training_rows": rows, "seeds": sorted(found)}
        for (data, schedule, rows), found in seeds.items()
    ]


def _finished(table: pd.DataFrame) -> Any:
    return table[table.diverged == ""].groupby("temperature")


def _which(runs: list[Run]) -> str:
    return f"At T = {listing(sorted({r.temperature for r in runs}))}, {counted(len(runs), 'run')}"


def _data_name(run: Run) -> str:
    return DATA_SETS.get(run.data["fingerprint"], literal(run.data["name"]))
