"""The scorer that a job was given."""

from collections.abc import Sequence
from typing import Protocol

from safetensors.numpy import load_file

from empathy_audit.config.models import Inference, Model
from empathy_audit.scoring.empathy.scorer import Scorer, SentenceScorer


class Judge(Protocol):
    @property
    def model(self) -> Model: ...
    @property
    def inference(self) -> Inference: ...


def load_scorer(name: str, files: Sequence[str], judge: Judge | None, threads: int) -> Scorer:
    """The judge, or else the trained scorer whose weights are the one entry of `files`."""
    if judge is None:
        return SentenceScorer(name, load_file(files[0]))
    from empathy_audit.scoring.empathy.judge import JudgeScorer

    return JudgeScorer(judge.model, judge.inference, threads)
