"""A figure with one labelled row per level, sized in inches to fit however many there are.

It places the ticks and the legend itself, because matplotlib's take longer than all the rest.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from empathy_audit.prose import printable
from empathy_audit.report.figures.style import FONT_SIZE, MUTED, Box, FoldingFigure
from empathy_audit.report.section import NothingToDraw

MAX_ROWS = 200
COLUMN = 3.3
"""Inches in one column of a two-column paper."""
PHONE = 4.2
"""The most inches whose type can still be read when they are shrunk to a phone's width."""
LINE = 0.14
MARGIN = 0.12
_GROUP_HEIGHT = 0.24
_INDENT, _GAP = 0.08, 0.18
_KEY_SIZE, _KEY_LINE = 7, 0.12

Row = tuple[str, str]
"""A group, such as a dimension, and a label, such as a level."""
Entry = tuple[str, str, str]
"""A legend's entry: its words, colour and marker."""


def wrap(text: str, width: int, lines: int = 3) -> str:
    """Wrap to at most `lines` lines. A longer text loses its middle, as names differ at an end."""
    wrapped = textwrap.wrap(printable(text), width)
    if len(wrapped) > lines:
        wrapped = [*wrapped[: lines - 1], "… " + wrapped[-1]]
    return "\n".join(wrapped)


@cache
def text_width(text: str, bold: bool = False) -> float:
    """Measure the longest line, in inches."""
    font = FontProperties(size=FONT_SIZE, weight="bold" if bold else "normal")
    measure = text_to_path.get_text_width_height_descent
    return float(max(measure(line, font, False)[0] for line in text.split("\n"))) / 72


class _Foot:
    """What stands under a figure's panels: the axis in words, a legend and a key."""

    def __init__(self, width: float, axis: str, legend: Sequence[Entry], key: str) -> None:
        self.width, room = width, min(width, PHONE) - 2 * MARGIN
        self.axis, self.key = wrap(axis, int(room * 16)), wrap(key, int(room * 18.5), 12)
        self.entries, x, line = [], 0.0, 0
        for words, colour, marker in legend:
            words = wrap(words, int(room * 7), 2).replace("\n", " ")
            if x and x + text_width(words) + 0.2 > room:
                x, line = 0.0, line + 1
            self.entries.append((MARGIN + x, line, words, colour, marker))
            x += text_width(words) + 0.35
        self.key_height = _KEY_LINE * len(self.key.splitlines())
        self.legend_height = LINE * (line + 1) + 0.05 if legend else 0.0
        self.axis_height = LINE * len(self.axis.splitlines()) + 0.06 if axis else 0.0
        self.height = self.key_height + self.legend_height + self.axis_height

    def draw(self, figure: Figure, middle: float) -> float:
        """Centre the axis's words as near to `middle` as they fit, and return where that is."""
        inches = figure.dpi_scale_trans
        figure.text(MARGIN, MARGIN, self.key, transform=inches, size=_KEY_SIZE, color=MUTED)
        top = MARGIN + self.key_height + self.legend_height
        for x, line, words, colour, marker in self.entries:
            y = top - LINE * (line + 0.5)
            figure.add_artist(
                Line2D([x + 0.04], [y], c=colour, marker=marker, ms=4, transform=inches)
            )
            figure.text(x + 0.13, y, words, transform=inches, va="center")
        middle = min(middle, self.width - MARGIN - text_width(self.axis) / 2)
        figure.text(middle, top + 0.08, self.axis, transform=inches, ha="center")
        return middle


def _ticks(low: float, high: float, most: int) -> dict[float, str]:
    """Choose round values between `low` and `high`, and label them."""
    values = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
    return {x: f"{round(x, 10) + 0:g}".replace("-", "−") for x in values if low <= x <= high}


def draw_ticks(panel: Axes, rule: float | None) -> None:
    """Draw a panel's x axis, and an upright line at `rule`. Set the panel's limits first."""
    panel.set_axis_off()
    (low, high), depth = panel.get_xlim(), panel.get_ylim()[0]
    labels = _ticks(low, high, max(3, int(panel.bbox.width / panel.figure.dpi * 2)))
    lines = [[(low, depth), (high, depth)], *([(x, depth), (x, depth + 0.04)] for x in labels)]
    lines += [] if rule is None else [[(rule, 0), (rule, depth)]]
    panel.add_collection(LineCollection(lines, colors=MUTED, lw=0.6, clip_on=False), autolim=False)
    for x, label in labels.items():
        panel.text(x, depth + 0.15, label, ha="center", size=FONT_SIZE - 1, color=MUTED)


@dataclass
class Rows:
    """A figure of panels that share their rows. A panel's y axis counts inches downwards."""

    figure: Figure
    panels: list[Axes]
    centres: dict[Row, float]
    heights: dict[Row, float]


