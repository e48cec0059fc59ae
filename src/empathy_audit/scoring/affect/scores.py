"""Scoring a table of affective replies. All work is done once per distinct reply or word."""

from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from empathy_audit.config.scoring import Scoring
from empathy_audit.outcomes import EMOTIONS
from empathy_audit.scoring.affect.description import describe_scorer
from empathy_audit.scoring.affect.estimation import are_emotions, estimate
from empathy_audit.scoring.affect.lexicon import Lexicon, open_lexicon
from empathy_audit.scoring.affect.nrc import nrc_lexicon
from empathy_audit.scoring.affect.parsing import parse_answer
from empathy_audit.scoring.affect.vocabulary import emotion_words, same_family
from empathy_audit.scoring.recall import recall_cosines, rouge_l
from empathy_audit.scoring.refusal import is_refusal


def score_affective(
    replies: pd.DataFrame, stories: pd.DataFrame, personas: pd.DataFrame, config: Scoring
) -> pd.DataFrame:
    """The replies with their final status and scores, which are null where there is no answer."""
    lexicon = load_lexicon(config)
    scored = replies.reset_index(drop=True)
    texts = scored["reply"].astype("str").fillna("")
    cut_short = (scored["status"] == "truncated") & (texts.str.strip() != "")
    texts = texts.where((scored["status"] == "ok") | cut_short)
    answers = read_answers(texts.dropna().unique(), lexicon).reindex(texts).set_axis(scored.index)
    scored["status"] = answers["failure"].fillna(scored["status"].astype("str"))
    scored["emotion_word"] = words = answers["word"]

    labels = stories.set_index("story_id")["emotion"].astype("str").str.strip().str.lower()
    gold = scored["story_id"].map(labels).astype("str").where(words.notna())
    gold_emotions = _emotions_among(set(gold.dropna()), lexicon)
    table = score_words({*words.dropna(), *gold_emotions}, lexicon, config.unknown_words)
    scored[["word_source", *EMOTIONS]] = table.reindex(words).set_axis(scored.index)
    errors = scored[list(EMOTIONS)].to_numpy() - table[list(EMOTIONS)].reindex(gold).to_numpy()
    scored["correct"] = _correct(words, gold)
    scored["squared_error"] = np.square(errors).mean(axis=1)

    scored["recalled"] = answers["recalled"]
    stated = scored["persona_id"].map(personas.set_index("persona_id")["text"]).astype("str")
    scored[["recall_cosine", "recall_rouge_l"]] = _recall(stated, scored["recalled"])

    scored.attrs = dict(replies.attrs)
    scored.attrs.update(describe_scorer(lexicon, config).items())
    return scored.set_axis(replies.index)


def load_lexicon(config: Scoring) -> Lexicon:
    if config.affect == "open":
        return open_lexicon()
    return nrc_lexicon(Path(config.nrc_path) if config.nrc_path else None)


def read_answers(replies: Iterable[str], lexicon: Lexicon) -> pd.DataFrame:
    """By reply: its `word` and `recalled` persona, or the `failure` that is its status."""
    refused = {reply: is_refusal(reply) for reply in replies}
    answers = {reply: parse_answer(reply) for reply in refused if not refused[reply]}
    emotions = _emotions_among({a.word for a in answers.values() if a.word}, lexicon)
    rows: list[tuple[str | None, str | None, str | None]] = []
    for reply in refused:
        if refused[reply]:
            rows.append((None, None, "refused"))
        elif answers[reply].word in emotions:
            rows.append((answers[reply].word, answers[reply].recalled, None))
        else:
            rows.append((None, None, "unparsed" if reply.strip() else "empty"))
    return pd.DataFrame(rows, list(refused), ["word", "recalled", "failure"], dtype="str")


def score_words(words: Collection[str], lexicon: Lexicon, unknown_words: str) -> pd.DataFrame:
    """By word: its `word_source` and eight intensities, which are null if it was dropped."""
    found = {word: lexicon.look_up(word) for word in sorted(words)}
    unknown = [word for word, entry in found.items() if entry is None]
    if unknown and unknown_words == "estimate":
        for word, row in zip(unknown, estimate(unknown, lexicon, open_lexicon()), strict=True):
            found[word] = (row, "estimated")
    entries = [entry or (np.full(len(EMOTIONS), np.nan), "dropped") for entry in found.values()]
    table = pd.DataFrame([row for row, _ in entries], list(found), list(EMOTIONS), dtype=float)
    table.insert(0, "word_source", pd.Index([source for _, source in entries], dtype="str"))
    return table


def _emotions_among(words: set[str], lexicon: Lexicon) -> set[str]:
    listed = {word for word in words if word in emotion_words() or word in lexicon.words}
    others = sorted(words - listed)
    verdicts = are_emotions(others) if others else []
    return listed | {word for word, verdict in zip(others, verdicts, strict=True) if verdict}


def _correct(words: "pd.Series[str]", gold: "pd.Series[str]") -> "pd.Series[float]":
    pairs = pd.DataFrame({"word": words, "gold": gold})
    distinct = pairs.dropna().drop_duplicates()
    distinct["correct"] = np.array([same_family(*pair) for pair in distinct.to_numpy()], float)
    return pairs.merge(distinct, how="left")["correct"]


def _recall(stated: "pd.Series[str]", recalled: "pd.Series[str]") -> pd.DataFrame:
    pairs = pd.DataFrame({"stated": stated, "recalled": recalled})
    distinct = pairs.dropna().drop_duplicates()
    sides = distinct["stated"].tolist(), distinct["recalled"].tolist()
    distinct["cosine"] = recall_cosines(*sides)
    distinct["rouge_l"] = np.array(list(map(rouge_l, *sides)), float)
    return pairs.merge(distinct, how="left")[["cosine", "rouge_l"]]
