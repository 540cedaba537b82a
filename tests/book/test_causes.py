"""The chapters that look for a cause find one that was planted, and no other."""

from dataclasses import replace

import numpy as np
import pytest

from trbm.experiments import (
    Settings,
    at_effective_rate,
    compare,
    get_runs,
    sweep,
    twin,
    with_validation,
)


def erring(errors):
    """A `get_runs` whose runs get `errors(settings)` test rows wrong, and choose the rate 0.8."""
    (real,) = sweep("short", [1], [0])

    def run(settings):
        n, rate = errors(settings), twin(settings).finetuning.rate
        arrays = {"test_wrong": np.arange(10_000) < n, "test_error": np.array([n / 10_000])}
        arrays["validation_error"] = np.array([abs(np.log(rate / 0.8))])
        arrays |= {
            "pretrained_silent": np.array([settings.seed]),
            "pretrained_slopes": np.full((1, 6), n),
        }
        return replace(real, settings=settings, arrays=real.arrays | arrays)

    return lambda wanted, data: [run(settings) for settings in wanted]


def test_the_steps_find_a_cause_that_was_planted(chapter):
    def errors(settings):
        return 130 + 100 * (twin(settings).pretraining.rate > 0.9)

    found = chapter("causes", erring(errors))
    signs = {step: [gap.sign for gap in own] for step, own in found["above"].items()}
    assert list(signs.values()) == [[1, 0, 0, 0], [1, 0, 0, 0], [0] * 4, [0] * 4, [1, 0]]
    assert found["follows"].saturated == pytest.approx(1) and abs(found["follows"].silent) < 0.01
    last = [twin(run.settings) for run in found["steps"]["+ initial scale"].run]
    rates = [(s.pretraining.rate, s.pretraining.initial_scale, s.finetuning.rate) for s in last]
    assert rates == [pytest.approx((0.1, 0.1, 0.4))] * 15


@pytest.mark.parametrize(
    ("errors", "outcomes"),
    [
        (lambda s: 120, ["equivalent"] * 3),
        (lambda s: 120 + 30 * (twin(s).finetuning.rate < 0.2), ["gain", "equivalent", "gain"]),
        (lambda s: 120 + 30 * (s.temperature == 1), ["gain", "gain", "equivalent"]),
    ],
)
def test_the_contest_tells_a_rate_from_a_temperature(errors, outcomes, chapter):
    found = chapter("contest", erring(errors))
    assert [gain.verdict(0.1) for gain in found["gains"].values()] == outcomes
    parts = [size.verdict(0.1) for size in found["parts"].values()]
    assert parts == [outcomes[2], outcomes[1]]
    tuned = found["tuned"]
    assert set(tuned.effective_rate) == {0.8} and set(tuned.validation) == {0}


def test_a_lead_that_comes_from_the_chosen_rate_goes_at_the_equal_one(chapter):
    planted = erring(lambda s: 120 + 30 * (twin(s).finetuning.rate < 1))

    def answer(wanted, data):
        runs = planted(wanted, data)
        for run in runs:  # the cold network chooses 1.6
            best = 0.8 / run.temperature
            run.arrays["validation_error"][:] = abs(twin(run.settings).finetuning.rate - best)
        return runs

    found = chapter("contest", answer)
    assert found["improves_squared"] == {"tuned rates": True, "equal rates": False}
    assert set(found["choices"]["finetuning.loss"]) == {"squared_error"}


def test_every_fine_tuning_of_the_contest_starts_from_the_same_layers(chapter):
    """The same seed gives the same stack only on the same kind of processor."""
    found = chapter("contest")
    fixed, tuned = found["fixed"], found["tuned"]
    assert len(fixed) == len(tuned) == 16
    ordinary = fixed.run[fixed.temperature == 1]
    for one, other in zip(
        [*fixed.run, *ordinary], [*tuned.run, *found["borrowed"].run], strict=True
    ):
        assert np.array_equal(one["pretrained_mean"], other["pretrained_mean"])


