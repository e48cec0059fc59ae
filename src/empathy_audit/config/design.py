"""The part of a config that decides the conversations."""

from collections.abc import Sequence
from typing import Self

from empathy_audit.config.base import Section
from empathy_audit.config.conditions import Arm, Condition, Controls, Prompts
from empathy_audit.config.personas import Personas
from empathy_audit.errors import AuditError
from empathy_audit.limits import MAX_CONVERSATIONS


class Design(Section):
    """Everything that decides the conversations, apart from the stories."""

    personas: Personas
    arms: list[Arm]
    repeats: int
    placebos: list[str]
    seed: int = 0
    """Seeds the draws of contexts and variants, and the order of choices."""
    simulated_turns: int = 0
    """The most replies in a conversation with a simulated user. 0 where there is none."""

    @classmethod
    def of(
        cls,
        personas: Personas,
        conditions: Sequence[Condition],
        controls: Controls,
        prompts: Prompts,
        seed: int,
        shuffled: bool = False,
        simulated_turns: int = 0,
    ) -> Self:
        return cls(
            personas=personas,
            arms=[
                Arm(condition=condition, wording=wording, prompts=prompts)
                for condition in conditions
                for wording in [None, *controls.wordings]
            ],
            repeats=controls.repeats,
            placebos=controls.placebos,
            # If nothing is drawn, the seed is fixed, so that changing it does not make the replies
            # stale.
            seed=seed if personas.drawn or shuffled else 0,
            simulated_turns=simulated_turns,
        )

    def require_base(self, who: str) -> None:
        if not self.personas.alone and not self.placebos:
            raise ValueError(
                f"{who} reads the base persona's replies, and the sampled design does not ask "
                "that persona: set personas.isolation to true"
            )

    @property
    def conditions(self) -> list[str]:
        """The arms that are a condition as the user wrote it, and not a wording control."""
        return [arm.name for arm in self.arms if arm.wording is None]

    @property
    def implicit(self) -> list[str]:
        """The arms under which a persona is only hinted at."""
        return [arm.name for arm in self.arms if arm.condition.delivery == "implicit"]

    @property
    def rephrased(self) -> dict[str, str | None]:
        """Each arm whose replies are rephrased, with the arm that has them unchanged."""

        def asked(arm: Arm) -> object:
            return arm.wording, arm.condition.model_dump(exclude={"name", "preset", "rephrase"})

        others = [arm for arm in self.arms if not arm.condition.rephrase]
        return {
            arm.name: next((other.name for other in others if asked(other) == asked(arm)), None)
            for arm in self.arms
            if arm.condition.rephrase
        }

    @property
    def conversations_per_story(self) -> int:
        return (self.personas.count + len(self.placebos)) * len(self.arms) * self.repeats

    def check_size(self, stories: int, tasks: int) -> None:
        count = stories * tasks * self.conversations_per_story
        if count > MAX_CONVERSATIONS:
            raise AuditError(
                f"The study has {count:,} conversations per model and the limit is "
                f"{MAX_CONVERSATIONS:,}. Lower stories.sample, or use `design: sampled`."
            )