def row_figure(
    rows: Sequence[Row],
    panels: Sequence[tuple[str, float]],
    *,
    title: str,
    row_height: float,
    above: float = 0.0,
    below: float = 0.0,
    spare: float = 0.0,
    axis: str = "",
    legend: Sequence[Entry] = (),
    key: str = "",
    column: bool = False,
) -> Rows:
    """Lay out the rows' labels and empty panels. `panels` gives each one's title and width.

    The caller gets `above` and `below` inches at each panel, and `spare` inches under them all.
    Under that come the `axis` in words, the `legend`, and the `key` that says what a mark means.
    With `column`, the panels shrink or grow until the figure is one column of a paper wide.
    """
    if len(rows) > MAX_ROWS:
        raise NothingToDraw(f"it would have {len(rows):,} rows, and {MAX_ROWS} can be read")
    labels = {row: wrap(row[1], 22, 4) for row in rows}
    centres, heights, groups, depth = {}, {}, [], 0.0
    for group, members in groupby(rows, key=lambda row: row[0]):
        if group:
            name = wrap(group, 40, 2)
            more = LINE * name.count("\n")
            groups.append((name, depth + _GROUP_HEIGHT * 0.6 + more / 2))
            depth += _GROUP_HEIGHT + more
        for row in members:
            heights[row] = max(row_height, LINE * (labels[row].count("\n") + 1) + 0.05)
            centres[row] = depth + heights[row] / 2
            depth += heights[row]

    widths = [text_width(label) + _INDENT for label in labels.values()]
    if not column:
        widths += [text_width(name, bold=True) for name, _ in groups]
    left = MARGIN + max(widths) + 0.1
    if column:
        span = (COLUMN - MARGIN - 0.08 - left + _GAP) / len(panels) - _GAP
        panels = [(name, max(span, 0.5)) for name, _ in panels]
    right = left + sum(width + _GAP for _, width in panels) - _GAP
    width = max(right + MARGIN + 0.08, COLUMN)
    headings = [wrap(name, int(span * 14)) for name, span in panels]
    title = wrap(title, int((min(width, PHONE) - 2 * MARGIN) * 12.5), 4)
    foot = _Foot(width, axis, legend, key)
    heading_lines = max(len(heading.splitlines()) for heading in headings)
    under_title = MARGIN + 0.16 * len(title.splitlines()) + 0.04
    top = under_title + 0.06 + LINE * heading_lines + above
    under_panels = top + depth + below
    height = under_panels + spare + foot.height + MARGIN

    figure = FoldingFigure(figsize=(width, height))
    inches = figure.dpi_scale_trans
    figure.text(MARGIN, height - MARGIN, title, transform=inches, va="top", size=9, weight="bold")
    middle = foot.draw(figure, (left + right) / 2)
    for name, y in groups:
        at = (MARGIN, height - top - y)
        text = figure.text(*at, name, transform=inches, va="center", weight="bold", color=MUTED)
        if column:
            # A group's name may run into the panel, so it hides the lines behind it.
            text.set_bbox({"color": "white", "pad": 1})
    for row, label in labels.items():
        at = (MARGIN + _INDENT, height - top - centres[row])
        figure.text(*at, label, transform=inches, va="center")

    axes, edges = [], [left - _GAP / 2]
    for heading, (_, span) in zip(headings, panels, strict=True):
        box = (left / width, 1 - (top + depth) / height, span / width, depth / height)
        panel = figure.add_axes(box)
        panel.set_ylim(depth, 0)
        panel.yaxis.set_visible(False)
        panel.spines["left"].set_visible(False)
        at = (left + span / 2, height - top + above + 0.03)
        figure.text(*at, heading, transform=inches, ha="center", va="bottom", weight="bold")
        axes.append(panel)
        left += span + _GAP
        edges.append(left - _GAP / 2)

    if width > PHONE and len(panels) > 1:
        over_axis = under_panels + spare
        under_axis = over_axis + foot.axis_height
        start = max(0, min(middle - PHONE / 2, width - PHONE))
        figure.pieces = [
            [(0, 0, PHONE, under_title)],
            *_stacked([*edges[:-1], width], under_title, under_panels),
            [(0, under_panels, PHONE, over_axis)],
            [(start, over_axis, start + PHONE, under_axis)],
            [(0, under_axis, PHONE, height)],
        ]
    return Rows(figure, axes, centres, heights)


def _stacked(edges: Sequence[float], top: float, bottom: float) -> list[list[Box]]:
    """Put as many panels in a line as fit on a phone, and start each line with the rows' labels."""
    lines: list[list[Box]] = []
    room = 0.0
    for left, right in pairwise(edges):
        if right - left > room:
            lines.append([(0, top, edges[0], bottom)])
            room = PHONE - edges[0]
        lines[-1].append((left, top, right, bottom))
        room -= right - left
    return lines
