"""Claims that the runs settle."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from trbm.activity import kurtosis
from trbm.experiments import controls
from trbm.experiments.run import Run
from trbm.experiments.statistics import by_temperature, compare, mean_interval, over_seeds
from trbm.reports import kinds, tuning
from trbm.reports.text import listing, number
from trbm.verdicts import exact
from trbm.verdicts.judgement import NO, PARTLY, Judgement, judge

Measure = Callable[[Run], float]


@dataclass(frozen=True)
class Evidence:
    """The runs that the verdicts rest on."""

    figures: Sequence[Run]
    """The paper's experiment at full length: eight temperatures at one rate."""
    untuned: Sequence[Run]
    """The same experiment on the schedule of the controls, which are the next two."""
    tuned: controls.Tuned
    """The fair baseline's choices."""
    twins: Sequence[Run]
    """First layers at T = 1, with all settings rescaled as T = 0.1 rescales them."""

    @classmethod
    def gather(cls, preset: str) -> "Evidence":
        """The evidence with the controls on the preset's schedule. "short" is published."""
        figures = controls.main("quick" if preset == "quick" else "paper")
        twins = controls.factors(preset, [0.1])[0.1, "all three"]
        tuned = controls.tuned(controls.baseline(preset), preset)
        return cls(figures, controls.main(preset), tuned, twins)

    @property
    def like_the_controls(self) -> "Evidence":
        """The same evidence, with every run on the schedule of the controls."""
        return replace(self, figures=self.untuned)

    @property
    def has_two_lengths(self) -> bool:
        """Whether the controls are trained for less long than `figures`."""
        brief, long = (runs[0].settings.pretraining.epochs for runs in (self.untuned, self.figures))
        return long > brief

    def means(self, measure: Measure) -> dict[float, float]:
        """The mean over seeds at each temperature."""
        return {T: estimate.mean for T, estimate in over_seeds(self.figures, measure).items()}

    def falls(self, measure: Measure) -> bool:
        """Whether it is lower at T = 2 than at T = 0.1, by more than the noise of the seeds."""
        groups = by_temperature(self.figures)
        pairs = zip(groups[0.1], groups[2], strict=True)
        finished = [pair for pair in pairs if not any(run.diverged for run in pair)]
        return mean_interval([measure(cold) - measure(hot) for cold, hot in finished]).sign > 0

    def falls_steadily(self, measure: Measure) -> bool:
        """Whether it `falls`, and its mean rises at no step."""
        steps = pairwise(self.means(measure).values())
        return self.falls(measure) and all(after <= before for before, after in steps)

    def ends(self, measure: Measure, spec: str, unit: str = "") -> str:
        """Its means at the lowest and the highest temperature."""
        means = self.means(measure)
        return listing(
            f"{number(means[T], spec)}{unit} at T = {T:g}" for T in (min(means), max(means))
        )


def at_both_lengths(rule: Callable[[Evidence], Judgement], e: Evidence) -> Judgement:
    """The rule's judgement, under a condition if it depends on how long training lasts."""
    brief, long = rule(e.like_the_controls), rule(e)
    if brief.verdict == long.verdict or not e.has_two_lengths:
        return long
    both = [("on the short schedule", brief), ("at full length", long)]
    holds = [
        f"{where} {found.condition}".strip()
        for where, found in sorted(both, key=lambda pair: bool(pair[1].condition))
        if found.verdict != NO
    ]
    text = f"*Full length:* {long.measured} *Short:* {brief.measured}"
    return Judgement(text, PARTLY, ", and ".join(holds))


def u_shape(e: Evidence) -> Judgement:
    errors, groups = e.means(lambda run: run.test_error), by_temperature(e.figures)
    best, tuned = min(errors, key=errors.__getitem__), e.tuned
    is_u = 0.2 <= best <= 0.8 and all(compare(groups[T], groups[best]).sign > 0 for T in (0.1, 2))
    text = (
        f"Lowest at T = {best:g} ({errors[best]:.2%}), with "
        f"{e.ends(lambda run: run.test_error, '.2%')}. With tuned rates{_schedule(e)}, "
        f"T = 2 has {tuning.mean_error(tuned[2]):.2f}% and T = 0.5 has "
        f"{tuning.mean_error(tuned[0.5]):.2f}%."
    )
    survives = compare(tuned[2], tuned[0.5]).sign > 0
    return judge(text, is_u and survives, is_u, "at one learning rate for all temperatures")


def one_per_cent(e: Evidence) -> Judgement:
    runs = by_temperature(e.figures)[0.5]
    error, settings, n = tuning.mean_error(runs), runs[0].settings, len(runs)
    noise = np.sqrt(error * (100 - error) / runs[0].data["test_rows"])
    text = (
        f"{error:.2f}% at T = 0.5, from {n} run{'s' * (n > 1)} of {settings.pretraining.epochs} + "
        f"{settings.finetuning.epochs} epochs. The test set's standard error is {noise:.2f} points."
    )
    return judge(text, error <= 1.1, error <= 1.3, f"if {error:.1f}% counts as about 1%")


