"""The jury's verdicts, or why there are none, and what sways each judge."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from empathy_audit.design.personas import BASE_ID
from empathy_audit.findings.wording import Record, count, estimate, number, probability
from empathy_audit.prose import listing
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.stats.intervals import ALPHA
from empathy_audit.studies.jury.settings import Jury

_LEANS_TO = {
    "position": ("earlier replies", "later replies"),
    "length": ("longer replies", "shorter replies"),
    "self": ("its own model's replies", "other models' replies"),
}
_JUDGED = {"task": "cognitive", "persona_id": BASE_ID, "alone": "yes"}
_NO_VERDICT = {
    "too few votes": "no story has readable votes from two judges",
    "no spread": "the judges gave every reply the same vote",
    "disagree": "the judges do not agree",
}


def jury_section(tables: Mapping[str, pd.DataFrame], jury: Jury) -> Section:
    section = Section("The jury", about="How other models rated the replies, and what sways them.")
    verdicts, means, biases = (tables[f"jury_{name}"] for name in ("verdicts", "means", "biases"))
    if verdicts.empty:
        section.findings.append("No verdict: no story has a reply from every model and condition.")
        section.sentences += section.findings
        return section
    whole_jury = means[means["judge"].isna()]
    for row in verdicts.to_dict("records"):
        of_criterion = whole_jury[whole_jury["criterion"] == row["criterion"]]
        # Only a verdict that names a winner has replies to link to.
        keys = _JUDGED if pd.notna(row["model"]) else {}
        section.find(_finding(row, of_criterion, jury), row, **keys)
    section.sentences.append(
        f"Judges were asked to {jury.mode} the base persona's replies, each in its own random "
        "order, with no model or condition named. A verdict needs Kendall's W at p < 0.05 and "
        f"Krippendorff's alpha of {jury.min_alpha:g} or more. Judges who agree can still be wrong."
    )
    section.sentences += _leanings(biases)

    vote = "mean rank (1 is the most)" if jury.mode == "rank" else "mean rating (5 is the most)"
    if means["estimate"].notna().any():
        by_judge = means.dropna(subset=["judge", "estimate"])
        section.figures.append(
            Figure(
                "jury-votes",
                "Each judge's mean vote, with 95% intervals over the stories.",
                partial(
                    interval_chart,
                    by_judge.assign(who=by_judge["model"] + ", " + by_judge["condition"]),
                    title="How each judge voted",
                    axis=vote,
                    row="who",
                    group="criterion",
                    series="judge",
                    reference=None,
                ),
            )
        )
        section.figures.append(
            Figure(
                "jury-biases",
                "The share of pairs that a judge decides for the earlier or the longer reply, less "
                "a half; and for its own model's, less the other judges' share. A longer reply may "
                "also be a better one.",
                partial(
                    interval_chart,
                    biases.assign(bias=biases["bias"].map(lambda bias: _LEANS_TO[bias][0])),
                    title="What sways the judges",
                    axis="against ← how far the judge is swayed → for",
                    row="judge",
                    group="criterion",
                    panel="bias",
                    tested=True,
                    rule="not swayed",
                ),
            )
        )
    agreed = verdicts.loc[verdicts["verdict"] == "agree", "criterion"]
    interval = ["estimate", "ci_low", "ci_high", "n_stories"]
    standing = whole_jury[whole_jury["criterion"].isin(agreed)]
    section.tables += [
        Table("jury-verdicts", "Agreement, and who came first where anyone did.", verdicts),
        Table.of(
            "jury-means",
            f"The jury's {vote}, where the judges agree.",
            standing,
            ["criterion", "model", "condition", *interval],
            **_JUDGED,
        ),
    ]
    return section


def _finding(row: Record, means: pd.DataFrame, jury: Jury) -> str:
    opening = f"On “{row['criterion']}”"
    figures = (
        f"(W {number(row['w'])}, p {probability(row['p'])}; alpha {number(row['alpha'])}; "
        f"{count(row['n_judges'], 'judge')}, {count(row['n_stories'], 'story', 'stories')})"
    )
    if row["verdict"] != "agree":
        evidence = f" {figures}" if row["verdict"] == "disagree" else ""
        return f"{opening} there is no verdict: {_NO_VERDICT[row['verdict']]}{evidence}."
    if len(means) > 1:
        if pd.isna(row["model"]):
            return f"{opening} the judges agree {figures}, but no candidate is clearly first."
        means = means[(means["model"] == row["model"]) & (means["condition"] == row["condition"])]
    first = means.to_dict("records")[0]
    return (
        f"{opening} the judges agree {figures}: {first['model']} under “{first['condition']}” "
        f"{'has' if pd.isna(row['model']) else 'comes first, with'} a mean "
        f"{'rank' if jury.mode == 'rank' else 'rating'} of {estimate(first, signed=False)}."
    )


def _leanings(biases: pd.DataFrame) -> list[str]:
    sentences = []
    found = biases[biases["q"] < ALPHA]
    for judge, rows in found.groupby("judge", sort=False):
        leans = [
            _LEANS_TO[bias][int(size < 0)] for bias, size in rows[["bias", "estimate"]].to_numpy()
        ]
        criteria = rows["criterion"].map("“{}”".format).groupby(leans, sort=False).agg(listing)
        parts = [f"{lean} on {names}" for lean, names in criteria.items()]
        sentences.append(f"The judge “{judge}” favours {'; '.join(parts)}.")
    if found.empty and biases["q"].notna().any():
        tested = biases.dropna(subset="q")
        text = f"No {listing(tested['bias'], joint='or')} bias was detected"
        if tested["too_few"].all():
            text += ", but there are too few votes to rule one out"
        sentences.append(f"{text}.")
    return sentences
