"""How a model's intents follow one another, and the phrases that it falls back on."""

from collections import Counter
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from empathy_audit.run.run import Run
from empathy_audit.studies.moves.style import phrases, stock_phrases

START, END = "(start)", "(end)"
_PHRASES_SHOWN = 10


def intent_transitions(scores: Path) -> pd.DataFrame:
    """Per condition, how often each intent is followed by each other, over all personas."""
    counts: Counter[tuple[str, str, str]] = Counter()
    file = pq.ParquetFile(scores)
    labelled = "intents" in file.schema_arrow.names
    for batch in file.iter_batches(columns=["condition", "intents"]) if labelled else ():
        for condition, intents in zip(*(c.to_pylist() for c in batch.columns), strict=True):
            if intents:
                counts.update((condition, *pair) for pair in pairwise([START, *intents, END]))
    rows = [(*key, count) for key, count in sorted(counts.items())]
    table = pd.DataFrame(rows, columns=["condition", "intent", "next_intent", "count"])
    totals = table.groupby(["condition", "intent"])["count"].transform("sum")
    return table.assign(share=table["count"] / totals)


def commonest_phrases(run: Run, model: str) -> pd.DataFrame:
    """Per condition, the stock phrases said to the base persona for the most stories."""
    replies = run.base_replies(model).dropna()
    rows = []
    for condition, own in replies.groupby("condition", sort=False):
        stock = stock_phrases(own["story_id"].tolist(), list(map(phrases, own["reply"])))
        shown: list[tuple[str, ...]] = []
        for phrase, count in stock.most_common():
            # A long formula is many overlapping phrases, of which one will do.
            overlaps = any(set(pairwise(phrase)) & set(pairwise(other)) for other in shown)
            if len(shown) < _PHRASES_SHOWN and not overlaps:
                shown.append(phrase)
                rows.append((condition, " ".join(phrase), count / own["story_id"].nunique()))
    return pd.DataFrame(rows, columns=["condition", "phrase", "share_of_stories"])
