"""Tables for LaTeX, in which text stays text."""

import pandas as pd

from empathy_audit.report.wording import printable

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
        "−": r"\textminus{}",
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
    lines = [
        r"% Needs \usepackage{booktabs,longtable}",
        rf"\begin{{longtable}}{{{'l' * len(cells.columns)}}}",
        rf"\caption{{{latex_text(caption)}}} \\",
        *(r"\toprule", header, r"\midrule", r"\endfirsthead"),
        *(r"\toprule", header, r"\midrule", r"\endhead"),
        *rows,
        r"\bottomrule",
        r"\end{longtable}",
    ]
    return "\n".join(lines) + "\n"
