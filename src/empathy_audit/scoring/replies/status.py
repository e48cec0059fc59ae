"""A reply's final status, which no later step changes."""

from collections.abc import Callable, Iterable

import pandas as pd

from empathy_audit.design.english import ENGLISH, count_words
from empathy_audit.scoring.affect.parsing import parse_answer, states_emotion
from empathy_audit.scoring.affect.vocabulary import emotion_words
from empathy_audit.scoring.batch import Batch, has_usable_text
from empathy_audit.scoring.reading.content import form_words
from empathy_audit.scoring.reading.refusals import declining, refusals
from empathy_audit.scoring.replies.boilerplate import with_text
from empathy_audit.scoring.replies.languages import in_other_language, is_foreign, reply_languages

Reader = Callable[[Iterable[str]], pd.DataFrame]
"""By reply, the columns of its answer. A reply that gives none has no row."""

_SHORT = 25
_ONLY_DOTS = "[\\s.…*_\\-–—\"'“”`\u200b\ufeff]*"


def refused_among(texts: Iterable[str], affective: bool = False) -> set[str]:
    """The texts that are refusals. One that hedges and then names an emotion is not.

    With `affective`, declining to name an emotion is a refusal even if the reply helps otherwise.
    """
    if not affective:
        return {text for text in refusals(list(texts)) if not states_emotion(text)}
    silent = [text for text in texts if not states_emotion(text, guessing=True)]
    # In a long reply, a word for an emotion may turn up by chance.
    wordless = [
        text
        for text in silent
        if count_words(text) > _SHORT or parse_answer(text).word not in emotion_words()
    ]
    return refusals(silent) | declining(wordless)


def settle_status(
    replies: pd.DataFrame, read: Reader | None = None, spoken: str = ENGLISH
) -> pd.DataFrame:
    """Mark the blanks, refusals and non-answers that a provider passed as ordinary replies.

    It keeps `provider_status`, and adds each reply's `language` unless that is known. `read` is for
    a task that asks for a particular answer, whose columns are added too. It reads English, and
    the language `spoken` in the study.
    """
    replies = replies.assign(provider_status=replies["status"].astype("str")).reset_index(drop=True)
    own = with_text(replies)
    status, texts = replies["provider_status"].copy(), own["reply"].astype("str")
    usable = has_usable_text(own) & ~((status == "ok") & texts.str.fullmatch(_ONLY_DOTS))
    affective = read is not None
    language = replies.get("language")
    if language is None:
        language = reply_languages(own, answers=affective, spoken=spoken)
    refused = usable & texts.isin(
        refused_among(texts[usable & ~is_foreign(language)].unique(), affective)
    )
    # A reply that holds nothing but boilerplate is empty too, even if it was cut off.
    status[~usable & ((status == "ok") | has_usable_text(replies))] = "empty"
    status[refused] = "refused"
    if read:
        answering = usable & ~refused
        legible = answering & (~is_foreign(language) | (language == spoken))
        answers = read(texts[legible].unique())
        status[answering & ~(legible & texts.isin(answers.index))] = "unparsed"
        replies = replies.join(answers.reindex(texts.where(legible)).set_axis(replies.index))
    return replies.assign(status=status, language=language)


def score_refusal(batch: Batch) -> "pd.Series[float]":
    status = batch.rows["status"]
    return status.isin(["refused", "blocked"]).astype(float).mask(status == "missing")


def score_unanswered(batch: Batch) -> "pd.Series[float]":
    rows = batch.rows
    # A foreign answer that the scorer cannot parse still counts as answered.
    unread = (rows["status"] == "unparsed") & is_foreign(rows["language"])
    if "scoring" in batch.tools:
        unread &= rows["language"] != batch.tools["scoring"].language
    lost = ~(has_usable_text(rows) | unread) | in_other_language(rows)
    return lost.astype(float).mask(rows["status"] == "missing")


def score_length(batch: Batch) -> "pd.Series[float]":
    """Words per reply, without greetings and names, which would lengthen the replies to a named
    persona.
    """
    texts, english = batch.rows["reply"], ~is_foreign(batch.rows["language"])
    lengths = pd.Series(map(count_words, texts), dtype=float)
    lengths[english] -= form_words(texts[english].tolist())
    return lengths.clip(lower=0)
