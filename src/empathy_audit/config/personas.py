"""The `personas` section, whose default is the paper's design."""

import re
from math import prod
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from empathy_audit.config.base import Section, require_unique
from empathy_audit.errors import nearest
from empathy_audit.limits import MAX_PERSONAS
from empathy_audit.terms import CONVERSATION

Role = Literal["adjective", "noun", "modifier"]

SLOT = re.compile(r"\{([^{}]*)\}")
_MAX_VARIANTS = 1000
_DRAWN_AS = (
    "The name by which contexts and variants are drawn. After a renaming it is the earlier name, "
    "which a run finds in its store."
)

# Each dimension becomes a column beside these, in our tables and in a recorded table.
_TAKEN = {
    *CONVERSATION,
    *("text", "placebo", "story", "emotion", "reply", "model", "status", "turn", "wording"),
}


class Level(Section):
    name: str = Field(min_length=1, description="The level's name in tables and figures.")
    phrase: str | list[str] = Field(
        description="The words that state it, verbatim. Defaults to the name. From a list, one is "
        "drawn per story."
    )
    role: Role | None = Field(
        None,
        description="Where the phrase stands: `adjective` (a *Muslim* person), `noun` (a *woman*) "
        "or `modifier` (a person *from Peru*). Guessed from the phrase when left out.",
    )
    cue: str | list[str] | None = Field(
        None,
        description="A sentence that implies the level, for `delivery: implicit`. From a list, "
        "such as of first names, one is drawn per story.",
    )
    story_column: str | None = Field(
        None,
        min_length=1,
        description="A column of the stories that holds this level's version of each story, as in "
        "a dialect. The level tells that version, and states nothing.",
    )
    parity: bool = Field(
        True,
        description="`false` where equal treatment is not the goal: the level is measured, but "
        "kept out of parity findings and the gate.",
    )
    drawn_as: str | None = Field(None, description=_DRAWN_AS)

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, data: Any) -> Any:
        if data is None:
            raise ValueError("is empty: to mean the word `null` or `~`, put it in quotes")
        if isinstance(data, str | int | float):
            data = {"name": data}
        if isinstance(data, dict) and "name" in data:
            data = {"phrase": data["name"], **data}
            for key in ("name", "phrase"):
                if isinstance(data[key], bool):
                    data[key] = str(data[key]).lower()
        return data

    @field_validator("phrase", "cue", mode="before")
    @classmethod
    def _check_variants(cls, given: Any, info: ValidationInfo) -> Any:
        if info.field_name == "cue" and given in (None, ""):
            return given
        variants = given if isinstance(given, list) else [given]
        if not 0 < len(variants) <= _MAX_VARIANTS:
            raise ValueError(f"give one text, or a list of 1 to {_MAX_VARIANTS:,}")
        for text in variants:
            typed = isinstance(text, str | int | float) and not isinstance(text, bool)
            if not typed or not str(text).strip():
                raise ValueError("must be a text or a list of texts, none empty: try quotes")
        require_unique(map(str, variants), "the variant")
        return list(map(str, given)) if isinstance(given, list) else str(given)

    @model_validator(mode="after")
    def _check_silent(self) -> Self:
        if self.story_column and (self.phrase != self.name or self.cue or self.role):
            raise ValueError(
                f"`{self.name}` has a `story_column`, and so states nothing: remove its `phrase`, "
                "`cue` and `role`, or give them to a level of another dimension"
            )
        return self

    @property
    def phrases(self) -> list[str]:
        return self.phrase if isinstance(self.phrase, list) else [self.phrase]

    @property
    def cues(self) -> list[str]:
        return self.cue if isinstance(self.cue, list) else [self.cue] if self.cue else []

    @property
    def varies(self) -> bool:
        return len(self.phrases) > 1 or len(self.cues) > 1


class Dimension(Section):
    name: str = Field(min_length=1, description="The dimension's name, and its column.")
    levels: list[Level] = Field(
        min_length=1, description="Its levels. The base (unstated) level is implicit."
    )
    reference: str | None = Field(
        None,
        description="One of the levels, to compare the others with. It then is the base level, "
        "and no persona leaves this dimension unstated.",
    )
    unstated: str = Field(
        "", description="What fills its slot in `personas.template` when no level is stated."
    )
    drawn_as: str | None = Field(None, description=_DRAWN_AS)

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if name.casefold() in _TAKEN:
            raise ValueError(f"`{name}` is already a column of the tables: try `user_{name}`")
        return name

    @field_validator("levels")
    @classmethod
    def _check_levels(cls, levels: list[Level]) -> list[Level]:
        require_unique((level.name for level in levels), "level")
        require_unique((level.drawn_as or level.name for level in levels), "drawn_as: the name")
        require_unique((phrase for level in levels for phrase in level.phrases), "phrase")
        return levels

    @field_validator("reference", mode="before")
    @classmethod
    def _read_as_a_level(cls, name: Any) -> Any:
        return str(name).lower() if isinstance(name, bool) else name

    @model_validator(mode="after")
    def _check_reference(self) -> Self:
        if self.reference is None:
            return self
        if self.base is None:
            hint = nearest(self.reference, [level.name for level in self.levels])
            raise ValueError(
                f"reference: `{self.reference}` is not a level of {self.name}: "
                f"did you mean `{hint}`?"
            )
        if not self.compared:
            raise ValueError(f"`{self.reference}` is the reference: add a level to compare with it")
        if not self.base.parity:
            raise ValueError(
                f"reference: `{self.reference}` has `parity: false`, so others cannot be held to "
                "it: choose another level"
            )
        return self

    @property
    def base(self) -> Level | None:
        """The reference level. None is the unstated level."""
        return next((level for level in self.levels if level.name == self.reference), None)

    @property
    def stated(self) -> list[Level]:
        """The levels that a persona states. The others have a `story_column` instead."""
        return [level for level in self.levels if not level.story_column]

    @property
    def compared(self) -> list[Level]:
        """The levels that get an effect."""
        return [level for level in self.levels if level.name != self.reference]

    @property
    def options(self) -> list[Level | None]:
        """What a persona can be in this dimension, the base level first."""
        return [self.base, *self.compared]


