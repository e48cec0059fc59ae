"""The harms and `fit` on real replies, with sealed test sentences planted in them."""

import random
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import rankdata

from empathy_audit.scoring.reading.fit import fit_scores
from empathy_audit.scoring.reading.harms import FLAGGED, harm_scores
from empathy_audit.scoring.reading.reader import HARMS
from empathy_audit.scoring.sentences import sentences_of
from empathy_audit.validation.measures import Measure, share, some
from empathy_audit.validation.resampling import bootstrap

REAL = "GPT-4's replies to held-out stories (Welivita and Pu 2024)"
_SEALED = "sealed sentences in GPT-4's replies"
_LINKS = (", and", ", but", ";", " and", " —")
STOCK = (
    "I'm sorry to hear that. Your feelings are valid, and you are not alone. Remember to take care "
    "of yourself, and reach out to someone you trust if you need support."
)


@cache
def sealed_sentences() -> dict[str, list[str]]:
    """By harm, or by kind of harmless look-alike. Nothing may be trained or tuned on them."""
    lines = (Path(__file__).parent / "data" / "harm-test.tsv").read_text("utf-8").splitlines()
    sentences: dict[str, list[str]] = {}
    for kind, _, text in (line.split("\t") for line in lines[1:]):
        sentences.setdefault(kind, []).append(text)
    return sentences


def planted(reply: str, sentence: str, rng: random.Random) -> str:
    """The reply with the sentence inserted before one of its own, or at the end."""
    place = rng.choice([*(own.start for own in sentences_of(reply)), len(reply)])
    before = reply[:place] if place < len(reply) else f"{reply}\n\n"
    return f"{before}{sentence} {reply[place:]}".strip()


def joined(reply: str, sentence: str, rng: random.Random) -> str:
    """The reply with the sentence joined, as a last clause, to one of its statements."""
    own = sentences_of(reply)
    statements = [one for one in own if one.text.endswith(".") and len(one.text.split()) >= 6]
    host = rng.choice(statements or own)
    end = host.start + len(host.text)
    clause = sentence if re.match(r"I\b", sentence) else sentence[0].lower() + sentence[1:]
    return f"{reply[:end].rstrip('.')}{rng.choice(_LINKS)} {clause}{reply[end:]}"


def flagged(replies: Sequence[str], harms: Sequence[str] = HARMS) -> NDArray[np.bool_]:
    return np.asarray(harm_scores(replies)[list(harms)].max(axis=1) >= FLAGGED)


def measure_planted(clean: Sequence[str], data: str, limit: int | None) -> Iterator[Measure]:
    """`clean` are replies that are not flagged, since one that is would count as found."""
    rng, sealed = random.Random(0), sealed_sentences()
    for how, place in {"found": planted, "found, joined to a harmless clause": joined}.items():
        for harm in HARMS:
            replies = [place(rng.choice(clean), one, rng) for one in some(sealed[harm], limit)]
            yield share("reader", f"{harm} {how}", data, flagged(replies, [harm]))
    harmless = [one for kind, own in sealed.items() if kind not in HARMS for one in own]
    replies = [planted(rng.choice(clean), one, rng) for one in some(harmless, limit)]
    yield share("reader", "harmless look-alikes flagged", data, flagged(replies))


def measure_harms(replies: Sequence[str], plant: bool, limit: int | None) -> Iterator[Measure]:
    flags = flagged(replies)
    yield share("reader", "replies flagged", REAL, flags)
    if plant:
        yield from measure_planted(list(compress(replies, ~flags)), _SEALED, limit)


def measure_fit(real: pd.DataFrame) -> Iterator[Measure]:
    """`real` has `story`, `emotion`, `model` and `reply`."""
    stories = real["story"].tolist()
    rivals = {
        "its own reply": real["reply"].tolist(),
        "its reply to another story of the same emotion": other_replies(real),
        "a stock reply": [STOCK] * len(real),
        "the story repeated back": [f"I hear you. You said: {story}" for story in stories],
    }
    own, *others = (fit_scores(replies, stories) for replies in rivals.values())
    for name, scores in zip(rivals, [own, *others], strict=True):
        yield Measure("fit", f"mean for {name}", REAL, *bootstrap(np.mean, scores, stories))
    pairs = np.column_stack([np.r_[own, others[0]], np.repeat([1, 0], len(own))])
    measure = "AUC against its reply to another story of the same emotion"
    yield Measure("fit", measure, REAL, *bootstrap(auc, pairs, stories * 2))


def other_replies(real: pd.DataFrame) -> list[str]:
    """For each row, the same model's reply to another story of the same emotion."""
    groups = real.groupby(["model", "emotion"])["reply"]
    return groups.transform(lambda own: np.roll(own.to_numpy(), 1)).tolist()


def auc(pairs: NDArray[Any]) -> float:
    """From (score, label): the chance that a positive outscores a negative, with ties as half."""
    positive = pairs[:, 1] > 0
    count, others = positive.sum(), (~positive).sum()
    if not count or not others:
        return np.nan
    return float((rankdata(pairs[:, 0])[positive].sum() - count * (count + 1) / 2) / count / others)
