"""Tables for LaTeX, in a paper of one column or two.

Counting characters says roughly where to split a table. `graphicx` then measures each part, and
shrinks one that is still too large. No package that breaks tables itself works in two columns.
"""

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

import pandas as pd

from empathy_audit.report.paper.latex import is_coded, latex_float, latex_label, latex_text

# In characters: across a column, across the page, and across a cell of text.
_COLUMN, _PAGE, _CELL = 50, 105, 20
_LINES = 38
_LONGEST_CELL = 200
_NUMBER = re.compile(r"[-+−<$]?\d[\d,.]*%?\*?(?: .{,30})?|–|")
_FIT = (
    r"\resizebox*{!}{\ifdim\totalheight>0.7\textheight 0.7\textheight\else\totalheight\fi}{%",
    r"\resizebox{\ifdim\width>\linewidth \linewidth\else\width\fi}{!}{%",
)


class _Column(NamedTuple):
    cells: list[list[str]]
    """Each cell's lines of text, with the heading's first."""
    width: int
    is_numeric: bool


def latex_table(cells: pd.DataFrame, caption: str, name: str) -> str:
    """Floats with `booktabs` rules, from a table of text: several, if it is too wide or long."""
    columns = [
        _column(str(heading), list(map(str, cells.iloc[:, at])))
        for at, heading in enumerate(cells.columns)
    ]
    groups, columns = _grouped(cells, columns)
    wide = _width(columns) > _COLUMN or any(groups)
    lines = [r"% Needs \usepackage{array,booktabs,graphicx}"]
    heading = [rf"\caption{{{latex_text(caption)}}}", latex_label("tab", name)]
    for panel in _panels(columns):
        layout = "".join("r" if column.is_numeric else "l" for column in panel)
        for rows in _pages(panel, groups):
            body = [
                r"\smallskip\footnotesize\setlength{\tabcolsep}{3pt}",
                *(*_FIT, rf"\begin{{tabular}}{{{layout}}}"),
                *(r"\toprule", _row(panel, 0), r"\midrule", *rows, r"\bottomrule"),
                r"\end{tabular}}}",
            ]
            lines += latex_float("table", wide, [*heading, *body])
            heading = [r"\addtocounter{table}{-1}", r"\caption[]{Continued.}"]
    return "\n".join(lines) + "\n"


def _length(text: str) -> int:
    return len(text) + len("[U+5973]") * sum(map(is_coded, text))


def _wrapped(text: str, width: int) -> list[str]:
    text = text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"
    # Give a column of long texts up to twice the width, which keeps its rows short.
    width = max(width, min(2 * width, _length(text) // 4))
    return textwrap.wrap(text, max(1, width * len(text) // max(1, _length(text)))) or [""]


def _column(heading: str, cells: list[str]) -> _Column:
    is_numeric = all(map(_NUMBER.fullmatch, cells))
    body = [[cell] if is_numeric else _wrapped(cell, _CELL) for cell in cells]
    widest = max((_length(line) for cell in body for line in cell), default=0)
    word = min(_CELL, max(map(_length, heading.split()), default=1))
    head = _wrapped(heading, max(widest, word))
    return _Column([head, *body], max(widest, *map(_length, head)), is_numeric)


def _width(columns: list[_Column]) -> int:
    return sum(column.width + 2 for column in columns)


def _keys(columns: list[_Column]) -> list[_Column]:
    """Count the leading columns of text, which identify a row."""
    return list(takewhile(lambda column: not column.is_numeric, columns[:-1]))


def _grouped(cells: pd.DataFrame, columns: list[_Column]) -> tuple[list[str], list[_Column]]:
    """In a wide table, first columns that seldom change become a heading over their rows."""
    groups = [""] * len(cells)
    for heading, column in cells.items():
        said = zip(groups, column, strict=True)
        finer = [f"{group}{'; ' * bool(group)}{heading}: {cell}" for group, cell in said]
        seldom = len(list(groupby(finer))) <= max(1, len(finer) / 3)
        if not (seldom and len(_keys(columns)) > 1 and _width(columns) > _PAGE - _CELL):
            break
        groups, columns = finer, columns[1:]
    return groups, columns


def _panels(columns: list[_Column]) -> Iterator[list[_Column]]:
    """Sets of columns that fit the page. Each repeats the keys, or else numbers the rows."""
    keys = _keys(columns)
    rest = columns[len(keys) :]
    if _width(columns) > _PAGE and not 0 < _width(keys) <= _PAGE - _CELL:
        keys, rest = [_column("row", list(map(str, range(1, len(columns[0].cells)))))], columns
    panel: list[_Column] = []
    for column in rest:
        if panel and _width([*keys, *panel, column]) > _PAGE:
            yield [*keys, *panel]
            panel = []
        panel.append(column)
    yield [*keys, *panel]


def _pages(columns: list[_Column], groups: list[str]) -> Iterator[list[str]]:
    rows: list[str] = []
    used = 0
    for at, group in enumerate(groups, 1):
        height = max(len(column.cells[at]) for column in columns)
        if rows and used + height > _LINES:
            yield rows
            rows, used = [], 0
        if group and (not rows or group != groups[at - 2]):
            for line in textwrap.wrap(group, _PAGE - _CELL, max_lines=3):
                across = rf"\multicolumn{{{len(columns)}}}{{l}}{{\emph{{{latex_text(line)}}}}}"
                rows.append(rf"\addlinespace{across} \\")
                used += 2
        rows.append(_row(columns, at))
        used += height
    yield rows


def _row(columns: list[_Column], at: int) -> str:
    def cell(column: _Column) -> str:
        text, side = r"\\".join(map(latex_text, column.cells[at])), "lr"[column.is_numeric]
        stacked = rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
        return stacked if len(column.cells[at]) > 1 else text

    return " & ".join(map(cell, columns)) + r" \\"
