"""How many hidden units fire, and how selective each of them is."""

import math

import numpy as np
from numpy.typing import ArrayLike

from trbm.rbm import bernoulli
from trbm.support import checks
from trbm.support.checks import Array, Seed


def firing_counts(probabilities: ArrayLike, rng: Seed) -> Array:
    """Sample each unit from its probability, and count the units that fire in each row."""
    p = checks.samples("probabilities", probabilities)
    return np.count_nonzero(bernoulli(p, rng), axis=1)


def kurtosis(sample: ArrayLike) -> tuple[float, float]:
    """The excess kurtosis m₄/m₂² − 3 of a sample, and its standard error.

    The error comes from the delta method, so it does not assume a normal distribution; for one
    it tends to √(24/n). Both are NaN if the sample is constant.
    """
    x = checks.dense(sample, float)
    if x.ndim != 1 or len(x) < 2 or not np.isfinite(x).all():
        raise ValueError(f"kurtosis needs a vector of two or more finite numbers, got {x.shape}")
    if x.min() == x.max():
        return math.nan, math.nan
    z = (x - x.mean()) / x.std()
    z2 = z**2  # any higher power takes NumPy many times as long as a product
    m3, m4 = np.mean(z2 * z), np.mean(z2**2)
    influence = z2**2 - 2 * m4 * z2 - 4 * m3 * z
    return float(m4 - 3), float(influence.std() / math.sqrt(len(x)))


def sparseness(probabilities: Array) -> Array:
    """1 − ⟨p⟩²/⟨p²⟩ for each unit, with ⟨·⟩ the mean over the inputs.

    It is 0 for a unit that answers all inputs alike, and 1 − f for one that answers a share f
    of them and ignores the rest.
    """
    p = probabilities.astype(float)
    return 1 - p.mean(axis=0) ** 2 / np.mean(p**2, axis=0)
