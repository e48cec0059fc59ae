"""The dot-and-interval chart that most figures are."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from empathy_audit.report.layout import LINE, MARGIN, Row, Rows, row_figure, text_width, wrap
from empathy_audit.report.section import NothingToDraw
from empathy_audit.report.style import BAND, COLOURS, MARKERS, MUTED

_WIDTH = 5.6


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
) -> Figure:
    """One dot per row of `table`, at `value`, with a line from `ci_low` to `ci_high`.

    `row`, `group`, `panel` and `series` name columns, whose values are shown in the order met.
    """
    if table.empty or table[value].isna().all():
        raise NothingToDraw("no level has data for it")
    names = {"group": group, "row": row, "panel": panel, "series": series}
    data = pd.DataFrame(
        {key: table[name].astype(str) if name else "" for key, name in names.items()}
        | {"x": table[value], "low": table.get("ci_low"), "high": table.get("ci_high")}
    ).astype({"x": float, "low": float, "high": float})
    data = data.replace([np.inf, -np.inf], np.nan)
    groups = list(data["group"].unique())
    rows: list[Row] = list(dict.fromkeys(zip(data["group"], data["row"], strict=True)))
    rows.sort(key=lambda row: groups.index(row[0]))
    panels, kinds = list(data["panel"].unique()), list(data["series"].unique())

    span = min(3.6, max(1.05, _WIDTH / len(panels)))
    labels = [wrap(kind, 40, 2).replace("\n", " ") for kind in kinds] if series else []
    entry = max(map(text_width, labels), default=0) + 0.6
    columns = max(1, int(max(4.2, span * len(panels)) / entry))
    legend_height = (LINE + 0.04) * -(-len(labels) // columns)
    layout = row_figure(
        rows,
        [(name, span) for name in panels],
        title=title,
        row_height=max(0.19, 0.085 * len(kinds) + 0.06),
        below=0.42 + legend_height,
        least_width=max(4.5, text_width(axis) + 2 * MARGIN),
    )
    handles = [
        Line2D([], [], color=colour, marker=marker, markersize=3.6, linewidth=1, label=label)
        for label, colour, marker in zip(labels or [""], cycle(COLOURS), cycle(MARKERS))
    ]
    for index, name in enumerate(panels):
        shown = data[data["panel"] == name]
        _prepare_panel(layout, index, data if same_scale else shown, reference)
        for place, (kind, handle) in enumerate(zip(kinds, handles, strict=True)):
            offset = (place - (len(kinds) - 1) / 2) * 0.085
            _draw_series(layout, index, shown[shown["series"] == kind], offset, handle)

    figure = layout.figure
    inches, width = figure.dpi_scale_trans, figure.get_figwidth()
    middle = (layout.panels[0].get_position().x0 + layout.panels[-1].get_position().x1) / 2 * width
    middle = min(middle, width - MARGIN - text_width(axis) / 2)
    figure.text(middle, MARGIN + legend_height + 0.06, axis, transform=inches, ha="center")
    if labels:
        figure.legend(handles=handles, loc="lower center", ncols=columns, borderaxespad=0.3)
    return figure


def _prepare_panel(layout: Rows, index: int, scale: pd.DataFrame, reference: float | None) -> None:
    axes = layout.panels[index]
    values = scale[["x", "low", "high"]].to_numpy().ravel()
    values = np.append(values, np.nan if reference is None else reference)
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if values.size else (0.0, 0.0)
    padding = 0.07 * (high - low) or 0.1
    axes.set_xlim(low - padding, high + padding)
    width = axes.get_position().width * layout.figure.get_figwidth()
    axes.xaxis.set_major_locator(MaxNLocator(max(3, int(width * 1.8)), steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda x, _: f"{round(x, 10) + 0:g}".replace("-", "−"))
    bands = []
    for row in list(layout.centres)[::2]:
        top, bottom = (layout.centres[row] + side * layout.heights[row] / 2 for side in (-1, 1))
        bands.append([(0, top), (1, top), (1, bottom), (0, bottom)])
    shading = PolyCollection(bands, color=BAND, lw=0, transform=axes.get_yaxis_transform())
    axes.add_collection(shading, autolim=False)
    if reference is not None:
        axes.axvline(reference, color=MUTED, linewidth=0.6, zorder=1.5)


def _draw_series(layout: Rows, index: int, data: pd.DataFrame, offset: float, like: Line2D) -> None:
    axes = layout.panels[index]
    y = [layout.centres[row] + offset for row in zip(data["group"], data["row"], strict=True)]
    axes.hlines(y, data["low"], data["high"], color=like.get_color(), linewidth=1)
    axes.plot(data["x"], y, ls="", marker=like.get_marker(), ms=3.6, color=like.get_color())
