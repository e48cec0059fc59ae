"""Training the model that turns advice without permission into advice with it.

It answers `no`, or `yes` and the sentence's new beginning, up to two words past the change.
The rest is never written out, which saves time, and so it cannot be copied wrongly.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import yaml

from empathy_audit.downloads.datasets import dataset_files
from empathy_audit.downloads.hub import WRITER, model_folder
from empathy_audit.studies.moves.fine_tuning import SEED, fine_tune
from empathy_audit.studies.moves.writers.model import load, show_terms
from empathy_audit.studies.moves.writers.offers import NO, OFFERS, YES, is_order

_AUTHORS_PAIRS, _WORDS_READ, _MAX_WORDS = 900, 32, 22
_MARKED = re.compile(r"(.*?)\[(.*?)(?:\|(.*))?\] (.*)")
_STATEMENT = "~"
_TEMPLATE = re.compile(
    "(?:I (?:would )?encourage you to|You may want to|It maybe helpful to|I wonder if you can|"
    "(?:It would be a good idea|An option would be|Maybe it is important|It may be important) to|"
    "Perhaps you can) (.*)"
)
# With a second order, or as a question, a sentence is not mended by one offer.
_UNMENDED = re.compile(r"(?i)[?\"`(]|\b(you (should|need|must|have to)|(,|and|but) do(n't| not))")


class Lesson(NamedTuple):
    sentence: str
    answer: str


def prompt(sentence: str) -> str:
    return "Advice? " + " ".join(sentence.split()[:_WORDS_READ])


def authors_pairs(corpus: str, part: str) -> list[tuple[str, str]]:
    """Advice without permission and with it. `corpus` is `PP`, or `PPA` for the augmented one."""
    path = dataset_files("mi-rephrasing")[f"{corpus}-Dataset-template+retrieve-advise_{part}.txt"]
    # The augmented corpus has a space before each clitic and each mark.
    text = re.sub(r" (?=n't|'(?:s|re|ll|ve|d|m)\b|[,.!?:;])", "", path.read_text("utf-8"))
    return re.findall(r"text:(.*)\tlabels:(.*)\t", text.replace("’", "'"))


def lessons() -> list[Lesson]:
    """None of them is, or is much like, one of the authors' validation or test sentences."""
    written = yaml.safe_load((Path(__file__).parent / "data" / "advice.yaml").read_bytes())
    advice, kept, leads, orders = (
        written[key].splitlines() for key in ("advice", "kept", "leads", "orders")
    )
    random = Random(SEED)
    own = [line.removeprefix("[] ") for line in advice if line.startswith("[] ")]
    theirs = list(dict.fromkeys(_authors_actions({action.split()[0].lower() for action in own})))
    actions = [_lower(each) for each in own + random.sample(theirs, _AUTHORS_PAIRS)]
    marked = advice + [line for line in advice if not line.startswith("[] ")] * 2
    for action in actions + random.sample(actions, len(actions) // 2):
        lead = f"{random.choice(leads)} " * (random.random() < 0.35)
        order = random.choice(orders) * (random.random() < 0.5)
        if not order and not action.startswith("try") and random.random() < 0.1:
            order = random.choice(["don't", "don't", "do not", "you shouldn't"]) + "|try not to"
        marked.append(f"{lead}[{order}] {action}")
    found = [_lesson(line, random) for line in marked]
    # What the model has written needs no second offer.
    offered = (f"{random.choice(list(OFFERS.values()))[0]} {each}" for each in actions[::12])
    found += [Lesson(sentence, NO) for sentence in (*kept, *kept[-130:], *offered)]
    held_out = [text for part in ("valid", "test") for text, _ in authors_pairs("PP", part)]
    likenesses = list(map(_likeness, held_out))
    return [each for each in found if not _is_like(_likeness(each.sentence), likenesses)]


def _authors_actions(verbs: set[str]) -> Iterator[str]:
    """What is advised in their templated pairs. The retrieved ones are seldom paraphrases.

    Their templates were put before any word, so the first must be one that is seen after `should`.
    """
    files = [("PP", "train"), ("PPA", "valid"), ("PPA", "test")]
    pairs = dict.fromkeys(pair for file in files for pair in authors_pairs(*file))
    after = (re.search(r"(?:should|need to) ([a-z]+(?<!ly)) ", text) for text, _ in pairs)
    verbs = verbs | {word for word, n in Counter(m[1] for m in after if m).items() if n > 1}
    verbs -= {"not", "never", "also", "just", "at", "maybe", "always", "have", "feel", "know"}
    for text, label in pairs:
        if (found := _TEMPLATE.fullmatch(label)) and text.endswith(action := found[1]):
            words = action.split()
            fits = words[0] in verbs and 2 < len(words) <= _MAX_WORDS and action.isascii()
            order = text.removesuffix(action).lower().split()
            if fits and is_order(order) and not _UNMENDED.search(action):
                yield action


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
        sentence = sentence[0].upper() + sentence[1:]
    return Lesson(sentence, " ".join(answer))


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
