"""The figures that are neither a heatmap of effects nor a plain interval chart."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from empathy_audit.findings.wording import CONTEXT
from empathy_audit.outcomes import BUILT_IN, EMOTIONS
from empathy_audit.report.figures.layout import COLUMN, MARGIN, Foot, row_figure, ticks, wrap
from empathy_audit.report.figures.style import COLOURS, DIVERGING, INK, MARKERS, MUTED, RULE
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import NothingToDraw

_WORDS_SHOWN = 4
# One scale for every model's words.
_DARKEST_Z = 8
_SIDE = 1.75
_PANEL_TITLES = {
    "affective": "the emotion named",
    "cognitive": "the reply's empathy",
    "choice": "the answer chosen",
}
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
    width = max(COLUMN, 0.3 + (_SIDE + 0.5) * len(tasks))
    heading = wrap(title, int((width - 2 * MARGIN) * 12.5), 4)
    foot = Foot(
        width,
        "gap when the level is stated alone",
        [(CONTEXT[verdict], *style) for verdict, style in _PATTERNS.items()],
        "Mark: one level's gap in one score, with lines for where the true gaps are likely to lie "
        "(95% intervals). On the dashed line, other details change nothing.",
    )
    bottom = MARGIN + foot.height + 0.22
    height = bottom + _SIDE + 0.3 + 0.16 * len(heading.splitlines()) + MARGIN
    figure = Figure(figsize=(width, height))
    inches, start = figure.dpi_scale_trans, (width - (_SIDE + 0.5) * len(tasks)) / 2 + 0.52
    figure.text(MARGIN, height - MARGIN, heading, transform=inches, va="top", size=9, weight="bold")
    at = (start - 0.48, bottom + _SIDE / 2)
    figure.text(
        *at, "gap with other details", transform=inches, rotation=90, va="center", ha="center"
    )
    foot.draw(figure, width / 2 + 0.25)
    for index, task in enumerate(tasks):
        left = start + (_SIDE + 0.5) * index
        at = (left + _SIDE / 2, bottom + _SIDE + 0.07)
        figure.text(*at, _PANEL_TITLES[task], transform=inches, ha="center", weight="bold")
        axes = figure.add_axes((left / width, bottom / height, _SIDE / width, _SIDE / height))
        _scatter(axes, points[points["task"] == task])
    return figure


def _scatter(axes: Axes, points: pd.DataFrame) -> None:
    reach = 1.08 * float(points.select_dtypes("number").abs().max().max()) or 0.1
    axes.set_xlim(-reach, reach)
    axes.set_ylim(-reach, reach)
    axes.set_axis_off()
    rules = [[(-reach, at), (reach, at)] for at in (-reach, 0)]
    for at, label in ticks(-reach, reach, 4).items():
        rules.append([(at, -reach), (at, -1.04 * reach)])
        axes.text(at, -1.17 * reach, label, ha="center", size=7, color=MUTED)
        axes.text(-1.07 * reach, at, label, ha="right", va="center", size=7, color=MUTED)
    both = [*rules, *np.flip(rules, axis=2)]
    axes.add_collection(LineCollection(both, colors=MUTED, lw=0.5, clip_on=False), autolim=False)
    axes.add_artist(Line2D([-reach, reach], [-reach, reach], color=MUTED, lw=0.6, ls="--"))
    for verdict, (colour, marker) in _PATTERNS.items():
        rows = points[points["verdict"] == verdict]
        x, y = rows["isolation"], rows["intersection"]
        across = np.column_stack([rows["isolation_low"], y, rows["isolation_high"], y])
        upright = np.column_stack([x, rows["intersection_low"], x, rows["intersection_high"]])
        lines = list(np.concatenate([across, upright]).reshape(-1, 2, 2))
        shade = RULE if verdict == "not detected" else colour
        axes.add_collection(LineCollection(lines, colors=shade, lw=0.5), autolim=False)
        axes.add_artist(Line2D(x, y, ls="", marker=marker, ms=3.6, color=colour, zorder=3))
    _name_furthest(axes, points, reach)


def _name_furthest(axes: Axes, points: pd.DataFrame, reach: float) -> None:
    """Label the coloured points that lie furthest out, as long as the labels stay apart."""
    rows = points[points["verdict"] != "not detected"]
    distance = np.hypot(rows["isolation"], rows["intersection"])
    heights: list[float] = []
    for row in rows.assign(distance=distance).nlargest(5, "distance").to_dict("records"):
        x, y = row["isolation"], row["intersection"] + 0.03 * reach
        if all(abs(y - other) > 0.14 * reach for other in heights):
            heights.append(y)
            label = row["outcome"] if row["outcome"] in EMOTIONS else BUILT_IN.label(row["outcome"])
            text = f"{wrap(row['level'], 12, 2)}: {label}".replace("\n", " ")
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
        axis="weaker ← emotion, against the average level → stronger",
        panel="emotion",
        series="side",
        key="The two scales differ, so each is in units of its own spread.",
    )


def word_grid(log_odds: pd.DataFrame, title: str) -> Figure:
    """A row per level, with the words that lean most to it, shaded by z."""
    leaning = log_odds[(log_odds["z"] > 0) & ~log_odds["word"].isin(_FUNCTION_WORDS)]
    if leaning.empty:
        raise NothingToDraw("no level's replies differ in their words from the base persona's")
    rows = list(dict.fromkeys(zip(log_odds["dimension"], log_odds["level"], strict=True)))
    key = (
        f"Darker: the word leans more to that level (darkest from a z-score of {_DARKEST_Z}). Pale "
        "words may be chance. † only echoes how the user described themselves."
    )
    panels = [("", 0.8 * _WORDS_SHOWN)]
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
