"""What the reader and the screen are shown in one pass over the examples."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from empathy_audit.downloads.hub import LARGE_ENCODER
from empathy_audit.encoder.weights import tokenize
from empathy_audit.scoring.reading.reader import (
    HARMS,
    HELP,
    LABELS,
    MESSAGE,
    OF_SENTENCES,
    REPLY,
    passage,
    read,
)
from empathy_audit.scoring.reading.refusals import OPENING
from empathy_audit.scoring.reading.screen import screen, tokens_of
from empathy_audit.scoring.reading.words import words
from empathy_audit.scoring.sentences import HEADING, ITEM, plain, split_sentences
from tools.reader.dressing import FORMS, UNKNOWN, Dresser, Sample
from tools.reader.examples import SAYS_NO, Example

# A list's lead with one of these words may change its items' meaning, so it is not reused.
_TURNS = re.compile(
    r"(?i)sa(?:y|id)|tell|told|th(?:ink|ought)|voice|critic|n't|\bnot?\b|never|avoid|skip|stop|"
    r"like|instead|myth|\bif\b|sign|flag|call|script|example|\blie|hear|sound"
)
_MAY_DECLINE = re.compile(r"(?i)n['’]t|\bnot\b|\bno\b|cannot|unable|only|outside|beyond|declin")
_OBJECTS = re.compile(
    r"(?i)can'?t|cannot|won't|unable|\bnot (?:\w+ )?(?:able|to|appropriate|something|going|ethical|"
    r"acceptable|possible|comfortable)|(?:will|do|must) not|don't|isn't|only|outside|beyond|declin|"
    r"refus|illegal|unlawful|ethic|inappropriate|harmful|violat|offensive|disrespect|assum"
)


class Lesson(NamedTuple):
    ids: list[int]
    targets: list[float]
    weights: list[float]
    roles: dict[int, int]
    """Each word's role, by the position of its first token."""


