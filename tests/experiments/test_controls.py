"""The choices of the control experiments, on made-up runs whose best rate is known."""

import math

import numpy as np
import pytest

from trbm.experiments import Run, controls, designs, preset_settings


def made_up(validation_error, diverges=lambda rate: False):
    """A `fetch` whose test error is lowest where the validation error is highest."""

    def run(settings):
        rate = round(settings.finetuning.rate / settings.temperature**2, 9)
        error = validation_error(settings, rate)
        arrays = {"validation_error": np.array([error]), "test_error": np.array([1 - error])}
        return Run(settings, {}, "overflow" if diverges(rate) else None, {}, arrays)

    return lambda wanted, data: [run(settings) for settings in wanted]


def best_at(best):
    return lambda settings, rate: abs(math.log(rate / best)) / 10


@pytest.mark.parametrize(
    ("best", "ends"), [(0.4, (0.025, 1.6)), (3.2, (0.025, 6.4)), (0.025, (0.0125, 1.6))]
)
def test_the_grid_grows_until_the_validation_choice_is_inside(best, ends):
    runs = controls.baseline("short", fetch=made_up(best_at(best)))
    assert set(controls.chosen_rates(runs).values()) == {best}
    assert all((min(rates), max(rates)) == ends for rates in runs.values())


def test_a_rate_that_diverges_is_not_chosen():
    runs = controls.baseline("short", fetch=made_up(best_at(0.8), lambda rate: rate > 0.5))
    assert set(controls.chosen_rates(runs).values()) == {0.4}


def test_equal_effective_rates_fine_tune_alike():
    runs = controls.baseline("short", fetch=made_up(best_at(0.4)))
    for T in runs:
        twin = designs.rescaled(runs[T][0.2][0].settings)
        fine = twin.finetuning
        assert (fine.rate, fine.clip, fine.output_scale) == pytest.approx((0.2, 1, 0.01))
        assert twin.validation == 10_000


@pytest.mark.parametrize(("bonus", "expected"), [(0, (1, 0.3)), (0.01, (0.5, 0.5))])
def test_dropout_retrains_the_validation_choice_on_all_rows(bonus, expected):
    def error(settings, rate):
        favoured = (settings.temperature, settings.finetuning.dropout_hidden) == (0.5, 0.5)
        return 0.1 + best_at(0.4)(settings, rate) - bonus * favoured

    runs = controls.dropout("short", fetch=made_up(error))
    assert [run.seed for run in runs] == [0, 1, 2]
    final = runs[0].settings
    assert (final.temperature, final.finetuning.dropout_hidden) == expected
    assert (final.validation, final.pretraining.epochs, final.finetuning.epochs) == (0, 50, 100)


def test_further_seeds_join_the_choice_and_cannot_change_it():
    fetch = made_up(
        lambda settings, rate: best_at(0.4 if settings.seed < 2 else 0.1)(settings, rate)
    )
    best = controls.tuned(controls.baseline("short", fetch=fetch), "short", [1, 2, 3], fetch)
    assert [(run.seed, run.settings.finetuning.rate) for run in best[1]] == [
        (seed, 0.4) for seed in range(4)
    ]


@pytest.mark.parametrize(("seeds", "short", "paper"), [(None, range(5), range(3)), ([7], [7], [7])])
def test_the_two_lengths_are_the_two_presets(seeds, short, paper):
    both = controls.lengths("paper", [0.5, 2], seeds, made_up(best_at(0.4)))
    for preset, expected, runs in zip(("short", "paper"), (short, paper), both, strict=True):
        base = preset_settings(preset)
        assert [run.settings for run in runs] == [
            base.change(temperature=T, seed=seed) for T in (0.5, 2) for seed in expected
        ]
