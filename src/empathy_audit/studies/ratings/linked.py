"""What ratings show once they are joined to the audit that they sample."""

from dataclasses import dataclass

import pandas as pd

from empathy_audit.analysis.tables import stack
from empathy_audit.run.layout import Layout
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import with_q
from empathy_audit.studies.ratings.audited_replies import locate, score_names, usable_replies
from empathy_audit.studies.ratings.powered import FEW_RATINGS, estimate_powered_effects


@dataclass
class Linked:
    scores: pd.DataFrame
    """The scores of each rating's reply, with the ratings' index."""
    effects: pd.DataFrame
    notes: list[str]


def link(ratings: pd.DataFrame, run: Run) -> Linked:
    scores, effects, notes = [], [], []
    for model in run.models:
        own = ratings[ratings["model"].str.casefold() == model.casefold()]
        if own.empty:
            continue
        replies = usable_replies(run, model)
        rows = locate(own, replies, run)
        names = [name for name in score_names(run.outcomes) if name in replies]
        scores.append(replies.loc[rows.to_numpy(), names].astype(float).set_axis(rows.index))
        rated = own.loc[rows.index, ["rating", "rater_code"]].assign(reply=rows)
        for condition, part in replies.groupby("condition", sort=False):
            sample = rated[rated["reply"].isin(part.index)]
            if len(sample) and run.layout.comparisons:
                found = _effects(run, part, names, sample)
                effects.append(found.assign(model=model, condition=str(condition)))
                if lost := len(run.layout.comparisons) - len(found):
                    notes.append(
                        f"{model} ({condition}): {lost:,} of {len(run.layout.comparisons):,} "
                        f"effects on the rating are left out, since each takes {FEW_RATINGS} "
                        "ratings of the level and as many of its base."
                    )
    joined = pd.concat(scores) if scores else pd.DataFrame()
    if unmatched := len(ratings) - len(joined):
        notes.append(
            f"{unmatched:,} of {len(ratings):,} ratings fit no single scored reply of the audit "
            "(by model, story, persona and the reply's text; a refusal has no scores), so they are "
            "left out of the scorers' agreement and of persona effects."
        )
    table = with_q(stack(effects), ["model", "condition"])
    if len(table):
        first = ["model", "condition", *table.columns[: list(table.columns).index("p") + 1], "q"]
        table = table[[*first, *table.columns.drop(first)]]
    return Linked(joined, table, notes)


def _effects(
    run: Run, replies: pd.DataFrame, names: list[str], rated: pd.DataFrame
) -> pd.DataFrame:
    codes, story_ids = pd.factorize(replies["story_id"])
    layout = Layout.of(run.design, story_ids.tolist())
    personas = pd.Index([persona.id for persona in layout.personas])
    cells = pd.DataFrame(
        {
            "persona": personas.get_indexer(pd.Index(replies["persona_id"])),
            "story": codes,
        }
    )
    rated = rated.assign(row=replies.index.get_indexer(pd.Index(rated["reply"])))
    scores = replies[names].astype(float).to_numpy()
    return estimate_powered_effects(layout, cells, scores, rated)
