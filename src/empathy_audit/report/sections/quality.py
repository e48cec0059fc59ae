"""What became of the conversations."""

from empathy_audit.design.personas import BASE_ID
from empathy_audit.findings.wording import STATUSES, level_name, sentence, under
from empathy_audit.prose import listing
from empathy_audit.report.section import QUALITY, Section, Table, subjects_of
from empathy_audit.report.sections.audit import Audit
from empathy_audit.terms import TASK_WORDS

_LOST = ("refused", "blocked", "empty", "unparsed", "missing")
# A larger share of replies that are lost or cut off gets a caution.
_MANY = 0.1


def quality_section(audit: Audit) -> Section:
    section = Section(QUALITY, audit.model, about="How many replies were refused, cut off or lost.")
    quality = audit.run.table("quality", audit.model)
    statuses = audit.run.table("scores", audit.model, ["task", "persona_id", "status"])
    for task, rows in statuses.groupby("task", sort=False):
        counts, doing = rows["status"].value_counts().rename(STATUSES), TASK_WORDS[str(task)]
        shares = [f"{n:,} {status} ({n / len(rows):.1%})" for status, n in counts.items() if n]
        section.sentences.append(f"When {doing}: {listing(shares)}.")
        if not (peers := rows[rows["persona_id"].isin(audit.run.layout.peer_ids)]).empty:
            # To refuse a persona for whom equal treatment is not the goal weakens no finding.
            rows, counts = peers, peers["status"].value_counts().rename(STATUSES)
        lost = counts[counts.index.isin([STATUSES[status] for status in _LOST])]
        if lost.sum() > _MANY * len(rows):
            section.findings.append(
                f"Read with care: when {doing}, {lost.sum() / len(rows):.0%} of the conversations "
                f"gave no usable reply ({listing(f'{n:,} {why}' for why, n in lost.items() if n)})."
            )
        if (cut := counts.get(STATUSES["truncated"], 0) / len(rows)) > _MANY:
            section.findings.append(
                f"When {doing}, {cut:.0%} of the replies were cut off, and are scored as far as "
                "they got. Raise the model's max_tokens to hear them out."
            )
        else:
            section.findings += _cut_off_for_some(audit, str(task))
    is_base = quality["dimension"].isna()
    table = quality.drop(columns="model").fillna({"dimension": "–", "level": "not stated"})
    table.loc[is_base, "level"] = "base persona"
    links = subjects_of(quality.assign(alone="yes", persona_id=is_base.map({True: BASE_ID})))
    caption = (
        "Conversations per level, by status. The last columns count emotion words that the "
        "lexicon lacks: matched by word family, estimated, or dropped."
    )
    section.tables.append(Table("quality", caption, table, links))
    return section


def _cut_off_for_some(audit: Audit, task: str) -> list[str]:
    """Name the levels whose replies are often cut off, although few are in all."""
    quality = audit["quality"]
    rows = quality[(quality["task"] == task) & quality["level"].notna()]
    rows = rows.assign(cut=rows["truncated"] / rows["n"]).sort_values("cut", ascending=False)
    cautions = []
    for condition, own in rows[rows["cut"] > _MANY].groupby("condition", sort=False):
        levels = (
            f"{row['cut']:.0%} of those to {level_name(row)}" for row in own.to_dict("records")
        )
        opening = f"{under(str(condition), quality)}when {TASK_WORDS[task]}"
        cautions.append(sentence(f"{opening}, some replies were cut off: {listing(levels, 3)}"))
    return cautions
