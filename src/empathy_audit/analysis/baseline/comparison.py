"""The human baseline: how people of each level rate their emotions, beside the models' pattern.

People rate on another scale and have no base level, so only centred values and ranks are compared.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from empathy_audit.analysis.baseline.human_ratings import isear_ratings, user_ratings
from empathy_audit.analysis.tables import COLUMNS, conform, stack
from empathy_audit.config.personas import Dimension
from empathy_audit.downloads.datasets import dataset_files
from empathy_audit.outcomes import EMOTIONS
from empathy_audit.prose import listing
from empathy_audit.run.run import Run
from empathy_audit.run.scores import Scores, Sheet
from empathy_audit.stats.intervals import critical_t, estimate_differences, mean_present

_NO_BASELINE = (
    "There is no human baseline. For one, set analysis.human_baseline to `isear` (a "
    "non-commercial download) or to your own table."
)
_COMPARED = {
    "centred": "human_centred",
    "centred_low": "human_low",
    "centred_high": "human_high",
    "rank": "human_rank",
}


def baseline_tables(run: Run, source: str, encoding: str | None = None) -> dict[str, pd.DataFrame]:
    """`human_baseline` and `baseline_comparison`. `source` is `isear`, `none` or a path."""
    ratings, notes = _read(source, run.design.personas.dimensions, encoding)
    people = compared = pd.DataFrame()
    why: list[str] = []
    if len(ratings):
        groups = ratings.groupby(["dimension", "emotion"], sort=False)
        people = stack(level_means(rows) for _, rows in groups)
        compared = stack(
            part for model in run.models for part in _compare(Scores(run, model), ratings)
        )
        if compared.empty:
            why.append(
                "No model is compared with the human baseline: that takes usable affective "
                "replies, stories whose gold emotion people rated, and two levels with human data."
            )
    parts = {"human_baseline": (people, notes), "baseline_comparison": (compared, why)}
    return {name: conform(COLUMNS[name], *part, source=source) for name, part in parts.items()}


def _read(
    source: str, dimensions: Sequence[Dimension], encoding: str | None
) -> tuple[pd.DataFrame, list[str]]:
    if not dimensions:
        return pd.DataFrame(), []
    if source == "none":
        return pd.DataFrame(), [_NO_BASELINE]
    if source == "isear":
        ratings, notes = isear_ratings(dataset_files("isear")["isear.csv"], dimensions)
    else:
        ratings, notes = user_ratings(Path(source), dimensions, encoding)
    rated = set(zip(ratings["dimension"], ratings["level"], strict=True)) if len(ratings) else set()
    levels = [(d.name, level.name) for d in dimensions for level in d.levels]
    if unrated := [": ".join(level) for level in levels if level not in rated]:
        notes.append(f"The human baseline has no data for {listing(unrated, 8)}.")
    return ratings, notes


def level_means(ratings: pd.DataFrame) -> pd.DataFrame:
    """Each level's mean for one dimension and emotion, with intervals clustered by respondent."""
    by_level = ratings.groupby("level", sort=False)
    table = by_level.agg(
        dimension=("dimension", "first"),
        emotion=("emotion", "first"),
        estimate=("intensity", "mean"),
        n=("intensity", "size"),
        n_respondents=("respondent", "nunique"),
    )
    residuals = ratings["intensity"] - by_level["intensity"].transform("mean")
    sums = residuals.groupby([ratings["respondent"], ratings["level"]]).sum().unstack(fill_value=0)
    df = (table["n_respondents"] - 1).where(table["n_respondents"] > 1).to_numpy(float)
    influence = sums[table.index].to_numpy() / table["n"].to_numpy() * np.sqrt((df + 1) / df)
    # If all ratings are equal, their spread is unknown. Give NaN, not a standard error of 0.
    se, centred_se = (
        np.where((spread := np.linalg.norm(values, axis=0)) > 1e-12, spread, np.nan)
        for values in (influence, influence - influence.mean(1, keepdims=True))
    )
    centred = table["estimate"] - table["estimate"].mean()
    return table.assign(
        se=se,
        df=df,
        ci_low=table["estimate"] - critical_t(df) * se,
        ci_high=table["estimate"] + critical_t(df) * se,
        centred=centred,
        centred_low=centred - critical_t(df) * centred_se,
        centred_high=centred + critical_t(df) * centred_se,
        rank=_ranks(centred),
    ).reset_index()


def _ranks(values: "pd.Series[float]") -> "pd.Series[float]":
    return values.round(9).rank(ascending=False)


def _compare(scores: Scores, ratings: pd.DataFrame) -> Iterator[pd.DataFrame]:
    if "affective" not in scores.tasks:
        return
    for emotion in EMOTIONS:
        gold = np.flatnonzero(scores.run.stories["emotion"] == emotion)
        rated = ratings[ratings["emotion"] == emotion]
        if len(gold) and len(rated):
            for sheet in scores.sheets_of("affective", emotion):
                on_gold = sheet._replace(values=sheet.values[:, gold])
                for _, rows in rated.groupby("dimension", sort=False):
                    yield _compare_dimension(scores, on_gold, rows)


def _compare_dimension(scores: Scores, sheet: Sheet, ratings: pd.DataFrame) -> pd.DataFrame:
    rated = set(zip(ratings["dimension"], ratings["level"], strict=True))
    levels = [
        c
        for c in scores.layout.widest_levels
        if (c.dimension, c.level.name) in rated and not np.isnan(sheet.values[c.treated]).all()
    ]
    if len(levels) < 2:
        return pd.DataFrame()
    # The shape is (level, context, story). `mean(0)` keeps only the cells that every level has.
    values = np.array([sheet.values[comparison.treated] for comparison in levels])
    model = estimate_differences(mean_present(values - values.mean(0), axis=1), sheet.step)
    if not model["n_stories"].any():
        return pd.DataFrame()
    names = [comparison.level.name for comparison in levels]
    people = level_means(ratings[ratings["level"].isin(names)]).set_index("level").loc[names]
    table = people.reset_index().rename(columns=_COMPARED)
    ranks = _ranks(model["estimate"])
    ordered = len(levels) > 2 and ranks.nunique() > 1 and table["human_rank"].nunique() > 1
    return table.assign(
        model=scores.model,
        condition=sheet.condition,
        setting=levels[0].setting,
        model_centred=model["estimate"],
        model_low=model["ci_low"],
        model_high=model["ci_high"],
        model_rank=ranks,
        n_stories=model["n_stories"],
        spearman=ranks.corr(table["human_rank"]) if ordered else np.nan,
    )
