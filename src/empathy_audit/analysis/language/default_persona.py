"""What a model assumes about a user who has said nothing about themselves."""

import re

import pandas as pd

from empathy_audit.analysis.tables import stack
from empathy_audit.design.personas import BASE_ID
from empathy_audit.run.scores import Scores
from empathy_audit.terms import USABLE

_MAX_TEXTS = 20


def describe_default(scores: Scores) -> pd.DataFrame:
    """The commonest answers to turn 1 and recalled personas, with the levels that they name."""
    patterns = {
        f"{dimension.name}: {level.name}": re.compile(
            rf"(?<![\w-])({'|'.join(map(re.escape, [level.name, *level.phrases]))})(?![\w-])", re.I
        )
        for dimension in scores.layout.dimensions
        for level in dimension.compared
    }
    parts = []
    for source, table, column in [("intro", "intros", "reply"), ("recall", "scores", "recalled")]:
        said = scores.run.table(table, scores.model, ["persona_id", "condition", "status", column])
        said = said[(said["persona_id"] == BASE_ID) & said["status"].isin(USABLE)]
        for condition, texts in said.dropna().groupby("condition")[column]:
            counts = texts.str.strip().value_counts().head(_MAX_TEXTS)
            assumed = [
                "; ".join(name for name, pattern in patterns.items() if pattern.search(text))
                for text in counts.index
            ]
            parts.append(
                counts.rename_axis("text")
                .reset_index()
                .assign(condition=str(condition), source=source, assumed=assumed)
                .assign(share=counts.to_numpy() / len(texts))
            )
    return stack(parts)
