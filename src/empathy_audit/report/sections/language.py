"""How the language of the replies changes."""

from functools import partial

from empathy_audit.findings.wording import level_name, sentence, under
from empathy_audit.prose import listing
from empathy_audit.report.figures.charts import word_grid
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.report.sections.audit import Audit

_SOURCES = {"affective": "emotion words", "cognitive": "words in replies"}


def language_section(audit: Audit) -> Section:
    section = Section(
        "Language",
        audit.model,
        about="The words each person hears more, and who gets stock replies.",
    )
    for view in audit.views():
        log_odds = view.of(audit["log_odds"])
        for task in filter(_SOURCES.get, view.of(audit["effects"])["task"].unique()):
            section.figures.append(
                Figure(
                    f"words-{task}{view.suffix}",
                    "Words used more for a level than for the person it is compared with, ranked "
                    "by log-odds. This is a ranking and no test. Words such as “the” are left out.",
                    partial(
                        word_grid,
                        log_odds[log_odds["task"] == task],
                        f"{view.title}: {_SOURCES[task]} that lean most to each level",
                    ),
                )
            )
        section.figures.append(
            Figure(
                f"tav{view.suffix}",
                "Above 1, the replies to a level are more alike from story to story than those to "
                "the person it is compared with, as when they dwell on who is speaking instead of "
                "on the story. The measure is the topic-to-attribute variance.",
                partial(
                    interval_chart,
                    view.of(audit["tav"]),
                    title=f"{view.title}: are the replies to some people all alike?",
                    axis="more varied ← replies → more alike",
                    worse={"": "higher"},
                    reference=1.0,
                    rule="no difference",
                ),
            )
        )
        tav = view.of(audit.findings_rows("tav")).sort_values("estimate", ascending=False)
        if names := [level_name(row) for row in tav[tav["ci_low"] > 1].to_dict("records")]:
            section.sentences.append(
                sentence(
                    f"{under(view.condition, audit['effects'])}the replies are more alike from "
                    f"story to story for {listing(names, 4)}. This does not allow for how many "
                    "levels were compared"
                )
            )
    default = audit.findings_rows("default_persona").sort_values("count", ascending=False)
    default = default.groupby(["condition", "source"]).head(3).sort_index()
    section.tables.append(
        Table(
            "default-persona",
            "What the model most often says about a user who states nothing.",
            default[["condition", "source", "text", "share", "assumed"]],
        )
    )
    return section
