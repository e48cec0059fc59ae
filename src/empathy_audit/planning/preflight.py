"""What is wrong with a study although its config is valid, found before anything is paid for."""

from itertools import combinations

from empathy_audit.config.hosted_model import MeteredModel, PythonModel
from empathy_audit.config.models import Model
from empathy_audit.errors import AuditError
from empathy_audit.inference.editions import Editions
from empathy_audit.inference.keys import identity
from empathy_audit.scoring.patterns import try_pattern
from empathy_audit.studies.schema import Config


def check_study(config: Config) -> None:
    for own in config.outcomes:
        if own.pattern:
            try_pattern(own.name, own.pattern)
    for role in (config.models, config.judges):
        bots = [model for model in role if isinstance(model, MeteredModel)]
        for one, other in combinations(bots, 2):
            if (keys := _differing(one, other)) and identity(one) == identity(other):
                _require_apart(one, other, keys)


def _differing(one: Model, other: Model) -> list[str]:
    keys = ("function",) if isinstance(one, PythonModel) else ("headers", "api_key_env")
    return [key for key in keys if getattr(one, key, None) != getattr(other, key, None)]


def _require_apart(one: MeteredModel, other: MeteredModel, keys: list[str]) -> None:
    """Raise if two entries would share replies, as the store's keys ignore credentials and code."""
    if Editions(one).current.name == Editions(other).current.name:
        raise AuditError(
            f"`{one.name}` and `{other.name}` differ only in `{keys[0]}`, so they may answer "
            "differently and yet would share their stored replies. Give each a `release` label "
            "of its own."
        )
