import io
import warnings

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from trbm import plots
from trbm.plots import images
from trbm.plots.style import save


def labels(axis):
    """Each label that is drawn, by its value."""
    axis.figure.draw_without_rendering()
    low, high = axis.get_view_interval()
    ticks = zip(axis.get_majorticklocs(), axis.get_ticklabels(), strict=True)
    return {round(at, 12): text for at, text in ticks if low * 0.999999 <= at <= high}


@pytest.mark.parametrize("first", [False, True], ids=["after the data", "before the data"])
@pytest.mark.parametrize("ends", [(1.15, 8), (0.95, 3.8), (1.3, 90), (1.21, 1.29), (0.012, 0.45)])
def test_the_lowest_value_on_a_logarithmic_axis_lies_between_two_labels(ends, first):
    _, (ax, _) = plots.panels(1, 2, 3.2)
    steps = [lambda: ax.plot(ends), lambda: plots.logarithmic(ax, "y")]
    for step in steps[:: -1 if first else 1]:
        step()
    shown = labels(ax.yaxis)
    assert len(shown) >= 3 and ends[0] / 2 < min(shown) <= ends[0]
    assert ax.get_ylim()[1] >= ends[1]


@pytest.mark.parametrize("ends", [(1.1, 8), (0.001, 0.02), (0.001, 12), (1e-9, 1)])
def test_the_labels_of_a_logarithmic_axis_are_true_and_do_not_touch(ends):
    _, (ax, _) = plots.panels(1, 2, 2.7)
    ax.plot(ends, ends)
    plots.logarithmic(ax, "xy")
    for axis in ax.xaxis, ax.yaxis:
        shown = labels(axis)
        boxes = [text.get_window_extent() for text in shown.values()]
        values = [float(text.get_text().replace("−", "-")) for text in shown.values()]
        assert values == pytest.approx(list(shown))
        assert len(boxes) >= 2 and not any(map(lambda a, b: a.overlaps(b), boxes, boxes[1:]))


def write_font(path, letters):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in (900, 0), (450, 900):
        pen.lineTo(corner)
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "triangle"], pen.glyph())
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap(dict.fromkeys(map(ord, letters), "triangle"))
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=900, descent=-100)
    font.setupNameTable({"familyName": "Triangles", "styleName": "Regular", "psName": "Triangles"})
    font.setupOS2()
    font.setupPost()
    font.save(path)


def test_no_name_of_a_column_becomes_boxes(tmp_path, monkeypatch):
    write_font(tmp_path / "chinese.ttf", "温度lp")
    (tmp_path / "bad.ttf").write_bytes(b"no font")
    monkeypatch.setattr(images, "findSystemFonts", lambda: map(str, tmp_path.glob("*.ttf")))
    monkeypatch.setattr(images, "_font_for", images._font_for.__wrapped__)
    data = {"image_side": None, "feature_names": ["$\\größe$", "温度", "อายุ"]}
    figure = plots.map_panels({1: np.eye(3)}, data, 1, "weight")
    with warnings.catch_warnings(action="error"):  # Matplotlib warns of each box
        for kind in "png", "pdf":
            save(figure, io.BytesIO(), kind, dpi=30)
    written = [label.get_text() for label in figure.axes[0].get_xticklabels()]
    assert written == ["$\\größe$", "温度", "feature 3"]
