"""The choices and designs in the chapters, on made-up runs whose best rate is known."""

import math
from dataclasses import replace

import numpy as np
import pytest

from trbm.experiments import Settings, chosen_rates, preset_settings, sweep, try_rates, twin


@pytest.fixture
def made_up():
    """A `get_runs` whose test error is lowest where the validation error is highest."""
    (real,) = sweep("short", [1], [0])

    def answers(validation_error, diverges=lambda settings, rate: False):
        def run(settings):
            rate = round(twin(settings).flat()["finetuning.rate"], 9)
            error = np.full(len(real["train_loss"]), validation_error(settings, rate))
            arrays = real.arrays | {"validation_error": error, "test_error": 1 - error}
            diverged = "overflow" if diverges(settings, rate) else None
            return replace(real, settings=settings, diverged=diverged, arrays=arrays)

        return lambda wanted, data, **options: [run(settings) for settings in wanted]

    return answers


def best_at(best):
    return lambda settings, rate: abs(math.log(rate / best)) / 10


def tried(monkeypatch, answer):
    monkeypatch.setattr("trbm.experiments.tuning.get_runs", answer)
    return try_rates(Settings(), [0.2, 1], [0, 1], "mnist")


@pytest.mark.parametrize(
    ("best", "chosen", "ends"),
    [
        (0.4, 0.4, (0.025, 1.6)),
        (3.2, 3.2, (0.025, 6.4)),
        (0.025, 0.025, (0.0125, 1.6)),
        (1000, 12.8, (0.025, 12.8)),
    ],
)
def test_the_grid_grows_until_the_choice_is_inside(best, chosen, ends, made_up, monkeypatch):
    table = tried(monkeypatch, made_up(best_at(best)))
    assert chosen_rates(table).to_dict() == {0.2: chosen, 1: chosen}
    assert (table.effective_rate.min(), table.effective_rate.max()) == ends
    assert set(table.validation) == {10_000}


def test_a_rate_at_which_one_seed_diverges_is_not_chosen(made_up, monkeypatch):
    def diverges(settings, rate):
        return settings.temperature == 1 or (rate > 0.5 and settings.seed == 1)

    assert chosen_rates(tried(monkeypatch, made_up(best_at(0.8), diverges))).to_dict() == {0.2: 0.4}


def test_a_tie_goes_to_the_lower_rate(made_up, monkeypatch):
    answer = made_up(lambda settings, rate: 0.1 if rate in (0.2, 0.8) else 0.2)
    assert set(chosen_rates(tried(monkeypatch, answer))) == {0.2}


def test_further_seeds_join_the_choice_and_cannot_change_it(made_up, chapter):
    answer = made_up(lambda s, rate: best_at(0.4 if s.seed < 2 else 0.1)(s, rate))
    found = chapter("baseline", answer, more_seeds=[1, 2, 3])
    assert found["tuned"].query("temperature == 1")[
        ["seed", "finetuning.rate"]
    ].values.tolist() == [[s, 0.4] for s in range(4)]
    assert "have 56 runs" in found["said"]


@pytest.mark.parametrize(("bonus", "expected"), [(0, (1, 0.3)), (0.01, (0.5, 0.5))])
def test_dropout_retrains_the_validation_choice_on_all_rows(bonus, expected, made_up, chapter):
    def error(settings, rate):
        favoured = (settings.temperature, settings.finetuning.dropout_hidden) == (0.5, 0.5)
        return 0.1 + best_at(0.4)(settings, rate) - bonus * favoured

    found = chapter("dropout", made_up(error))
    final = found["final"]
    assert found["table"].seed.tolist() == [0, 1, 2]
    assert (final.temperature, final.finetuning.dropout_hidden) == expected
    assert (final.validation, final.pretraining.epochs, final.finetuning.epochs) == (0, 50, 100)


@pytest.mark.parametrize(("seeds", "short", "paper"), [(None, range(5), range(3)), ([7], [7], [7])])
def test_the_two_lengths_are_the_two_presets(seeds, short, paper, made_up, chapter):
    tables = chapter("length", made_up(best_at(0.4)), temperatures=[0.5, 2], seeds=seeds)["tables"]
    for table, (preset, own) in zip(
        tables.values(), [("short", short), ("paper", paper)], strict=True
    ):
        wanted = preset_settings(preset).grid(temperature=[0.5, 2], seed=own)
        assert [run.settings for run in table.run] == wanted


def test_one_factor_changes_one_setting(chapter):
    table = chapter("sparsity", temperatures=[0.1], seeds=[0])["table"]
    found = table[[f"pretraining.{name}" for name in ("rate", "initial_scale", "decay")]]
    expected = [(0.1, 0.1, 2e-4), (1, 0.1, 2e-4), (0.1, 1, 2e-4), (0.1, 0.1, 2e-5), (1, 1, 2e-5)]
    assert found.values == pytest.approx(np.array(expected)) and set(table.temperature) == {1}


def test_the_four_ways_reach_one_noise_and_one_decay_and_are_fine_tuned_alike(chapter):
    table = chapter("noise", seeds=[0, 1])["table"]
    twins = table.run.map(lambda run: twin(run.settings).resolved())
    assert len({settings.finetuning for settings in twins}) == 1
    ways = table.way.isin(["temperature", "rate", "batch", "momentum"])
    assert ways.sum() == 2 * 16
    assert list(table.noise[ways]) == pytest.approx(list(0.01 * table.k[ways]), rel=0.05)  # B = 12
    decays = [settings.pretraining.decay for settings in twins[ways]]
    assert decays == pytest.approx(list(2e-4 / table.k[ways]))
    assert set(table.noise[~ways]) == {0.01} and set(table.length[table.way == "batch"]) == {1}


def test_a_tie_on_the_edge_does_not_grow_the_grid(made_up, monkeypatch):
    assert tried(monkeypatch, made_up(lambda settings, rate: 0.1)).effective_rate.min() == 0.025


@pytest.mark.parametrize("name", ["baseline", "contest"])
def test_a_search_that_ends_on_its_limit_judges_no_claim(name, made_up, chapter):
    found = chapter(name, made_up(best_at(1000)), seeds=[0, 1])
    assert found["said"].endswith("ended on its limit.") and not found["records"]


def test_conjugate_gradients_have_no_rate_to_choose(made_up, chapter):
    found = chapter("baseline", made_up(best_at(1)), changes={"finetuning.optimiser": "cg"})
    assert len(found["tuned"]) == 20 and "Claim 7" in found["said"]


def test_an_expectation_is_judged_on_its_own_design_alone(chapter):
    assert "We expected" not in chapter("fig4", preset="short")["said"]
