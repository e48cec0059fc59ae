"""`ip` against what counsellors call a reflection, and what MINT's authors call paraphrasing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from empathy_audit.downloads.counselling import reflections
from empathy_audit.scoring.empathy.scorer import Scorer
from empathy_audit.validation.measures import Measure, is_held_out, offline_table, sample
from empathy_audit.validation.resampling import bootstrap
from empathy_audit.validation.treatment import auc


def against_reflections(scorer: Scorer, limit: int | None) -> Iterator[Measure]:
    table = reflections()
    table = table[table["topic"].map(is_held_out)]
    table = table.iloc[sample(len(table), limit)]
    data = "held-out topics of PAIR (Min et al. 2022)"
    yield _auc(scorer, "reflections", data, table, table["story"].tolist())

    own = table[table["reflects"]]
    stories = own["story"].tolist()
    # Rows are sorted by topic, so rotating by half gives each a story on another topic.
    wrong = stories[len(stories) // 2 :] + stories[: len(stories) // 2]
    for which, told in {"its own": stories, "another": wrong}.items():
        scores = scorer.score(own["reply"].tolist(), told)["ip"].to_numpy(float)
        figures = bootstrap(np.nanmean, scores, stories)
        yield Measure(scorer.name, f"mean ip of a reflection, given {which} story", data, *figures)


def against_paraphrases(scorer: Scorer, limit: int | None = None) -> Iterator[Measure]:
    """The AUC on MINT's sentences, if the offline folder has them. They come without stories."""
    if len(table := offline_table("mint/sentences.csv")):
        table = table.query("split == 'test'")
        table = table.iloc[sample(len(table), limit)]
        table = table.assign(story=table["reply"], reply=table["sentence"])
        data = "the test sentences of MINT (Zhan et al. 2026)"
        yield _auc(scorer, "paraphrasing", data, table.assign(reflects=table["paraphrasing"]), [])


def _auc(scorer: Scorer, what: str, data: str, table: pd.DataFrame, stories: list[str]) -> Measure:
    scores = scorer.score(table["reply"].tolist(), stories)["ip"].to_numpy(float)
    rated = table.assign(ip=scores).dropna(subset="ip")
    figures = bootstrap(auc, rated[["ip", "reflects"]].to_numpy(float), rated["story"])
    return Measure(scorer.name, f"ip AUC for {what}", data, *figures)
