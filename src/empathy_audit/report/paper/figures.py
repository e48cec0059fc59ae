"""The report's figures as LaTeX floats, at the size that they were drawn for."""

from pathlib import Path

from PIL import Image

from empathy_audit.report.paper.latex import latex_float, latex_label, latex_text

# Inches. A figure up to this wide keeps type of 6 points or more in a column of 3 inches.
_COLUMN = 3.55


def latex_figure(png: Path, caption: str) -> str:
    """Write a float that includes `figures/NAME.pdf`. It may be shrunk, but never enlarged."""
    with Image.open(png) as image:
        width = image.width / image.info["dpi"][0]
    size = rf"\ifdim\linewidth<{width:.2f}in \linewidth\else {width:.2f}in\fi"
    lines = [
        rf"\includegraphics[width={size},height=0.8\textheight,keepaspectratio]"
        f"{{figures/{png.stem}.pdf}}",
        rf"\caption{{{latex_text(caption)}}}",
        latex_label("fig", png.stem),
    ]
    float_ = latex_float("figure", width > _COLUMN, lines)
    return "\n".join([r"% Needs \usepackage{graphicx}", *float_, ""])
