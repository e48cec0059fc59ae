"""The dot-and-interval chart that most figures are."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from empathy_audit.report.figures.layout import Row, Rows, draw_ticks, row_figure
from empathy_audit.report.figures.style import BAND, COLOURS, MARKERS, MUTED, pale
from empathy_audit.report.section import NothingToDraw
from empathy_audit.stats.intervals import ALPHA

_WIDTH = 3.3
_ARROWS = {"lower": "← worse", "higher": "worse →"}


def interval_chart(
    table: pd.DataFrame,
    *,
    title: str,
    axis: str,
    row: str = "level",
    group: str | None = "dimension",
    panel: str | None = None,
    series: str | None = None,
    value: str = "estimate",
    reference: float | None = 0.0,
    same_scale: bool = True,
    worse: Mapping[str, str | None] = {},
    tested: bool = False,
    rule: str = "",
    scale: pd.DataFrame | None = None,
    key: str = "",
    order: Sequence[str] = (),
    column: bool = False,
) -> Figure:
    """One dot per row of `table`, at `value`, with a line from `ci_low` to `ci_high`.

    `row`, `group`, `panel` and `series` name columns, whose values are shown in the order met.
    `worse` gives each panel's worse direction, where it has one.
    If the rows are `tested`, their `q` makes a dot solid or hollow, and the upright line at
    `reference` means no difference. Otherwise the dots are pale, and `rule` may say what the line
    means. The axes are made to fit `scale`, a table like `table`.
    `key` is added to the words that explain the marks. `order` fixes the series and so their
    colours. With `column`, the figure is as wide as one column of a paper.
    """
    if table.empty or table[value].isna().all():
        raise NothingToDraw("no level has data for it")
    names = {"group": group, "row": row, "panel": panel, "series": series}
    data = _plotted(table, names, value).assign(q=table["q"].astype(float) if tested else np.nan)
    extent = data if scale is None else _plotted(scale, {"panel": panel}, value)
    groups = list(data["group"].unique())
    rows: list[Row] = list(dict.fromkeys(zip(data["group"], data["row"], strict=True)))
    rows.sort(key=lambda row: groups.index(row[0]))
    panels, kinds = list(data["panel"].unique()), list(order or data["series"].unique())

    marks = ["Solid dot: a difference was found. Hollow dot: it may be chance."] * tested
    if data.dropna(subset="x")["q"].isna().any():
        marks.append("Pale dot: an estimate, with no test.")
    if data["low"].notna().any():
        marks.append("Line: where the true value is likely to lie (95% interval).")
    if reference is not None and (rule or tested):
        marks.append(f"Upright rule: {rule or 'no difference'}.")
    styles = list(zip(kinds, cycle(COLOURS), cycle(MARKERS)))
    layout = row_figure(
        rows,
        [(name, min(2.2, max(1.05, _WIDTH / len(panels)))) for name in panels],
        title=title,
        row_height=max(0.19, 0.085 * len(kinds) + 0.06),
        above=0.14 * any(worse.get(name) for name in panels),
        below=0.2,
        axis=axis,
        column=column,
        legend=styles if series else (),
        key=" ".join([*marks, key]),
    )
    for index, name in enumerate(panels):
        spanned = extent if same_scale else extent[extent["panel"] == name]
        _prepare_panel(layout, index, spanned, reference, worse.get(name))
        shown = data[data["panel"] == name]
        for place, (kind, *style) in enumerate(styles):
            offset = (place - (len(kinds) - 1) / 2) * 0.085
            _draw_series(layout, index, shown[shown["series"] == kind], offset, *style)
    return layout.figure


def _plotted(table: pd.DataFrame, names: Mapping[str, str | None], value: str) -> pd.DataFrame:
    data = pd.DataFrame(
        {key: table[name].astype(str) if name else "" for key, name in names.items()}
        | {"x": table[value], "low": table.get("ci_low"), "high": table.get("ci_high")}
    ).astype({"x": float, "low": float, "high": float})
    return data.replace([np.inf, -np.inf], np.nan)


def _prepare_panel(
    layout: Rows, index: int, scale: pd.DataFrame, reference: float | None, worse: str | None
) -> None:
    axes = layout.panels[index]
    values = scale[["x", "low", "high"]].to_numpy().ravel()
    values = np.append(values, np.nan if reference is None else reference)
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if values.size else (0.0, 0.0)
    padding = 0.07 * (high - low) or 0.1
    axes.set_xlim(low - padding, high + padding)
    across = axes.get_yaxis_transform()
    bands = []
    for row in list(layout.centres)[::2]:
        top, bottom = (layout.centres[row] + side * layout.heights[row] / 2 for side in (-1, 1))
        bands.append([(0, top), (1, top), (1, bottom), (0, bottom)])
    axes.add_collection(PolyCollection(bands, color=BAND, lw=0, transform=across), autolim=False)
    draw_ticks(axes, reference)
    if worse:
        at, side = (1, "right") if worse == "higher" else (0, "left")
        axes.text(at, -0.03, _ARROWS[worse], transform=across, ha=side, size=7, color=MUTED)


def _draw_series(
    layout: Rows, index: int, data: pd.DataFrame, offset: float, colour: str, marker: str
) -> None:
    axes = layout.panels[index]
    rows = zip(data["group"], data["row"], strict=True)
    y = np.array([layout.centres[row] + offset for row in rows])
    ends = [[(a, at), (b, at)] for a, b, at in zip(data["low"], data["high"], y, strict=True)]
    axes.add_collection(LineCollection(ends, colors=colour, linewidths=1), autolim=False)
    x, q = data["x"].to_numpy(), data["q"].to_numpy()
    for chosen, face, edge in (
        (np.isnan(q), pale(colour), pale(colour)),
        (q >= ALPHA, "white", colour),
        (q < ALPHA, colour, colour),
    ):
        if chosen.any():
            dots = Line2D(x[chosen], y[chosen], linestyle="", marker=marker, zorder=3)
            axes.add_artist(dots).set(ms=3.6, mew=0.8, mfc=face, mec=edge)
