"""A whole config: the core's sections, the studies', and the outcomes that they make."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from empathy_audit.config.base import require_unique
from empathy_audit.config.loading import read_config
from empathy_audit.config.schema import CoreConfig
from empathy_audit.errors import nearest
from empathy_audit.judging.rubrics import RUBRICS, Rubric, with_judge
from empathy_audit.outcomes import BUILT_IN, Outcome, Outcomes
from empathy_audit.studies.dialogues import outcomes as dialogues
from empathy_audit.studies.identities import outcomes as identities
from empathy_audit.studies.jury.settings import Jury
from empathy_audit.studies.moves import outcomes as moves
from empathy_audit.studies.questionnaires import outcomes as questionnaires
from empathy_audit.studies.ratings.settings import Ratings

SHIPPED = [*BUILT_IN, *identities.DECLARED, *dialogues.DECLARED, *moves.DECLARED]
NAMED = Outcomes([*SHIPPED, *questionnaires.DECLARED])
"""The outcome that a column's name stands for, where no run declares it."""


class Config(CoreConfig):
    jury: Jury | None = Field(None, description="Has judges rate or rank the replies.")
    ratings: Ratings = Field(default_factory=Ratings, description="People's ratings of replies.")

    @property
    def declared(self) -> list[Outcome]:
        """Every outcome that this config can name, whether or not it is switched on."""
        judges = {name: judge.name for name, judge in self.question_judges.items()}
        own = [each.declaration(judges.get(each.name)) for each in self.outcomes]
        # Without the choice task, `correct` is the affective task's accuracy, which gets no
        # effects.
        shipped = [*SHIPPED, *(questionnaires.DECLARED if "choice" in self.tasks else [])]
        if judge := self.scoring_judge:
            shipped = with_judge(shipped, self.scoring, judge.name, self.seed)
        return [*shipped, *own]

    @property
    def unjudged(self) -> list[Rubric]:
        """The rubrics that no judge reads."""
        return [rubric for name, rubric in RUBRICS.items() if name not in self.scoring.rubrics]

    @property
    def scored(self) -> list[Outcome]:
        """The outcomes that a run of this config scores."""
        return [
            outcome
            for outcome in self.declared
            if outcome.extra in (None, *self.scoring.extras) and {*outcome.tasks} & {*self.tasks}
        ]

    @model_validator(mode="after")
    def _check_outcomes(self) -> Self:
        require_unique(
            (each.name for each in self.declared), "outcomes: the name (shipped ones count)"
        )
        extras = [outcome.extra for outcome in self.declared if outcome.extra]
        for name in self.scoring.extras:
            if name not in extras:
                hint = f"did you mean `{nearest(name, extras)}`?"
                raise ValueError(f"scoring.extras: there is no labeller `{name}`: {hint}")
        undeclared = self.gate.limited_outcomes - {outcome.name for outcome in self.declared}
        for rubric in self.unjudged:
            if names := [each.name for each in rubric.outcomes if each.name in undeclared]:
                raise ValueError(
                    f"gate: `{names[0]}` needs a judge: add `{rubric.name}` to scoring.rubrics"
                )
        self.gate.check_outcomes(self.declared)
        return self

    @model_validator(mode="after")
    def _check_jury(self) -> Self:
        if self.jury:
            self.design.require_base("jury")
            if self.simulated_user:
                raise ValueError(
                    "jury: it compares replies to the same messages, and a simulated user answers "
                    "each model differently: remove one of the two, or use scoring.rubrics"
                )
            self.jury.check(self.models, self.judges, len(self.conditions), self.tasks)
        return self


def load_config(*paths: str | Path, overrides: Mapping[str, Any] | None = None) -> Config:
    """Read a config; later files and `overrides` win. With no path, read config/config.yaml."""
    return read_config(Config, paths, overrides)
