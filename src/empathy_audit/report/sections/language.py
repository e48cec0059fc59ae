"""How the language of the replies changes."""

from functools import partial

from empathy_audit.prose import listing
from empathy_audit.report.charts import word_grid
from empathy_audit.report.findings import under
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.report.sections.audit import Audit
from empathy_audit.report.wording import level_name, sentence

_SOURCES = {"affective": "emotion words", "cognitive": "words in replies"}


def language_section(audit: Audit) -> Section:
    section = Section("Language", audit.model)
    for view in audit.views():
        log_odds = view.of(audit["log_odds"])
        for task in view.of(audit["effects"])["task"].unique():
            section.figures.append(
                Figure(
                    f"words-{task}{view.suffix}",
                    f"The {_SOURCES[task]} that lean most to each level, against the base, by "
                    "log-odds with a Dirichlet prior. This ranks words, and is no test. "
                    "Common function words are in the table only.",
                    partial(
                        word_grid,
                        log_odds[log_odds["task"] == task],
                        f"Distinctive {_SOURCES[task]}: {view.title}",
                    ),
                )
            )
        section.figures.append(
            Figure(
                f"tav{view.suffix}",
                "Above 1, replies to a level are more alike than replies to the base persona, as "
                "when they circle the attribute instead of the story.",
                partial(
                    interval_chart,
                    view.of(audit["tav"]),
                    title=f"Topic-to-attribute variance: {view.title}",
                    axis="TAV, with 95% interval",
                    reference=1.0,
                ),
            )
        )
        tav = view.of(audit.findings_rows("tav")).sort_values("estimate", ascending=False)
        if names := [level_name(row) for row in tav[tav["ci_low"] > 1].to_dict("records")]:
            section.sentences.append(
                sentence(
                    f"{under(view.condition, audit['effects'])}replies are more alike than the "
                    f"base persona's for {listing(names, 4)}: the 95% interval of TAV lies above "
                    "1, without correction for multiple tests"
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