def improves(e: Evidence) -> Judgement:
    groups, gaps = by_temperature(e.untuned), tuning.gaps(e.tuned)
    fixed = compare(groups[1], groups[0.5]).times(100)
    tuned = compare(e.tuned[1], e.tuned[0.5]).times(100)
    text = (
        f"T = 0.5 gains {number(fixed, '.2f')} points on T = 1 at one rate{_schedule(e)}, and "
        f"{number(tuned, '.2f')} when both rates are tuned."
    )
    condition = "against an RBM whose rate is not tuned"
    if e.has_two_lengths:
        full = by_temperature(e.figures)
        gain = compare(full[1], full[0.5]).times(100)
        text += f" At full length and one rate, it gains {number(gain, '.2f')}."
        if gain.sign <= 0:
            condition += f",{_schedule(e)}"
    beaten = any(gap.sign < 0 for gap in gaps.values())
    return judge(text, beaten, fixed.sign > 0, condition)


def filters(e: Evidence) -> Judgement:
    blank, stroke, _, snowflake = kinds.shares(1).values()
    text = (
        f"Blanks make up {e.ends(blank, '.0f', '%')}; snowflakes {e.ends(snowflake, '.0f', '%')}. "
        f"At T = 0.5, {e.means(stroke)[0.5]:.0f}% are strokes."
    )
    trend = e.falls(blank) and e.falls(lambda run: -snowflake(run))
    fully = trend and e.means(stroke)[0.5] > 75
    return judge(text, fully, trend, "as a trend, with more than strokes at T = 0.5")


def inactive(e: Evidence) -> Judgement:
    text = f"Of {e.figures[0].settings.hidden[0]} units, the silent ones number "
    return judge(f"{text}{e.ends(Run.silent_units, '.0f')}.", e.falls(Run.silent_units))


def digit_maps(e: Evidence) -> Judgement:
    first, second = (kinds.shares(layer)["digit"] for layer in (1, 2))
    text = (
        f"Their share is {e.ends(second, '.0f', '%')} in the second hidden layer, and "
        f"{e.ends(first, '.0f', '%')} in the first."
    )
    fully = e.falls_steadily(second) and e.falls(first)
    return judge(text, fully, e.falls(second) and e.falls(first), "end to end, not at every step")


def activity(e: Evidence) -> Judgement:
    def quiet(run: Run) -> float:
        return -_firing(run)

    text = f"After retraining, {e.ends(_firing, '.0f')}."
    return judge(text, e.falls_steadily(quiet), e.falls(quiet), "end to end, not at every step")


def kurtosis_falls(e: Evidence) -> Judgement:
    noise = np.median([kurtosis(r.firing_counts())[1] for r in e.figures if not r.diverged])
    text = f"It is {e.ends(_kurtosis, '.2f')}. One run's standard error is about {noise:.2f}."
    fully = e.falls_steadily(_kurtosis)
    return judge(text, fully, e.falls(_kurtosis), "end to end, not at every step")


def selectivity(e: Evidence) -> Judgement:
    tuned = e.tuned
    before, after = e.means(lambda run: run.sparseness("pretrained")), e.means(Run.sparseness)
    cold, hot = (
        np.mean([run.sparseness() for run in tuned[T] if not run.diverged]) for T in (0.5, 2)
    )
    cost = compare(tuned[2], tuned[0.5]).times(100)
    text = (
        f"Single units' sparseness is {e.ends(Run.sparseness, '.2f')}. At T = 0.5, fine-tuning "
        f"takes it from {before[0.5]:.2f} to {after[0.5]:.2f}. With tuned rates{_schedule(e)} "
        f"it is {cold:.2f} there and {hot:.2f} at T = 2, whose error differs by "
        f"{number(cost, '.2f')} points."
    )
    helps = e.falls(Run.sparseness) and cold > hot and cost.sign > 0
    shaped = abs(after[0.5] - before[0.5]) > 0.05
    return judge(text, helps and shaped, helps, "if pretraining is what shapes it")


def entropy(e: Evidence) -> Judgement:
    def given_a_digit(run: Run) -> float:
        return float(run["finetuned_entropy"])

    frozen, retrained = exact.entropy_rises_on_cooling(), e.falls(given_a_digit)
    text = (
        f"At fixed weights cooling {'raises' if frozen else 'lowers'} it. In retrained networks, "
        f"the first layer's entropy given a digit is {e.ends(given_a_digit, '.0f', ' nats')}."
    )
    return judge(text, frozen and retrained, retrained, "for retrained networks")


def one_to_one(e: Evidence) -> Judgement:
    usual = e.means(lambda run: _firing(run, "pretrained"))
    twin = np.mean([_firing(run, "pretrained") for run in e.twins])
    text = (
        f"After pretraining, {usual[0.1]:.0f} units fire at T = 0.1 and {usual[1]:.0f} at T = 1. "
        f"At T = 1 with rescaled settings, {twin:.0f} do."
    )
    distinct = e.falls_steadily(lambda run: -_firing(run, "pretrained"))
    imitated = abs(twin - usual[0.1]) < abs(twin - usual[1])
    return judge(text, distinct and not imitated, distinct, "with all other settings fixed")


def _schedule(e: Evidence) -> str:
    return " on the short schedule" * e.has_two_lengths


def _firing(run: Run, stage: str = "finetuned") -> float:
    return float(run.firing_counts(stage).mean())


def _kurtosis(run: Run) -> float:
    return kurtosis(run.firing_counts())[0]
