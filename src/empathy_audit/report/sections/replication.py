"""In how many models and conditions each effect holds."""

import pandas as pd

from empathy_audit.findings.wording import count, level_name, sentence
from empathy_audit.report.section import Section, Table
from empathy_audit.report.sections.audit import LISTED, QUOTED
from empathy_audit.run.run import Run


def replication_sections(run: Run, replication: pd.DataFrame) -> list[Section]:
    rows = replication[replication["parity"] & (replication["n_tested"] > 1)]
    if rows.empty:
        return []
    rows = rows.assign(agreeing=rows[["n_higher", "n_lower"]].max(axis=1))
    found = rows[rows["agreeing"] > 0].sort_values("agreeing", ascending=False, kind="stable")
    everywhere = found["agreeing"] == found["n_tested"]
    opposed = (found["n_higher"] > 0) & (found["n_lower"] > 0)
    section = Section("Across models and conditions")
    section.about = "How often each effect was found again."
    section.sentences.append(
        "A run is one model under one condition. Of "
        f"{count(len(rows), 'effect')} tested in several runs, {len(found):,} were found in at "
        f"least one, {everywhere.sum():,} in every one, and {opposed.sum():,} in both directions. "
        "The runs share their stories, so they are not independent samples."
    )
    leading = found.drop_duplicates(["task", "outcome", "dimension", "level"]).head(QUOTED)
    for row in leading.to_dict("records"):
        section.sentences.append(
            sentence(
                f"with {level_name(row)}, {run.outcomes.label(row['outcome'], row['task'])} is "
                f"higher in {row['n_higher']:,} and lower in {row['n_lower']:,} of "
                f"{count(row['n_tested'], 'run')}"
            )
        )
    names = {"n_tested": "runs", "n_higher": "higher_in", "n_lower": "lower_in"}
    columns = ["task", "setting", "outcome", "dimension", "level", *names, "low", "high"]
    caption = "The effects found in any run, with their lowest and highest estimate."
    listed = found[columns].rename(columns=names).head(LISTED)
    # A row sums up several models or conditions, so it has no one set of replies to link to.
    section.tables.append(Table("replication", caption, listed, subjects=[]))
    return [section]
