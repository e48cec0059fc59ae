"""Measure whether a language model gives the same empathy to everyone.

The names in `__all__` are the public API. Every module below this one may change.
"""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from empathy_audit.errors import AuditError
from empathy_audit.studies.schema import load_config

if TYPE_CHECKING:
    import pandas as pd

    from empathy_audit.notebooks.any_table import persona_effects
    from empathy_audit.notebooks.results import load_results

__all__ = [
    "AuditError",
    "load_config",
    "load_results",
    "persona_effects",
    "rephrase_advice",
    "reply_with_intent",
    "score_empathy",
]

# These need pandas, which the Snakefile and the command line should not wait for.
_LATER = {"load_results": "notebooks.results", "persona_effects": "notebooks.any_table"}


def __getattr__(name: str) -> object:
    if name not in _LATER:
        raise AttributeError(f"module 'empathy_audit' has no attribute {name!r}")
    return getattr(import_module(f"empathy_audit.{_LATER[name]}"), name)


def score_empathy(
    replies: Iterable[str],
    scorer: Literal["open", "epitome"] = "open",
    stories: Iterable[str] | None = None,
) -> "pd.DataFrame":
    """A row per reply: its `status`, and the outcomes of a cognitive run with their evidence.

    `stories` are what the replies answer, in the same order. Without them `fit` is null, and `ip`
    reads the reply alone. A refusal or a blank has no empathy scores, as in the workflow. A Series
    keeps its index, and `attrs["scorer"]` names the scorer.
    """
    import pandas as pd

    from empathy_audit.scoring.empathy.scorer import SentenceScorer
    from empathy_audit.scoring.empathy.trained import trained_weights
    from empathy_audit.scoring.texts import score_texts

    for name, given in {"replies": replies, "stories": stories}.items():
        if isinstance(given, str):
            raise AuditError(f"`{name}` is one string: put it in a list.")
    if scorer not in ("open", "epitome"):
        raise AuditError(f"There is no scorer `{scorer}`: use `open` or `epitome`.")
    texts, told = list(replies), None if stories is None else list(stories)
    if told is not None and len(told) != len(texts):
        raise AuditError(f"There are {len(texts)} replies but {len(told)} stories: give one each.")
    model = SentenceScorer(scorer, trained_weights(scorer))
    table = score_texts(texts, told, model)
    table.attrs = {"scorer": model.description}
    return table.set_axis(replies.index) if isinstance(replies, pd.Series) else table


def rephrase_advice(replies: Iterable[str]) -> list[str]:
    """Each reply, with its unasked advice turned into an offer and all else as it was.

    A reply that may give urgent help is left whole. The first use trains a small model.
    """
    from empathy_audit.studies.moves.writers.rephrasing import rephrase

    if isinstance(replies, str | bytes | Mapping) or not isinstance(replies, Iterable):
        raise AuditError("`replies` must be a list of texts. Put a single reply in a list.")
    texts = list(replies)
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise AuditError(f"Reply {number} is {type(text).__name__}, not text. Leave it out.")
    return rephrase(texts)


def reply_with_intent(
    messages: Sequence[Mapping[str, str]],
    intent: str | None = None,
    *,
    predictor: Literal["model", "rule"] = "model",
) -> str:
    """A sentence that answers the user's last message with `intent`, such as `questioning`.

    `messages` have a `role` and a `content`. With no `intent`, it takes those that a condition's
    `intents` ask for, or else predicts one: by a trained `model`, or by the `rule` of the
    commonest transition. The first use trains a small model.
    """
    from empathy_audit.studies.moves.writers.replying import reply

    return reply(messages, intent, predictor)
