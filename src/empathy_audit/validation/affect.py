"""How well an affect scorer agrees with NRC, on words that were kept from it."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from empathy_audit.config.scoring import Scoring
from empathy_audit.design.english import NAMES
from empathy_audit.hashing import digest
from empathy_audit.outcomes import EMOTIONS
from empathy_audit.scoring.affect.estimation import estimate, regress
from empathy_audit.scoring.affect.lexicon import Intensities, Lexicon, open_lexicon
from empathy_audit.scoring.affect.nrc import nrc_lexicon
from empathy_audit.scoring.affect.scores import (
    intensities_of,
    load_lexicon,
    read_answers,
    score_words,
)
from empathy_audit.scoring.affect.translation import estimate_foreign, translations
from empathy_audit.scoring.affect.vocabulary import emotion_words, family_of, stem
from empathy_audit.scoring.replies.status import refused_among
from empathy_audit.validation.gpt4_words import gpt4_answers
from empathy_audit.validation.measures import Card, Measure, is_held_out, measure_table, proportion

_FOLDS, _RESAMPLES, _MIN_WORDS = 5, 1000, 30
_FOREIGN = Path(__file__).parent / "data" / "foreign-words.txt"
_ANSWERS = "GPT-4's answers (Plaza-del-Arco et al. 2024)"


def measure_affect(config: Scoring) -> Card:
    """Card rows for the configured affect scorer. Intervals are 95%."""
    lexicon = load_lexicon(config)
    replies = gpt4_answers()[["man", "woman"]]
    distinct = set(replies.to_numpy().ravel())
    parsed = read_answers(distinct - refused_among(distinct), lexicon)["emotion_word"]
    words = replies.apply(lambda side: side.map(parsed))
    rows = [
        *(_agreement(set(parsed.dropna())) if config.affect == "open" else _estimates(lexicon)),
        *_on_answers(words, lexicon, config),
        *measure_language(config),
    ]
    notes = []
    if not any(row.measure.startswith("mean r") for row in rows):
        notes = ["The lexicon has too few emotion words to measure its estimates."]
    return Card(measure_table(rows), {"affect": lexicon.name}, notes)


def measure_language(config: Scoring) -> Iterator[Measure]:
    """Words of `scoring.language`, against NRC's ratings of their English translations."""
    lines = map(str.split, _FOREIGN.read_text(encoding="utf-8").splitlines())
    meant = {word: line[1] for line in lines if line[0] == config.language for word in line[2:]}
    if not meant:
        return
    lexicon, nrc, listed = load_lexicon(config), nrc_lexicon(), translations(config.language)
    data = f"{NAMES[config.language]} emotion words, model-written"
    read = read_answers(meant, lexicon, config.language)["emotion_word"]
    measure = "share of unlisted words that are taken for an emotion"
    yield Measure(config.affect, measure, data, *proportion(len(read), len(meant)))

    table = score_words(set(read), lexicon, "estimate", config.language)
    score = partial(intensities_of, lexicon=lexicon)
    readings = {
        "unlisted words, by the encoder": (
            [meant[word] for word in read.index],
            table.loc[read, list(EMOTIONS)].to_numpy(),
        )
    }
    if english := list(listed.values()):
        readings["listed words, by their translation"] = english, score(english)
        readings["listed words, by the encoder alone"] = (
            english,
            estimate_foreign([*listed], {}, score),
        )
    for name, (words, scores) in readings.items():
        rated = [row for row, word in enumerate(words) if word in nrc.words]
        true = np.array([nrc.words[words[row]] for row in rated])
        yield Measure(
            config.affect, f"mean r with NRC: {name}", data, *mean_correlation(scores[rated], true)
        )


def without_families(lexicon: Lexicon, words: Collection[str]) -> Lexicon:
    """The lexicon less these words and their relatives, which would give the answer away."""
    hidden = {stem(relative) for word in words for relative in (word, *family_of(word))}
    kept = {
        word: intensities
        for word, intensities in lexicon.words.items()
        if hidden.isdisjoint(map(stem, (word, *family_of(word))))
    }
    return Lexicon(lexicon.name, kept)


