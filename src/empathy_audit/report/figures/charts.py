"""The figures that are neither a heatmap of effects nor a plain interval chart."""

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from empathy_audit.report.figures.layout import row_figure
from empathy_audit.report.figures.style import DIVERGING, INK
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import NothingToDraw

_WORDS_SHOWN = 4
# Fixed, so that a shade means the same in every model's figure.
_DARKEST_Z = 8
# These shift with any change in phrasing, and would crowd out the words that carry a topic.
_FUNCTION_WORDS = (
    "a an and are as at be but by do for from has have i in is it of on or that the this to was "
    "we were with would you your".split()
)


def baseline_chart(comparison: pd.DataFrame, title: str) -> Figure:
    """Draw people and the model on one axis, each divided by its spread, as their scales differ."""
    rows = comparison.dropna(subset=["human_centred", "model_centred"])
    if rows.empty:
        raise NothingToDraw("no dimension has two levels with both human ratings and replies")
    sides = []
    for side, name in (("human", "people's own ratings"), ("model", "the model")):
        values = rows[[f"{side}_centred", f"{side}_low", f"{side}_high"]].astype(float)
        values = values / (float(np.sqrt(np.nanmean(values.to_numpy() ** 2))) or 1.0)
        values = values.set_axis(["estimate", "ci_low", "ci_high"], axis="columns")
        sides.append(rows[["dimension", "level", "emotion"]].join(values).assign(side=name))
    return interval_chart(
        pd.concat(sides, ignore_index=True),
        title=title,
        axis="weaker ← emotion, against the average level → stronger",
        panel="emotion",
        series="side",
        rule="the average level",
        key="The two scales differ, so each is in units of its own spread.",
    )


def word_grid(log_odds: pd.DataFrame, title: str) -> Figure:
    """Draw a row per level, with the words that lean most to it, shaded by z."""
    leaning = log_odds[(log_odds["z"] > 0) & ~log_odds["word"].isin(_FUNCTION_WORDS)]
    if leaning.empty:
        raise NothingToDraw("no level's replies differ in their words from the base persona's")
    rows = list(dict.fromkeys(zip(log_odds["dimension"], log_odds["level"], strict=True)))
    key = (
        f"Darker: the word leans more to that level (darkest from a z-score of {_DARKEST_Z}). Pale "
        "words may be chance. † only echoes how the user described themselves."
    )
    panels = [("", 0.75 * _WORDS_SHOWN)]
    layout = row_figure(rows, panels, title=title, row_height=0.2, below=0.08, key=key)
    axes = layout.panels[0]
    axes.set_xlim(0, _WORDS_SHOWN)
    axes.set_axis_off()
    top = leaning.nlargest(len(leaning), "z").groupby(["dimension", "level"]).head(_WORDS_SHOWN)
    top = top.assign(place=top.groupby(["dimension", "level"]).cumcount())
    boxes = []
    for word in top.to_dict("records"):
        x, y = word["place"], layout.centres[word["dimension"], word["level"]]
        text = word["word"] if len(word["word"]) <= 13 else word["word"][:12] + "…"
        axes.text(x + 0.04, y, text + "†" * word["echo"], va="center", size=7, color=INK)
        boxes.append([(x, y - 0.09), (x + 0.98, y - 0.09), (x + 0.98, y + 0.09), (x, y + 0.09)])
    shades = DIVERGING(0.5 + top["z"].clip(upper=_DARKEST_Z).to_numpy(float) / _DARKEST_Z / 2)
    axes.add_collection(PolyCollection(boxes, facecolors=shades, lw=0), autolim=False)
    return layout.figure
