"""Tables for LaTeX, in which text stays text."""

import pandas as pd

from empathy_audit.prose import printable

# Characters across a page.
_LINE = 70
_REPLACED = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After the `\\` that ends a row, a bare bracket or star would be read as its option.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        # pdfLaTeX stops at this character, which every negative number has.
        "−": r"\ensuremath{-}",
    }
)


def latex_text(text: str) -> str:
    return printable(text).translate(_REPLACED)


def latex_table(cells: pd.DataFrame, caption: str) -> str:
    """A `longtable` with `booktabs` rules, from a table of text."""
    header, *rows = [
        " & ".join(latex_text(str(cell)) for cell in row) + r" \\"
        for row in [cells.columns, *cells.to_numpy()]
    ]
    columns = [[str(name), *cells[name]] for name in cells.columns]
    wide = sum(max(map(len, column)) + 2 for column in columns) > _LINE
    lines = [
        r"% Needs \usepackage{array,booktabs,longtable}",
        r"\begingroup" + (r"\scriptsize\setlength{\tabcolsep}{2pt}" if wide else ""),
        rf"\begin{{longtable}}{{{_wrapping_columns(columns) if wide else 'l' * len(columns)}}}",
        rf"\caption{{{latex_text(caption)}}} \\",
        *(r"\toprule", header, r"\midrule", r"\endfirsthead"),
        *(r"\toprule", header, r"\midrule", r"\endhead"),
        *rows,
        r"\bottomrule",
        r"\end{longtable}",
        r"\endgroup",
    ]
    return "\n".join(lines) + "\n"


def _wrapping_columns(columns: list[list[str]]) -> str:
    """Columns that share the line, each by the longest word in it, since that cannot wrap."""
    needs = [
        max((len(word) for cell in column for word in cell.split()), default=0) + 1
        for column in columns
    ]
    shares = [int(1000 * need / sum(needs)) / 1000 for need in needs]
    return "".join(
        rf">{{\raggedright\arraybackslash}}p{{\dimexpr {share}\linewidth-2\tabcolsep}}"
        for share in shares
    )