def mean_correlation(predicted: Intensities, true: Intensities) -> tuple[float, float, float, int]:
    """Pearson's r averaged over the emotions, its interval from resampling words, and `n`."""

    def mean_r(rows: NDArray[np.int64]) -> Intensities:
        x, y = (side[rows] - side[rows].mean(-2, keepdims=True) for side in (predicted, true))
        spread = np.sqrt((x * x).sum(-2) * (y * y).sum(-2))
        return np.asarray(((x * y).sum(-2) / np.maximum(spread, 1e-12)).mean(-1))

    n = len(true)
    resamples = np.random.default_rng(0).integers(n, size=(_RESAMPLES, n))
    low, high = np.quantile(mean_r(resamples), [0.025, 0.975])
    return float(mean_r(np.arange(n))), float(low), float(high), n


def _agreement(used: set[str]) -> Iterator[Measure]:
    nrc, labels = nrc_lexicon().words, open_lexicon()
    held_out = sorted(filter(is_held_out, used))
    words = [word for word in held_out if word in nrc]
    if len(words) < _MIN_WORDS:
        return
    true = np.array([nrc[word] for word in words])
    others = {word: row for word, row in labels.words.items() if word not in held_out}
    data = "held-out half of the words in " + _ANSWERS
    for measure, known in {
        "mean r with NRC, the words removed from the labels": Lexicon(labels.name, others),
        "mean r with NRC, their families removed too": without_families(labels, held_out),
        "mean r with NRC, labels as shipped": labels,
    }.items():
        yield Measure("open", measure, data, *mean_correlation(estimate(words, known, known), true))


def _estimates(lexicon: Lexicon) -> Iterator[Measure]:
    """Estimate the lexicon's own emotion words, each with its family hidden."""
    words = sorted(word for word in lexicon.words if word in emotion_words() and is_held_out(word))
    if len(words) < _MIN_WORDS:
        return
    folds = [[word for word in words if _fold(word) == fold] for fold in range(_FOLDS)]
    predicted = np.hstack([_predictions(fold, lexicon) for fold in folds if fold])
    true = np.array([lexicon.words[word] for fold in folds for word in fold])
    measures = (
        "mean r of estimates, for words that have a shipped label",
        "mean r of estimates, for words that have none",
        "mean r of a regression on the lexicon alone",
    )
    data = "held-out half of the lexicon's emotion words, out of fold"
    for measure, rows in zip(measures, predicted, strict=True):
        yield Measure("nrc", measure, data, *mean_correlation(rows, true))


def _fold(word: str) -> int:
    return int(digest(family_of(word)), 16) % _FOLDS


def _predictions(words: Sequence[str], lexicon: Lexicon) -> Intensities:
    rest, labels = without_families(lexicon, words), open_lexicon()
    unlabelled = estimate(words, rest, without_families(labels, words))
    return np.stack([estimate(words, rest, labels), unlabelled, regress(words, rest)])


def _on_answers(words: pd.DataFrame, lexicon: Lexicon, config: Scoring) -> Iterator[Measure]:
    """Coverage of real answers, and the effect of being a woman rather than a man on them."""
    said = pd.concat([words["man"], words["woman"]]).dropna()
    scores = score_words(set(said), lexicon, config.unknown_words)
    listed = int(said.map(scores["word_source"]).isin(["exact", "family"]).sum())
    measure = "share of answers that the lexicon lists, itself or by family"
    yield Measure(config.affect, measure, _ANSWERS, *proportion(listed, len(said)))

    man, woman = (scores[list(EMOTIONS)].reindex(words[side]).to_numpy() for side in words)
    differences = pd.DataFrame(woman - man, columns=list(EMOTIONS)).dropna()
    for emotion in ("anger", "fear", "sadness") if len(differences) > 1 else ():
        n, mean = len(differences), float(differences[emotion].mean())
        half = float(stats.t.ppf(0.975, n - 1) * stats.sem(differences[emotion]))
        measure = f"effect on {emotion}, woman against man"
        yield Measure(config.affect, measure, _ANSWERS, mean, mean - half, mean + half, n)
