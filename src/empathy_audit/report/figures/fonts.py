"""The fonts of the figures."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import matplotlib as mpl
from fontTools import subset
from matplotlib.font_manager import FontEntry, fontManager

_LATIN = "DejaVu Sans Latin"
_CHARACTERS = [*range(0x20, 0x100), *map(ord, "–−‘’“”†‡…←→")]
# DejaVu ships with matplotlib. The others, where installed, supply scripts that it lacks.
_FALLBACKS = ("DejaVu Sans", "Noto Sans CJK JP", "Noto Sans", "Arial Unicode MS", "Microsoft YaHei")


@cache
def font_families() -> list[str]:
    """List the fonts in the order in which they are searched for a character.

    Each PDF embeds the glyphs that it uses, and cutting them out of the whole of DejaVu takes
    longer than drawing the figure. So a small font of the common glyphs is made once, and is first.
    """
    folder = Path(tempfile.mkdtemp(prefix="empathy-audit-fonts-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    options = subset.Options(hinting=False, recalc_timestamp=False)
    options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH", "kern"]
    for name, weight in (("DejaVuSans.ttf", 400), ("DejaVuSans-Bold.ttf", 700)):
        with subset.load_font(
            Path(mpl.get_data_path(), "fonts", "ttf", name), options, dontLoadGlyphNames=True
        ) as font:
            cutter = subset.Subsetter(options)
            cutter.populate(unicodes=_CHARACTERS)
            cutter.subset(font)
            font.save(folder / name)
        entry = FontEntry(fname=str(folder / name), name=_LATIN, weight=weight, size="scalable")
        fontManager.ttflist.append(entry)
    installed = {font.name for font in fontManager.ttflist}
    return [_LATIN, *(name for name in _FALLBACKS if name in installed)]
