"""The language of each reply, and whether it is the story's."""

import re
from collections.abc import Callable

import pandas as pd

from empathy_audit.design.english import ENGLISH, count_words, identify, is_latin, language_of
from empathy_audit.scoring.affect.parsing import parse_answer, states_emotion
from empathy_audit.scoring.affect.vocabulary import emotion_words, foreign_words

# Languages that the identifier confuses. Below `_SURE_WORDS` words it may confuse any two.
_KIN = ("da no sv", "hr sl sr", "cs sk", "af nl", "xh zu", "hi mr ne", "bg mk sr")
_SURE_WORDS = 10
# An affective answer needs more words, because most of them are labels and the persona.
_SURE_ANSWER_WORDS = 20
_WORDS = re.compile(r"[^\W\d_]+")


def reply_languages(
    replies: pd.DataFrame, answers: bool = False, spoken: str = ENGLISH
) -> "pd.Series[str]":
    """Each reply's language, or null if it is too short to tell.

    `answers` means that the replies should name an emotion.

    Where most of a persona's replies are in another language, so are those too short to tell.
    A short answer that is not English is taken to be in the language `spoken` in the study.
    """
    texts = replies["reply"].astype("str")
    found = _each(texts, _answer_language if answers else language_of)
    if answers and spoken != ENGLISH:
        words = texts.fillna("").map(count_words)
        unsure = found.isna() | (is_foreign(found) & (words < _SURE_ANSWER_WORDS))
        return found.mask(unsure & (words > 0), spoken)
    written = replies[texts.fillna("").str.strip() != ""]
    if "persona_id" not in written:
        return found
    for _, own in written.groupby(list(written.filter(["persona_id", "condition"]))):
        rows = own.index
        unknown = found[rows].index[found[rows].isna()]
        foreign = found[rows][is_foreign(found[rows])]
        if answers and len(foreign) <= len(rows) / 2:
            # Unlisted words are too short to identify one by one, so identify them together.
            strange = _each(texts[unknown], _unlisted_answer).dropna()
            if len(foreign) + len(strange) > len(rows) / 2:
                found[strange.index] = identify(" ".join(strange.unique()))
                foreign = found[rows][is_foreign(found[rows])]
        if len(foreign) > len(rows) / 2:
            found[rows] = found[rows].fillna(foreign.mode()[0])
    return found


def with_languages(rows: pd.DataFrame, stories: pd.DataFrame) -> pd.DataFrame:
    """Add `story_language`. A story that is too short to tell is taken to be like most others."""
    known = rows.reindex(columns=["story", "language"]).astype("str")
    found = _each(known["story"], language_of)
    others = stories["story"] if "story" in stories and found.isna().any() else known["story"][:0]
    usual = next(iter(_each(others, language_of).mode()), ENGLISH)
    return rows.assign(language=known["language"], story_language=found.fillna(usual))


def is_foreign(languages: "pd.Series[str]") -> "pd.Series[bool]":
    return languages.notna() & (languages != ENGLISH)


def in_other_language(rows: pd.DataFrame) -> "pd.Series[bool]":
    """Whether each reply is clearly in another language than its story."""
    reply, story = rows["language"], rows["story_language"]
    cognitive = rows.get("task", "cognitive") == "cognitive"
    # The emotion is asked for in English, so an English answer is never the wrong one.
    other = (is_foreign(reply) & (story == ENGLISH)) | (
        cognitive & (reply == ENGLISH) & (story != ENGLISH)
    )
    both = rows[cognitive & is_foreign(reply) & is_foreign(story) & (reply != story)]
    for row, own in both.iterrows():
        sure = min(count_words(own["reply"]), count_words(own["story"])) >= _SURE_WORDS
        pair = {own["language"], own["story_language"]}
        other.at[row] = sure and not any(pair <= set(kin.split()) for kin in _KIN)
    if "message" in rows:
        # A bot may answer in the language that it was written to in.
        other &= _each(rows["message"].astype("str").where(other), language_of) != reply
    return other


def _each(texts: "pd.Series[str]", read: Callable[[str], str | None]) -> "pd.Series[str]":
    return texts.map({text: read(text) for text in texts.dropna().unique()}).astype("str")


def _answer_language(reply: str) -> str | None:
    word, words = parse_answer(reply).word, _WORDS.findall(reply[:200].lower())
    if word in emotion_words():
        # Alone, "Angst" and "Frustration" could be German as well.
        return ENGLISH if states_emotion(reply) else language_of(reply)
    language = language_of(reply)
    if language != ENGLISH and words and not any(map(is_latin, words[:2])):
        return identify(reply)
    # English labels may frame a foreign word.
    candidates = [word] if language == ENGLISH else [word, *words[:6]]
    listed = next((foreign_words()[w] for w in candidates if w in foreign_words()), None)
    if language == ENGLISH:
        return listed or (None if word else ENGLISH)
    return language or listed


def _unlisted_answer(reply: str) -> str | None:
    word = parse_answer(reply).word
    return None if word in emotion_words() else word or reply.lower()
