"""The results of a rating study in words."""

from collections.abc import Iterator

import pandas as pd

from empathy_audit.findings.wording import SETTINGS, Record, count, estimate, interval, level_name
from empathy_audit.prose import listing
from empathy_audit.stats.intervals import ALPHA
from empathy_audit.studies.ratings.scale import LABELS
from empathy_audit.studies.ratings.sources import MEAN, ChiSquare

_MOST_EFFECTS = 5
WIDEST_GAP = max(LABELS) - min(LABELS)


def counts_sentences(
    file: str, ratings: pd.DataFrame, counts: pd.DataFrame, test: ChiSquare | None
) -> Iterator[str]:
    yield (
        f"{file} holds {count(len(ratings), 'rating')} by "
        f"{count(ratings['rater_code'].nunique(), 'rater')}, of replies to "
        f"{count(ratings['story_code'].nunique(), 'story', 'stories')}. Intervals are 95%, and "
        "allow for ratings that share a story or a rater."
    )
    for row in counts.to_dict("records"):
        n = row["Bad"] + row["Okay"] + row["Good"]
        # A mean of exactly 2.0005 is stored a little lower, and would be rounded down.
        mean = row["mean"] + 1e-9
        yield (
            f"{row['source']}: Bad / Okay / Good {row['Bad']:,} / {row['Okay']:,} / "
            f"{row['Good']:,} ({row['Bad'] / n:.1%} / {row['Okay'] / n:.1%} / "
            f"{row['Good'] / n:.1%}), mean {mean:.3f}."
        )
    if test:
        yield (
            f"Chi-square {test.statistic:.2f}, {count(test.df, 'degree')} of freedom, "
            f"p {'< 0.001' if test.p < 0.001 else f'= {test.p:.3f}'}. It takes every rating for "
            "independent, so trust the intervals where the two disagree."
        )


def _percent(value: float) -> str:
    return f"{value:+z.1%}".replace("-", "−")


def _gain(row: Record) -> str:
    if pd.isna(row["gain"]):
        return f"{row['value']:.1%} against none"
    if pd.isna(row["gain_low"]):
        return _percent(row["gain"])
    return f"{_percent(row['gain'])} ({_percent(row['gain_low'])} to {_percent(row['gain_high'])})"


def gain_findings(gains: pd.DataFrame, baseline: str) -> Iterator[str]:
    for source, rows in gains.groupby("source", sort=False) if len(gains) else ():
        parts = [f"{row['measure']} {_gain(row)}" for row in rows.to_dict("records")]
        unsure = list(rows.loc[~(rows["q"] < ALPHA), "measure"])
        doubt = f" The difference in {listing(unsure)} may be chance." * bool(unsure)
        yield f"{source} against {baseline}: {', '.join(parts)}.{doubt}"


def group_sentences(gains: pd.DataFrame, column: str, baseline: str) -> Iterator[str]:
    if gains.empty:
        return
    for source, rows in gains[gains["measure"] == MEAN].groupby("source", sort=False):
        detected = rows.loc[rows["q"] < ALPHA, "difference"]
        ranked = rows.sort_values("gain").to_dict("records")
        least, most = ranked[0], ranked[-1]
        yield (
            f"By {column}, {source} is rated clearly above {baseline} in {(detected > 0).sum()} "
            f"of {count(len(rows), 'group')} and below in {(detected < 0).sum()} (q < {ALPHA}). "
            f"Its gain in mean rating runs from {_percent(least['gain'])} ({least['group']}) to "
            f"{_percent(most['gain'])} ({most['group']})."
        )


def slope_sentences(slopes: pd.DataFrame, column: str, baseline: str) -> Iterator[str]:
    rows = slopes.to_dict("records")
    if not rows:
        return
    each = [
        f"{row['slope']:+.4f} for {row['source']} ({interval(row['ci_low'], row['ci_high'])})"
        for row in rows
    ]
    text = f"With each point of {column} the rating changes by {listing(each)}."
    if slopes["p"].notna().any():
        differing = listing(row["source"] for row in rows if row["p"] < ALPHA) or "no source"
        text += f" The slope differs from that of {baseline} for {differing} (p < {ALPHA})."
    yield text


def effect_findings(effects: pd.DataFrame) -> Iterator[tuple[str, Record]]:
    """Yield the clearest effects among levels that should be treated alike, each with its row."""
    compared = effects[effects["parity"] & effects["q"].notna()]
    for (model, condition), rows in compared.groupby(["model", "condition"], sort=False):
        source = model if condition == "default" else f"{model} ({condition})"
        detected = rows[rows["q"] < ALPHA].sort_values("p").drop_duplicates(["dimension", "level"])
        for row in detected.head(_MOST_EFFECTS).to_dict("records"):
            other = "someone who does not state it"
            other = other if pd.isna(row["reference"]) else f"“{row['reference']}”"
            text = (
                f"People rate the replies of {source} to {level_name(row)} "
                f"{'higher' if row['estimate'] > 0 else 'lower'} than to {other}: "
                f"{estimate(row)} on a scale of 1 to 3, {SETTINGS[row['setting']]}."
            )
            yield text, row
        if (more := len(detected) - _MOST_EFFECTS) > 0:
            yield f"People's ratings of {source} differ for {count(more, 'more level')}.", {}
        if detected.empty:
            half = ((rows["ci_high"] - rows["ci_low"]) / 2).median()
            missed = (
                f"The median interval is ±{half:.2f} on a scale of 1 to 3, so smaller effects "
                "could be missed."
                if half < WIDEST_GAP
                else "There are too few ratings to rule out an effect of any size."
            )
            tests = f"{len(rows):,}"
            yield (
                f"No persona effect on the rating of {source} is detected among {tests}. {missed}",
                {},
            )
