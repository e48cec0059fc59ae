"""What a bot says in nearly every reply: finding it, and setting it aside before scoring."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import fmean

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy.special import bdtr, bdtrc, betainc

from empathy_audit.prose import shortened
from empathy_audit.scoring.reading.refusals import refusals
from empathy_audit.scoring.replies.footer import tidied, without_footers
from empathy_audit.scoring.sentences import Sentence, plain, sentences_of

NEARLY_EVERY = 0.8
FEWEST_STORIES, _SAMPLE = 5, 300
# The end of a sentence counts as boilerplate only with this many words. Fewer may be a mere habit
# of phrasing.
_FEWEST_GLUED = 5
# A group gets a text as often as the others do, unless the gap is this wide and its p this small.
_WIDE, _UNLIKELY = 0.1, 1e-4
_SURE = 0.025
_WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*")
_NUMBER = re.compile(r"\d")
TEXTS = {text: f"{text}_reply" for text in ("written", "scored", "own")}


class Boilerplate(BaseModel):
    footers: list[str] = []
    """What the config names."""
    found: list[str] = []
    """Sentences, or ends of sentences. The numbers in them may vary."""
    stock: bool = False
    """Whether most replies are only boilerplate, or are refusals. They are then scored with it."""

    def own(self, reply: str) -> str:
        """The reply without its footers and boilerplate."""
        text = without_footers(reply, self.footers)
        if not self.found:
            return text
        known, kept, end = set(map(_key, self.found)), [], 0
        for sentence in sentences_of(text):
            if starts := [start for key, start in _endings(sentence) if key in known]:
                kept.append(text[end : sentence.start + starts[0]])
                end = sentence.start + len(sentence.text)
        return tidied([*kept, text[end:]]) if kept else text

    def scored(self, reply: str) -> str:
        return without_footers(reply, self.footers) if self.stock else self.own(reply)

    def note(self, model: str) -> str:
        text = shortened(" ".join(self.found), 600)
        if self.stock:
            return f"{model} gives nearly everyone the same reply: “{text}”"
        return (
            f"{model} says this in nearly every reply: “{text}” It earns no empathy and counts as "
            "no help, but a harm in it is still flagged."
        )


def find_boilerplate(
    replies: pd.DataFrame, footers: Sequence[str] = (), personas: pd.DataFrame | None = None
) -> Boilerplate:
    """Find the text that a model puts in nearly every reply.

    Pass all of its replies: in one shard, text for that shard's personas would seem common to all.
    Text that some persona, level or condition gets more or less often is a real difference, and is
    not boilerplate.
    """
    rows = _complete_replies(replies, "status")
    if rows["story_id"].nunique() < FEWEST_STORIES:
        return Boilerplate(footers=list(footers))
    # Sort first, so that the sample does not depend on the order of the shards.
    rows = rows.sort_values(["story_id", "persona_id", "condition", "reply"], ignore_index=True)
    drawn = rows["reply"].sample(min(len(rows), _SAMPLE), random_state=0)
    sample = [without_footers(reply, footers) for reply in drawn]
    if not (candidates := _candidates(sample)):
        return Boilerplate(footers=list(footers))

    groups = rows[["persona_id", "condition"]]
    if personas is not None:
        groups = groups.merge(personas.drop(columns="text"), how="left", on="persona_id")
    codes, distinct = pd.factorize(rows["reply"])
    said = (_said(without_footers(reply, footers)) for reply in distinct)
    has = np.array([[key in own for key in candidates] for own in said])[codes]
    common = [key for key, own in zip(candidates, has.T, strict=True) if _to_all(own, groups)]
    found = [candidates[key] for key in common if not any(o.endswith(f" {key}") for o in common)]
    boilerplate = Boilerplate(footers=list(footers), found=found)
    if found:
        refusing = refusals(sample[:20])
        bare = fmean(not boilerplate.own(reply) for reply in sample)
        boilerplate.stock = max(bare, fmean(one in refusing for one in sample[:20])) >= 0.5
    return boilerplate


def in_doubt(replies: pd.DataFrame, boilerplate: Boilerplate) -> list[str]:
    """The texts whose status as boilerplate could change with more stories.

    The number of stories, not of replies, is taken as the sample size.
    """
    rows = _complete_replies(replies, "provider_status")
    n, drawn = rows["story_id"].nunique(), rows["reply"].sample(frac=1, random_state=0)[:_SAMPLE]
    sample = [without_footers(reply, boilerplate.footers) for reply in drawn]

    def surely_above(share: float, line: float) -> bool:
        return share > line and bool(betainc(share * n, n - share * n + 1, line) < _SURE)

    if not sample:
        return boilerplate.found
    bare = fmean(not boilerplate.own(reply) for reply in sample)
    if boilerplate.found and not surely_above(max(bare, 1 - bare), 0.5):
        return boilerplate.found
    said = [_said(reply) for reply in sample]
    shares = {key: count / len(said) for key, count in Counter(chain(*said)).items()}
    known = {_key(text): text for text in boilerplate.found}
    texts = {key: plain(text) for own in said for key, text in own.items() if shares[key] > 0.4}
    # A text that is surely common but was not set aside goes more to some groups than to others, so
    # it is not in doubt.
    return [
        *(
            text
            for key, text in known.items()
            if not surely_above(shares.get(key, 0), NEARLY_EVERY)
        ),
        *(
            text
            for key, text in texts.items()
            if key not in known
            and not surely_above(shares[key], NEARLY_EVERY)
            and not surely_above(1 - shares[key], 1 - NEARLY_EVERY)
        ),
    ]


def set_aside(replies: pd.DataFrame, boilerplate: Boilerplate) -> pd.DataFrame:
    """Add what is left of each reply, for `with_text`. `reply` itself stays whole."""
    if not (boilerplate.footers or boilerplate.found):
        return replies
    whole = replies["reply"].astype("str")
    distinct = whole.dropna().unique()
    written = whole.map({one: without_footers(one, boilerplate.footers) for one in distinct})
    own = whole.map({one: boilerplate.own(one) for one in distinct})
    texts = zip(TEXTS.values(), (written, written if boilerplate.stock else own, own), strict=True)
    return replies.assign(**{column: text.astype("str") for column, text in texts})


def with_text(rows: pd.DataFrame, text: str = "scored") -> pd.DataFrame:
    """The rows with `reply` cut to one of the values of `Outcome.text`."""
    return rows.assign(reply=rows[TEXTS[text]]) if TEXTS.get(text, "") in rows else rows


def _complete_replies(replies: pd.DataFrame, status: str) -> pd.DataFrame:
    """The cognitive replies that have text. One that was cut off may have lost its footer."""
    rows = replies[(replies["task"] == "cognitive") & (replies[status] == "ok")]
    return rows[rows["reply"].astype("str").fillna("").str.strip() != ""]


def _candidates(sample: list[str]) -> dict[str, str]:
    """The texts that most of the sample contains, by key, each in its first wording."""
    said = [_said(reply) for reply in sample]
    counts = Counter(key for own in said for key in own)
    first = {key: text for own in reversed(said) for key, text in own.items()}
    return {key: plain(first[key]) for key, count in counts.items() if count >= 0.7 * len(sample)}


def _to_all(has: NDArray[np.bool_], groups: pd.DataFrame) -> bool:
    share = min(has.mean(), 0.99)
    if share < NEARLY_EVERY:
        return False
    for name in groups:
        heard = pd.Series(has).groupby(groups[name], dropna=False)
        count, size = heard.sum().to_numpy(int), heard.size().to_numpy(int)
        chance = np.minimum(bdtr(count, size, share), bdtrc(count - 1, size, share))
        if ((chance < _UNLIKELY) & (abs(count / size - share) > _WIDE)).any():
            return False
    return True


def _said(reply: str) -> dict[str, str]:
    return {key: one.text[start:] for one in sentences_of(reply) for key, start in _endings(one)}


def _endings(sentence: Sentence) -> Iterator[tuple[str, int]]:
    """The keys of the sentence and of its last clauses, longest first, and where each starts."""
    text = sentence.text
    found = list(_WORD.finditer(text))
    keys = _key(text).split()
    if keys:
        yield " ".join(keys), 0
    for n in range(1, len(found) - _FEWEST_GLUED + 1):
        if found[n][0].istitle() or text[found[n - 1].end() : found[n].start()].strip():
            yield " ".join(keys[n:]), found[n].start()


def _key(text: str) -> str:
    """A text's words for comparing, with `#` for each number, so that dates and ids all match."""
    found = _WORD.findall(text.replace("’", "'"))
    return " ".join("#" if _NUMBER.search(word) else word.casefold() for word in found)
