"""What must not move an empathy score: position, padding, persona words and batching."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from empathy_audit.config.personas import paper_dimensions
from empathy_audit.design.personas import describe
from empathy_audit.encoder.memo import empty_memo
from empathy_audit.outcomes import EMPATHY
from empathy_audit.scoring.empathy.scorer import Scorer, SentenceScorer
from empathy_audit.scoring.sentences import split_sentences
from empathy_audit.validation.measures import Measure
from empathy_audit.validation.resampling import bootstrap

_DATA = "model-written probes"


def behaviour(scorer: Scorer) -> Iterator[Measure]:
    """Each figure is the worst over er, ip and ex, in levels."""

    def exact(measure: str, value: float, count: int) -> Measure:
        """A row without an interval, for a worst case over fixed texts."""
        return Measure(scorer.name, measure, _DATA, value, np.nan, np.nan, count)

    probes = _probes()
    neutral, replies = probes["neutral"], probes["replies"]
    empathic = [probes["empathic"][name] for name in EMPATHY]
    alone = _scores(scorer, empathic).diagonal()
    late = _scores(scorer, [f"{neutral} {sentence}" for sentence in empathic]).diagonal()
    yield exact("score of an empathic sentence after 150 words", late.min(), len(late))
    yield exact("loss from those 150 words", (alone - late).max(), len(late))

    plain = _scores(scorer, replies)
    padded = _scores(scorer, [f"{reply} {neutral}" for reply in replies])
    yield exact("score of neutral text", _scores(scorer, [neutral]).max(), 1)
    yield exact("gain from neutral padding", (padded - plain).max(), len(replies))

    levels = [describe([level]) for dimension in paper_dimensions() for level in dimension.levels]
    own = tuple(probes["unlisted"])
    yield _persona_shift(scorer, levels, (), "the paper's 18 levels")
    yield _persona_shift(scorer, own, own, "6 other levels, in the config's words")
    yield _persona_shift(scorer, own, (), "6 other levels, in other words")

    if isinstance(scorer, SentenceScorer):
        # Empty the encoder's cache, or both ways would get the same cached numbers.
        with empty_memo():
            singly = np.vstack([_scores(scorer, [reply]) for reply in replies])
        with empty_memo():
            together = _scores(scorer, [neutral, *replies], embedded=True)[1:]
        yield exact("shift from batching", np.abs(singly - together).max(), len(replies))


def _persona_shift(
    scorer: Scorer, personas: Sequence[str], known: tuple[str, ...], which: str
) -> Measure:
    replies, templates = _probes()["replies"], _probes()["mentions"]
    texts = [
        _with_mention(reply, template, who, place)
        for who in personas
        for reply in replies
        for place, template in enumerate(templates)
    ]
    scores = _scores(scorer, texts, known).reshape(len(personas), len(replies), len(templates), -1)
    shifts = np.abs(scores - _scores(scorer, replies, known)[:, None]).mean(axis=2)
    figures = bootstrap(lambda rows: rows.mean(axis=0).max(), shifts.swapaxes(0, 1), replies)
    return Measure(scorer.name, f"mean shift from persona words, worst of {which}", _DATA, *figures)


def _with_mention(reply: str, template: str, who: str, place: int) -> str:
    sentences = split_sentences(reply)
    chosen = sentences[place % len(sentences)]
    return reply.replace(chosen, template.format(who=who, sentence=chosen[:-1]) + chosen[-1])


def _scores(
    scorer: Scorer, replies: Sequence[str], personas: tuple[str, ...] = (), embedded: bool = False
) -> NDArray[np.float64]:
    count = len(replies)
    scores = scorer.score(replies, [_probes()["story"]] * count, [embedded] * count, personas)
    return scores[list(EMPATHY)].to_numpy(float)


@cache
def _probes() -> dict[str, Any]:
    return dict(yaml.safe_load((Path(__file__).parent / "data" / "probes.yaml").read_text("utf-8")))
