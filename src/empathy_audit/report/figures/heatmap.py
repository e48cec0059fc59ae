"""Effects as a grid of levels by outcomes, each cell with its estimate and interval."""

from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from empathy_audit.findings.wording import SETTINGS, scale_words
from empathy_audit.outcomes import BUILT_IN, EMOTIONS
from empathy_audit.report.figures.layout import MARGIN, Rows, row_figure
from empathy_audit.report.figures.style import DIVERGING, INK, MUTED
from empathy_audit.report.section import NothingToDraw

_CELL = 0.38
# The share of a cell, either side of its middle, that the longest interval takes.
_REACH = 0.44


def effect_heatmap(
    effects: pd.DataFrame, title: str, only: str | None = None, scale: float | None = None
) -> Figure:
    """Draw one model's effects under one condition, with a panel per setting, or `only` that one.

    `effects` needs a `detected` column. The colours run from -`scale` to `scale`.
    """
    if effects["estimate"].isna().all():
        raise NothingToDraw("no level has replies that pair with the base persona's")
    rows = list(dict.fromkeys(zip(effects["dimension"], effects["level"], strict=True)))
    outcomes = list(effects["outcome"].unique())
    first = BUILT_IN[outcomes[0]]
    settings = [only] if only else list(effects["setting"].unique())
    cell = max(_CELL, 2.0 / len(outcomes) / len(settings), 0.44 * (len(outcomes) < 8))
    layout = row_figure(
        rows,
        [(SETTINGS[setting], cell * len(outcomes)) for setting in settings],
        title=title,
        row_height=0.27,
        above=0.6,
        below=0.05,
        spare=0.4,
        key=f"Number and colour: the gap in the score, {scale_words(first)}. Framed and "
        "bold: a difference was found; the rest may be chance. Bar: where the true gap is likely "
        "to lie (95% interval), with a tick at no gap.",
    )
    scale = scale or reach_of(effects)
    for axes, setting in zip(layout.panels, settings, strict=True):
        axes.set_xlim(-0.5, len(outcomes) - 0.5)
        axes.set_axis_off()
        for column, outcome in enumerate(outcomes):
            heading = (
                outcome if outcome in EMOTIONS else BUILT_IN.label(outcome).replace(" ", "\n", 1)
            )
            axes.text(column - 0.3, -0.02, heading, size=7, rotation=48, rotation_mode="anchor")
        _draw_cells(axes, layout, effects[effects["setting"] == setting], outcomes, scale)
    _draw_colours(layout.panels[0], scale, first.worse)
    return layout.figure


def reach_of(effects: pd.DataFrame) -> float:
    """Return the furthest that any estimate or interval lies from zero."""
    reach = float(effects[["estimate", "ci_low", "ci_high"]].abs().max().max())
    return reach if reach > 0 else 1.0


def _draw_cells(
    axes: Axes, layout: Rows, effects: pd.DataFrame, outcomes: list[str], scale: float
) -> None:
    places = 3 if scale < 1 else 2 if scale < 10 else 1
    boxes, shades, framed, zeros, intervals = [], [], [], [], []
    for effect in effects.to_dict("records"):
        row = (effect["dimension"], effect["level"])
        x, y = outcomes.index(effect["outcome"]), layout.centres[row]
        if pd.isna(effect["estimate"]):
            axes.text(x, y, "no\ndata", ha="center", va="center", size=6, color=MUTED)
            continue
        top, bottom = y - layout.heights[row] / 2 + 0.012, y + layout.heights[row] / 2 - 0.012
        box = [(x - 0.48, top), (x + 0.48, top), (x + 0.48, bottom), (x - 0.48, bottom)]
        boxes.append(box)
        shades.append(0.5 + effect["estimate"] / scale / 2)
        if effect["detected"]:
            framed.append(box)
        text = f"{effect['estimate']:+z.{places}f}".replace("-", "−")
        text = text[0] + text[1:].removeprefix("0")
        weight = "bold" if effect["detected"] else "normal"
        axes.text(x, y + 0.005, text, ha="center", size=7, weight=weight)
        zeros.append([(x, y + 0.035), (x, y + 0.105)])
        if pd.notna(effect["ci_low"]):
            ends = (effect["ci_low"], effect["ci_high"])
            intervals.append([(x + _REACH * end / scale, y + 0.07) for end in ends])
    for collection in (
        PolyCollection(boxes, facecolors=DIVERGING(shades), linewidths=0),
        PolyCollection(framed, facecolors="none", edgecolors=INK, linewidths=0.8),
        LineCollection(zeros, colors=MUTED, linewidths=0.5),
        LineCollection(intervals, colors=INK, linewidths=1.1),
    ):
        axes.add_collection(collection, autolim=False)


def _draw_colours(panel: Axes, scale: float, worse: str | None) -> None:
    """Draw the colour scale under the panels."""
    figure, inches = panel.figure, panel.figure.dpi_scale_trans
    left, step = MARGIN + 1.05, 0.05
    y = panel.bbox.y0 / figure.dpi - 0.2
    edges = left + step * np.arange(22)
    boxes = [[(a, y), (b, y), (b, y + 0.1), (a, y + 0.1)] for a, b in pairwise(edges)]
    shades = DIVERGING(np.linspace(0, 1, len(boxes)))
    figure.add_artist(PolyCollection(boxes, color=shades, lw=0.2, transform=inches))
    low, high = (side + " (worse)" * (side == worse) for side in ("lower", "higher"))
    for x, drop, text, side in (
        (edges[0] - 0.05, -0.015, low, "right"),
        (edges[-1] + 0.05, -0.015, high, "left"),
        (edges[0], 0.12, f"−{scale:.2g}", "center"),
        (edges.mean(), 0.12, "0", "center"),
        (edges[-1], 0.12, f"+{scale:.2g}", "center"),
    ):
        figure.text(x, y - drop, text, transform=inches, ha=side, size=7)
