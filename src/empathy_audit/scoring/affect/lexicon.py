"""A lexicon: eight intensities for each word that it lists."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from empathy_audit.hashing import digest
from empathy_audit.scoring.affect.vocabulary import emotion_words, family_of, stem

Intensities = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Lexicon:
    name: str
    """The scorer and its data, as results name them."""
    words: dict[str, Intensities]

    def look_up(self, word: str) -> tuple[Intensities, str] | None:
        """A word's own intensities (`exact`), or the mean of its listed relatives' (`family`)."""
        for spelling in (word, word.replace("-", " "), word.replace("-", "")):
            if spelling in self.words:
                return self.words[spelling], "exact"
        relatives = [r for r in family_of(word) if r in self.words] or [
            r for r in self._by_stem.get(stem(word), []) if _is_inflection(word, r)
        ]
        if relatives and (mean := np.mean([self.words[r] for r in relatives], axis=0)).any():
            return mean, "family"
        return None

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        grouped: dict[str, list[str]] = {}
        for word in self.words:
            grouped.setdefault(stem(word), []).append(word)
        return grouped


def _is_inflection(word: str, other: str) -> bool:
    """Whether two words with one stem are forms of one word, unlike "content" and "contention"."""
    if word not in emotion_words():
        return True
    endings = {form[len(stem(word)) :] for form in (word, other)}
    return other not in emotion_words() and endings <= {"", "e", "s", "es", "ed", "ing"}


@cache
def open_lexicon() -> Lexicon:
    labels = {word: entry.intensities for word, entry in emotion_words().items()}
    return Lexicon(
        f"open: {len(labels):,} model-labelled emotion words (digest {digest(labels, 8)})",
        {word: np.array(intensities) for word, intensities in labels.items()},
    )
