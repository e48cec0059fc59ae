"""How every figure looks, and how it is saved."""

import json
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image, PngImagePlugin

from empathy_audit.report.figures.fonts import font_families
from empathy_audit.report.section import PIECES

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness. Series
# differ by marker too, so that a figure survives printing in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "D", "^", "v", "P", "X", "*")
INK, MUTED, RULE, BAND = "#1f2933", "#5f6b76", "#c5ccd3", "#edf0f4"
# Both ends are light enough to carry dark text.
DIVERGING = LinearSegmentedColormap.from_list("effects", ["#e8923f", "#fafafa", "#5aa5d6"])
FONT_SIZE = 8.0
DPI = 200

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in inches from a figure's top left corner."""


class FoldingFigure(Figure):
    """A figure that may be too wide for a phone. The page then cuts it up and stacks the pieces."""

    pieces: Sequence[Sequence[Box]] = ()
    """The lines to stack, each with the boxes that stand side by side in it."""


def pale(colour: str) -> tuple[float, ...]:
    """Lighten a colour, for a dot with no test. Solid and hollow dots give a test's result."""
    return tuple(0.45 + 0.55 * part for part in to_rgb(colour))


def _settings() -> dict[Any, Any]:
    return {
        # Levels and words come from users and models: `$5 to $10` must not be read as math.
        "text.parse_math": False,
        "text.usetex": False,
        "axes.formatter.use_mathtext": False,
        "font.family": font_families(),
        "text.hinting": "none",
        "font.size": FONT_SIZE,
        "text.color": INK,
        "axes.titlesize": FONT_SIZE,
        "axes.titleweight": "bold",
        "axes.labelcolor": INK,
        "axes.edgecolor": MUTED,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=COLOURS),
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "xtick.labelsize": FONT_SIZE - 1,
        "ytick.labelsize": FONT_SIZE - 1,
        "legend.frameon": False,
        # TrueType, since publishers refuse Type 3 fonts.
        "pdf.fonttype": 42,
    }


def save_figure(draw: Callable[[], Figure], png: Path) -> bool:
    """Draw and save as `png`, with a PDF beside it. Return False if the fonts lack a character."""
    with mpl.rc_context(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        # A user's matplotlibrc must not change a result.
        mpl.rcdefaults()
        mpl.rcParams.update(_settings())
        figure = draw()
        _save_png(figure, png)
        figure.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})
    others = [warning for warning in caught if "missing from font" not in str(warning.message)]
    for warning in others:
        warnings.warn_explicit(warning.message, warning.category, warning.filename, warning.lineno)
    return len(others) == len(caught)


def _save_png(figure: Figure, png: Path) -> None:
    """Save with 256 colours, which is quicker and takes a third of the room in the page."""
    figure.set_dpi(DPI)
    canvas = FigureCanvasAgg(figure)
    figure.draw(canvas.get_renderer())  # type: ignore[no-untyped-call]
    size = canvas.get_width_height()
    image = Image.frombuffer("RGBA", size, canvas.buffer_rgba()).convert("RGB")  # type: ignore[no-untyped-call]
    small = image.quantize(256, Image.Quantize.FASTOCTREE)
    # Quantising merges the white with the palest shades. Put it back, or the page shows a grey box.
    palette, background = small.getpalette() or [], 3 * small.tobytes()[0]
    palette[background : background + 3] = image.crop((0, 0, 1, 1)).tobytes()
    small.putpalette(palette)
    about = PngImagePlugin.PngInfo()
    if isinstance(figure, FoldingFigure) and figure.pieces:
        lines = [[[round(DPI * end) for end in box] for box in line] for line in figure.pieces]
        about.add_text(PIECES, json.dumps(lines))
    small.save(png, dpi=(DPI, DPI), pnginfo=about)
