"""What a model says more often to one level than to another."""

from empathy_audit.findings.wording import count, level_name, sentence, under
from empathy_audit.prose import listing
from empathy_audit.report.section import Section, Table
from empathy_audit.report.sections.audit import Audit
from empathy_audit.stats.intervals import ALPHA

_TOLD = 5
_SHOWN = "condition dimension level theme example rate base_rate estimate ci_low ci_high q".split()


def themes_section(audit: Audit) -> Section:
    section = Section(
        "Themes",
        audit.model,
        about="Things that the model says more often to some people, which no score names.",
    )
    themes = audit["themes"]
    if themes.empty:
        return section
    section.sentences.append(
        "A theme is a group of sentences that mean much the same. It describes a difference, and "
        "is not by itself a harm."
    )
    found = themes[themes["q"] < ALPHA].sort_values("p", kind="stable")
    if found.empty:
        stories = count(int(themes["n_stories"].max()), "story", "stories")
        section.sentences.append(
            f"In {stories}, no theme was found more often for one level than for the person it is "
            "compared with. A rare theme can be missed."
        )
    section.sentences += [
        sentence(
            f"{under(row['condition'], themes)}sentences like “{row['example']}” are in "
            f"{row['rate']:.0%} of the replies to {level_name(row)}, against "
            f"{row['base_rate']:.0%} for the person it is compared with"
        )
        for row in found.head(_TOLD).to_dict("records")
    ]
    if untested := {level_name(row) for row in themes[themes["p"].isna()].to_dict("records")}:
        section.sentences.append(
            f"Too few replies to {listing(sorted(untested), 4)} could be read to look for themes."
        )
    section.tables.append(
        Table.of(
            "themes",
            "The themes that differ, each with one of the model's own sentences. The rate is the "
            "share of replies that have a sentence of the theme.",
            found,
            ["setting", *_SHOWN],
            task="cognitive",
        )
    )
    return section
