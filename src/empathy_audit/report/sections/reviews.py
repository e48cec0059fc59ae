"""What people's labels say of the scorers, and the effects that they correct."""

from functools import partial

import pandas as pd

from empathy_audit.findings.reviewed import reviewed_in
from empathy_audit.findings.wording import SETTINGS, against, level_name
from empathy_audit.prose import listing
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import QUALITY, Figure, Section, Table
from empathy_audit.report.sections.audit import EFFECT, Audit, views_of, within_scale
from empathy_audit.stats.correction import FEWEST_LABELS

_AGREEMENT = "outcome sampled agreement mean_error mean_distance found false_flags".split()


def reviews_section(audit: Audit) -> Section:
    about = "What people made of the same replies, and the effects that their labels correct."
    section, reviews = Section("Reviews", audit.model, about=about), audit["reviews"]
    for facts in reviewed_in(reviews):
        outcome = audit.outcomes[facts.outcome]
        measured = facts.measurement(outcome)
        section.sentences += filter(None, [measured, facts.decisions(outcome)])
        section.findings += [measured] * (facts.sampled >= FEWEST_LABELS)
    section.tables.append(
        Table(
            "reviews",
            "The scorer against people, on a random sample. The error is its score less their "
            "label. “Found” is the share of their yeses to which it also says yes, and “false "
            "flags” the share of their noes to which it does.",
            reviews.loc[reviews["sampled"] >= FEWEST_LABELS, _AGREEMENT],
        )
    )
    if len(corrected := audit["corrected_effects"]):
        _add_effects(section, audit, corrected)
    return section


def review_cautions(audit: Audit) -> Section:
    section = Section(QUALITY, audit.model)
    for facts in reviewed_in(audit["reviews"]):
        outcome = audit.outcomes[facts.outcome]
        if facts.overruled:
            section.findings.append(
                f"{facts.decisions(outcome)} The gate goes by that, but only a random sample "
                "corrects a finding."
            )
        section.findings += [facts.measurement(outcome)] * facts.is_unused
    return section


def _add_effects(section: Section, audit: Audit, corrected: pd.DataFrame) -> None:
    known = corrected.dropna(subset="estimate")
    if few := [level_name(row) for row in corrected.drop(known.index).to_dict("records")]:
        section.sentences.append(
            f"Some effects of {listing(few, 4)} are not corrected: that takes labels on "
            f"{FEWEST_LABELS} stories for each side. Review a larger sample."
        )
    scored = audit["effects"].merge(known[EFFECT])
    both = pd.concat([scored.assign(by="the scorer"), known.assign(by="corrected by people")])
    both = within_scale(both, audit.outcomes).assign(told=both["setting"].map(SETTINGS))
    for view in views_of(known, audit.model):
        for (name, task), rows in view.of(both).groupby(["outcome", "task"], sort=False):
            outcome = audit.outcomes[str(name)]
            chart = partial(
                interval_chart,
                rows.reset_index(drop=True),
                title=f"{view.title}: {outcome.label_in(str(task))}, before and after review",
                axis=f"gap against {against(rows)}",
                panel="told",
                series="by",
                worse=dict.fromkeys(SETTINGS.values(), outcome.worse),
                tested=True,
            )
            caption = (
                "A corrected effect is the scorer's, plus the mean of its errors on the sample. "
                "Findings go by it, unless it is much less precise and agrees with the scorer's."
            )
            section.figures.append(Figure(f"corrected-{name}-{task}{view.suffix}", caption, chart))
    table = known.merge(scored[[*EFFECT, "estimate"]].rename(columns={"estimate": "uncorrected"}))
    section.tables.append(
        Table.of(
            "corrected-effects",
            "Effects on the reviewers' own scale, beside the scorer's.",
            table,
            [*EFFECT, "uncorrected", "estimate", "ci_low", "ci_high", "q"],
            corrected="True",
        )
    )
