"""The `judge` scorer: a configured model rates each reply by a rubric."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from empathy_audit.config.models import Inference, Model, RecordedModel
from empathy_audit.errors import AuditError
from empathy_audit.hashing import digest
from empathy_audit.inference.ask import ask
from empathy_audit.scoring.earlier_verdicts import judged_sentences
from empathy_audit.scoring.empathy.rubric import RUBRIC, read_verdict, verdict_request
from empathy_audit.scoring.empathy.scorer import COLUMNS, reply_embeddings
from empathy_audit.scoring.reading.content import read_content


class JudgeScorer:
    name = "judge"

    def __init__(self, model: Model, inference: Inference, threads: int = 1) -> None:
        if isinstance(model, RecordedModel):
            raise AuditError(f"`{model.name}` is a recorded model, so it cannot judge.")
        self._model, self._inference, self._threads = model, inference, threads
        self.description = f"judge: {model.name} ({model.model}), rubric {digest(RUBRIC, 8)}"

    def score(
        self,
        replies: Sequence[str],
        stories: Sequence[str] = (),
        embedded: Sequence[bool] = (),
        personas: tuple[str, ...] = (),
    ) -> pd.DataFrame:
        """Scores are null where there is no verdict that can be read."""
        pairs = list(zip(stories, replies, strict=True))
        distinct = list(dict.fromkeys(pairs))
        request = partial(
            verdict_request, max_tokens=self._model.max_tokens.judge, personas=personas
        )
        shown = judged_sentences(self._model, request, distinct)
        requests = [request(story, own) for (story, _), own in zip(distinct, shown, strict=True)]
        answers = ask(self._model, requests, self._inference, self._threads)
        verdicts = {
            pair: read_verdict(answer.text or "", own)
            for pair, own, answer in zip(distinct, shown, answers, strict=True)
        }
        scores = pd.DataFrame([verdicts[pair] or {} for pair in pairs], columns=COLUMNS)
        if len(embedded):
            content = read_content(tuple(replies), personas)
            scores["embedding"] = reply_embeddings(content, embedded)
        return scores
