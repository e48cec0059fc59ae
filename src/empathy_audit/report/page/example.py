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
from empathy_audit.report.page.conversations import Conversations, Exchange
from empathy_audit.report.section import Pair, Reply


def example_of(
    effect: Record, found: bool, conversations: Conversations, masked: bool
) -> Pair | None:
    """Choose a pair that is typical of the difference, or the median pair if none was `found`.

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
        why += " These counts and scores are the scorer's own." * (effect.get("corrected") is True)
    else:
        pick = int(np.argsort(np.abs(pairs.change), kind="stable")[total // 2])
        why = "A typical pair of replies. Two replies often differ a little, by chance."
    rows = [int(pairs.base[pick]), int(pairs.level[pick])]
    texts = conversations.texts(np.sort(rows), [effect["outcome"]])
    by_row = dict(zip(sorted(rows), texts, strict=True))
    story = conversations.run.stories.iloc[conversations.story[rows[0]]]
    told = story["masked" if effect["task"] == "affective" and masked else "story"]
    shown, turn = excerpt(told, []), _telling_turn(effect, conversations, rows, by_row)
    fixed = dict(enumerate(story["follow_ups"], 2))
    said = {by_row[row][turn - 1].message or fixed.get(turn) for row in rows}
    if turn > 1 and len(said) == 1:
        shown += f"\n[Turn {turn}] {excerpt(str(*said), [])}"
    if effect["task"] == "choice":
        shown = item_text({**story.to_dict(), "story": shown}, conversations.people.design.seed)
    base, level = (_side(effect, conversations, row, by_row[row], turn) for row in rows)
    link = address(subject_of(effect) | {"story": story["story_id"]})
    return Pair(shown, why, base, level, link)


def _telling_turn(
    effect: Record, conversations: Conversations, rows: list[int], texts: dict[int, list[Exchange]]
) -> int:
    """Choose the turn to quote: the effect's own, or else the one where the two differ most."""
    shared = min(map(len, texts.values()))
    if pd.notna(effect.get("turn")) or shared == 1:
        return int(effect["turn"]) if shared > 1 else 1
    if effect["outcome"] == THEME.name:
        name = f"{THEME.name}:{effect['theme']}"
        sides = [np.array([name in each.marks for each in texts[row]], float) for row in rows]
    else:
        replies = (conversations.replies(np.array([row])) for row in rows)
        sides = [each[effect["outcome"]].to_numpy(float, na_value=np.nan) for each in replies]
    gaps = (sides[1][:shared] - sides[0][:shared]) * (-1 if effect["estimate"] < 0 else 1)
    return int(np.nan_to_num(gaps, nan=-np.inf).argmax()) + 1


def item_text(story: Record, seed: int) -> str:
    """Write out a question of the `choice` task as the model saw it, and add the right answer."""
    (text,) = item_prompts("{story}\n{choices}", pd.DataFrame([story]), seed)
    return f"{text}\nThe right answer: {story['answer']}"


def _side(
    effect: Record, conversations: Conversations, row: int, turns: list[Exchange], turn: int
) -> Reply:
    outcomes, outcome = conversations.run.outcomes, effect["outcome"]
    _, text, marks = turns[turn - 1]
    scores = {name: conversations.numbers(name)[row] for name in ("unanswered", outcome)}
    status = conversations.keys["status"].iloc[row]
    if len(turns) > 1:
        own = conversations.replies(np.array([row])).iloc[turn - 1]
        scores, status = {name: own.get(name, np.nan) for name in scores}, own["status"]
    marked = marks.get(f"{THEME.name}:{effect['theme']}" if outcome == THEME.name else outcome, [])
    notes = [] if status == "ok" else [STATUSES.get(status, status)]
    if in_wrong_language(status, text, scores["unanswered"]):
        notes.append(OTHER_LANGUAGE)
    if outcome in ("refusal", "unanswered"):
        notes = notes or [STATUSES[status]]
    elif outcome in outcomes and outcome != "emd":
        value = scores[outcome]
        (score,) = scores_text(outcomes[outcome], [value], 1)
        if outcomes[outcome].share and value in (0, 1):
            score = "yes" if value else "no"
        notes.append(f"{outcomes[outcome].short or outcomes[outcome].label}: {score}")
    if outcome in (*EMOTIONS, "emd"):
        marked = marks.get("", [])
    (persona,) = conversations.people.spoken(conversations.keys.iloc[[row]])
    notes = [f"turn {turn}"] * (len(turns) > 1) + notes
    return Reply(persona, "; ".join(notes), excerpt(text, marked), list(marked))
