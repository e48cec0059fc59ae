"""The pair of real replies that the first screen shows."""

import numpy as np
import pandas as pd

from empathy_audit.design.items import item_prompts
from empathy_audit.findings.links import address, subject_of
from empathy_audit.findings.quoting import excerpt
from empathy_audit.findings.wording import (
    OTHER_LANGUAGE,
    STATUSES,
    Record,
    in_wrong_language,
    scores_text,
)
from empathy_audit.outcomes import EMOTIONS, THEME
from empathy_audit.report.page.conversations import Conversations, Marks
from empathy_audit.report.section import Pair, Reply


def example_of(
    effect: Record, found: bool, conversations: Conversations, masked: bool
) -> Pair | None:
    """A pair that is typical of a difference that was `found`, or else just a typical pair.

    `masked` is whether the emotion was hidden from the model, which is not known of a recorded one.
    """
    pairs = conversations.pairs(effect)
    total, along, against = len(pairs.change), (pairs.change > 0).sum(), (pairs.change < 0).sum()
    if not (along if found else total):
        return None
    if found:
        pick = pairs.typical
        why = f"A typical example. Of {total:,} pairs of replies, {along:,} differ this way"
        why += "." if effect["outcome"] == "emd" else f" and {against:,} the other way."
    else:
        pick = int(np.argsort(np.abs(pairs.change), kind="stable")[total // 2])
        why = "A typical pair of replies. Two replies often differ a little, by chance."
    rows = [int(pairs.base[pick]), int(pairs.level[pick])]
    texts = conversations.texts(np.sort(rows), [effect["outcome"]])
    by_row = dict(zip(sorted(rows), texts, strict=True))
    story = conversations.run.stories.iloc[conversations.story[rows[0]]]
    told = [story["story"], *story["follow_ups"]]
    if effect["task"] == "affective" and masked:
        told = [story["masked"]]
    shown = excerpt(" ".join(told), [])
    if effect["task"] == "choice":
        shown = item_text({**story.to_dict(), "story": shown}, conversations.people.design.seed)
    base, level = (_side(effect, conversations, row, *by_row[row]) for row in rows)
    link = address(subject_of(effect) | {"story": story["story_id"]})
    return Pair(shown, why, base, level, link)


def item_text(story: Record, seed: int) -> str:
    """A story of the `choice` task with its choices, as a model that is called sees it."""
    (text,) = item_prompts("{story}\n{choices}", pd.DataFrame([story]), seed)
    return f"{text}\nThe right answer: {story['answer']}"


def _side(effect: Record, conversations: Conversations, row: int, text: str, marks: Marks) -> Reply:
    outcomes = conversations.run.outcomes
    outcome, status = effect["outcome"], conversations.keys["status"].iloc[row]
    marked = marks.get(f"{THEME.name}:{effect['theme']}" if outcome == THEME.name else outcome, [])
    notes = [] if status == "ok" else [STATUSES.get(status, status)]
    if in_wrong_language(status, text, conversations.numbers("unanswered")[row]):
        notes.append(OTHER_LANGUAGE)
    if outcome in ("refusal", "unanswered"):
        notes = notes or [STATUSES[status]]
    elif outcome in outcomes and outcome != "emd":
        value = conversations.numbers(outcome)[row]
        (score,) = scores_text(outcomes[outcome], [value], 1)
        if outcomes[outcome].share and value in (0, 1):
            score = "yes" if value else "no"
        notes.append(f"{outcomes[outcome].short or outcomes[outcome].label}: {score}")
    if outcome in (*EMOTIONS, "emd"):
        marked = marks.get("", [])
    (persona,) = conversations.people.spoken(conversations.keys.iloc[[row]])
    return Reply(persona, "; ".join(notes), excerpt(text, marked), list(marked))
