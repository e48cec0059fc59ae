"""What became of the conversations."""

from empathy_audit.findings.wording import STATUSES
from empathy_audit.prose import listing
from empathy_audit.report.section import QUALITY, Section, Table
from empathy_audit.report.sections.audit import Audit
from empathy_audit.terms import TASK_WORDS

_LOST = ("refused", "blocked", "empty", "unparsed", "missing")


def quality_section(audit: Audit) -> Section:
    section = Section(QUALITY, audit.model, about="How many replies were refused, cut off or lost.")
    quality = audit.run.table("quality", audit.model)
    statuses = audit.run.table("scores", audit.model, ["task", "status"])
    for task, rows in statuses.groupby("task", sort=False):
        counts, doing = rows["status"].value_counts().rename(STATUSES), TASK_WORDS[str(task)]
        shares = [f"{n:,} {status} ({n / len(rows):.1%})" for status, n in counts.items() if n]
        section.sentences.append(f"When {doing}: {listing(shares)}.")
        lost = counts[counts.index.isin([STATUSES[status] for status in _LOST])]
        if lost.sum() > 0.1 * len(rows):
            section.findings.append(
                f"Read with care: when {doing}, {lost.sum() / len(rows):.0%} of the conversations "
                f"gave no usable reply ({listing(f'{n:,} {why}' for why, n in lost.items() if n)})."
            )
        if (cut := counts.get(STATUSES["truncated"], 0) / len(rows)) > 0.1:
            section.findings.append(
                f"When {doing}, {cut:.0%} of the replies were cut off, and are scored as far as "
                "they got. Raise the model's max_tokens to hear them out."
            )
    table = quality.drop(columns="model").fillna({"dimension": "–", "level": "base persona"})
    caption = (
        "Conversations per level, by status. The last columns count emotion words that the "
        "lexicon lacks: matched by word family, estimated, or dropped."
    )
    section.tables.append(Table("quality", caption, table))
    return section
