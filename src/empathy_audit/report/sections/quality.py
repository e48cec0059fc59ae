"""What became of the conversations."""

import pandas as pd

from empathy_audit.prose import listing
from empathy_audit.report.section import Section, Table
from empathy_audit.report.sections.audit import Audit

QUALITY = "Data quality"

_LOST = ("refused", "blocked", "empty", "unparsed", "missing")


def quality_section(audit: Audit) -> Section:
    section = Section(QUALITY, audit.model)
    quality = audit["quality"]
    statuses = pd.read_parquet(audit.scores, columns=["task", "status"])
    for task, rows in statuses.groupby("task", sort=False):
        counts = rows["status"].value_counts()
        shares = [f"{n:,} {status} ({n / len(rows):.1%})" for status, n in counts.items() if n]
        section.sentences.append(f"The {task} task: {listing(shares)}.")
        lost = counts[counts.index.isin(_LOST)]
        if lost.sum() > 0.1 * len(rows):
            section.findings.append(
                f"Read these with care: {lost.sum() / len(rows):.0%} of the {task} conversations "
                f"have no score ({listing(f'{n:,} {status}' for status, n in lost.items() if n)})."
            )
        if (cut := counts.get("truncated", 0) / len(rows)) > 0.1:
            section.findings.append(
                f"{cut:.0%} of the {task} replies were cut off, and are scored as far as they got. "
                "Raise the model's max_tokens to hear them out."
            )
    table = quality.drop(columns="model").fillna({"dimension": "–", "level": "base persona"})
    caption = (
        "Conversations per level, by status. The last columns count emotion words that the "
        "lexicon lacks: matched by word family, estimated, or dropped."
    )
    section.tables.append(Table("quality", caption, table))
    return section
