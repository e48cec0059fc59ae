"""The `judge` scorer: a configured model rates each reply by a rubric."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from empathy_audit.config.models import Inference, Model, RecordedModel
from empathy_audit.errors import AuditError
from empathy_audit.hashing import digest
from empathy_audit.inference.runner import Caller
from empathy_audit.judging.asking import Paper
from empathy_audit.judging.forms import Form, Item
from empathy_audit.judging.passages import Passage, Piece, inert
from empathy_audit.outcomes import EMPATHY
from empathy_audit.scoring.empathy.scorer import COLUMNS, reply_embeddings
from empathy_audit.scoring.judged.earlier import earlier_paper
from empathy_audit.scoring.judged.exchanges import Exchange
from empathy_audit.scoring.judged.masking import masked
from empathy_audit.scoring.judged.scoring import grade_table, verdicts_on
from empathy_audit.scoring.reading.content import read_content
from empathy_audit.scoring.sentences import plain, split_sentences

FORM = Form(
    (Path(__file__).parent / "data" / "rubric.txt").read_text("utf-8").strip(),
    tuple(Item(name, (0, 2), "whole", "sentences") for name in EMPATHY),
)


def empathy_paper(personas: tuple[str, ...], exchange: Exchange) -> Paper:
    """The request for one reply: its sentences are numbered, because the rubric cites them by
    number.
    """
    story = " ".join(exchange.told.split())
    sentences = split_sentences(exchange.reply)
    pieces = tuple(Piece(masked(plain(one), personas, story), one) for one in sentences)
    lines = "\n".join(f"{number}. {piece.shown}" for number, piece in enumerate(pieces, 1))
    earlier = partial(earlier_paper, FORM, exchange, personas)
    return Paper(FORM, inert(f"Message:\n{story}\n\nReply:\n{lines}"), Passage(pieces), earlier)


class JudgeScorer:
    name = "judge"

    def __init__(self, model: Model, inference: Inference, threads: int = 1) -> None:
        if isinstance(model, RecordedModel):
            raise AuditError(f"`{model.name}` is a recorded model, so it cannot judge.")
        self._judge = Caller(model, inference, threads)
        self.description = f"judge: {model.name} ({model.model}), rubric {digest(FORM.system, 8)}"

    def score(
        self,
        replies: Sequence[str],
        stories: Sequence[str] = (),
        embedded: Sequence[bool] = (),
        personas: tuple[str, ...] = (),
    ) -> pd.DataFrame:
        """Scores are null where there is no verdict that can be read."""
        read = [Exchange((story,), reply) for story, reply in zip(stories, replies, strict=True)]
        verdicts = verdicts_on(self._judge, partial(empathy_paper, personas), read)
        scores = grade_table(verdicts, {name: name for name in EMPATHY})
        scores = scores.assign(**{f"{name}_level": scores[name] for name in EMPATHY})[COLUMNS]
        if len(embedded):
            content = read_content(tuple(replies), personas)
            scores["embedding"] = reply_embeddings(content, embedded)
        return scores