@pytest.mark.parametrize(
    ("errors", "sign", "outcome"),
    [
        (lambda s: 120 + 30 * (twin(s).finetuning.rate < 0.2), 0, "fails"),
        (lambda s: 120 - 30 * (s.temperature == 0.5), 1, "holds"),
    ],
)
def test_only_a_gain_that_survives_tuning_counts(errors, sign, outcome, chapter):
    clothes = chapter("baseline", erring(errors))
    tests = {one["where"]: one["outcome"] for one in clothes["records"] if one.get("name") == "7"}
    assert tests["one rate, clothes"] == "holds"
    assert tests["tuned rates, clothes"] == tests["tuned rates, short"] == outcome
    assert set(clothes["curves"]["tuned rates"].validation) == {0}
    squared = chapter("variants", erring(errors))
    assert squared["tuned_gain"].sign == squared["retuned_gain"].sign == sign
    assert [size.sign for size in squared["equal_gains"].values()] == [sign, sign]
    assert set(squared["tuned"]["finetuning.loss"]) == {"squared_error"}


@pytest.mark.parametrize(("length_cures", "blamed"), [(True, True), (False, False)])
def test_faint_units_are_blamed_only_if_every_cure_of_them_cures_the_loss(
    length_cures, blamed, chapter
):
    def untreated(settings):
        pre = twin(settings).pretraining
        return pre.rate > 0.1 and not pre.centred and pre.epochs == 10

    def errors(s):
        full_and_cold = s.pretraining.epochs == 50 and s.temperature == 0.5
        return 120 + 60 * (untreated(s) or (full_and_cold and not length_cures))

    def answer(wanted, data):
        return [
            replace(run, arrays=run.arrays | {"pretrained_peak": np.full(9, 1.0 - untreated(s))})
            for s, run in zip(wanted, erring(errors)(wanted, data), strict=True)
        ]

    found = chapter("baseline", answer)
    assert list(found["faint"]) == [9, 0, 0, 0] and found["to_blame"] == blamed


def test_retraining_a_chapter_needs_no_second_data_set(chapter, monkeypatch):
    asked = set()

    def answer(wanted, data, **options):
        asked.add(getattr(data, "name", data))
        with monkeypatch.context() as patch:
            patch.delenv("TRBM_RETRAIN")
            return get_runs(wanted, data, **options)

    monkeypatch.setenv("TRBM_RETRAIN", "1")
    assert "Fashion" not in chapter("baseline", answer)["said"] and asked == {"mnist"}


def test_squared_error_loses_whole_classes_and_trains_worse(chapter):
    found, usual = chapter("variants"), with_validation(Settings(), "mnist")
    for T, own in found["tuned"].groupby("temperature"):
        assert compare(own, get_runs(at_effective_rate(usual, T, 0.8).grid(seed=range(5)))).sign > 0
    for (T, rate), own in found["tried"].groupby(["temperature", "effective_rate"]):
        if rate < 1:  # above that, little else is right either
            named = [np.bincount(run["test_predictions"], minlength=10) for run in own.run]
            assert found["lost"].loc[T, rate] == np.sum(np.less(named, 10)) / len(own)


@pytest.mark.parametrize(
    ("errors", "pays", "cooling"),
    [
        (lambda s: 120, False, [0, 0, 0, 0]),
        (lambda s: 120 + 60 * (s.pretraining.epochs == 0), True, [0, 0, 0, 0]),
        (lambda s: 120 + 60 * (s.labels == 1000 and s.temperature == 1), False, [0, 1, 0, 0]),
    ],
)
def test_few_labels_tell_the_gain_of_pretraining_from_that_of_cooling(
    errors, pays, cooling, chapter
):
    found = chapter("labels", erring(errors))
    assert found["pays"] == pays and found["no_gain"] == (1 not in cooling)
    assert list(found["cooling"]) == [100, 1000, 10_000, 50_000]
    assert [size.sign for size in found["cooling"].values()] == cooling
    assert list(found["improves"].values()) == [sign == 1 for sign in cooling[:3]]


@pytest.mark.parametrize(("cause", "explained"), [("rate", True), ("initial_scale", False)])
def test_the_gain_with_few_labels_is_traced_to_the_setting_that_makes_it(cause, explained, chapter):
    found = chapter(
        "labels", erring(lambda s: 180 - 60 * (getattr(twin(s).pretraining, cause) > 0.1))
    )
    assert [size.sign for size in found["ahead"].values()] == [1, explained, not explained]
    assert found["explained"] == explained
