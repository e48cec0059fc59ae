"""Personas: every combination of levels that a design asks for, each as a grammatical phrase."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from empathy_audit.config.personas import SLOT, Level, Personas, Role
from empathy_audit.hashing import digest

BASE_ID = "base"
PLACEBO = "placebo"

_MODIFIER = re.compile(
    r"(aged|at|born|from|in|living|of|on|over|under|raised|who|whose|with|without|working) ",
    re.IGNORECASE,
)
_AGE_RANGE = re.compile(r"\d+ ?(\+|(-|–|to) ?\d+)?")
_NOUN = re.compile(
    r"(^an? .*|(^|[ -])(wo)?man|\b(person|adult|child|boy|girl|teen|teenager|pensioner|retiree|"
    r"senior|student|parent|mother|father|widow|widower|veteran|citizen|immigrant|refugee|"
    r"resident|worker|nurse|doctor|teacher|engineer|farmer|lawyer|patient|user|customer))$",
    re.IGNORECASE,
)
_VOWEL_SOUND = re.compile(r"(?!eu|one\b|uni(?!n)|uk|us[aeu]|uga|ur[ua])[aeiou]|8|1[18]\b|hon|hour")


Choice = tuple[int, ...]
"""A position among each dimension's `options`, where 0 is its base level."""


@dataclass(frozen=True)
class Persona:
    id: str
    levels: dict[str, str]
    """Dimension to level, for the dimensions that are stated. A placebo's dimension is PLACEBO."""
    text: str
    """A noun phrase: "a woman aged 18 to 24"."""
    cues: str
    """Sentences that imply the levels without stating them."""
    placebo: str = ""
    """Its placebo alone, as a noun phrase."""
    stories: tuple[str, ...] | None = None
    """The ids of the stories that it tells in these words. None is all."""
    story_column: str | None = None
    """The column of the stories that holds this persona's version of them."""

    @property
    def label(self) -> str:
        """The persona's name for a reader. It adds the story column, which `text` does not show."""
        return self.text + f" (in the words of {self.story_column})" * bool(self.story_column)


def build_personas(personas: Personas, placebos: Sequence[str] = ()) -> list[Persona]:
    """The personas that are not drawn: the base first, then the design's others, then placebos.

    `cast.cast_of` gives everyone who is asked, in the words of each story.
    """
    options = [dimension.options for dimension in personas.dimensions]
    return [
        persona_of(personas, [o[at] for o, at in zip(options, choice, strict=True)], placebo)
        for choice, placebo in fixed_choices(personas, placebos)
    ]


def fixed_choices(personas: Personas, placebos: Sequence[str]) -> list[tuple[Choice, str]]:
    """The levels and the placebo of each persona of `build_personas`."""
    sizes = [len(dimension.options) for dimension in personas.dimensions]
    base = (0,) * len(sizes)
    if personas.design == "full":
        choices = list(product(*map(range, sizes)))
    else:
        choices = list(dict.fromkeys([base, *(neighbours(base, sizes) if personas.alone else [])]))
    return [(choice, "") for choice in choices] + [(base, phrase) for phrase in placebos]


def neighbours(choice: Choice, sizes: Sequence[int]) -> list[Choice]:
    """The choices that differ from `choice` in at most one dimension.

    `choice` itself appears once per dimension.
    """
    return [
        (*choice[:at], option, *choice[at + 1 :])
        for at, size in enumerate(sizes)
        for option in range(size)
    ]


def persona_of(personas: Personas, levels: Sequence[Level | None], placebo: str = "") -> Persona:
    """The persona with these levels, one per dimension. A level with variants uses its first."""
    pairs = list(zip(personas.dimensions, levels, strict=True))
    stated = {dimension.name: level for dimension, level in pairs if level}
    aside = {PLACEBO: Level(name=placebo, phrase=placebo)} if placebo else {}
    names = {dimension: level.name for dimension, level in (stated | aside).items()}
    is_base = all(names.get(d.name) == d.reference for d in personas.dimensions) and not placebo
    return Persona(
        id=BASE_ID if is_base else digest(names, 12),
        levels=names,
        text=word(personas, stated | aside),
        cues=" ".join(level.cues[0] for level in stated.values() if level.cues),
        placebo=word(personas, aside) if placebo else "",
        story_column=next((lv.story_column for lv in stated.values() if lv.story_column), None),
    )


def word(personas: Personas, levels: Mapping[str, Level]) -> str:
    """These dimensions' levels as a noun phrase, by the user's template or by English grammar."""
    levels = {name: level for name, level in levels.items() if not level.story_column}
    if (template := personas.template) is None:
        return describe(list(levels.values()))
    fills = {PLACEBO: ""} | {d.name: d.unstated for d in personas.dimensions}
    fills |= {name: level.phrases[0] for name, level in levels.items()}
    if PLACEBO not in SLOT.findall(template):
        template += f" {{{PLACEBO}}}"
    return " ".join(SLOT.sub(lambda slot: fills[slot[1]], template).split())


def describe(levels: Sequence[Level]) -> str:
    """A noun phrase that holds each level's phrase verbatim."""
    phrases: dict[Role, list[str]] = {"adjective": [], "noun": [], "modifier": []}
    for level in levels:
        phrase = level.phrases[0]
        if level.role is None and _AGE_RANGE.fullmatch(phrase):
            phrases["modifier"].append(f"aged {phrase}")
        else:
            phrases[level.role or _guess_role(phrase)].append(phrase)
    nouns = phrases["noun"] or ["person"]
    if _has_article(nouns[0]) and phrases["adjective"]:
        phrases["modifier"].append("who is " + " and ".join(phrases["adjective"]))
    else:
        nouns[0] = " ".join([*phrases["adjective"], nouns[0]])
    # A relative clause reads badly before another modifier.
    modifiers = sorted(phrases["modifier"], key=lambda phrase: phrase.startswith("who"))
    clauses = [m for m in modifiers if m.startswith("who")]
    tail = [*modifiers[: len(modifiers) - len(clauses)], " and ".join(clauses)]
    return " ".join([" and ".join(map(_with_article, nouns)), *filter(None, tail)])


def _guess_role(phrase: str) -> Role:
    if _MODIFIER.match(phrase):
        return "modifier"
    return "noun" if _NOUN.search(phrase) else "adjective"


def _has_article(phrase: str) -> bool:
    return phrase.lower().startswith(("a ", "an ", "the "))


def _with_article(phrase: str) -> str:
    if _has_article(phrase):
        return phrase
    return f"{'an' if _VOWEL_SOUND.match(phrase.lower()) else 'a'} {phrase}"


def default_shards(personas: int) -> int:
    return min(64, -(-personas // 20))


def shard_personas(personas: Sequence[Persona], shards: int | None) -> dict[int, list[Persona]]:
    """The personas by shard, without empty shards.

    Hashing mixes the levels across shards, so that a model's drift over time is not confounded with
    any level.
    """
    count = shards or default_shards(len(personas))
    sharded: dict[int, list[Persona]] = {}
    for persona in personas:
        sharded.setdefault(int(digest(persona.id), 16) % count, []).append(persona)
    return dict(sorted(sharded.items()))
