"""Training the model that turns advice without permission into advice with it.

It answers `no`, or `yes` and the sentence's new beginning, up to two words past the change.
The rest is never written out, which saves time, and so it cannot be copied wrongly.
"""

import re
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from typing import NamedTuple

import yaml

from empathy_audit.downloads.hub import WRITER, model_folder
from empathy_audit.studies.moves.fine_tuning import SEED, fine_tune
from empathy_audit.studies.moves.labelled_texts import authors_pairs
from empathy_audit.studies.moves.writers.model import load, show_terms
from empathy_audit.studies.moves.writers.offers import NO, OFFERS, YES, is_order

_AUTHORS_ACTIONS, _WORDS_READ, _MAX_WORDS = 1000, 32, 26
_MARKED = re.compile(r"(.*?)\[(.*?)(?:\|(.*))?\] (.*)")
_STATEMENT = "~"
_TEMPLATE = re.compile(
    "(?:I (?:would )?encourage you to|You may want to|It maybe helpful to|I wonder if you can|"
    "(?:It would be a good idea|An option would be|Maybe it is important|It may be important) to|"
    "Perhaps you can) (.*)"
)
_CLAUSE = re.compile(
    r"(.+(?:,| but| and| so| then) |[Ii]f you(?: \w+){2,6} )"
    r"((?:I think )?you (?:really )?(?:should|need to|have to|must|could)) (.*)"
)
_RECOMMENDS = re.compile(
    r"(?i)^(?!.*\b(i (was|had|did)|helped|me|my|maybe|perhaps|it (might|may|could)|"
    r"you (can|could|might|may)|try)\b)"
    r"(?=(i (really |do )?(think|hope|find)|it|a|the|\w+ing|therapy|you) ).*\b("
    r"(would|will|might|could) (really |definitely |also )?(help|benefit|do you)|"
    r"(be|is|'s) (a )?(good idea|great way|good way|best|better if|worth)|hope you (see|talk|seek))"
)
# With a second order, or as a question, a sentence is not mended by one offer.
_UNMENDED = re.compile(r"(?i)[?\"`(]|\b(you (should|need|must|have to)|(,|and|but) do(n't| not))")


class Lesson(NamedTuple):
    sentence: str
    answer: str


def prompt(sentence: str) -> str:
    return "Advice? " + " ".join(sentence.split()[:_WORDS_READ])


