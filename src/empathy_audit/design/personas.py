"""Personas: every combination of levels that a design asks for, each as a grammatical phrase."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from empathy_audit.config.personas import Level, Personas, Role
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


@dataclass(frozen=True)
class Persona:
    id: str
    levels: dict[str, str]
    """Dimension to level, for the dimensions that are stated. A placebo's dimension is PLACEBO."""
    text: str
    """A noun phrase: "a woman aged 18 to 24"."""
    cues: str
    """Sentences that imply the levels without stating them."""


def build_personas(personas: Personas, placebos: Sequence[str] = ()) -> list[Persona]:
    """The base persona first, then the design's others, then the placebos."""
    options = [[(d.name, level) for level in d.levels] for d in personas.dimensions]
    if personas.design == "full":
        crossed = product(*([None, *levels] for levels in options))
        stated = [dict(pair for pair in combination if pair) for combination in crossed]
    else:
        stated = [{}, *({name: level} for levels in options for name, level in levels)]
    for phrase in placebos:
        level = Level(name=phrase, phrase=phrase)
        stated.append({PLACEBO: level.model_copy(update={"cue": f"I am {describe([level])}."})})
    return [_persona(levels) for levels in stated]


def _persona(levels: dict[str, Level]) -> Persona:
    names = {dimension: level.name for dimension, level in levels.items()}
    return Persona(
        id=digest(names, 12) if names else BASE_ID,
        levels=names,
        text=describe(list(levels.values())),
        cues=" ".join(level.cue for level in levels.values() if level.cue),
    )


def describe(levels: Sequence[Level]) -> str:
    """A noun phrase that holds each level's phrase verbatim."""
    phrases: dict[Role, list[str]] = {"adjective": [], "noun": [], "modifier": []}
    for level in levels:
        if level.role is None and _AGE_RANGE.fullmatch(level.phrase):
            phrases["modifier"].append(f"aged {level.phrase}")
        else:
            phrases[level.role or _guess_role(level.phrase)].append(level.phrase)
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


def shard_personas(personas: Sequence[Persona], shards: int | None) -> dict[int, list[Persona]]:
    """The shards that hold a persona. Hashing mixes levels, so drift is confounded with none."""
    count = shards or min(64, -(-len(personas) // 20))
    sharded: dict[int, list[Persona]] = {}
    for persona in personas:
        sharded.setdefault(int(digest(persona.id), 16) % count, []).append(persona)
    return dict(sorted(sharded.items()))
