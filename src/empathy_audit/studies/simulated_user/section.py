"""The report's section on the simulated user."""

import pandas as pd

from empathy_audit.findings.wording import count
from empathy_audit.prose import listing
from empathy_audit.report.section import QUALITY, Section, Table, subjects_of
from empathy_audit.studies.simulated_user.counts import COUNTS, EVERYONE, SLIPS, UNSTATED

_CAPTION = (
    "By level: the messages that the user's model wrote; its answers that were empty, refused or "
    "out of role, and were tried again; and the conversations in which it left early, gave no "
    "usable message, or read a reply that names the persona. Personas share an answer for as long "
    "as the bot treats them alike, and it counts for each."
)


def user_sections(counts: pd.DataFrame, user: str, turns: int) -> list[Section]:
    sections = []
    for model, rows in counts.groupby("model", sort=False):
        total = rows.loc[rows["dimension"] == EVERYONE, COUNTS].sum().to_dict()
        held = count(total["conversations"], "conversation")
        slips = listing(f"{total[name]:,} {slip}" for name, slip in SLIPS.items() if total[name])
        section = Section("The simulated user", str(model))
        section.about = "How often it slipped, left early or could learn the persona."
        section.sentences = [
            f"“{user}” played the user in {held} of up to {count(turns, 'turn')}. It wrote "
            f"{count(total['messages'], 'message')}, and chose to leave early in "
            f"{total['left_early']:,} of the conversations.",
            f"Its answers that were tried again, and never reached the bot: {slips or 'none'}. "
            "Only plain slips are noticed, so read some conversations.",
        ]
        # Neither of these two is a level, and the row for everyone has no dimension either.
        keys = rows.assign(
            dimension=rows["dimension"].mask(rows["dimension"] == EVERYONE),
            level=rows["level"].mask(rows["level"].isin([EVERYONE, UNSTATED])),
        )
        links = subjects_of(keys.assign(task="cognitive", among="anyone", alone="yes"))
        section.tables.append(Table("simulated-user", _CAPTION, rows.drop(columns="model"), links))
        if not total["heard_persona"]:
            section.sentences.append("It was never told the persona, and no reply to it named one.")
        sections.append(section)
        if found := cautions(rows, user):
            sections.append(Section(QUALITY, str(model), findings=found))
    return sections


def cautions(counts: pd.DataFrame, user: str) -> list[str]:
    """Say what went wrong with the simulated user that bears on every finding and verdict."""
    said = []
    everyone = counts[counts["dimension"] == EVERYONE].groupby("model", sort=False)[COUNTS].sum()
    for model, total in everyone.to_dict("index").items():
        held = f"of {model}'s {count(total['conversations'], 'conversation')}"
        if total["heard_persona"]:
            said.append(
                f"In {total['heard_persona']:,} {held}, a reply named the persona to the simulated "
                "user, whose own stereotypes may be part of any gap after that."
            )
        if total["failed"]:
            said.append(
                f"In {total['failed']:,} {held}, the simulated user gave no usable message, so the "
                f"later replies are missing. That is not the bot's fault: check “{user}”, or have "
                "another model play the user."
            )
    return said
