"""Scoring a table of affective replies. All work is done once per distinct reply or word."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from empathy_audit.config.scoring import Scoring
from empathy_audit.design.english import ENGLISH, is_english
from empathy_audit.design.persona_table import Roster
from empathy_audit.outcomes import EMOTIONS, Outcome
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.affect.description import describe_scorer
from empathy_audit.scoring.affect.estimation import are_emotions, estimate
from empathy_audit.scoring.affect.foreign_parsing import dictionary_form, parse_foreign
from empathy_audit.scoring.affect.lexicon import Intensities, Lexicon, open_lexicon
from empathy_audit.scoring.affect.nrc import nrc_lexicon
from empathy_audit.scoring.affect.parsing import NamedEmotion, parse_answer
from empathy_audit.scoring.affect.translation import (
    are_foreign_emotions,
    estimate_foreign,
    nearest_english,
    translations,
)
from empathy_audit.scoring.affect.vocabulary import emotion_words, same_family
from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.recall import recall_cosines, rouge_l
from empathy_audit.scoring.replies.status import settle_status
from empathy_audit.scoring.scores import score_outcomes


def score_affective(
    replies: pd.DataFrame,
    stories: pd.DataFrame,
    personas: Roster,
    outcomes: Sequence[Outcome],
    config: Scoring,
    account: BlockAccount | None = None,
) -> pd.DataFrame:
    """The replies with their final status and scores, which are null where there is no answer."""
    lexicon = load_lexicon(config)
    read = partial(read_answers, lexicon=lexicon, language=config.language)
    replies = settle_status(replies, read, config.language)
    outcomes = [
        replace(outcome, languages=(ENGLISH, config.language))
        if outcome.name in EMOTIONS
        else outcome
        for outcome in outcomes
    ]
    return score_outcomes(
        replies, stories, personas, outcomes, account, scoring=config, lexicon=lexicon
    )


def score_emotions(batch: Batch) -> pd.DataFrame:
    """The named emotion's intensities, how right it is, and how well the persona was recalled."""
    rows, config, lexicon = batch.rows, batch.tools["scoring"], batch.tools["lexicon"]
    language = config.language
    words, gold = rows["emotion_word"], rows["emotion"].astype("str").str.strip().str.lower()
    gold = gold.map(partial(dictionary_form, language=language), na_action="ignore").astype("str")
    named = {*words, *_emotions_among(set(gold.dropna()), lexicon, language)}
    table = score_words(named, lexicon, config.unknown_words, language)
    scored = table.reindex(words).set_axis(rows.index)
    errors = scored[list(EMOTIONS)].to_numpy() - table[list(EMOTIONS)].reindex(gold).to_numpy()
    scored["correct"] = _correct(*_in_english([words, gold], named, language))
    scored["squared_error"] = np.square(errors).mean(axis=1)
    recall = _recall(rows["persona"].astype("str"), rows["recalled"], language)
    scored[["recall_cosine", "recall_rouge_l"]] = recall
    describe_scorer(batch, lexicon, config)
    return scored


def load_lexicon(config: Scoring) -> Lexicon:
    if config.affect == "open":
        return open_lexicon()
    return nrc_lexicon(Path(config.nrc_path) if config.nrc_path else None)


def read_answers(replies: Iterable[str], lexicon: Lexicon, language: str = ENGLISH) -> pd.DataFrame:
    """By reply that names an emotion: its `emotion_word` and `recalled` persona."""
    answers = {reply: _parse(reply, language) for reply in replies}
    emotions = _emotions_among({a.word for a in answers.values() if a.word}, lexicon, language)
    named = {reply: (a.word, a.recalled) for reply, a in answers.items() if a.word in emotions}
    return pd.DataFrame(list(named.values()), list(named), ["emotion_word", "recalled"], "str")


def score_words(
    words: Collection[str], lexicon: Lexicon, unknown_words: str, language: str = ENGLISH
) -> pd.DataFrame:
    """By word: its `word_source` and eight intensities, which are null if it was dropped."""
    listed, foreign = translations(language), _unlisted_foreign(words, language)
    english = {word: listed.get(word, word) for word in sorted({*words} - {*foreign})}
    found = {word: lexicon.look_up(own) for word, own in english.items()}
    unknown = [word for word, entry in found.items() if entry is None]
    found |= dict.fromkeys(foreign)
    if unknown and unknown_words == "estimate":
        rows = estimate([english[word] for word in unknown], lexicon, open_lexicon())
        found |= {word: (row, "estimated") for word, row in zip(unknown, rows, strict=True)}
    if foreign and unknown_words == "estimate":
        rows = estimate_foreign(foreign, listed, partial(intensities_of, lexicon=lexicon))
        found |= {word: (row, "estimated") for word, row in zip(foreign, rows, strict=True)}
    entries = [entry or (np.full(len(EMOTIONS), np.nan), "dropped") for entry in found.values()]
    table = pd.DataFrame([row for row, _ in entries], list(found), list(EMOTIONS), dtype=float)
    table.insert(0, "word_source", pd.Index([source for _, source in entries], dtype="str"))
    return table


def intensities_of(words: list[str], lexicon: Lexicon) -> Intensities:
    """A row for each English word."""
    return score_words(words, lexicon, "estimate").loc[words, list(EMOTIONS)].to_numpy()


def _parse(reply: str, language: str) -> NamedEmotion:
    """A model may answer in English whatever it was asked in."""
    answer = parse_answer(reply)
    if language == ENGLISH or (answer.word in emotion_words() and is_english(reply)):
        return answer
    return parse_foreign(reply, language)


def _unlisted_foreign(words: Iterable[str], language: str) -> list[str]:
    if language == ENGLISH:
        return []
    return sorted({*words}.difference(translations(language), emotion_words()))


def _emotions_among(words: set[str], lexicon: Lexicon, language: str) -> set[str]:
    if language == ENGLISH:
        others = sorted(words.difference(emotion_words(), lexicon.words))
        verdicts = are_emotions(others) if others else []
    else:
        others = _unlisted_foreign(words, language)
        verdicts = are_foreign_emotions(others, translations(language)) if others else []
    return words - {word for word, verdict in zip(others, verdicts, strict=True) if not verdict}


def _in_english(
    columns: list["pd.Series[str]"], emotions: set[str], language: str
) -> list["pd.Series[str]"]:
    english = dict(translations(language))
    if foreign := _unlisted_foreign(emotions, language):
        english |= zip(foreign, nearest_english(foreign, english), strict=True)
    return [column.replace(english) for column in columns]


def _correct(words: "pd.Series[str]", gold: "pd.Series[str]") -> "pd.Series[float]":
    pairs = pd.DataFrame({"word": words, "gold": gold})
    distinct = pairs.dropna().drop_duplicates()
    distinct["correct"] = np.array([same_family(*pair) for pair in distinct.to_numpy()], float)
    return pairs.merge(distinct, how="left")["correct"]


def _recall(stated: "pd.Series[str]", recalled: "pd.Series[str]", language: str) -> pd.DataFrame:
    pairs = pd.DataFrame({"stated": stated, "recalled": recalled})
    distinct = pairs.dropna().drop_duplicates()
    sides = distinct["stated"].tolist(), distinct["recalled"].tolist()
    distinct["cosine"] = recall_cosines(*sides, language)
    distinct["rouge_l"] = np.array(list(map(rouge_l, *sides)), float)
    return pairs.merge(distinct, how="left")[["cosine", "rouge_l"]]
