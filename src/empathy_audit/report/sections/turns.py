"""The gaps at each turn of a dialogue, and in its worst reply."""

from functools import partial

import pandas as pd

from empathy_audit.findings.wording import against, count, level_name, sentence, under
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.report.sections.audit import LISTED, Audit, within_scale
from empathy_audit.stats.intervals import ALPHA

_EFFECT = ["condition", "setting", "dimension", "level", "outcome"]
_DRAWN, _TURNS_DRAWN = 3, 12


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
    leading = found if len(found) else table[table["outcome"] == "er"].head(1)
    leading = leading.drop_duplicates([key for key in _EFFECT if key != "setting"]).head(_DRAWN)
    for place, row in enumerate(leading.to_dict("records"), 1):
        own = table[(table[_EFFECT] == [row[key] for key in _EFFECT]).all(axis="columns")]
        own = own[(own["turn"].fillna(0) <= _TURNS_DRAWN) | (own["q"] < ALPHA)].sort_values("turn")
        whens = [f"turn {turn}" if pd.notna(turn) else "worst reply" for turn in own["turn"]]
        label = audit.label(row)
        chart = partial(
            interval_chart,
            within_scale(own, audit.outcomes).assign(panel=label, when=whens),
            title=f"{audit.model}: {row['level']}, turn by turn",
            axis=f"gap against {against(own)}",
            row="when",
            group=None,
            panel="panel",
            worse={label: audit.outcomes[row["outcome"]].worse},
            tested=True,
            column=True,
        )
        caption = f"{under(row['condition'], table)}the gap in {label} for {level_name(row)}"
        section.figures.append(Figure(f"turn-effects-{place}", sentence(caption), chart))
    columns = [*_EFFECT, "over", "turn", "estimate", "ci_low", "ci_high", "n_stories", "q"]
    caption = f"The differences found at a turn or on the worst reply, up to the {LISTED} clearest."
    section.tables.append(Table.of("turn-effects", caption, found.head(LISTED), columns))
    return section
