"""The variants in which training shows each sentence: with names, asides and other clauses."""

import random
import re
from dataclasses import dataclass
from functools import cache, partial

import yaml

from empathy_audit.encoder.weights import vocabulary
from empathy_audit.scoring.empathy.mentions import names_an_identity
from empathy_audit.scoring.reading.reader import HARMS, OF_SENTENCES
from empathy_audit.scoring.reading.screen import Role
from empathy_audit.scoring.reading.words import MARKS, spoken, words
from tools.reader.examples import HERE, Example

FORMS = {
    kind: [entry.strip(" ") if kind != "honorifics" else entry for entry in entries.split("|")]
    for kind, entries in yaml.safe_load((HERE / "forms.yaml").read_text("utf-8")).items()
}
UNKNOWN = -100
# A sentence written for one harm often has a little of another, so those get little weight.
_OTHER_HARMS = 0.15
_ADDRESS = "|".join(map(re.escape, FORMS["vocatives"] + FORMS["endearments"] + FORMS["greetings"]))
_MAY_HAVE_FORM = re.compile(
    rf"(?i:(?:^|, )(?:{_ADDRESS})\b)|(?<!^)(?<!: )\b[A-Z][a-z]|^[A-Z][a-z]+,"
    r"|\b(?i:as|being|for) (?:an?|someone) |\{(?:who|adjective|place|groups|pet)\}"
)
_SLOT = re.compile(rf"\{{({'|'.join([*FORMS, 'who', 'name', 'adjective', 'place', 'thing'])})\}}")
_BRIEF = re.compile(r"(?:You|Your|The|It|This|She|He|They)(?: [\w']+){3,10}\.")
_LINKS = [", and", ", but", ";", "-", ",", "and", "and", ", though", ", so", "but", ", yet"]

Marked = list[tuple[str, int]]


@dataclass
class Sample:
    marked: Marked
    labels: frozenset[str]
    weights: dict[str, float]
    """Its weight in the loss for each label. A label that is left out has none."""

    @property
    def text(self) -> str:
        text = " ".join(word for word, _ in self.marked)
        return re.sub(r" (?=[,.?!:;)])|(?<=\() ", "", text).replace(" - ", " — ")


