"""Filter maps and digits."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, findSystemFonts
from matplotlib.ft2font import FT2Font

from trbm.plots.style import WIDTH, panels, styled
from trbm.support.checks import Array


def mosaic(images: Array, side: int, columns: int) -> Array:
    """Square images, one in each row of `images`, as one picture with NaN between them."""
    rows = max(1, math.ceil(len(images) / columns))
    tiles = np.full((rows * columns, side + 1, side + 1), np.nan)
    tiles[: len(images), :side, :side] = images.reshape(-1, side, side)
    return np.block([list(tiles[r * columns : (r + 1) * columns]) for r in range(rows)])[:-1, :-1]


def _name_columns(ax: Axes, names: Sequence[str]) -> None:
    """Write each name in an installed font that has its letters. If none has, write its number."""
    short = [" ".join(name.split())[:18] for name in names]
    fonts = [_font_for(name) for name in short]
    labels = [name if fonts[i] else f"feature {i + 1}" for i, name in enumerate(short)]
    ax.set_xticks(range(len(names)), labels, rotation=90, parse_math=False)
    for label, font in zip(ax.get_xticklabels(), fonts, strict=True):
        label.set_fontproperties(FontProperties(fname=font, size=7))


@cache
def _font_for(text: str) -> str | None:
    installed = sorted(findSystemFonts(), key=lambda path: ("Regular" not in path, len(path), path))
    for path in findfont(FontProperties()), *installed:
        with suppress(OSError, RuntimeError):  # not a font that FreeType can scale
            font = FT2Font(path)
            font.set_size(7, 72)
            if "LastResort" not in path and all(font.get_char_index(ord(c)) for c in text):
                return path
    return None


@styled
def map_panels(
    maps: Mapping[float, Array], data: Mapping[str, Any], limit: float, label: str
) -> Figure:
    """A panel of maps for each temperature, on one scale from −`limit` to `limit`.

    `data` is a run's description of its data. Features that are not images get a heat map with a
    row for each unit. Its columns are named in any script for which a font is installed, and
    otherwise numbered.
    """
    side, names = data["image_side"], data["feature_names"]
    columns = min(2, len(maps))
    rows = math.ceil(len(maps) / columns)
    figure, axes = panels(rows, columns, rows * (WIDTH / columns if side else 3.3) + 0.8)
    look: dict[str, Any] = {"vmin": -limit, "vmax": limit, "cmap": "gray" if side else "RdBu_r"}
    for ax in axes:
        ax.axis("off")
    for ax, (T, m) in zip(axes, maps.items(), strict=False):
        ax.set_title(f"$T$ = {T:g}")
        if side:
            picture = ax.imshow(mosaic(m, side, math.ceil(math.sqrt(len(m)))), **look)
            continue
        strongest_first = np.argsort(-np.linalg.norm(m, axis=1))
        picture = ax.imshow(m[strongest_first], aspect="auto", interpolation="nearest", **look)
        ax.axis("on")
        ax.set(xlabel="feature", ylabel="unit, strongest first")
        if 0 < len(names) <= 30:
            _name_columns(ax, names)
    shape: dict[str, Any] = {"shrink": 0.5, "aspect": 35, "pad": 0.02}
    figure.colorbar(picture, ax=axes, location="bottom", extend="both", label=label, **shape)
    return figure


@styled
def strips(content: Mapping[str, Array], side: int, signed: bool = False) -> Figure:
    """A labelled row of images for each entry: digits, or signed maps each on its own scale."""
    columns = max(len(images) for images in content.values())
    figure, axes = panels(len(content), 1, len(content) * (WIDTH - 1) / max(columns, 8) + 0.15)
    for ax, (name, images) in zip(axes, content.items(), strict=True):
        if signed:
            images = images / np.abs(images).max(axis=1, keepdims=True, initial=1e-30)
        picture = mosaic(images, side, columns)
        ax.imshow(picture, cmap="gray" if signed else "gray_r", vmin=-1 if signed else 0, vmax=1)
        ax.set(xticks=[], yticks=[], frame_on=False)
        ax.set_ylabel(name, rotation=0, ha="right", va="center")
    return figure
