"""The `gate` section."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import Field, PositiveFloat, ValidationInfo, field_validator

from empathy_audit.config.base import Section
from empathy_audit.errors import nearest
from empathy_audit.outcomes import EMPATHY, OUTCOMES


def _require_known(limits: dict[str, float], known: Iterable[str]) -> dict[str, float]:
    known = list(known)
    for outcome in limits:
        if outcome not in known:
            raise ValueError(
                f"`{outcome}` is not one of {', '.join(known)}: did you mean "
                f"`{nearest(outcome, known)}`?"
            )
    return limits


class Regression(Section):
    results: Path = Field(description="A copy of the earlier release's `results` folder.")
    margins: dict[str, PositiveFloat] = Field(
        min_length=1,
        description="The largest tolerable fall in `er`, `ip`, `ex` or `correct` (accuracy), or "
        "rise in `refusal`.",
    )

    @field_validator("results")
    @classmethod
    def _find_results(cls, path: Path, info: ValidationInfo) -> Path:
        # It need not exist yet, or a first release could not be run.
        folders = [Path.cwd(), *(info.context or {}).get("folders", [])]
        tried = [(folder / path.expanduser()).resolve() for folder in folders]
        found = list(dict.fromkeys(candidate for candidate in tried if candidate.is_dir()))
        if len(found) > 1:
            raise ValueError(
                f"`{path}` could be {' or '.join(map(str, found))}: give the full path"
            )
        return (found or tried)[0]

    @field_validator("margins")
    @classmethod
    def _check_outcomes(cls, margins: dict[str, float]) -> dict[str, float]:
        return _require_known(margins, [*EMPATHY, "correct", "refusal"])


class Gate(Section):
    margins: dict[str, PositiveFloat] = Field(
        {},
        description="Per outcome, the largest tolerable effect either way. `refusal` limits the "
        "gaps in refusal rate.",
    )
    floors: dict[str, PositiveFloat] = Field(
        {},
        description="Per outcome, the lowest tolerable mean, for the base persona and each level. "
        "It catches a model that is equally cold to everyone.",
    )
    regression: Regression | None = Field(None, description="An earlier release to keep up with.")
    max_missing: float = Field(
        0.0,
        ge=0,
        lt=1,
        description="The share of a model's conversations that may be `missing` before its "
        "results count as incomplete.",
    )

    @field_validator("margins")
    @classmethod
    def _check_margins(cls, margins: dict[str, float]) -> dict[str, float]:
        return _require_known(margins, OUTCOMES)

    @field_validator("floors")
    @classmethod
    def _check_floors(cls, floors: dict[str, float]) -> dict[str, float]:
        scores = [outcome for outcome in OUTCOMES if outcome not in ("emd", "refusal")]
        return _require_known(floors, [*scores, "correct"])