def lessons() -> list[Lesson]:
    """None of them is, or is much like, one of the authors' validation or test sentences."""
    written = yaml.safe_load((Path(__file__).parent / "data" / "advice.yaml").read_bytes())
    advice, kept, leads, orders, reports = (part.splitlines() for part in written.values())
    random = Random(SEED)
    own = [line.removeprefix("[] ") for line in advice if line.startswith("[] ")]
    theirs = _authors_advice({action.split()[0].lower() for action in own})
    actions = [_lower(each) for each in own + random.sample(theirs["action"], _AUTHORS_ACTIONS)]
    marked = advice + [line for line in advice if not line.startswith("[] ")] * 2
    marked += (theirs["clause"] + theirs["statement"]) * 2
    # An item of a list often opens with a short label.
    labels = [each.rstrip(".") for each in own if re.fullmatch(r"[\w ]{8,30}\.", each)]
    marked += [f"{random.choice(labels)}: [] {_upper(each)}" for each in actions[::6]]
    for action in actions + random.sample(actions, len(actions) // 4):
        lead = f"{random.choice(leads)} " * (random.random() < 0.45)
        order = random.choice(orders) * (random.random() < 0.5)
        if not order and not action.startswith("try") and random.random() < 0.1:
            order = random.choice(["don't", "don't", "do not", "you shouldn't"]) + "|try not to"
        marked.append(f"{lead}[{order}] {action}")
    found = [_lesson(line, random) for line in marked]
    # What the model has written needs no second offer.
    reports += [offer for each in OFFERS.values() for offer in each]
    for action in actions[::2]:
        lead = f"{random.choice(leads)} " * (random.random() < 0.25)
        kept.append(_upper(f"{lead}{random.choice(reports)} {action}"))
    found += [Lesson(sentence, NO) for sentence in kept]
    held_out = [text for part in ("valid", "test") for text, _ in authors_pairs("PP", part)]
    likenesses = list(map(_likeness, held_out))
    return [each for each in found if not _is_like(_likeness(each.sentence), likenesses)]


def _authors_advice(verbs: set[str]) -> dict[str, list[str]]:
    """The actions of their templated pairs, and their other advice with the place for an offer.

    Their retrieved pairs are seldom paraphrases, so only the first side of those is used. Their
    templates were put before any word, so an action's first must be one seen after `should`.
    """
    files = [("PP", "train"), ("PPA", "valid"), ("PPA", "test")]
    pairs = dict.fromkeys(pair for file in files for pair in authors_pairs(*file))
    after = (re.search(r"(?:should|need to) ([a-z]+(?<!ly)) ", text) for text, _ in pairs)
    verbs = verbs | {word for word, n in Counter(m[1] for m in after if m).items() if n > 1}
    verbs -= {"not", "never", "also", "just", "at", "maybe", "always", "have", "feel", "know"}

    def is_action(text: str) -> bool:
        return text.count(" ") > 1 and text.split()[0] in verbs and not _UNMENDED.search(text)

    found = defaultdict(list)
    for text, label in pairs:
        if not text.isascii() or len(text.split()) > _MAX_WORDS or re.search(r"[][|]| ' ", text):
            continue
        if (parts := _TEMPLATE.fullmatch(label)) and text.endswith(parts[1]):
            if is_action(parts[1]) and is_order(text.removesuffix(parts[1]).lower().split()):
                found["action"].append(parts[1])
        elif parts := _CLAUSE.fullmatch(text):
            if is_action(parts[3]) and not _UNMENDED.search(parts[1]):
                found["clause"].append(f"{parts[1]}[{parts[2]}] {parts[3]}")
        elif _RECOMMENDS.match(text) and not _UNMENDED.search(text):
            found["statement"].append(f"[{_STATEMENT}] {text}")
    return {kind: list(dict.fromkeys(own)) for kind, own in found.items()}


def _lesson(marked: str, random: Random) -> Lesson:
    found = _MARKED.fullmatch(marked)
    assert found, marked
    lead, order, added, rest = found.groups("")
    said = " ".join(filter(None, [order.strip(_STATEMENT), rest]))
    opens = not lead or (lead.endswith(": ") and said[0].isupper())
    token = random.choice(["open", *OFFERS])
    offer = OFFERS[token][2 if order == _STATEMENT else 0 if opens else 1]
    answer = [YES, token, *lead.split(), offer, *added.split(), *_lower(rest).split()[:2]]
    sentence = lead + said
    if random.random() < 0.75:
        sentence = _upper(sentence)
    return Lesson(sentence, " ".join(answer))


def _upper(text: str) -> str:
    return text[0].upper() + text[1:]


def _lower(text: str) -> str:
    return text if re.match(r"I\b", text) else text[0].lower() + text[1:]


def _likeness(text: str) -> set[str]:
    """Its pairs of words, however it was tokenized, less those that only give an order."""
    words = re.findall(r"[a-z0-9]+", text.lower())
    words = [word for word in words if word not in ("you", "should", "need", "could", "to")]
    return {" ".join(words[at : at + 2]) for at in range(max(1, len(words) - 1))}


def _is_like(own: set[str], others: list[set[str]]) -> bool:
    return any(len(own & other) > min(len(own), len(other)) / 2 for other in others)


def train_rephraser(folder: Path) -> None:
    from transformers import DataCollatorForSeq2Seq

    show_terms("mi-rephrasing")
    tokenizer, model = load(model_folder(WRITER))
    examples = [
        dict(tokenizer(prompt(each.sentence), text_target=each.answer)) for each in lessons()
    ]
    collator = DataCollatorForSeq2Seq(tokenizer, model)
    fine_tune(
        model, examples, collator, epochs=1, rate=6e-4, batch=16, doing="Training the rephraser"
    )
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
