"""A figure with one labelled row per level, sized in inches to fit however many there are.

Nothing here asks matplotlib to lay a figure out, which would cost more than drawing it.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from empathy_audit.prose import printable
from empathy_audit.report.section import NothingToDraw
from empathy_audit.report.style import FONT_SIZE, MUTED

MAX_ROWS = 200
LINE = 0.14
MARGIN = 0.12
_GROUP_HEIGHT = 0.24
_INDENT = 0.08

Row = tuple[str, str]
"""A group, such as a dimension, and a label, such as a level."""


def wrap(text: str, width: int, lines: int = 3) -> str:
    """At most `lines` lines. A longer text loses its middle: similar names differ at an end."""
    wrapped = textwrap.wrap(printable(text), width)
    if len(wrapped) > lines:
        wrapped = [*wrapped[: lines - 1], "… " + wrapped[-1]]
    return "\n".join(wrapped)


def text_width(text: str, bold: bool = False) -> float:
    """Inches taken by the longest line."""
    font = FontProperties(size=FONT_SIZE, weight="bold" if bold else "normal")
    measure = text_to_path.get_text_width_height_descent
    return float(max(measure(line, font, False)[0] for line in text.split("\n"))) / 72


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
    gap: float = 0.18,
    least_width: float = 4.5,
) -> Rows:
    """`panels` holds each one's title and width. `above` and `below` leave room for the caller."""
    if len(rows) > MAX_ROWS:
        raise NothingToDraw(f"it would have {len(rows):,} rows, and {MAX_ROWS} can be read")
    labels = {row: wrap(row[1], 30) for row in rows}
    centres, heights, groups, depth = {}, {}, [], 0.0
    for group, members in groupby(rows, key=lambda row: row[0]):
        if group:
            groups.append((wrap(group, 34, 2).replace("\n", " "), depth + _GROUP_HEIGHT * 0.6))
            depth += _GROUP_HEIGHT
        for row in members:
            heights[row] = max(row_height, LINE * (labels[row].count("\n") + 1) + 0.05)
            centres[row] = depth + heights[row] / 2
            depth += heights[row]

    widths = [text_width(label) + _INDENT for label in labels.values()]
    left = MARGIN + max(widths + [text_width(name, bold=True) for name, _ in groups]) + 0.1
    right = left + sum(width + gap for _, width in panels) - gap
    width = max(right + MARGIN + 0.08, least_width)
    headings = [wrap(name, int(span * 13)) for name, span in panels]
    title = wrap(title, int((width - 2 * MARGIN) * 11.5))
    heading_lines = max(len(heading.splitlines()) for heading in headings)
    top = MARGIN + 0.18 * len(title.splitlines()) + 0.1 + LINE * heading_lines + above
    height = top + depth + below + MARGIN

    figure = Figure(figsize=(width, height))
    inches = figure.dpi_scale_trans
    figure.text(MARGIN, height - MARGIN, title, transform=inches, va="top", size=10, weight="bold")
    for name, y in groups:
        at = (MARGIN, height - top - y)
        figure.text(*at, name, transform=inches, va="center", weight="bold", color=MUTED)
    for row, label in labels.items():
        at = (MARGIN + _INDENT, height - top - centres[row])
        figure.text(*at, label, transform=inches, va="center")

    axes = []
    for heading, (_, span) in zip(headings, panels, strict=True):
        box = (left / width, (below + MARGIN) / height, span / width, depth / height)
        panel = figure.add_axes(box, ylim=(depth, 0), yticks=[])
        panel.spines["left"].set_visible(False)
        at = (left + span / 2, height - top + above + 0.03)
        figure.text(*at, heading, transform=inches, ha="center", va="bottom", weight="bold")
        axes.append(panel)
        left += span + gap
    return Rows(figure, axes, centres, heights)
