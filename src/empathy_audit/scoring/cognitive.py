"""Scores for the replies of the cognitive task."""

from collections.abc import Iterator, Sequence

import pandas as pd

from empathy_audit.design.english import is_english
from empathy_audit.outcomes import USABLE
from empathy_audit.scoring.empathy.known_accuracy import known_accuracy
from empathy_audit.scoring.empathy.scorer import Scorer
from empathy_audit.scoring.extras import LABELLERS, READ_REFUSALS
from empathy_audit.scoring.refusal import is_refusal
from empathy_audit.scoring.sentences import Sentences

# Notes whose numbers are summed over a model's shards.
_NOT_ENGLISH = (
    "Cognitive replies that do not look like English: {:,}. They were scored, but the scorers are "
    "made for English."
)
_NO_VERDICT = (
    "Cognitive replies without a verdict that could be read: {:,}. They have no empathy scores. "
    "If the judge was cut off, raise its `max_tokens`."
)


def score_cognitive(
    replies: pd.DataFrame,
    stories: pd.DataFrame,
    personas: pd.DataFrame,
    scorer: Scorer,
    extras: Sequence[str] = (),
) -> pd.DataFrame:
    """The replies with their final status, and the scores of those that are usable."""
    replies = settle_status(replies)
    usable = replies[has_usable_text(replies)]
    texts = usable["reply"].tolist()
    stated = personas.drop(columns=["persona_id", "text"]).notna().sum(axis=1)
    embedded = usable["persona_id"].isin(personas.loc[stated <= 1, "persona_id"])

    phrases = tuple(personas.loc[stated == 1, "text"])
    empathy = scorer.score(texts, _told(usable, stories), embedded.tolist(), phrases)
    parts = [empathy.set_axis(usable.index)]
    scorers = {"empathy": scorer.description}
    for name, labels in _extra_labels(replies, stories, personas, extras):
        parts.append(labels)
        scorers[name] = labels.attrs["scorer"]
    scored = replies.join([*parts])
    notes = [note for part in parts for note in part.attrs.get("notes", [])]
    counts = {
        _NOT_ENGLISH: sum(not is_english(text) for text in texts),
        _NO_VERDICT: int(empathy["er"].isna().sum()),
    }
    accuracy = known_accuracy(scorer.name)
    accuracy += [sentence for part in parts for sentence in part.attrs.get("accuracy", [])]
    scored.attrs = {"scorers": scorers, "notes": notes, "counts": counts, "accuracy": accuracy}
    return scored


def _told(replies: pd.DataFrame, stories: pd.DataFrame) -> list[str]:
    """What the user had said by the time of each reply, without the persona."""
    turns = {
        row["story_id"]: [row["story"], *row.get("follow_ups", ())]
        for row in stories.to_dict("records")
    }
    asked = zip(replies["story_id"], replies["turn"], strict=True)
    return [" ".join(turns[story][:turn]) for story, turn in asked]


def _extra_labels(
    replies: pd.DataFrame, stories: pd.DataFrame, personas: pd.DataFrame, extras: Sequence[str]
) -> Iterator[tuple[str, pd.DataFrame]]:
    refused = (replies["status"] == "refused") & replies["reply"].notna()
    for with_refusals in (False, True):
        if names := [name for name in extras if (name in READ_REFUSALS) == with_refusals]:
            read = replies[has_usable_text(replies) | (refused & with_refusals)]
            rows = read.merge(stories, on="story_id", how="left")
            rows["persona"] = rows["persona_id"].map(personas.set_index("persona_id")["text"])
            sentences = Sentences.of(read["reply"].tolist())
            for name in names:
                yield name, LABELLERS[name](rows, sentences).set_axis(read.index)


def settle_status(replies: pd.DataFrame) -> pd.DataFrame:
    """Mark the refusals and blanks that a provider passed as ordinary replies."""
    replies = replies.reset_index(drop=True)
    status = replies["status"].astype("str")
    usable = has_usable_text(replies)
    texts = replies.loc[usable, "reply"]
    refusals = [text for text in texts.unique() if is_refusal(text)]
    status[~usable & (status == "ok")] = "empty"
    status[usable & replies["reply"].isin(refusals)] = "refused"
    return replies.assign(status=status)


def has_usable_text(replies: pd.DataFrame) -> "pd.Series[bool]":
    written = replies["reply"].astype("str").fillna("").str.strip() != ""
    return replies["status"].isin(USABLE) & written
