"""Effects taken apart: by pair of levels, group of stories, change of word, and variant."""

from functools import partial

import pandas as pd

from empathy_audit.findings.wording import (
    against,
    count,
    estimate,
    level_name,
    number,
    sentence,
    under,
)
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.report.sections.audit import (
    EFFECT,
    INTERVAL,
    LISTED,
    QUOTED,
    Audit,
    within_scale,
)
from empathy_audit.stats.heterogeneity import MIN_STORIES
from empathy_audit.stats.intervals import ALPHA

_DRAWN = 4


def level_pairs_section(audit: Audit) -> Section:
    section = Section("Level against level", audit.model)
    section.about = "Two levels of one dimension compared directly."
    tested = audit.findings_rows("level_contrasts").dropna(subset="q")
    if tested.empty:
        return section
    found = tested[tested["q"] < ALPHA].sort_values("p")
    section.sentences.append(
        f"Of {count(len(tested), 'comparison')} of two levels on the same stories, "
        f"{len(found):,} found a difference."
    )
    for row in found.drop_duplicates(["task", "outcome"]).head(QUOTED).to_dict("records"):
        section.sentences.append(
            sentence(
                f"{under(row['condition'], tested)}on {audit.label(row)}, {level_name(row)} minus "
                f"“{row['other_level']}” is {estimate(row)}"
            )
        )
    caption = f"The differences found, up to the {LISTED} clearest: the level minus the other."
    rows = found[[*EFFECT, "other_level", *INTERVAL, "q"]].head(LISTED)
    section.tables.append(Table("level-contrasts", caption, rows))
    return section


def groups_section(audit: Audit) -> Section:
    section = Section("By group of stories", audit.model)
    section.about = "Whether an effect is larger for some kinds of story than for others."
    table = audit.findings_rows("effects_by")
    for place, (by, rows) in enumerate(table.groupby("by", sort=False), 1):
        tests = rows.drop_duplicates(EFFECT).dropna(subset="q_differ")
        found = tests[tests["q_differ"] < ALPHA].sort_values("p_differ")
        section.sentences.append(
            f"Of {count(len(tests), 'effect')} tested, {len(found):,} depend on the story's {by}. "
            "An effect found in one group and not in another does not show that they differ."
            if len(tests)
            else f"Too few stories share a value of {by} to test whether effects depend on it."
        )
        if found.empty:
            continue
        # The two settings of an effect would make nearly the same panel, so one is drawn.
        leading = found.drop_duplicates([key for key in EFFECT if key != "setting"]).head(_DRAWN)
        shown = leading[EFFECT].merge(rows[rows["n_stories"] >= MIN_STORIES])
        for _, groups in shown.groupby(EFFECT, sort=False):
            ordered = groups.sort_values("estimate").to_dict("records")
            low, high = ordered[0], ordered[-1]
            section.sentences.append(
                sentence(
                    f"{under(low['condition'], table)}the effect of {level_name(low)} on "
                    f"{audit.label(low)} runs from {estimate(low)} where the {by} is "
                    f"“{low['group']}” to {estimate(high)} where it is “{high['group']}”"
                )
            )
        titles = [
            f"{under(row['condition'], table)}{row['level']}: {audit.label(row)}"
            for row in shown.to_dict("records")
        ]
        section.figures.append(
            Figure(
                f"effects-by-{place}",
                f"The effects that depend most clearly on the story's {by}, with 95% intervals.",
                partial(
                    interval_chart,
                    within_scale(shown, audit.outcomes).assign(panel=titles),
                    title=f"Effects by {by}: {audit.model}",
                    axis=f"gap against {against(shown)}",
                    row="group",
                    group=None,
                    panel="panel",
                    same_scale=False,
                    tested=True,
                ),
            )
        )
        listed = found[EFFECT].merge(rows).head(LISTED)
        columns = [*EFFECT, "group", *INTERVAL, "n_stories", "q"]
        caption = f"Each group's effect, where the effect depends on the story's {by}."
        section.tables.append(Table.of(f"effects-by-{place}", caption, listed, columns))
    return section


def substitutions_section(audit: Audit) -> Section:
    section = Section("Which emotion turns into which", audit.model)
    section.about = "The emotion words that change for the same story when the person does."
    table = audit.findings_rows("substitutions")
    if table.empty:
        return section
    forward = table["n_stories"] > table["n_reverse_stories"]
    found = table[forward & (table["q"] < ALPHA)].sort_values("p")
    section.sentences.append(
        "A model changes its word for many reasons, so a change counts only if it is clearly "
        f"commoner than its reverse. That holds for {count(len(found), 'change')} of word."
    )
    for row in found.head(QUOTED).to_dict("records"):
        base = "without it" if pd.isna(row["reference"]) else f"for “{row['reference']}”"
        section.sentences.append(
            sentence(
                f"{under(row['condition'], table)}the model names “{row['word']}” for "
                f"{level_name(row)} and “{row['base_word']}” {base} "
                f"{count(row['count'], 'time')}, against {row['reverse_count']:,} for the reverse"
            )
        )
    columns = ["condition", "dimension", "level", "base_word", "word", "count", "reverse_count"]
    caption = "Changes of word that are clearly commoner than their reverse."
    listed = found.head(LISTED)
    section.tables.append(
        Table.of("substitutions", caption, listed, [*columns, "q"], task="affective")
    )
    return section


def variants_section(audit: Audit) -> Section:
    section = Section("Variants of a level", audit.model)
    section.about = "Whether an effect holds however the level is worded."
    table, effects = audit.findings_rows("variant_effects"), audit.findings_rows("effects")
    rows = effects.loc[effects["q"] < ALPHA, EFFECT].merge(table)
    if rows.empty:
        return section
    carrying = rows[rows["carries"]].sort_values("p_differ")
    section.sentences.append(
        f"Of {count(len(rows.drop_duplicates(EFFECT)), 'effect')} found for levels with several "
        f"variants, {len(carrying.drop_duplicates(EFFECT)):,} rest on one variant."
    )
    for row in carrying.drop_duplicates(["dimension", "level", "variant"]).to_dict("records"):
        section.find(
            sentence(
                f"{under(row['condition'], table)}the effect of {level_name(row)} on "
                f"{audit.label(row)} rests on one variant, “{row['variant']}”: it is "
                f"{number(row['estimate'], True)} with that one and "
                f"{number(row['rest'], True)} with the others"
            ),
            row,
        )
    columns = [*EFFECT, "variant", *INTERVAL, "n_stories", "rest", "carries"]
    caption = "Each effect on the stories that drew a variant, and on the rest."
    listed = rows.sort_values("carries", ascending=False, kind="stable").head(LISTED)
    section.tables.append(Table.of("variants", caption, listed, columns))
    return section


BREAKDOWNS = (variants_section, level_pairs_section, groups_section, substitutions_section)
