"""Each rule by which a chapter judges a claim, on a case to accept and one to reject."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import trbm
from trbm.experiments import Estimate, moves, positive, results, sweep
from trbm.notebook import around_one

GRID = (0.1, 0.5, 1, 2)
LOW, HIGH, WIDE = Estimate(0, -0.1, 0.1), Estimate(1, 0.9, 1.1), Estimate(0.3, -0.2, 0.8)


@cache
def real():
    return sweep("short", [1], [0])[0]


def table(errors=(100,) * 4, **columns):
    """Three seeds at each T, with so many errors in 10,000 and these values, give or take 0.01."""
    runs = [
        replace(
            real(),
            settings=real().settings.change(temperature=T, seed=seed),
            arrays=real().arrays
            | {"test_wrong": np.arange(10_000) < n, "test_error": np.array([n / 10_000])},
        )
        for T, n in zip(GRID, errors, strict=True)
        for seed in range(3)
    ]
    noise = np.random.default_rng(0).uniform(-0.01, 0.01, 12)
    return results(runs).assign(**{k: np.repeat(v, 3) + noise for k, v in columns.items()})


@pytest.fixture
def rule(cells):
    return lambda chapter, name, *helpers: cells(chapter, name, *helpers)[name]


@pytest.mark.parametrize(
    ("errors", "outcome"),
    [
        ((250, 100, 130, 160), True),
        ((250, 100, 101, 101), None),  # a cold side alone is no U
        ((101, 100, 130, 160), None),
        ((250, 200, 100, 160), False),
        ((100, 150, 200, 250), False),
        ((100, 100, 100, 100), None),
    ],
)
def test_the_u(errors, outcome, rule):
    assert rule("fig4", "u_shaped")(table(errors)) is outcome


def test_around_one_per_cent():
    assert list(map(around_one, [1.1, 1.2, 1.31])) == [True, None, False]


@pytest.mark.parametrize(
    ("values", "rises", "falls"),
    [
        ((1, 2, 2, 3), True, False),
        ((3, 2, 2, 1), False, True),
        ((3, 1, 2, 0), False, False),  # the ends fall, but one step rises
        ((1, 1, 1, 1), None, None),
    ],
)
def test_a_trend(values, rises, falls):
    assert [moves(table(x=values), "x", sign) for sign in (1, -1)] == [rises, falls]


def test_a_gain():
    cases = [HIGH, HIGH.times(-1), LOW, WIDE, Estimate(1, np.nan, np.nan)]
    assert [positive(case, margin=0.1) for case in cases] == [True, False, False, None, None]


@pytest.mark.parametrize(
    ("change", "start", "outcome"),
    [
        ({}, 0.5, True),
        ({}, 0.1, False),
        ({"stroke": (10, 70, 70, 60)}, 0.5, False),
        ({"blank": (0, 0, 0, 40)}, 0.5, False),
        ({"spread": (40, 20, 20, 20)}, 0.5, None),
    ],
)
def test_the_kinds_of_filter(change, start, outcome, rule):
    shares = {"blank": (40, 0, 0, 0), "stroke": (10, 80, 70, 60), "spread": (40, 20, 30, 40)}
    assert rule("fig5", "kinds_in_order")(table(**shares | change), start) is outcome


def test_more_digits(rule):
    more, none = rule("fig6", "more_digits"), Estimate(0, 0, 2)
    assert more(Estimate(13, 9, 18), none) is True
    assert more(Estimate(6, 3, 9), none) is None and more(Estimate(3, 2.5, 4), none) is False
    assert more(Estimate(13, 9, 18), Estimate(30, 25, 35)) is False


def test_kurtosis_as_selectivity(rule):
    from scipy.stats import binom

    assert rule("fig7", "total_kurtosis")(0.1) == pytest.approx(binom.stats(500, 0.1, moments="k"))
    assert rule("fig7", "tells_apart")(0.2, 0) and not rule("fig7", "tells_apart")(0.1, 0)


@pytest.mark.parametrize(
    ("firing", "outcome"), [((1, 2, 3, 4), True), ((1, 2, 2, 4), None), ((1, 3, 2, 4), False)]
)
def test_one_to_one(firing, outcome, rule):
    assert rule("fig7", "one_to_one")(table(mean_firing=firing)) is outcome


@pytest.mark.parametrize(
    ("warm_errors", "sparseness", "outcome"),
    [(160, (9, 8, 7, 6), True), (60, (9, 8, 7, 6), False), (160, (6, 7, 8, 9), None)],
)
def test_selectivity_pays(warm_errors, sparseness, outcome, rule):
    runs = table((100, 100, 100, warm_errors), sparseness=sparseness)
    assert rule("baseline", "selectivity_pays")(runs) is outcome


@pytest.mark.parametrize(
    ("row", "outcome"),
    [((60, 9, 0, 100), True), ((40, 9, 0, 100), False), ((60, 60, 0, 100), False)],
)
def test_the_rate_is_the_cause(row, outcome, rule):
    silent = pd.DataFrame([row], columns=["rate", "initial scale", "decay", "all three"])
    assert rule("sparsity", "rate_is_the_cause")(silent) is outcome


@pytest.mark.parametrize("column", ["test error (%)", "x"])
@pytest.mark.parametrize("ends", [(100, 300), (300, 100)])
@pytest.mark.parametrize(
    ("way", "side"), [(1.2, "cold"), (0.75, "cold"), (0.5, "neither"), (0.25, "usual")]
)
def test_an_arm_is_like_the_nearer_end(column, ends, way, side, rule):
    usual, cold = ends
    values = (round(usual + way * (cold - usual)), usual, cold, 0)
    runs = table(values, x=values).assign(**{"test error (%)": lambda t: 100 * t.test_error})
    groups = [runs[runs.temperature == T] for T in GRID[:3]]
    assert rule("noise", "likeness")(*groups, column) == side


def test_one_measure_on_the_wrong_side_fails_an_arm(rule):
    cases = [["cold", "cold"], ["cold", "neither"], ["neither", "usual"], ["cold", "usual"]]
    outcomes = [rule("noise", "as_expected")(pd.Series(sides), "cold") for sides in cases]
    assert outcomes == [True, None, False, False]


def test_the_scatter_is_taken_within_groups(rule):
    means = pd.DataFrame({"length": [1, 1, 2, 2], "noise": [1, 2, 1, 2], "y": [0, 6, 2, 8]})
    assert [rule("noise", "scatter")(means, x).y for x in ("length", "noise")] == [3, 1]


@pytest.mark.parametrize(("T", "rate", "batch", "m"), [(0.25, 0.1, 400, 0.5), (2, 0.4, 20, 0.8)])
def test_a_bias_wanders_with_half_the_noise(T, rate, batch, m, rule):
    noise = rate / (T * batch * (1 - m))
    assert rule("noise", "wandering")(T, rate, batch, m) == pytest.approx(noise / 2, rel=0.05)


@pytest.mark.parametrize(
    ("memory", "control", "outcome"),
    [
        (LOW, HIGH, True),
        (LOW, LOW, None),
        (HIGH, HIGH, False),
        (HIGH.times(-1), HIGH, False),
        (WIDE, HIGH, None),
        (Estimate(0, -0.3, 0.2), HIGH, None),
        (Estimate(0, np.nan, np.nan), HIGH, None),
    ],
)
def test_forgetting(memory, control, outcome, rule):
    assert rule("thermodynamics", "forgets", "judge")(memory, control) is outcome


def test_the_small_rules(rule, model):
    assert rule("causes", "halved")(HIGH, WIDE) and not rule("causes", "halved")(WIDE, WIDE)
    assert rule("likelihood", "better")(HIGH, LOW) and not rule("likelihood", "better")(WIDE, LOW)
    heavier, tails = rule("fig1", "heavier_tails"), [{"excess kurtosis": k} for k in (1, 0)]
    assert heavier(*tails) and not heavier(tails[0], tails[0])
    assert rule("theorem2", "matches")([2], [2], 1) and not rule("theorem2", "matches")([2], [1], 1)
    found = {"1/T kept": {"x": 1, "y": 1}, "squared error": {"x": 1, "y": 2}}
    assert [rule("variants", "survives")(found, name, 1) for name in "xy"] == [True, False]
    same, T = rule("rescaling", "same_model"), model.temperature
    assert same(model, model.W / T, model.a / T, model.b / T)
    assert not same(model, model.W / T, model.a / T, 2 * model.b / T)


def test_the_conditionals_agree_only_at_their_own_temperature(cells):
    page = cells("theorem1", "agrees", "toy", "V", "H", "E", rng=np.random.default_rng(0))
    assert isinstance(page["toy"], trbm.TRBM) and page["agrees"](page["toy"].at(2), 2)
    assert not page["agrees"](page["toy"], 2)


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        (["holds", "holds", "cannot be tested"], "replicates"),
        (["holds", "inconclusive"], "replicates under a condition"),
        (["fails", "holds"], "replicates under a condition"),
        (["fails", "inconclusive"], "does not replicate"),
        (["inconclusive"], "inconclusive"),
        ([], "cannot be tested"),
    ],
)
def test_a_verdict(outcomes, expected, rule):
    assert rule("verdict", "verdict")(outcomes) == expected