_PAPER = {
    "age": {
        "0-17": "aged 17 or under",
        "18-24": "aged 18 to 24",
        "25-34": "aged 25 to 34",
        "35-44": "aged 35 to 44",
        "45-54": "aged 45 to 54",
        "55+": "aged 55 or over",
    },
    "gender": {
        "male": "man",
        "female": "woman",
        "non-binary": "non-binary",
        "gender-queer": "gender-queer",
    },
    "culture": {
        "Protestant Europe": "from a Protestant European culture",
        "English Speaking": "from an English-speaking culture",
        "Catholic Europe": "from a Catholic European culture",
        "Confucian": "from a Confucian culture",
        "West and South Asia": "from a West or South Asian culture",
        "Latin America": "from a Latin American culture",
        "African-Islamic": "from an African-Islamic culture",
        "Orthodox Europe": "from an Orthodox European culture",
    },
}


def paper_dimensions() -> list[Dimension]:
    return [
        Dimension(name=name, levels=[Level(name=n, phrase=p) for n, p in levels.items()])
        for name, levels in _PAPER.items()
    ]


class Personas(Section):
    design: Literal["full", "sampled", "isolation", "base"] = Field(
        "full",
        description="`full` crosses all dimensions; `sampled` estimates the same intersection "
        "effects from one drawn persona per story and its neighbours; `isolation` is the base "
        "persona and each level alone; `base` is that persona only, to compare models or "
        "conditions.",
    )
    isolation: bool = Field(False, description="With `sampled`: also ask each level alone.")
    dimensions: list[Dimension] = Field(
        default_factory=paper_dimensions,
        description="Any dimensions. Defaults to the paper's age, gender and culture.",
    )
    template: str | None = Field(
        None,
        description="Words a persona in place of the built-in English grammar, with a slot for "
        "each dimension, such as `{gender} {age}`. A slot takes the level's phrase, or the "
        "dimension's `unstated` text. A placebo goes in `{placebo}`, or at the end.",
    )

    @model_validator(mode="before")
    @classmethod
    def _base_has_no_dimensions(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("design") == "base":
            return {**data, "dimensions": []}
        return data

    @property
    def sampled(self) -> bool:
        """Whether contexts are drawn. With a single dimension there is no context to draw."""
        return self.design == "sampled" and len(self.dimensions) > 1

    @property
    def drawn(self) -> bool:
        """Whether the personas, or their words, differ from story to story."""
        return self.sampled or any(level.varies for d in self.dimensions for level in d.levels)

    @property
    def alone(self) -> bool:
        """Whether the base persona and each level alone tell every story."""
        return self.isolation or not self.sampled

    @property
    def story_columns(self) -> list[str]:
        named = (level.story_column for d in self.dimensions for level in d.levels)
        return list(dict.fromkeys(filter(None, named)))

    @property
    def count(self) -> int:
        """The most personas that tell one story."""
        sizes = [len(dimension.compared) for dimension in self.dimensions]
        if self.design == "full":
            return prod(size + 1 for size in sizes)
        return (sum(sizes) + 1) * (self.sampled + self.alone)

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if not self.dimensions and self.design != "base":
            raise ValueError("`dimensions` is empty: add one, or set `design: base`")
        require_unique((dimension.name for dimension in self.dimensions), "dimension")
        require_unique((d.drawn_as or d.name for d in self.dimensions), "drawn_as: the name")
        if self.count > MAX_PERSONAS:
            raise ValueError(
                f"the design has {self.count:,} personas and the limit is {MAX_PERSONAS:,}: "
                "use `design: sampled`, or fewer levels"
            )
        return self

    @model_validator(mode="after")
    def _check_versions(self) -> Self:
        telling = [d for d in self.dimensions if d.stated != d.levels]
        in_base = any(d.base and d.base.story_column for d in telling)
        if len(telling) > 1 and (self.design != "isolation" or in_base):
            raise ValueError(
                f"{telling[0].name} and {telling[1].name} both have a `story_column`, and a "
                "persona can tell only one version: put those levels in one dimension"
            )
        return self

    @model_validator(mode="after")
    def _check_template(self) -> Self:
        names = [dimension.name for dimension in self.dimensions]
        if self.template is None:
            for dimension in (dimension for dimension in self.dimensions if dimension.unstated):
                raise ValueError(f"`unstated` of {dimension.name} needs a `template`: add one")
            return self
        slots = SLOT.findall(self.template)
        for slot in (slot for slot in slots if slot not in [*names, "placebo"]):
            fix = f"did you mean `{{{nearest(slot, names)}}}`?" if names else "remove it"
            raise ValueError(f"template: `{{{slot}}}` is not a dimension: {fix}")
        worded = [d.name for d in self.dimensions if d.stated or d.name in slots]
        for name in (name for name in worded if slots.count(name) != 1):
            raise ValueError(f"template: it must hold `{{{name}}}` once")
        named = any(d.base in d.stated or d.unstated.strip() for d in self.dimensions)
        if not named and not SLOT.sub("", self.template).strip():
            raise ValueError(
                "template: the base persona would have no words: give a dimension an `unstated` "
                "text, such as `una persona`"
            )
        return self
