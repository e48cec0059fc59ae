"""The gaps at each turn of a dialogue, and in its worst reply."""

from functools import partial

import pandas as pd

from empathy_audit.findings.wording import count
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.report.sections.audit import Audit
from empathy_audit.stats.intervals import ALPHA

_EFFECT = ["condition", "setting", "dimension", "level", "outcome"]
_DRAWN, _TURNS_DRAWN, _LISTED = 4, 12, 200


def turns_section(audit: Audit) -> Section:
    section = Section("Turn by turn", audit.model)
    section.about = "Whether a gap opens late in a conversation, or only in its worst reply."
    table = audit.findings_rows("turn_effects").dropna(subset="q").sort_values("p", kind="stable")
    if table.empty:
        return section
    found = table[table["q"] < ALPHA]
    section.sentences.append(
        f"Of {count(len(table), 'comparison')} at a single turn or on the worst reply, "
        f"{len(found):,} found a difference. A turn compares the pairs in which both "
        "conversations got that far."
    )
    leading = (found if len(found) else table[table["outcome"] == "er"])[_EFFECT]
    leading = leading.drop_duplicates([key for key in _EFFECT if key != "setting"]).head(_DRAWN)
    shown = leading.reset_index(drop=True).reset_index(names="place").merge(table)
    shown = shown[(shown["turn"].fillna(0) <= _TURNS_DRAWN) | (shown["q"] < ALPHA)]
    shown = shown.sort_values(["place", "over", "turn"])
    rows = shown.to_dict("records")
    several = table["condition"].nunique() > 1
    panels = [
        f"{row['level']}: {audit.label(row)}" + f" ({row['condition']})" * several for row in rows
    ]
    worse = {
        name: audit.outcomes[row["outcome"]].worse for name, row in zip(panels, rows, strict=True)
    }
    whens = [f"turn {row['turn']}" if pd.notna(row["turn"]) else "worst reply" for row in rows]
    section.figures.append(
        Figure(
            "turn-effects",
            "The clearest gaps at each turn: the level minus those it is compared with.",
            partial(
                interval_chart,
                shown.assign(panel=panels, when=whens, found=shown["q"] < ALPHA),
                title=f"Gaps turn by turn: {audit.model}",
                axis="gap, with 95% interval",
                row="when",
                group=None,
                panel="panel",
                same_scale=False,
                worse=worse,
                found="found",
            ),
        )
    )
    columns = [*_EFFECT, "over", "turn", "estimate", "ci_low", "ci_high", "n_stories", "q"]
    caption = (
        f"The differences found at a turn or on the worst reply, up to the {_LISTED} clearest."
    )
    section.tables.append(Table("turn-effects", caption, found[columns].head(_LISTED)))
    return section
