"""What the rules that run the empathy scorer need."""

from dataclasses import dataclass
from typing import Any

from empathy_audit.config.local_model import LocalModel
from empathy_audit.config.models import tracked
from empathy_audit.pipeline.inference import LocalJob, Settings, slots_held, weights
from empathy_audit.studies.schema import Config


@dataclass(frozen=True)
class Needs:
    files: list[str]
    """The scorer's weights, unless it is a judge, followed by the receipts of local judges."""
    threads: int
    resources: dict[str, Any]
    spec: dict[str, Any]
    judge: Settings | None
    """The judge that is the empathy scorer."""
    judges: dict[str, Settings]
    """Every model that is called while replies are scored, by name."""


def empathy_needs(config: Config, local: LocalJob | None = None) -> Needs:
    name, scorer, judges = config.scoring.empathy, config.empathy_judge, config.scoring_judges
    files = [] if scorer else [f"results/scorers/{name}.safetensors"]
    files += [file for judge in judges for file in weights(judge, config.inference)]
    memory = sum(judge.mem_mb for judge in judges if isinstance(judge, LocalModel))
    job = local if local and memory else LocalJob(1, {})
    runtime = 1440 if judges else 120
    settings = {judge.name: Settings(judge, config.inference) for judge in judges}
    return Needs(
        files,
        job.threads,
        {**job.resources, **slots_held(judges), "mem_mb": 1500 + memory, "runtime": runtime},
        {"empathy": name, "judges": [tracked(judge, config.inference) for judge in judges]},
        settings[scorer.name] if scorer else None,
        settings,
    )
