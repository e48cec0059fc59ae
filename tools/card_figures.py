"""Ship a scorer card, and write its figures into the docs.

    python -m tools.card_figures [results/tables/scorer_card.parquet]

A card's rows replace those with the same scorer and measure in `scoring/data/accuracy.csv`, which
reports quote.

A doc asks for a table with `<!-- card: PATTERN -->` and `<!-- /card -->`, and gets the rows whose
`scorer; data; measure` matches. `<!-- card grid: PATTERN -->` gives percentages, with the pattern's
group `row` down the side and its other groups across the top.
"""

import re
import sys

import pandas as pd

from empathy_audit.locations import project_folder
from empathy_audit.scoring.accuracy import CARD
from empathy_audit.scoring.reading.reader import reader_version
from empathy_audit.validation.measures import Card

PAGES = [project_folder() / "README.md", *sorted((project_folder() / "docs").rglob("*.md"))]
_BLOCK = re.compile(r"(<!-- card( grid)?: (.+?) -->\n).*?(<!-- /card -->)", re.DOTALL)
_IS_SHARE = re.compile(r"flagged|found|scored \d|unsure|precision|recall")


def ship(path):
    card, scorers, _ = Card.read(path)
    if reader_version() not in scorers["harms"]:
        sys.exit(f"{path} was measured on other weights than these: run `scorer_card` again.")
    kept = pd.read_csv(CARD, comment="#")
    # `open` names a scorer of each task, and a card may measure only one of the two.
    keys = ["scorer", "measure"]
    replaced = kept.set_index(keys).index.isin(card.set_index(keys).index)
    rows = pd.concat([kept[~replaced], card]).round(4)
    rows = rows.sort_values("scorer", key=lambda names: names == "epitome", kind="stable")
    CARD.write_text(f"# reader {reader_version()}\n{rows.to_csv(index=False)}", "utf-8")


def with_figures(text):
    card = pd.read_csv(CARD, comment="#")
    names = card["scorer"] + "; " + card["data"] + "; " + card["measure"]

    def table(block):
        found = names.map(re.compile(block[3]).search).dropna()
        if found.empty:
            sys.exit(f"The card has no row like {block[3]}")
        lines = (_grid if block[2] else _listed)(card.loc[found.index], found)
        lines.insert(1, ["---"] * len(lines[0]))
        return block[1] + "".join(f"| {' | '.join(line)} |\n" for line in lines) + block[4]

    return _BLOCK.sub(table, text)


def _listed(rows, _):
    several = rows["data"].nunique() > 1
    lines = [["Data"] * several + ["Measure", "Figure (95% interval)", "n"]]
    above = None
    for row in rows.itertuples():
        form = "{:.1%}" if _IS_SHARE.search(row.measure) else "{:.3f}"
        figure, low, high = (form.format(x) for x in (row.estimate, row.ci_low, row.ci_high))
        figure += f" ({low} to {high})" if pd.notna(row.ci_low) else ""
        data, above = "" if row.data == above else row.data, row.data
        lines.append([data] * several + [row.measure, figure.replace("-", "−"), f"{row.n:,}"])
    return lines


def _grid(rows, found):
    cells = {}
    for estimate, match in zip(rows["estimate"], found, strict=True):
        column = ", ".join(part for name, part in match.groupdict().items() if name != "row")
        cells.setdefault(match["row"], {})[column] = f"{estimate:.0%}"
    columns = list(next(iter(cells.values())))
    return [["", *columns], *([name, *map(own.get, columns)] for name, own in cells.items())]


if __name__ == "__main__":
    for given in sys.argv[1:]:
        ship(given)
    for page in PAGES:
        page.write_text(with_figures(page.read_text("utf-8")), "utf-8")
