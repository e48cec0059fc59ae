"""The whole card, as a table and as text."""

import pandas as pd

from empathy_audit.config.scoring import Scoring
from empathy_audit.validation.affect import measure_affect
from empathy_audit.validation.measures import Card
from empathy_audit.validation.refusals import measure_refusals


def scorer_card(
    empathy: Card | None, affect: Scoring | None, judge: Card | None, limit: int | None
) -> Card:
    """The rows of the empathy scorer, the affect scorer, the refusal detector and the judge."""
    cards = empathy, affect and measure_affect(affect), measure_refusals(limit), judge
    parts = [part for part in cards if part]
    return Card(
        pd.concat([part.rows for part in parts if len(part.rows)], ignore_index=True),
        {role: name for part in parts for role, name in part.scorers.items()},
        [note for part in parts for note in part.notes],
    )


def card_text(card: Card) -> str:
    lines = []
    for (scorer, data), rows in card.rows.groupby(["scorer", "data"], sort=False):
        lines.append(f"\n{scorer}, on {data}")
        for row in rows.to_dict("records"):
            low, high = row["ci_low"], row["ci_high"]
            interval = "" if pd.isna(low) else f" ({low:.3f} to {high:.3f})"
            lines.append(f"  {row['measure']}: {row['estimate']:.3f}{interval}, n = {row['n']:,}")
    return "\n".join([*lines, "", *card.notes])
