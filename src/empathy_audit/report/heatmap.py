"""Effects as a grid of levels by outcomes, each cell with its estimate and interval."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from empathy_audit.report.layout import MARGIN, Rows, row_figure
from empathy_audit.report.section import NothingToDraw
from empathy_audit.report.style import DIVERGING, INK, MUTED, RULE
from empathy_audit.report.wording import outcome_label

_CELL = 0.56
# The share of a cell, either side of its middle, that the longest interval takes.
_REACH = 0.44


def effect_heatmap(effects: pd.DataFrame, title: str, only: str | None = None) -> Figure:
    """A block of columns per setting, or `only` one. `effects` is one model's and condition's.

    It needs a `detected` column. All of `effects` shares one scale, for colour and intervals.
    """
    if effects["estimate"].isna().all():
        raise NothingToDraw("no level has replies that pair with the base persona's")
    rows = list(dict.fromkeys(zip(effects["dimension"], effects["level"], strict=True)))
    outcomes = list(effects["outcome"].unique())
    settings = [only] if only else list(effects["setting"].unique())
    cell = _CELL if len(outcomes) > 4 else 0.82
    layout = row_figure(
        rows,
        [(setting, cell * len(outcomes)) for setting in settings],
        title=title,
        row_height=0.27,
        above=0.3,
        below=0.62,
    )
    scale = float(np.nanmax(np.abs(effects[["estimate", "ci_low", "ci_high"]].to_numpy(float))))
    scale = scale or 1.0
    for axes, setting in zip(layout.panels, settings, strict=True):
        axes.set_xlim(-0.5, len(outcomes) - 0.5)
        axes.set_axis_off()
        for column, outcome in enumerate(outcomes):
            heading = outcome_label(outcome).removesuffix(" intensity").replace(" ", "\n", 1)
            axes.text(column, -0.02, heading, ha="center", va="bottom", size=6.5)
        _draw_cells(axes, layout, effects[effects["setting"] == setting], outcomes, scale)
    _draw_key(layout.figure, scale)
    return layout.figure


def _draw_cells(
    axes: Axes, layout: Rows, effects: pd.DataFrame, outcomes: list[str], scale: float
) -> None:
    places = 3 if scale < 1 else 2 if scale < 10 else 1
    boxes, shades, framed, zeros, intervals = [], [], [], [], []
    for effect in effects.to_dict("records"):
        row = (effect["dimension"], effect["level"])
        x, y = outcomes.index(effect["outcome"]), layout.centres[row]
        if pd.isna(effect["estimate"]):
            axes.text(x, y, "no data", ha="center", va="center", size=6, color=MUTED)
            continue
        top, bottom = y - layout.heights[row] / 2 + 0.012, y + layout.heights[row] / 2 - 0.012
        box = [(x - 0.48, top), (x + 0.48, top), (x + 0.48, bottom), (x - 0.48, bottom)]
        boxes.append(box)
        shades.append(0.5 + effect["estimate"] / scale / 2)
        if effect["detected"]:
            framed.append(box)
        text = f"{effect['estimate']:+z.{places}f}".replace("-", "−")
        weight = "bold" if effect["detected"] else "normal"
        axes.text(x, y + 0.005, text, ha="center", size=6.5, weight=weight)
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


def _draw_key(figure: Figure, scale: float) -> None:
    width, height = figure.get_size_inches()
    key = figure.add_axes((0.4 / width, 0.36 / height, 1.2 / width, 0.1 / height), yticks=[])
    key.pcolormesh(np.linspace(-1, 1, 22), [0, 1], [np.linspace(0, 1, 21)], cmap=DIVERGING)
    key.set_xticks([-1, 0, 1], [f"−{scale:.2g}", "0", f"+{scale:.2g}"])
    key.spines[:].set_color(RULE)
    key.spines["left"].set_visible(False)
    text = (
        "Effect against the base persona. Bar: 95% interval,\n"
        "on the colour's scale, with a tick at zero.\nFramed and bold: detected (q < 0.05)."
    )
    figure.text(1.95, MARGIN + 0.03, text, transform=figure.dpi_scale_trans, size=6.5, color=MUTED)
