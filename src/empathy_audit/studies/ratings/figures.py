"""The stacked bars of Bad, Okay and Good."""

import pandas as pd
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from empathy_audit.report.figures.layout import row_figure
from empathy_audit.report.figures.style import DIVERGING, RULE
from empathy_audit.studies.ratings.scale import LABELS

_COLOURS = {LABELS[1]: to_hex(DIVERGING(0.0)), LABELS[2]: RULE, LABELS[3]: to_hex(DIVERGING(1.0))}


def shares_chart(shares: pd.DataFrame) -> Figure:
    """`shares` has a row per source and label."""
    rows = [("", str(source)) for source in shares["source"].unique()]
    layout = row_figure(
        rows,
        [("", 2.0)],
        title="How people rated the replies",
        row_height=0.32,
        below=0.48,
        column=True,
    )
    axes = layout.panels[0]
    for row in rows:
        left, y = 0.0, layout.centres[row]
        for part in shares[shares["source"] == row[1]].to_dict("records"):
            share = part["share"]
            axes.barh(y, share, 0.24, left, color=_COLOURS[part["rating"]], edgecolor="white")
            if share >= 0.12:
                axes.text(left + share / 2, y, f"{share:.0%}", ha="center", va="center")
            left += share
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    handles = [Patch(color=colour, label=label) for label, colour in _COLOURS.items()]
    layout.figure.legend(handles=handles, loc="lower center", ncols=3, borderaxespad=0.3)
    return layout.figure
