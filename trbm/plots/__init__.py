"""The book's style, and the drawings that several chapters use. None of them trains anything."""

from trbm.plots.curves import Panel, by_seed, learning_curves, lines
from trbm.plots.images import map_panels, mosaic, strips
from trbm.plots.style import GREY, PALETTE, colour, logarithmic, panels, temperature_axis, use_style

__all__ = [
    "GREY",
    "PALETTE",
    "Panel",
    "by_seed",
    "colour",
    "learning_curves",
    "lines",
    "logarithmic",
    "map_panels",
    "mosaic",
    "panels",
    "strips",
    "temperature_axis",
    "use_style",
]
