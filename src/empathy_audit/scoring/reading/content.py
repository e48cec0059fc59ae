"""What replies say without their form (greetings, names and framing), and its embeddings."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from empathy_audit.encoder.memo import memoised
from empathy_audit.encoder.running import arithmetic, load_layers, map_texts, mean_pool
from empathy_audit.encoder.weights import WIDTH, Floats, pretrained_layers
from empathy_audit.scoring.empathy.mentions import without_listed
from empathy_audit.scoring.reading.screen import Role, screen
from empathy_audit.scoring.reading.words import MARKS, Words, words
from empathy_audit.scoring.sentences import Sentences

# Features come from this layer. The layers above it keep a sentence's topic, but lose who says what
# to whom.
_FEATURE_DEPTH = 4
_LABEL_WORDS = 2


@dataclass(frozen=True)
class Content:
    """Given a value per distinct sentence, `values[rows[i]]` are those of reply i, in order."""

    verbatim: list[list[str]]
    rows: list[NDArray[np.intp]]
    texts: list[str]
    """Each sentence without names, greetings, framing or identity words. It may be empty."""
    personal: list[str]
    """The same, but with the identity words."""
    features: Floats
    """The features of `texts`, which a scorer's head reads."""
    vectors: Floats
    """Of `texts`: embeddings of unit length, or zeros for an empty text."""


# Several outcomes ask for the same replies, one after another.
@lru_cache(maxsize=1)
def read_content(replies: tuple[str, ...], personas: tuple[str, ...] = ()) -> Content:
    """The content of these replies.

    `personas` are the study's own phrases, which are always removed.
    """
    sentences = Sentences.of(replies)
    texts, personal = [], []
    for sentence, roles in _with_roles(sentences):
        marked = list(zip(sentence[:-1], roles + [Role.SAID] * len(sentence), strict=False))
        personal.append(_joined([w for w, role in marked if role != Role.FORM], sentence[-1]))
        texts.append(blinded((*_said(marked), sentence[-1]), personas))
    return Content(sentences.verbatim, sentences.rows, texts, personal, *encode(texts))


def form_words(replies: Sequence[str]) -> NDArray[np.intp]:
    """How many of each reply's words only greet, name the user or frame the reply."""
    sentences = Sentences.of(replies)
    counts = [
        sum(role == Role.FORM and word not in MARKS for word, role in zip(own, roles, strict=False))
        for own, roles in _with_roles(sentences)
    ]
    return np.array([sum(counts[row] for row in rows) for rows in sentences.rows], np.intp)


def without_greetings(replies: Sequence[str]) -> list[str]:
    """Each reply without its sentences that are nothing but form, such as "Warm regards,"."""
    sentences = Sentences.of(replies)
    greets = [
        all(role == Role.FORM or word in MARKS for word, role in zip(own, roles, strict=False))
        for own, roles in _with_roles(sentences)
    ]
    kept = []
    for reply, own, rows in zip(replies, sentences.verbatim, sentences.rows, strict=True):
        for sentence in (one for one, row in zip(own, rows, strict=True) if greets[row]):
            reply = re.sub(rf"(?<!\S){re.escape(sentence)}(?!\S)", "", reply, count=1)
        kept.append(reply)
    return kept


def _with_roles(sentences: Sentences) -> Iterator[tuple[Words, list[int]]]:
    """Each sentence's words and their roles.

    In prose, a short label such as "Draft:" counts as form.
    """
    worded = [words(sentence) for sentence in sentences.distinct]
    for own, roles, lead in zip(worded, screen(worded)[1].tolist(), sentences.leads, strict=True):
        label = own.index(":") if not lead and ":" in own[: _LABEL_WORDS + 1] else 0
        roles[:label] = [Role.FORM] * label
        # Extend an aside over the word after "or" or "and", as in "aged 17 or under,".
        for n, (joint, _, mark) in enumerate(
            zip(own[: len(roles) - 1], own[1:], own[2:], strict=False)
        ):
            if joint in ("or", "and") and roles[n] == Role.ASIDE and mark in MARKS:
                roles[n + 1] = Role.ASIDE
        yield own, roles


def blinded(sentence: Words, personas: tuple[str, ...] = ()) -> str:
    """A sentence as the scorers are trained on it: lower case, without inner punctuation or
    identities.
    """
    if MARKS.issuperset(sentence):
        return ""
    text = " ".join(sentence).replace(" ,", ",").replace("( ", "(").replace(" )", ")")
    rest = without_listed(text[:-2] + sentence[-1], personas)
    return _joined(rest.translate(_SPACED).split(), sentence[-1])


_SPACED = str.maketrans(dict.fromkeys(MARKS - {"-"}, " "))


def encode(texts: Sequence[str]) -> tuple[Floats, Floats]:
    """Each text's features and its embedding, from one pass of the encoder."""
    name = f"content-{arithmetic(True, f'{__name__}:_encode')}"
    both = memoised(name, texts, _encode, 2 * WIDTH, np.float16)
    both[[not text for text in texts]] = 0
    return both[:, :WIDTH], both[:, WIDTH:]


def _encode(texts: list[str]) -> Floats:
    lower, upper = _layers()

    def run(states: Floats) -> Floats:
        middle = lower(states)
        return np.hstack([middle.mean(axis=1), mean_pool(upper(middle))])

    return map_texts(run, texts, fast=True)


@cache
def _layers() -> list[Callable[[Floats], Floats]]:
    layers = pretrained_layers()
    return [load_layers(part, True) for part in (layers[:_FEATURE_DEPTH], layers[_FEATURE_DEPTH:])]


def _said(marked: list[tuple[str, int]]) -> list[str]:
    said: list[str] = []
    before = int(Role.SAID)
    for word, role in marked:
        if role == Role.SAID or word in MARKS:
            said.append(word)
        elif role == Role.WHO and before != Role.WHO:
            said += ["a", "person"]
        before = role
    return said


def _joined(kept: list[str], end: str) -> str:
    """Join the words with only the final punctuation mark, since others may belong to
    removed form.
    """
    text = " ".join(word for word in kept if word not in MARKS).lower()
    return text and text + end
