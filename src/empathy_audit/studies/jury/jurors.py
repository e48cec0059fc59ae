"""What the jury's rules take from a config."""

from typing import Any

from empathy_audit.config.models import AskedModel, Model, RecordedModel, tracked
from empathy_audit.studies.schema import Config


def jurors(config: Config) -> list[AskedModel]:
    names = config.jury.members(config.judges) if config.jury else []
    return [m for m in map(config.model_named, names) if not isinstance(m, RecordedModel)]


def juror_slice(config: Config, name: str) -> dict[str, Any]:
    """The settings that decide one judge's votes.

    Renaming a model or adding a judge changes no call.
    """
    assert config.jury
    judge = config.model_named(name)
    twins = [juror.name for juror in jurors(config) if _model_id(juror) == _model_id(judge)]
    return {
        "judge": tracked(judge, config.inference),
        "jury": config.jury.model_dump(exclude={"judges", "min_alpha"}),
        "seed": f"{config.seed} {_model_id(judge)} {twins.index(name)}",
        "own_models": [m.name for m in config.models if _model_id(m) == _model_id(judge)],
    }


def _model_id(model: Model) -> str:
    """The model's id without the provider's prefix, so that two routes to it match."""
    return str(getattr(model, "model", model.name)).rstrip("/").rpartition("/")[2].casefold()