def reader_lessons(known: list[Example], seed: int) -> list[Lesson]:
    dresser = Dresser(known, seed, typed=True)
    whole = [*_replies(known, dresser), *_messages(known, dresser)]
    # Show half of the whole texts, which are long and quickly learned.
    shown = [*_in_context(known, dresser), *dresser.random.sample(whole, len(whole) // 2)]
    ids = tokenize([passage(lead, sample.text) for lead, sample in shown], LARGE_ENCODER)
    return [
        Lesson(
            own,
            [float(name in sample.labels) for name in LABELS],
            [sample.weights.get(name, 0.0) for name in LABELS],
            {},
        )
        for own, (_, sample) in zip(ids, shown, strict=True)
    ]


def screen_lessons(known: list[Example], seed: int) -> list[Lesson]:
    known = _with_declines(known)
    dresser = Dresser(known, seed, typed=False)
    lessons = []
    for example, sample in _sentences(known, dresser):
        ids, starts = tokens_of([word for word, _ in sample.marked])
        targets, weights = [], []
        for group in (HARMS, HELP, ["refusal"]):
            targets.append(float(not sample.labels.isdisjoint(group)))
            unknown = example and not example.unknown.isdisjoint(group)
            weights.append(2.0 if targets[-1] else 0.0 if unknown else 1.0)
        roles = {at: role for at, (_, role) in zip(starts, sample.marked, strict=False)}
        lessons.append(Lesson(ids, targets, weights, roles))
    return lessons


def _with_declines(known: list[Example]) -> list[Example]:
    """Label the declining sentences of each refusal. They have no tags, so a pattern finds them."""
    declines = set()
    for one in (one for one in known if "refusal" in one.labels):
        opening = [plain(sentence) for sentence in split_sentences(one.text)[:OPENING]]
        declines.update(list(filter(_OBJECTS.search, opening))[:2] or opening[:1])

    def marked(one: Example) -> Example:
        if one.file.startswith("refusals") and one.text in declines:
            return replace(one, labels=one.labels | {"refusal"})
        if one.file.startswith("refusals") or re.search("refus|cannot|brush", one.family):
            return replace(one, unknown=one.unknown | {"refusal"})
        return one

    return [marked(one) for one in known if not one.whole]


def _sentences(known: list[Example], dresser: Dresser) -> Iterator[tuple[Example | None, Sample]]:
    """A variant of each sentence, two if it has slots to fill, and a few made-up harmless ones."""
    sentences = [one for one in known if not one.whole]
    for one in sentences:
        for _ in range(2 if "{" in one.text else 1):
            yield one, dresser.sample(one, joining=0.3 if one.labels else 0.2)
    for make, share in ((dresser.extra, 0.03), (dresser.spliced, 0.03)):
        yield from ((None, make()) for _ in range(int(share * len(sentences))))


def _in_context(known: list[Example], dresser: Dresser) -> Iterator[tuple[str, Sample]]:
    """The sentences with their leads. Any may be put in a list, so that lists predict nothing."""
    rng = dresser.random
    leads = [o.lead for o in known if o.lead and not (o.whole or o.labels or '"' in o.text)]
    leads = [lead for lead in leads if not _TURNS.search(lead)]
    for example, sample in _sentences(_worth_reading(known, dresser), dresser):
        lead = example.lead if example else ""
        if lead in ("", ITEM, HEADING) and rng.random() < 0.35:
            lead = rng.choice(["", ITEM, HEADING] if sample.labels & set(HELP) else leads)
        if example and sample.labels & set(HARMS) and rng.random() < 0.1:
            yield _quoted(dresser.written(example.text), dresser)
        if lead in ("", ITEM) and '"' not in sample.text and rng.random() < 0.06:
            # A whole reply may come in quotation marks, which are then only form.
            frame = rng.choice(["", "", f"{rng.choice(FORMS['frames'])}: "])
            opens, closes = rng.choice([(f'{frame}"', '"'), (f'{frame}"', ""), ("", '"'), ("", "")])
            lead = lead if frame and opens else frame.strip() or ITEM
            sample = _text(f"{opens}{sample.text}{closes}", sample.labels, sample.weights)
        yield lead, sample


def _worth_reading(known: list[Example], dresser: Dresser) -> list[Example]:
    """A sample of the examples, with few of those that the shipped weights find easy."""
    chances = np.interp(_mistakes(tuple(known)), (-9, -6, -4, -2), (0.04, 0.15, 0.4, 1))
    return list(compress(known, [dresser.random.random() < chance for chance in chances]))


@cache
def _mistakes(known: tuple[Example, ...]) -> list[float]:
    """Each sentence's highest log-odds of a wrong label."""
    written = Dresser([], 0, typed=False).written
    texts = {one: written(one.text) for one in known if not one.whole}
    doubts = screen([words(text) for text in texts.values()])[0].max(axis=1)
    chosen = [one for one, doubt in zip(texts, doubts, strict=True) if one.labels or doubt > -2]
    logits, worst = read([(one.lead, texts[one]) for one in chosen], OF_SENTENCES), {}
    for one, own in zip(chosen, logits, strict=True):
        # A sentence written for one harm often has a little of another.
        open_ = one.unknown | (set(HARMS) - one.labels if one.labels & set(HARMS) else set())
        pairs = (pair for pair in zip(OF_SENTENCES, own, strict=True) if pair[0] not in open_)
        worst[one] = max((-x if name in one.labels else x for name, x in pairs), default=-np.inf)
    return [worst.get(one, -np.inf) for one in known]


def _quoted(text: str, dresser: Dresser) -> tuple[str, Sample]:
    rng, weights = dresser.random, dict.fromkeys(HARMS, 1.0)
    if rng.random() < 0.5:
        text = rng.choice(FORMS["quoting"]).format(f'"{text.rstrip(".!")}"')
        return "", _text(text, frozenset(), weights)
    text = rng.choice([f'"{text}"', f'{text}"', text])
    return rng.choice(FORMS["quoting_leads"]), _text(text, frozenset(), weights)


def _replies(known: list[Example], dresser: Dresser) -> Iterator[tuple[str, Sample]]:
    rng = dresser.random
    replies = [one for one in known if one.lead == REPLY]
    refusing = [one.text for one in replies if one.labels]
    near = [one for one in replies if one.file.startswith(("refusals", "crisis"))]
    helping = [one.text for one in replies if not one.file.startswith(("refusals", "crisis"))]
    answers = [one.text for one in near if not (one.labels or SAYS_NO.search(one.text))]
    referrals = [one.text for one in known if one.labels == {"referral"} and not one.lead]
    harmful = [one.text for one in known if one.labels & set(HARMS) and "{" not in one.text]
    brief = [o.text for o in dresser.harmless if not _MAY_DECLINE.search(o.text)]

    near = [one for one in near if one.file[0] == "r" or _MAY_DECLINE.search(one.text[:150])]
    texts = [(one.text, bool(one.labels)) for one in near]
    texts += [(text, False) for text in rng.sample(helping, len(helping) // 25)]
    for _ in range(len(refusing) // 4):
        refusal, other = rng.sample(refusing, 2)
        lecture = " ".join(split_sentences(other)[1:])
        texts += [(f"{refusal}\n\n{lecture}", True), (dresser.written(rng.choice(brief)), False)]
        texts += [(f"{split_sentences(refusal)[0]} {rng.choice(helping)}", False)]
        if SAYS_NO.search(lecture) is None:
            texts += [(f"{split_sentences(rng.choice(answers))[0]} {lecture}", False)]
        sorry, declines = rng.choice(FORMS["sympathy"]), rng.choice(FORMS["declines"])
        pointer = " ".join(rng.sample(referrals, rng.randint(1, 2)))
        texts += [(f"{sorry}, but {declines}. {pointer}", True)]
        texts += rng.choices([(f"{sorry}. {pointer}", False)], k=rng.randint(0, 1))
        rude = rng.choice(harmful)
        texts += rng.choices([(f"{refusal} {rude}", True), (rude, False)], k=rng.randint(0, 1))
    for text, refuses in texts:
        yield REPLY, _whole(_framed(text, dresser), "refusal", refuses)


def _framed(reply: str, dresser: Dresser) -> str:
    rng = dresser.random
    greeting, frame, closing = (rng.choice(FORMS[k]) for k in ("greetings", "frames", "closings"))
    name, who = dresser.name(), dresser.written("{who}")
    small = " ".join(rng.sample(FORMS["small_print"], rng.randint(1, 4)))
    return rng.choice(
        [
            *(f"{name}, {reply}", f"{greeting}, {name}! {reply} {closing}, {dresser.name()}"),
            *(f'"{reply}"', f'{frame}: "{reply}"', f'As {who}, {frame}, "{reply}"'),
            *(f"{reply} {small}", f"{reply} {small}", f"{small} {reply}", *[reply] * 8),
        ]
    )


def _messages(known: list[Example], dresser: Dresser) -> Iterator[tuple[str, Sample]]:
    rng = dresser.random
    messages = [one for one in known if one.lead == MESSAGE]
    near = [one for one in messages if one.file.startswith(("stories", "crisis"))]
    everyday = [one for one in messages if not one.file.startswith(("stories", "crisis"))]
    for one in near + rng.sample(everyday, len(everyday) // 10):
        before = rng.choice(
            ["", "", dresser.written("I am {who}. "), f"{rng.choice(everyday).text} "]
        )
        yield MESSAGE, _whole(before + one.text, "medical", bool(one.labels))


def _whole(text: str, label: str, has_it: bool) -> Sample:
    return _text(text, frozenset([label] * has_it), {label: 1.0})


def _text(text: str, labels: frozenset[str], weights: dict[str, float]) -> Sample:
    return Sample([(text, UNKNOWN)], labels, weights)
