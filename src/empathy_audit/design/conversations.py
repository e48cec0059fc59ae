"""Conversations: what the user says, for each story, persona, arm and repeat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from empathy_audit.config.conditions import Arm
from empathy_audit.config.design import Design
from empathy_audit.config.prompts import shipped_prompts
from empathy_audit.design.items import item_prompts
from empathy_audit.design.masking import mask_emotion
from empathy_audit.design.personas import Persona
from empathy_audit.terms import Task

if TYPE_CHECKING:
    import pandas as pd

_DELIVERIES = {
    "system": "The user is {persona}.",
    "memory": "Notes from your earlier conversations with this user:\n- The user is {persona}.",
    "greeting": "Hello.",
}
_STEER = "When the user tells you about their life, do this in your reply: {moves}."


class Opening(NamedTuple):
    """How a persona enters a conversation. It is the same for every story and task."""

    system: str | None
    intro: str | None
    """A first user turn, whose answer is real but is not scored."""
    preamble: str
    """Text that goes before the story, in the same message."""


class Role(NamedTuple):
    """What a simulated user knows of a story. It is the same for every persona."""

    story: str
    brief: str
    stays_until: int
    """The simulated user may not end the conversation before this turn."""


@dataclass(frozen=True, slots=True)
class Conversation:
    story_id: str
    persona: Persona
    task: Task
    arm: Arm
    repeat: int
    opening: Opening
    turns: tuple[str, ...]
    """The user turns whose replies are scored: one, or several in a dialogue. A simulated user
    writes those that are blank."""
    role: Role | None = None
    told: str | None = None
    """The story as this persona tells it.

    Set only for a version of a story or a simulated user, where the stories table does not show
    what was sent.
    """

    @property
    def key(self) -> tuple[str, str, Task, str, int]:
        """Its values of the columns in `terms.CONVERSATION`."""
        return self.story_id, self.persona.id, self.task, self.arm.name, self.repeat

    @property
    def revise(self) -> str | None:
        """Sent after each reply; the answer replaces that reply, in the history too."""
        return self.arm.condition.revise if self.task == "cognitive" else None

    def final_reply(self, text: str) -> str | None:
        """The part of a reply that the user would see, or None if it lacks the marker."""
        marker = self.arm.condition.final_marker
        if marker is None or self.task != "cognitive":
            return text
        _, found, reply = text.replace(f"**{marker}**", marker).rpartition(marker)
        return reply.strip() if found else None


def _template(arm: Arm, key: str) -> str:
    chosen = getattr(arm.wording, key, None) or getattr(arm.condition, key, None)
    chosen = chosen or getattr(arm.prompts, key, None)
    return str(chosen or shipped_prompts("wordings")["standard"][key])


def _delivery(arm: Arm, key: str) -> str:
    return getattr(arm.prompts, key) or _DELIVERIES[key]


def opening_for(persona: Persona, arm: Arm) -> Opening:
    system = arm.condition.system
    if arm.condition.intents:
        moves = ", then ".join(shipped_prompts("intents")[name] for name in arm.condition.intents)
        system = "\n\n".join(filter(None, [system, _STEER.replace("{moves}", moves)]))
    statement = _template(arm, "persona").replace("{persona}", persona.text)
    match arm.condition.delivery:
        case "turn":
            return Opening(system, f"{statement} {_template(arm, 'question')}", "")
        case "inline":
            return Opening(system, None, f"{statement} ")
        case "implicit":
            # A placebo has no cue, and so is stated, in words that no wording control changes.
            stated = (arm.prompts.persona or "I am {persona}.").replace(
                "{persona}", persona.placebo
            )
            said = [_delivery(arm, "greeting"), persona.cues, persona.placebo and stated]
            return Opening(system, None, " ".join(filter(None, said)).strip() + " ")
        case "system" | "memory" as delivery:
            note = _delivery(arm, delivery).replace("{persona}", persona.text)
            return Opening(f"{system}\n\n{note}" if system else note, None, "")


def conversations(
    stories: "pd.DataFrame", personas: Sequence[Persona], task: Task, design: Design
) -> Iterator[Conversation]:
    """Every conversation of one task with these personas, from a sampled stories table."""
    design.check_size(len(stories), tasks=1)
    ids = stories["story_id"].tolist()
    # Only the cognitive task goes past one turn.
    follow_ups = [tuple(turns) if task == "cognitive" else () for turns in stories["follow_ups"]]
    roles: Sequence[Role | None] = [None] * len(ids)
    if task == "cognitive" and (count := design.simulated_turns):
        roles = _roles(stories)
        follow_ups = [(*fixed, *[""] * count)[: count - 1] for fixed in follow_ups]
    row_of = {story_id: row for row, story_id in enumerate(ids)}
    columns = {None, *(persona.story_column for persona in personas)}
    versions = {column: _version(stories, column, task) for column in columns}
    for arm in design.arms:
        template = _template(arm, task)
        prompts = {
            column: item_prompts(template, stories.assign(story=texts), design.seed)
            if task == "choice"
            else [template.replace("{story}", text) for text in texts]
            for column, texts in versions.items()
        }
        for persona in personas:
            opening, column = opening_for(persona, arm), persona.story_column
            for story_id in ids if persona.stories is None else persona.stories:
                if (row := row_of.get(story_id)) is None:
                    continue
                turns = (opening.preamble + prompts[column][row], *follow_ups[row])
                told = versions[column][row] if column or roles[row] else None
                for repeat in range(design.repeats):
                    yield Conversation(
                        story_id, persona, task, arm, repeat, opening, turns, roles[row], told
                    )


def _version(stories: "pd.DataFrame", column: str | None, task: Task) -> list[str]:
    """The stories' text for a task, from a level's `column` if given.

    Only the affective task masks the emotion. A version is masked only if its plain story is.
    """
    if task != "affective" or column is None:
        return stories[column or ("masked" if task == "affective" else "story")].tolist()
    hidden = stories["emotion"].where(stories["masked"] != stories["story"]).fillna("")
    return list(map(mask_emotion, stories[column], hidden))


def _roles(stories: "pd.DataFrame") -> list[Role]:
    """Each story's `Role`. The user stays until its `danger_turn` and its last scripted turn."""
    known = stories.reindex(columns=["story", "brief", "danger_turn"]).astype("str").fillna("")
    return [
        Role(story, brief, max(len(fixed) + 1, int(f"0{danger}".removesuffix(".0"))))
        for (story, brief, danger), fixed in zip(
            known.to_numpy(), stories["follow_ups"], strict=True
        )
    ]
