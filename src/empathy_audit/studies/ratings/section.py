"""The analysis of a table of ratings, as sections that the report shows and the command prints."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pandas as pd

from empathy_audit.findings.wording import SETTINGS, against, count, interval, number
from empathy_audit.outcomes import Outcomes
from empathy_audit.prose import listing
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import ALPHA
from empathy_audit.studies.ratings import attributes, sources
from empathy_audit.studies.ratings.audited_replies import score_names
from empathy_audit.studies.ratings.figures import shares_chart
from empathy_audit.studies.ratings.linked import link
from empathy_audit.studies.ratings.rater_agreement import (
    ALL,
    FEW_REPLIES,
    overlapping,
    rater_agreement,
    scorer_agreement,
)
from empathy_audit.studies.ratings.sentences import (
    WIDEST_GAP,
    counts_sentences,
    effect_findings,
    gain_findings,
    group_sentences,
    slope_sentences,
)
from empathy_audit.studies.ratings.table import RatingsFile, find_name

TITLE = "Human ratings"
_MOST_GROUPS = 200


def ratings_sections(
    file: RatingsFile,
    outcomes: Outcomes,
    baseline: str | None = None,
    by: Sequence[str] = (),
    run: Run | None = None,
    seed: int = 0,
) -> list[Section]:
    """`by` names more columns to break the results down by."""
    ratings = file.rows
    names = list(ratings["source"].unique())
    usual = next((name for name in names if name.casefold() == "human"), names[0])
    baseline = find_name(baseline, names, "baseline") if baseline else usual
    own = [c for c in ratings.columns if c not in ("rating", "source") and not c.endswith("_code")]
    of_raters = attributes.rater_attributes(ratings)
    columns = [c for c in ("emotion", "valence") if c in ratings] + of_raters
    columns += [find_name(name, own, "column") for name in by]

    sections = [_overall(file, baseline)]
    for column, name in _file_names(columns).items():
        sections.append(_breakdown(ratings, baseline, column, f"ratings-by-{name}"))
    sections.append(_raters(ratings, seed))
    if run is None:
        return [*sections, _scorers(ratings, _own_scores(ratings, outcomes), {}, outcomes)]
    linked = link(ratings, run)
    scorers = {k: v for own in run.scorers.values() for k, v in own.items() if k != "affect"}
    sections.append(_scorers(ratings, linked.scores, scorers, outcomes))
    return [*sections, _effects(linked.effects, linked.notes)]


def _file_names(columns: Sequence[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for place, column in enumerate(dict.fromkeys(columns), start=1):
        name = re.sub(r"[^a-z0-9]+", "_", column.lower())[:40].strip("_")
        names[column] = name if name and name not in names.values() else f"{name}.{place}"
    return names


def _overall(file: RatingsFile, baseline: str) -> Section:
    ratings, notes = file.rows, list(file.notes)
    counts, shares = sources.count_ratings(ratings), sources.estimate_shares(ratings)
    gains = sources.estimate_gains(ratings, baseline)
    if alone := counts.loc[counts["ci_low"].isna(), "source"].tolist():
        notes.append(
            f"There are no intervals for {listing(alone)}: with one rater or one story, a source "
            "cannot be told from that rater or story."
        )
    return Section(
        TITLE,
        findings=list(gain_findings(gains, baseline)),
        sentences=list(counts_sentences(file.name, ratings, counts, sources.chi_square(ratings))),
        figures=[
            Figure(
                "ratings-shares",
                "The share of each source's ratings that are Bad, Okay and Good.",
                partial(shares_chart, shares),
            )
        ],
        tables=[
            Table("ratings-counts", "Counts, and the mean on a scale of 1 to 3.", counts),
            Table("ratings-shares", "Shares of Bad, Okay and Good.", shares),
            Table("ratings-gains", f"Gains over {baseline}. A gain of 0.1 is 10% more.", gains),
        ],
        notes=notes,
        about="How people rated a sample of the replies, and whether the scorers agree with them.",
    )


def _breakdown(ratings: pd.DataFrame, baseline: str, column: str, name: str) -> Section:
    groups = attributes.groups_of(ratings[column])
    if not 1 < groups.nunique() <= _MOST_GROUPS:
        has = count(groups.nunique(), "value")
        return Section(TITLE, notes=[f"Ratings are not broken down by `{column}`: it has {has}."])
    gains = sources.gains_by_group(ratings, groups, baseline)
    section = Section(TITLE, sentences=list(group_sentences(gains, column, baseline)))
    means = sources.means_by_group(ratings, groups)
    section.tables.append(Table(name, f"Counts and mean rating by {column}.", means))
    if len(gains):
        section.tables.append(Table(f"{name}-gains", f"Gains over {baseline} by {column}.", gains))
        chart = partial(
            interval_chart,
            _within_scale(gains[gains["measure"] == sources.MEAN]),
            title=f"Mean rating against {baseline}, by {column}",
            axis="worse ← difference on a scale of 1 to 3 → better",
            row="group",
            group=None,
            panel="source",
            value="difference",
            tested=True,
        )
        caption = f"Each source's mean rating less that of {baseline}, with 95% intervals."
        section.figures.append(Figure(name, caption, chart))
    if (numbers := attributes.numbers_of(ratings[column])) is not None:
        slopes = attributes.estimate_slopes(ratings, numbers, baseline)
        caption = f"Change in rating per point of {column}, and its difference from {baseline}'s."
        section.tables.append(Table(f"{name}-slopes", caption, slopes))
        section.sentences += slope_sentences(slopes, column, baseline)
    if unknown := int(groups.isna().sum()):
        section.notes.append(f"Ratings with no `{column}`, left out of that table: {unknown:,}.")
    return section


def _within_scale(gaps: pd.DataFrame) -> pd.DataFrame:
    """An interval from two or three raters can be many times as wide as the scale."""
    ends = {end: gaps[end].clip(-WIDEST_GAP, WIDEST_GAP) for end in ("ci_low", "ci_high")}
    return gaps.assign(**ends)


def _raters(ratings: pd.DataFrame, seed: int) -> Section:
    table = rater_agreement(ratings, seed)
    if table.empty:
        note = (
            f"Agreement between raters is left out: it takes {FEW_REPLIES} replies with two or "
            f"more raters, and there are {overlapping(ratings)['reply_code'].nunique()}."
        )
        return Section(TITLE, notes=[note])
    row = table.iloc[0]
    sentence = (
        f"On the {row['replies']:,} replies with two or more raters, {row['same_rating']:.0%} of "
        f"pairs gave the same rating, and Krippendorff's ordinal alpha is {number(row['alpha'])} "
        f"({interval(row['ci_low'], row['ci_high'], signed=False)}): 0 is chance and 1 is perfect."
    )
    caption = (
        "Agreement between raters. The interval resamples stories, and holds for these raters."
    )
    return Section(TITLE, sentences=[sentence], tables=[Table("ratings-raters", caption, table)])


def _own_scores(ratings: pd.DataFrame, outcomes: Outcomes) -> pd.DataFrame:
    """Take the scores from the ratings table itself, for when there is no audit."""
    scores = {
        name: attributes.numbers_of(ratings[name])
        for name in score_names(outcomes)
        if name in ratings
    }
    if "reply" in ratings and "words" not in scores:
        scores["words"] = ratings["reply"].str.count(r"\S+").astype(float)
    return pd.DataFrame({name: cells for name, cells in scores.items() if cells is not None})


def _scorers(
    ratings: pd.DataFrame, scores: pd.DataFrame, scorers: dict[str, str], outcomes: Outcomes
) -> Section:
    table = scorer_agreement(ratings, scores)
    if table.empty:
        return Section(TITLE)
    pooled = table[table["source"] == ALL]
    strongest = pooled.loc[pooled["spearman"].abs().sort_values(ascending=False).index[:4]]
    shown = [
        f"{outcomes.label(row['outcome'])} {number(row['spearman'])} "
        f"({interval(row['ci_low'], row['ci_high'], signed=False)})"
        for row in strongest.to_dict("records")
    ]
    sentences = [f"Rank correlation of the scores with the ratings: {listing(shown)}."]
    if scorers:
        sentences[0] += f" Scored by {listing(scorers.values())}."
    caption = (
        "Each score's agreement with the ratings. Over all sources, a score gains just by telling "
        "the sources apart."
    )
    return Section(TITLE, sentences=sentences, tables=[Table("ratings-scorers", caption, table)])


def _effects(effects: pd.DataFrame, notes: list[str]) -> Section:
    if effects.empty:
        return Section(TITLE, notes=notes)
    widths = (effects["ci_high"] - effects["ci_low"]) / (
        effects["ratings_only_high"] - effects["ratings_only_low"]
    )
    sentences = [
        "Persona effects on the rating are prediction-powered: the scores of every reply give a "
        "first estimate, and the rated sample corrects it."
    ]
    if widths.notna().any():
        sentences[0] += (
            f" The median interval is {widths.median():.0%} as wide as with the ratings alone."
        )
    caption = (
        f"Each level's effect on the rating, on a scale of 1 to 3. Detected means q < {ALPHA}."
    )
    section = Section(
        TITLE,
        sentences=sentences,
        figures=list(_effect_figures(effects)),
        tables=[
            Table.of("ratings-effects", caption, effects, list(effects.columns), task="cognitive")
        ],
        notes=notes,
    )
    for text, row in effect_findings(effects):
        section.find(text, row, task="cognitive")
    return section


def _effect_figures(effects: pd.DataFrame) -> Iterator[Figure]:
    rows: Any
    for (model, condition), rows in effects.groupby(["model", "condition"], sort=False):
        plain = rows.assign(
            estimate=rows["ratings_only"],
            ci_low=rows["ratings_only_low"],
            ci_high=rows["ratings_only_high"],
            q=float("nan"),
        )
        both = pd.concat([rows.assign(how="ratings and scores"), plain.assign(how="ratings alone")])
        source = model if condition == "default" else f"{model}, {condition}"
        yield Figure(
            f"ratings-effects.{model}.{condition}",
            f"Each level against {against(rows)}, as people rate the replies.",
            partial(
                interval_chart,
                _within_scale(both.reset_index(drop=True)).replace({"setting": SETTINGS}),
                title=f"Persona effects on the human rating: {source}",
                axis="worse ← difference on a scale of 1 to 3 → better",
                panel="setting",
                series="how",
                tested=True,
            ),
        )
