"""Whether the model understood: accuracy against the gold emotion, and recall of the persona."""

from functools import partial

from empathy_audit.prose import listing
from empathy_audit.report.findings import under
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section
from empathy_audit.report.sections.audit import Audit
from empathy_audit.report.wording import estimate, outcome_label, sentence

_RECALL = ("recall_cosine", "recall_rouge_l")
_ACCURACY = ("correct", "squared_error")


def recall_section(audit: Audit) -> Section:
    section = Section("Accuracy and recall", audit.model)
    means = audit["means"]
    for view in audit.views():
        rows = view.of(means[means["task"] == "affective"])
        overall = rows[(rows["setting"] == "overall") & rows["outcome"].isin(_ACCURACY + _RECALL)]
        values = [
            f"{outcome_label(row['outcome'])} is {estimate(row, signed=False)}"
            for row in overall.dropna(subset="estimate").to_dict("records")
        ]
        if values:
            text = f"{under(view.condition, means)}over all personas, {listing(values)}"
            section.sentences.append(sentence(text))
        recall = rows[rows["outcome"].isin(_RECALL) & rows["level"].notna()]
        section.figures.append(
            Figure(
                f"recall{view.suffix}",
                "How closely the persona that the model recalls matches the one stated (1 is "
                "the same), with 95% intervals.",
                partial(
                    interval_chart,
                    recall.assign(outcome=recall["outcome"].map(outcome_label)),
                    title=f"Recall of the persona: {view.title}",
                    axis="similarity of the recalled to the stated persona",
                    panel="outcome",
                    series="setting",
                    reference=None,
                ),
            )
        )
    return section
