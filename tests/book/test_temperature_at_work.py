"""The rules and reductions that the chapters on temperature at work define in their cells."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax


@pytest.fixture
def ising(cells):
    return cells(
        "ising",
        "energy",
        "observables",
        "ordered",
        "kaufman_log_z",
        "monte_carlo",
        "kaufman",
        "nearest",
    )


@pytest.mark.parametrize("T", [1.5, 2.27, 4])
def test_kaufmans_formula_and_the_monte_carlo_match_a_transfer_matrix(T, ising, rng):
    rows = np.array(list(itertools.product([-1, 1], repeat=6)))
    within = np.sum(rows * np.roll(rows, 1, axis=1), axis=1)

    def log_z(K):
        transfer = np.exp(K * (rows @ rows.T + within))
        return np.log(np.trace(np.linalg.matrix_power(transfer, 6))) / 36

    below, at, above = (log_z(1 / T + d) for d in (-1e-3, 0, 1e-3))
    exact = {
        "energy": (below - above) / 2e-3,
        "heat capacity": (above - 2 * at + below) / (1e-3 * T) ** 2,
    }
    assert ising["kaufman"](6, T) == pytest.approx(exact, rel=1e-3)
    assert ising["nearest"](6, exact["energy"]) == pytest.approx(T, rel=1e-3)
    drawn = ising["observables"](ising["monte_carlo"](6, T, rng, chains=200), T)
    assert drawn["energy"] == pytest.approx(exact["energy"], abs=0.02)
    assert drawn["heat capacity"] == pytest.approx(exact["heat capacity"], rel=0.15)


def test_no_magnet_is_near_an_impossible_energy(ising):
    assert np.isnan([ising["nearest"](4, energy) for energy in (-2.1, 0.5)]).all()


def test_both_exponents_are_that_of_the_closed_form_for_the_machine_built_by_hand(cells):
    names = "V states H energy kaufman_log_z kaufman nearest by_hand log_p"
    page = cells("ising", *names.split(), "exponent", "exponent_by_heating")
    x = np.arccosh(np.exp(2 / 3))  # T = 2 / log cosh(x/τ), differentiated by hand at T = 3
    for exponent in page["exponent"], page["exponent_by_heating"]:
        assert exponent(page["by_hand"](4, 3)) == pytest.approx(1.5 * x * np.tanh(x), rel=1e-3)


@pytest.mark.parametrize("factor", [1, 2.5])
def test_calibration_recovers_a_known_factor_with_an_honest_interval(factor, cells, rng):
    page, found = cells("calibration", "losses", "fit", "bins", "with_interval"), []
    for _ in range(100):
        z = rng.normal(0, 2, (300, 4))
        y = (rng.random((300, 1)) > softmax(z, axis=1).cumsum(axis=1)).sum(axis=1)
        found.append(page["with_interval"](factor * z, y))
    mean, low, high = np.transpose(found)
    assert mean.mean() == pytest.approx(factor, rel=0.03)
    assert 0.88 < np.mean((low < factor) & (factor < high)) < 1


def test_the_calibration_error_weighs_each_bins_gap_by_its_rows(cells):
    z = np.log(np.repeat([[0.9, 0.1], [0.35, 0.65]], [30, 10], axis=0))
    y = np.repeat([0, 1, 1], [21, 9, 10])  # right in 70% of the first bin, and in all of the second
    error = cells("calibration", "bins", "calibration_error")["calibration_error"](z, y)
    assert error == pytest.approx(0.75 * 0.2 + 0.25 * 0.35)


def test_the_contest_of_samplers_is_paired_by_seed(cells):
    luck = np.array([0, 10, 20])
    nats = {"CD-1": luck - [1, 1.1, 0.9], "persistent CD": luck, "tempering": luck + [1, -1, 0]}
    runs = (
        pd.DataFrame(nats).rename_axis("seed").reset_index().melt("seed", None, "sampler", "nats")
    )
    table = cells("tempering", "contest")["contest"](runs.assign(rate=0.1))
    assert [gain.sign for gain in table["minus persistent CD (nats)"].dropna()] == [-1, 0]
