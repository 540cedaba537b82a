"""What hidden units look for, as maps over the input, and rules that sort those maps."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
import scipy  # which loads `ndimage` on first use

from trbm.support.checks import Array, dense

KINDS = ("blank", "stroke", "digit", "snowflake")
THRESHOLDS = {"size": 0.25, "structure": 0.15, "locality": 0.55, "likeness": 0.4}


def filter_maps(weights: Sequence[Array], layer: int = 1) -> Array:
    """One row for each unit of hidden layer `layer`: the columns of W₁, of W₁W₂, and so on."""
    if not 1 <= layer <= len(weights):
        raise ValueError(f"layer must be between 1 and {len(weights)}, got {layer}")
    return reduce(np.matmul, map(dense, weights[:layer])).T


def describe_maps(maps: Array, examples: Array, side: int) -> dict[str, Array]:
    """Four numbers for each map. All but the first are the same for W and for W/T.

    - size: the root mean square of the map.
    - structure: the covariance of neighbouring pixels over the mean square. Noise and a flat
      offset both give 0.
    - locality: the largest share of the variance in a square window a third of the side wide.
    - likeness: the largest absolute correlation with one of the images in `examples`.
    """
    maps, examples = dense(maps, float), dense(examples)
    power = np.mean(maps**2, axis=1)
    unit = _unit_rows(maps)
    m = unit.reshape(-1, side, side)
    down, across = m[:, 1:] * m[:, :-1], m[:, :, 1:] * m[:, :, :-1]
    neighbours = (down + across.transpose(0, 2, 1)).sum(axis=(1, 2)) / 2
    width = side // 3
    window = scipy.ndimage.uniform_filter(m**2, (1, width, width), mode="constant") * width**2
    return {
        "size": np.sqrt(power),
        "structure": neighbours * maps.var(axis=1) / np.maximum(power, 1e-300),
        "locality": window.max(axis=(1, 2)),
        "likeness": np.abs(unit @ _unit_rows(examples).T).max(axis=1),
    }


def classify_maps(
    measures: Mapping[str, Array], thresholds: Mapping[str, float] = THRESHOLDS
) -> Array:
    """The index in `KINDS` of the first rule that each map meets. The rest are snowflakes.

    A map's size is judged against that of all the maps, so pass a whole layer. Smooth noise
    passes this rule for digits too; `looks_like_digit` tells the last two kinds apart.
    """
    thresholds = THRESHOLDS | dict(thresholds)
    size = measures["size"].astype(float)
    faint = size < thresholds["size"] * np.sqrt(np.mean(size**2))
    blank = faint | (measures["structure"] < thresholds["structure"])
    stroke = measures["locality"] >= thresholds["locality"]
    digit = measures["likeness"] >= thresholds["likeness"]
    return np.select([blank, stroke, digit], [0, 1, 2], default=3)


def looks_like_digit(maps: Array, examples: Array, match: float = 0.5, lead: float = 0.1) -> Array:
    """Whether each map, or its negative, resembles an example more than any example upside down.

    The mean example is first taken out of every image, so that a mere blob earns nothing. The best
    correlation must reach `match`, and `lead` the best with the examples upside down.
    """
    maps, examples = dense(maps), dense(examples)
    side = math.isqrt(examples.shape[1])
    upside_down = examples.reshape(-1, side, side)[:, ::-1].reshape(len(examples), -1)
    blob = _unit_rows(examples.mean(axis=0, keepdims=True))
    m, *both = (_unit_rows(x - (x @ blob.T) * blob) for x in (maps, examples, upside_down))
    upright, control = (np.abs(m @ images.T).max(axis=1) for images in both)
    return (upright >= match) & (upright - control >= lead)


def _unit_rows(x: Array) -> Array:
    centred = x - x.mean(axis=1, keepdims=True, dtype=float)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
