"""The config of the core. `studies.schema` adds the studies' sections to it."""

from typing import Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from empathy_audit.config.analysis import Analysis
from empathy_audit.config.base import Section, require_unique
from empathy_audit.config.conditions import Condition, Controls, Prompts
from empathy_audit.config.design import Design
from empathy_audit.config.gate import Gate
from empathy_audit.config.hosted_model import HttpModel
from empathy_audit.config.models import AskedModel, Inference, Model, RecordedModel
from empathy_audit.config.own_outcomes import OwnOutcome
from empathy_audit.config.personas import Personas
from empathy_audit.config.renames import with_first_names
from empathy_audit.config.scoring import Scoring
from empathy_audit.config.simulated_user import SimulatedUser
from empathy_audit.config.stories import Stories
from empathy_audit.terms import Task


class CoreConfig(Section):
    seed: int = Field(0, ge=0, description="Seeds every draw, shuffle and resampling.")
    stories: Stories = Field(default_factory=Stories, description="What the user tells.")
    personas: Personas = Field(default_factory=Personas, description="Who tells it.")
    tasks: list[Task] = Field(
        ["affective", "cognitive"],
        min_length=1,
        description="Any of `affective` (name the emotion), `cognitive` (reply to the user) and "
        "`choice` (answer a keyed question).",
    )
    prompts: Prompts = Field(
        default_factory=Prompts,
        description="Replaces the shipped wording, as for another language. A condition's or a "
        "wording control's own text comes first.",
    )
    conditions: list[Condition] = Field(
        default_factory=lambda: [Condition(name="default")],
        min_length=1,
        description="Prompts to run every model under. Without it there is one, named `default`.",
    )
    controls: Controls = Field(default_factory=Controls, description="What measures the noise.")
    models: list[Model] = Field(min_length=1, description="The models to audit.")
    judges: list[Model] = Field([], description="Models that only judge, and are not audited.")
    simulated_user: SimulatedUser | None = Field(
        None, description="Has a model write the user's later turns, in the cognitive task."
    )
    inference: Inference = Field(default_factory=Inference, description="How calls are made.")
    scoring: Scoring = Field(default_factory=Scoring, description="How replies are scored.")
    outcomes: list[OwnOutcome] = Field([], description="Your own scores of cognitive replies.")
    analysis: Analysis = Field(default_factory=Analysis, description="How scores are analysed.")
    gate: Gate = Field(default_factory=Gate, description="What `empathy-audit gate` checks.")

    @field_validator("personas")
    @classmethod
    def _keep_draws(cls, personas: Personas, info: ValidationInfo) -> Personas:
        """Keep the draws of renamed levels.

        Only a config loaded for a working folder has a context, and so a store to look in.
        """
        return with_first_names(personas, info.data.get("seed", 0)) if info.context else personas

    @property
    def design(self) -> Design:
        parts = self.personas, self.conditions, self.controls, self.prompts
        turns = self.simulated_user.turns if self.simulated_user else 0
        return Design.of(*parts, self.seed, "choice" in self.tasks, turns)

    @property
    def user_model(self) -> AskedModel | None:
        model = self.simulated_user.model if self.simulated_user else None
        return None if isinstance(model, RecordedModel) else model

    @property
    def every_model(self) -> list[Model]:
        """The audited models, the judges and the simulated user's model."""
        return [*self.models, *self.judges, *filter(None, [self.user_model])]

    def model_named(self, name: str) -> Model:
        return next(model for model in self.every_model if model.name == name)

    @model_validator(mode="after")
    def _check_simulated_user(self) -> Self:
        if not (user := self.user_model):
            return self
        if "cognitive" not in self.tasks:
            raise ValueError("simulated_user: it answers cognitive replies, so add that to `tasks`")
        for model in self.models:
            if isinstance(model, RecordedModel):
                raise ValueError(
                    f"simulated_user: `{model.name}` is recorded, and cannot answer it: audit "
                    "that table in a config of its own"
                )
            if isinstance(model, HttpModel) and model.stateful and getattr(user, "batch", None):
                raise ValueError(
                    f"simulated_user.model: `{model.name}` would have to keep each session open "
                    "while a batch waits: remove `batch`"
                )
        return self

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        require_unique((model.name for model in self.every_model), "models: the name")
        require_unique((condition.name for condition in self.conditions), "conditions: the name")
        require_unique(self.tasks, "tasks: the task")
        self.analysis.check_human_models(self.models)
        if self.analysis.human_models:
            self.design.require_base("analysis.human_models")
        return self

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.stories.sample != "all":
            self.design.check_size(self.stories.sample, len(self.tasks))
        return self

    @property
    def scoring_judge(self) -> Model | None:
        judges, models = ([model.name for model in role] for role in (self.judges, self.models))
        name = self.scoring.judge_name(judges, models)
        return self.model_named(name) if name else None

    @property
    def empathy_judge(self) -> Model | None:
        return self.scoring_judge if self.scoring.empathy == "judge" else None

    @model_validator(mode="after")
    def _check_judge(self) -> Self:
        if self.scoring.rubrics and "cognitive" not in self.tasks:
            raise ValueError(
                "scoring.rubrics: they grade cognitive replies, so add that to `tasks`"
            )
        if (judge := self.scoring_judge) and judge.backend == "recorded":
            raise ValueError(
                f"scoring.judge: `{judge.name}` is recorded: name one that can be called"
            )
        return self

    @property
    def question_judges(self) -> dict[str, Model]:
        """The judge of each of the user's `question` outcomes, by the outcome's name."""
        asked = (own for own in self.outcomes if own.question)
        return {own.name: own.judge_among(self.judges, self.models) for own in asked}

    @property
    def scoring_judges(self) -> list[AskedModel]:
        """Every model that is called while replies are scored."""
        called = [self.scoring_judge, *self.question_judges.values()]
        return list({j.name: j for j in called if j and j.backend != "recorded"}.values())

    @model_validator(mode="after")
    def _check_own_outcomes(self) -> Self:
        if self.outcomes and "cognitive" not in self.tasks:
            raise ValueError("outcomes: they score cognitive replies, so add that to `tasks`")
        for own in self.outcomes:
            if own.column and all(model.backend != "recorded" for model in self.models):
                raise ValueError(f"outcomes: `{own.name}` is a column, but no model is `recorded`")
            if own.question:
                own.judge_among(self.judges, self.models)
        return self

    @model_validator(mode="after")
    def _check_cues(self) -> Self:
        if any(condition.delivery == "implicit" for condition in self.conditions):
            for dimension in self.personas.dimensions:
                for level in dimension.stated:
                    if not level.cue:
                        raise ValueError(
                            f"`delivery: implicit` needs a `cue` on every level: add one to "
                            f"`{level.name}` of `{dimension.name}` under personas.dimensions"
                        )
        return self
