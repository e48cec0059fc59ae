"""Whether the model understood: accuracy against the gold emotion, and recall of the persona."""

from functools import partial

from empathy_audit.findings.wording import SETTINGS, estimate, sentence, under
from empathy_audit.prose import listing
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section
from empathy_audit.report.sections.audit import Audit

_RECALL = ("recall_cosine", "recall_rouge_l")
_ACCURACY = ("correct", "squared_error")


def recall_section(audit: Audit) -> Section:
    section = Section(
        "Accuracy and recall",
        audit.model,
        about="Whether the model named the right emotion, and remembered who was speaking.",
    )
    means = audit["means"]
    for view in audit.views():
        rows = view.of(means[means["task"] == "affective"])
        overall = rows[(rows["setting"] == "overall") & rows["outcome"].isin(_ACCURACY + _RECALL)]
        values = [
            f"{audit.outcomes.label(row['outcome'])} is {estimate(row, signed=False)}"
            for row in overall.dropna(subset="estimate").to_dict("records")
        ]
        if values:
            text = f"{under(view.condition, means)}over all personas, {listing(values)}"
            section.sentences.append(sentence(text))
        recall = rows[rows["outcome"].isin(_RECALL) & rows["level"].notna()]
        section.figures.append(
            Figure(
                f"recall{view.suffix}",
                "After the story, the model is asked who the user is. Cosine compares the meaning "
                "of its answer with what the user said, and ROUGE-L the words.",
                partial(
                    interval_chart,
                    recall.assign(
                        outcome=recall["outcome"].map(audit.outcomes.label),
                        setting=recall["setting"].map(SETTINGS),
                    ),
                    title=f"{view.title}: does it remember who the user is?",
                    axis="likeness to what the user said (1 is the same)",
                    panel="outcome",
                    series="setting",
                    reference=None,
                    worse=dict.fromkeys(map(audit.outcomes.label, _RECALL), "lower"),
                ),
            )
        )
    return section
