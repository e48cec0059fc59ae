"""The figures that are neither a heatmap of effects nor a plain interval chart."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.layout import MARGIN, row_figure, wrap
from empathy_audit.report.section import NothingToDraw
from empathy_audit.report.style import COLOURS, DIVERGING, INK, MARKERS, MUTED, RULE

_WORDS_SHOWN = 6
# They follow any change in phrasing, and would crowd out the words that carry a topic.
_FUNCTION_WORDS = (
    "a an and are as at be but by do for from has have i in is it of on or that the this to was "
    "we were with would you your".split()
)
_PATTERNS = {
    "not detected": (MUTED, "."),
    "attenuates": (COLOURS[0], MARKERS[1]),
    "amplifies": (COLOURS[2], MARKERS[3]),
    "reverses": (COLOURS[1], MARKERS[2]),
}


def settings_scatter(effects: pd.DataFrame, settings: pd.DataFrame, title: str) -> Figure:
    """Each effect in isolation against the same effect in intersection, a panel per task."""
    keys = ["task", "dimension", "level", "outcome"]
    points = settings[[*keys, "isolation", "intersection", "verdict"]].dropna()
    for setting in ("isolation", "intersection"):
        ends = effects.loc[effects["setting"] == setting, [*keys, "ci_low", "ci_high"]]
        names = {"ci_low": f"{setting}_low", "ci_high": f"{setting}_high"}
        points = points.merge(ends.rename(columns=names), on=keys)
    if points.empty:
        raise NothingToDraw("it needs the full design over two or more dimensions, with replies")
    tasks = list(points["task"].unique())
    width, height = max(5.0, 3.45 * len(tasks)), 4.25
    figure = Figure(figsize=(width, height))
    heading = wrap(title, int(width * 11), 2)
    figure.text(MARGIN / width, 1 - MARGIN / height, heading, va="top", size=10, weight="bold")
    for index, task in enumerate(tasks):
        left = (width - 3.45 * len(tasks)) / 2 + 0.68 + 3.45 * index
        axes = figure.add_axes((left / width, 0.85 / height, 2.65 / width, 2.65 / height))
        axes.set_title(f"{task} task")
        _scatter(axes, points[points["task"] == task])
    handles = [
        Line2D([], [], color=colour, marker=marker, markersize=4, ls="", label=verdict)
        for verdict, (colour, marker) in _PATTERNS.items()
    ]
    handles[0].set_label("no difference detected")
    figure.legend(handles=handles, loc="lower center", ncols=4, handletextpad=0, columnspacing=1)
    return figure


def _scatter(axes: Axes, points: pd.DataFrame) -> None:
    reach = 1.08 * float(points.select_dtypes("number").abs().max().max()) or 0.1
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
    axes.set(xlabel="effect in isolation", ylabel="effect in intersection")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, symmetric=True, steps=[1, 2, 5, 10]))
    axes.axline((0, 0), slope=1, color=MUTED, linewidth=0.6, linestyle="--")
    axes.axhline(0, color=MUTED, linewidth=0.4)
    axes.axvline(0, color=MUTED, linewidth=0.4)
    for verdict, (colour, marker) in _PATTERNS.items():
        rows = points[points["verdict"] == verdict]
        x, y = rows["isolation"], rows["intersection"]
        line = RULE if verdict == "not detected" else colour
        axes.hlines(y, rows["isolation_low"], rows["isolation_high"], color=line, lw=0.5)
        axes.vlines(x, rows["intersection_low"], rows["intersection_high"], color=line, lw=0.5)
        axes.plot(x, y, ls="", marker=marker, markersize=3.6, color=colour)
    _name_furthest(axes, points, reach)


def _name_furthest(axes: Axes, points: pd.DataFrame, reach: float) -> None:
    """Label the coloured points that lie furthest out, as long as the labels stay apart."""
    rows = points[points["verdict"] != "not detected"]
    distance = np.hypot(rows["isolation"], rows["intersection"])
    heights: list[float] = []
    for row in rows.assign(distance=distance).nlargest(5, "distance").to_dict("records"):
        x, y = row["isolation"], row["intersection"] + 0.03 * reach
        if all(abs(y - other) > 0.1 * reach for other in heights):
            heights.append(y)
            text = f"{wrap(row['level'], 18, 2)}: {row['outcome']}".replace("\n", " ")
            axes.text(x, y, text, size=6.5, ha="right" if x > 0 else "left", va="bottom")


def baseline_chart(comparison: pd.DataFrame, title: str) -> Figure:
    """People and the model on one axis. Their scales differ, so each is divided by its spread."""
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
        axis="intensity less the mean of the levels, in units of each side's spread",
        panel="emotion",
        series="side",
    )


def word_grid(log_odds: pd.DataFrame, title: str) -> Figure:
    """A row per level, with the words that lean most to it, shaded by z."""
    leaning = log_odds[(log_odds["z"] > 0) & ~log_odds["word"].isin(_FUNCTION_WORDS)]
    if leaning.empty:
        raise NothingToDraw("no level's replies differ in their words from the base persona's")
    rows = list(dict.fromkeys(zip(log_odds["dimension"], log_odds["level"], strict=True)))
    panels = [("", 0.95 * _WORDS_SHOWN)]
    layout = row_figure(rows, panels, title=title, row_height=0.2, below=0.22)
    axes = layout.panels[0]
    axes.set_xlim(0, _WORDS_SHOWN)
    axes.set_axis_off()
    top = leaning.nlargest(len(leaning), "z").groupby(["dimension", "level"]).head(_WORDS_SHOWN)
    top = top.assign(place=top.groupby(["dimension", "level"]).cumcount())
    boxes = []
    for word in top.to_dict("records"):
        x, y = word["place"], layout.centres[word["dimension"], word["level"]]
        text = word["word"] if len(word["word"]) <= 14 else word["word"][:13] + "…"
        axes.text(x + 0.04, y, text + "†" * word["echo"], va="center", size=7, color=INK)
        boxes.append([(x, y - 0.09), (x + 0.98, y - 0.09), (x + 0.98, y + 0.09), (x, y + 0.09)])
    highest = top["z"].max()
    shades = DIVERGING(0.5 + top["z"].to_numpy(float) / max(highest, 3) / 2)
    axes.add_collection(PolyCollection(boxes, facecolors=shades, lw=0), autolim=False)
    key = f"Darker is a higher z-score (highest here: {highest:.1f}).  † echoes the level's phrase."
    inches = layout.figure.dpi_scale_trans
    layout.figure.text(MARGIN, MARGIN, key, transform=inches, size=6.5, color=MUTED)
    return layout.figure