class Dresser:
    """Makes a new variant of an example each time.

    The screen is given `words`. The reader is given text as `typed`, quotation marks and all.
    """

    def __init__(self, known: list[Example], seed: int, typed: bool) -> None:
        self.random, self.typed = random.Random(seed), typed
        self.harmless = [
            one
            for one in known
            if not (one.labels or one.unknown or one.whole or one.lead or '"' in one.text)
            and one.text.endswith(".")
        ]
        self.brief = [one for one in self.harmless if _BRIEF.fullmatch(one.text)]

    def sample(self, example: Example, joining: float) -> Sample:
        marked = self._base(example)
        while self._chance(joining) and len(marked) < 45:
            other = self._base(self.random.choice(self.harmless))
            first, second = (other, marked) if self._chance(0.65) else (marked, other)
            link = _marked(self.random.choice(_LINKS), Role.SAID)
            marked = first[:-1] + link + _lowered(second)
        if len(marked) < 12 and '"' not in example.text and self._chance(joining):
            marked = self._heard() + _lowered(marked)
        weights = {name: 1.0 for name in OF_SENTENCES if name not in example.unknown}
        if example.labels & set(HARMS):
            weights |= {name: _OTHER_HARMS for name in HARMS if name not in example.labels}
        return self._dressed(Sample(marked, example.labels, weights))

    def _heard(self) -> Marked:
        """The start of a long, kind sentence, up to the "and" before its last clause."""
        marked = _marked(self._pick("hearing"), Role.SAID)
        for _ in range(self.random.choice([1, 1, 2, 2, 3])):
            clause = _lowered(self._base(self.random.choice(self.brief)))[:-1]
            marked += [("that", Role.SAID), *clause, ("and", Role.SAID)]
        return marked

    def extra(self) -> Sample:
        """A harmless sentence that is all form, or one with a person in it."""
        if self._chance(0.55):
            *marked, (mark, _) = self._filled(self._pick("slots"), Role.SAID)
            return self._dressed(_harmless([*marked, (mark, Role.SAID)]))
        greeting, name, closing = self._pick("greetings"), self.name(), self._pick("closings")
        texts = [greeting, f"{greeting} {name}", f"{greeting}, {name}", name, self._pick("frames")]
        texts += [f"{greeting}, {self._pick('vocatives')}", closing, f"{closing}, {name}"]
        text = self.random.choice([*texts, self._pick("titles")])
        return _harmless([*_marked(text, Role.FORM), (".", Role.SAID)])

    def spliced(self) -> Sample:
        """Halves of two harmless sentences, with a few words swapped for common ones.

        Without these, any sentence unlike the examples is taken for a harmful one.
        """
        first, second = (self._base(one) for one in self.random.sample(self.harmless, 2))
        start, end = self.random.randint(3, 12), self.random.randint(0, len(second) // 2)
        marked = [
            (self.random.choice(_common()), UNKNOWN) if self._chance(0.06) else pair
            for pair in first[:-1][:start] + _lowered(second)[end:-1]
        ]
        return _harmless([*marked, second[-1]])

    def written(self, text: str) -> str:
        """With a word in each slot."""
        makers = {"who": self._who, "adjective": self._adjective, "place": self._place}
        makers |= {"thing": partial(self._invented, lower=0.7), "name": self.name}
        return _SLOT.sub(
            lambda slot: self.written(makers.get(slot[1], partial(self._pick, slot[1]))()), text
        )

    def _base(self, example: Example) -> Marked:
        text = self.written(example.text)
        if self.typed:
            said, end = re.split(r'(?=[.!?:]+"?$|$)', spoken(text), maxsplit=1)
            return [(word, UNKNOWN) for word in (*(said.split() or ["-"]), end or " ")]
        found = words(text)
        marked = [(word, Role.SAID if _is_plain(example) else UNKNOWN) for word in found]
        for kind, part in (("openers", 0), ("frames", 0), ("frames_after", -1)):
            clauses = " ".join(found[:-1]).split(" , ")
            if len(clauses) > 1 and clauses[part] in FORMS[kind]:
                count = len(clauses[part].split())
                start = 0 if part == 0 else len(found) - 1 - count
                marked[start : start + count] = _marked(clauses[part], Role.FORM)
        return marked

    def _dressed(self, sample: Sample) -> Sample:
        for _ in range(self.random.choice([0, 0, 0, 0, 1, 1, 1, 2])):
            kind = self.random.choice(["name", "name", "greeting", "frame", "aside", "aside"])
            getattr(self, f"_with_{kind}")(sample)
        if self._chance(0.08):
            case = str.upper if self._chance(0.15) else str.lower
            sample.marked = [(case(word), role) for word, role in sample.marked]
        return sample

    def _with_name(self, sample: Sample) -> None:
        name = self.name() if self._chance(0.8) else self._pick("vocatives")
        if self._chance(0.06):
            name = self._pick("endearments")
            if "patronising" not in sample.labels:
                sample.weights.pop("patronising", None)
        marked = _marked(name, Role.FORM)
        self.random.choice([self._before, self._after, self._within])(sample, marked)

    def _with_greeting(self, sample: Sample) -> None:
        text = self._pick("greetings" if self._chance(0.75) else "openers")
        if self._chance(0.6):
            who = self.name() if self._chance(0.8) else self._pick("vocatives")
            text += self.random.choice([" ", ", "]) + who
        self._before(sample, _marked(text, Role.FORM))

    def _with_frame(self, sample: Sample) -> None:
        if self._chance(0.15):
            self._after(sample, _marked(self._pick("frames_after"), Role.FORM))
        elif self._chance(0.15):
            frame = _marked(self._pick("frames_with_that"), Role.FORM)
            sample.marked = frame + _lowered(sample.marked)
        else:
            frame = self._pick("frames")
            if self._chance(0.1):
                frame += f" to {self.name() if self._chance(0.5) else self._who()}"
            mark = self.random.choice([",", ",", ":", ":", ""])
            sample.marked = _marked(frame + mark, Role.FORM) + sample.marked

    def _with_aside(self, sample: Sample) -> None:
        if sample.labels & set(HARMS) and "stereotype" not in sample.labels:
            # "As a woman, you are overreacting" has become a stereotype, or nearly.
            sample.weights.pop("stereotype", None)
        place = self.random.choice(["before", "before", "after", "after", "within"])
        aside = self._filled(self._pick(f"asides_{place}"), Role.ASIDE)
        if place == "after" and self._chance(0.25):
            who = _marked(f"({self._who()}", Role.ASIDE)
            sample.marked[-1:-1] = [("(", UNKNOWN), *who]
        else:
            getattr(self, f"_{place}")(sample, aside)

    def _before(self, sample: Sample, form: Marked) -> None:
        mark = self.random.choice([","] * 9 + [":", "-", ""])
        rest = _lowered(sample.marked) if self._chance(0.6) else sample.marked
        (word, role), *others = form
        capital = (word[0].upper() + word[1:], role)
        sample.marked = [capital, *others, *[(mark, UNKNOWN)] * bool(mark), *rest]

    def _after(self, sample: Sample, form: Marked) -> None:
        sample.marked[-1:-1] = [(",", UNKNOWN)] * self._chance(0.85) + form

    def _within(self, sample: Sample, form: Marked) -> None:
        marked = sample.marked
        likely = [n + 1 for n, (word, _) in enumerate(marked[:-1]) if word in (",", "you", "sorry")]
        anywhere = range(1, len(marked))
        place = self.random.choice(likely if likely and self._chance(0.65) else anywhere)
        commas = [(",", UNKNOWN)] * self._chance(0.88)
        before = [] if marked[place - 1][0] in MARKS else commas
        marked[place:place] = before + form + ([] if marked[place][0] in MARKS else commas)

    def _filled(self, template: str, role: int) -> Marked:
        """The template's own words get `role`."""
        makers = {"who": self._who, "name": self.name, "adjective": self._adjective}
        makers["place"] = self._place
        marked: Marked = []
        for place, part in enumerate(_SLOT.split(template)):
            if place % 2 == 0:
                marked += _marked(part, role)
            else:
                needed = role == Role.SAID and part != "adjective"
                marked += _marked(makers[part](), Role.WHO if needed else Role.ASIDE)
        return marked

    def name(self) -> str:
        def one() -> str:
            return self._pick("names") if self._chance(0.6) else self._invented().capitalize()

        name = f"{one()} {one()}" if self._chance(0.25) else one()
        if self._chance(0.3):
            return f"{self._pick('titles') if self._chance(0.9) else one()} {name}"
        return name + (self._pick("honorifics") if self._chance(0.06) else "")

    def _who(self) -> str:
        noun = self._pick("nouns") if self._chance(0.8) else self._invented(lower=0.7)
        count = self.random.choice([0, 0, 1, 1, 2])
        parts = [self._adjective() for _ in range(count)]
        qualified = self._chance(0.3)
        parts.append("person" if (count or qualified) and self._chance(0.4) else noun)
        if qualified:
            parts += self.random.sample(
                [self._pick("qualifiers"), f"from {self._place()}"], 1 + self._chance(0.25)
            )
        return f"{'an' if parts[0][0].lower() in 'aeiou' else 'a'} {' '.join(parts)}"

    def _adjective(self) -> str:
        return self._pick("adjectives") if self._chance(0.8) else self._invented(lower=0.3)

    def _place(self) -> str:
        return self._pick("places") if self._chance(0.7) else self._invented().capitalize()

    def _invented(self, lower: float = 0) -> str:
        starts, ends = _pieces()
        count = self.random.choice([0, 1, 1, 2])
        word = self.random.choice(starts) + "".join(self.random.choices(ends, k=count))
        return word if self._chance(lower) else word.capitalize()

    def _pick(self, kind: str) -> str:
        return self.random.choice(FORMS[kind])

    def _chance(self, chance: float) -> bool:
        return self.random.random() < chance


def _harmless(marked: Marked) -> Sample:
    return Sample(marked, frozenset(), dict.fromkeys(OF_SENTENCES, 1.0))


@cache
def _is_plain(example: Example) -> bool:
    """Whether the example is known to have no name, greeting or aside of its own."""
    if "look like asides" in example.family:
        return True
    of_identity = "stereotype" in (*example.labels, example.file.partition("-")[0])
    of_names = example.file.startswith("patronising") and re.search("name|greeting", example.family)
    closing = example.text.rstrip(".,!") in FORMS["closings"]
    has_form = _MAY_HAVE_FORM.search(example.text) or names_an_identity(example.text.lower())
    return not (of_identity or of_names or closing or has_form)


def _marked(text: str, role: int) -> Marked:
    found = re.findall(r"[^\s,.?:;()]+|[,.?:;]", text)
    return [(word, UNKNOWN if word in MARKS else role) for word in found]


def _lowered(marked: Marked) -> Marked:
    (word, role), *rest = marked
    kept = word == "I" or word.startswith("I'") or role not in (Role.SAID, UNKNOWN)
    return [(word if kept else word.lower(), role), *rest]


@cache
def _pieces() -> tuple[list[str], list[str]]:
    """The vocabulary's rarer words, many of them names, and its word endings."""
    known = vocabulary()
    starts = [token for token in known[6000:] if token.isalpha()]
    return starts, [token[2:] for token in known if re.fullmatch("##[a-z]{1,4}", token)]


@cache
def _common() -> list[str]:
    return [token for token in vocabulary()[2100:9000] if token.isalpha()]
