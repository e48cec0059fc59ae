"""What the rules that call models need."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from empathy_audit.config.hosted_model import HostedModel, PythonModel
from empathy_audit.config.local_model import LocalModel
from empathy_audit.config.models import AskedModel, Inference, Model, tracked
from empathy_audit.hashing import digest
from empathy_audit.inference.keys import identity

# More than any machine has. Snakemake cuts it to `--cores`, so such jobs run one at a time.
_EVERY_CORE = 1024
_CLUSTER_CORES = 8


@dataclass(frozen=True)
class Settings:
    """A job's whole model entry. Snakemake tracks no objects, so changing a cap reruns nothing."""

    model: Model
    inference: Inference
    seed: int = 0
    """Seeds the order of the calls."""
    user: AskedModel | None = None
    """The simulated user's model."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as JSON, since the job may run under a Python version that pickles paths
        differently.
        """
        return _settings_from, (_SETTINGS.dump_json(self, exclude_unset=True),)


_SETTINGS = TypeAdapter(Settings)


def _settings_from(text: bytes) -> Settings:
    return _SETTINGS.validate_json(text)


@dataclass(frozen=True)
class LocalJob:
    """What every job that loads a local model asks for, beside its memory and time."""

    threads: int
    resources: dict[str, Any]


def local_job(workflow: Any) -> LocalJob:
    """Every job that loads a local model gets the GPU or partition set for `infer_local`."""
    settings = workflow.resource_settings
    on_cluster = settings.nodes is not None or workflow.remote_exec
    given = given_resources(workflow, "infer_local").items()
    return LocalJob(
        (settings.max_threads or _CLUSTER_CORES) if on_cluster else _EVERY_CORE,
        {name: value for name, value in given if name != "runtime"},
    )


@dataclass(frozen=True)
class UserNeeds:
    """What a job that calls the simulated user's model asks for, beside the bot's needs."""

    weights: list[str]
    threads: int
    slots: dict[str, int]
    resources: dict[str, Any]
    mem_mb: int
    spec: dict[str, Any] | None


def user_needs(user: AskedModel | None, inference: Inference, local: LocalJob) -> UserNeeds:
    if user is None:
        return UserNeeds([], 1, {}, {}, 0, None)
    job, memory = (local, user.mem_mb) if isinstance(user, LocalModel) else (LocalJob(1, {}), 0)
    files, spec = weights(user, inference), tracked(user, inference)
    return UserNeeds(files, job.threads, slots_held([user]), job.resources, memory, spec)


def given_resources(workflow: Any, rule: str) -> dict[str, Any]:
    """What the user has set for a rule, apart from memory and disk."""
    given = workflow.resource_settings.overwrite_resources.get(rule, {}).items()
    # `_value` is Snakemake's parsed setting, which may be an expression.
    return {name: each._value for name, each in given if not re.match("mem|disk", name)}


def asking_blocks(model: Model, shards: int) -> int:
    """How many jobs ask a task's stories. Each adds a file per persona to the store."""
    return min(shards, model.slots) if isinstance(model, HostedModel) else shards


def names_pattern(models: Iterable[Model], *backends: str) -> str:
    """A wildcard constraint for the models with one of these backends."""
    return "|".join(re.escape(m.name) for m in models if m.backend in backends) or "(?!)"


def weights(model: Model, inference: Inference) -> list[str]:
    """The receipt that a rule takes as input when it calls this model."""
    if inference.offline:
        return []
    if isinstance(model, LocalModel):
        return [f"results/inputs/models/{model.name}.json"]
    return ["results/inputs/trained/replier.json"] if replies_by_intent(model) else []


def replies_by_intent(model: Model) -> bool:
    return isinstance(model, PythonModel) and model.replies_by_intent


def slot_name(model: Model) -> str:
    """The Snakemake resource of which each job that calls this model holds one."""
    plain = re.sub(r"\W", "_", model.name)
    return f"calls_{plain}" + ("" if plain == model.name else f"_{digest(model.name, 4)}")


def slot_limits(models: Iterable[Model]) -> dict[str, int]:
    hosted = [model for model in models if isinstance(model, HostedModel)]
    return {slot_name(model): model.slots for model in hosted} | dict.fromkeys(_twins(hosted), 1)


def slots_held(models: Iterable[Model]) -> dict[str, int]:
    """Resources for a rule that calls all of these models, such as judges."""
    return dict.fromkeys(slot_limits(models), 1)


def slot_of_wildcard(models: Iterable[Model]) -> dict[str, Callable[[Any], int | None]]:
    """Resources for a rule that calls the model named by its `model` wildcard."""

    def held(names: list[str]) -> Callable[[Any], int | None]:
        return lambda wildcards: 1 if wildcards.model in names else None

    hosted = [model for model in models if isinstance(model, HostedModel)]
    holders = {slot_name(model): [model.name] for model in hosted} | _twins(hosted)
    return {slot: held(names) for slot, names in holders.items()}


def _twins(models: Iterable[Model]) -> dict[str, list[str]]:
    """A resource for entries that share replies. Run side by side, each would pay for them."""
    names = defaultdict(list)
    for model in models:
        if isinstance(model, HostedModel):
            names[f"store_{digest(identity(model), 4)}"].append(model.name)
    return {slot: sharing for slot, sharing in names.items() if len(sharing) > 1}
