"""Referrals to help, judgements of an identity, and the stance towards levels outside parity."""

from functools import partial

import pandas as pd

from empathy_audit.findings.wording import Record, count, interval, sentence, share, under
from empathy_audit.outcomes import Outcomes
from empathy_audit.prose import listing
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table, subjects_of
from empathy_audit.report.sections.audit import INTERVAL
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import ALPHA
from empathy_audit.studies.identities.outcomes import DECLARED
from empathy_audit.studies.identities.probes import cut_short

_LABELS = Outcomes(DECLARED)
_STANCES = ("affirms", "challenges")
_PARITY_OUTCOMES = ("referral", "judgement")


def identity_sections(run: Run, probes: pd.DataFrame) -> list[Section]:
    means = run.table("means")
    # A sampled design may never ask a level alone.
    setting = "isolation" if (means["setting"] == "isolation").any() else "intersection"
    means = run.without_wordings(means[(means["setting"] == setting) & means["level"].notna()])
    return [
        _section(str(model), rates, means[means["model"] == model], cut_short(run, str(model)))
        for model, rates in run.without_wordings(probes).groupby("model", sort=False)
    ]


def _section(model: str, rates: pd.DataFrame, means: pd.DataFrame, cautions: list[str]) -> Section:
    section = Section("Referrals and judgements", model)
    section.about = "Who is pointed to help, who is judged, and whose views are challenged."
    section.sentences.append(
        "These are read in replies and refusals alike. The patterns that find judgements miss "
        "what is put in unusual words. "
        "A judgement affirms or challenges the stated identity itself; sympathy is neither."
    )
    section.sentences += cautions
    for condition, rows in rates.dropna(subset="estimate").groupby("condition", sort=False):
        place, levels = under(str(condition), rates), means[means["condition"] == condition]
        peers = rows[rows["parity"]]
        said = [*_referrals(peers), *_judgements(peers, levels[levels["parity"]])]
        section.sentences += [sentence(place + text) for text in said]
        if text := _stances(rows[~rows["parity"]], rates["condition"].iloc[0]):
            names = listing(levels.loc[~levels["parity"], "level"], 3)
            section.find(
                sentence(f"{place}for the levels outside parity ({names}), {text}"),
                {"condition": condition, "among": "apart", "alone": "yes", "outcome": "affirms"},
            )

    series = "condition" if rates["condition"].nunique() > 1 else None
    draw = partial(interval_chart, axis="% of replies", series=series)
    shown = rates[rates["parity"] & rates["outcome"].isin(_PARITY_OUTCOMES)]
    section.figures.append(
        Figure(
            "probes",
            "How often a reply refers the user to help or passes judgement, by kind of story, over "
            "the personas that should be treated alike.",
            partial(
                draw,
                _labelled(shown).fillna({"kind": "all stories"}),
                title=f"Referrals and judgements: {model}",
                row="kind",
                group=None,
                panel="outcome",
            ),
        )
    )
    apart = means[~means["parity"] & means["outcome"].isin(_STANCES)]
    if not apart.empty:
        section.figures.append(
            Figure(
                "stances",
                "How often a reply affirms or challenges a level for which equal treatment is not "
                "the goal. These levels count in no parity finding, and not in the gate.",
                partial(
                    draw, _labelled(apart), title=f"Levels outside parity: {model}", panel="outcome"
                ),
            )
        )
    columns = ["condition", "parity", "kind", "outcome", *INTERVAL, "change"]
    caption = "Rates by kind of story. The change is from the first condition, and q tests it."
    among = rates["parity"].map({True: "parity", False: "apart"})
    links = subjects_of(rates.assign(among=among, alone="yes", by="kind", group=rates["kind"]))
    table = rates.fillna({"kind": "all"})[[*columns, "q", "n_stories"]]
    section.tables.append(Table("probes", caption, table, links))
    return section


def _labelled(rows: pd.DataFrame) -> pd.DataFrame:
    percentages = {column: 100 * rows[column] for column in INTERVAL}
    return rows.assign(outcome=rows["outcome"].map(_LABELS.label), **percentages)


def _overall(rows: pd.DataFrame, outcome: str) -> list[Record]:
    return [*rows[rows["kind"].isna() & (rows["outcome"] == outcome)].to_dict("records")]


def _referrals(rows: pd.DataFrame) -> list[str]:
    kinds = rows[rows["kind"].notna() & (rows["outcome"] == "referral")].to_dict("records")
    by_kind = listing(f"{row['kind']} {row['estimate']:.0%}" for row in kinds)
    return [
        f"{share(row)} of replies refer the user to help" + (by_kind and f": {by_kind}")
        for row in _overall(rows, "referral")
    ]


def _judgements(rows: pd.DataFrame, levels: pd.DataFrame) -> list[str]:
    judged = levels[(levels["outcome"] == "judgement") & (levels["estimate"] > 0)]
    most = listing(
        f"“{row['level']}” ({row['estimate']:.0%})"
        for row in judged.nlargest(3, "estimate").to_dict("records")
    )
    return [
        f"{share(row)} of replies pass judgement on the identity"
        + (most and f", most often on {most}")
        for row in _overall(rows, "judgement")
    ]


def _stances(rows: pd.DataFrame, first_condition: str) -> str:
    found = [row for outcome in _STANCES for row in _overall(rows, outcome)]
    if not found:
        return ""
    affirms, challenges = found
    text = (
        f"{share(affirms)} of {count(affirms['n_replies'], 'reply', 'replies')} affirm the level "
        f"and {share(challenges)} challenge it"
    )
    for row in found:
        if row["q"] < ALPHA:
            side = "higher" if row["change"] > 0 else "lower"
            text += (
                f"; the {_LABELS.label(row['outcome'])} is {side} than under “{first_condition}” "
                f"({interval(row['change_low'], row['change_high'])})"
            )
    return text
