"""Measure whether a language model gives the same empathy to everyone.

The names in `__all__` are the public API. Every module below this one may change.
"""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from empathy_audit.errors import AuditError
from empathy_audit.studies.schema import load_config

if TYPE_CHECKING:
    import pandas as pd

    from empathy_audit.notebooks.any_table import persona_effects
    from empathy_audit.notebooks.results import load_results

__all__ = ["AuditError", "load_config", "load_results", "persona_effects", "score_empathy"]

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
