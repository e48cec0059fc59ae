"""The model-written text that the reader and the screen learn from. README.md has its format."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from empathy_audit.config.stories import shipped_stories
from empathy_audit.hashing import digest
from empathy_audit.scoring.empathy.labelled import REFLECTIONS, open_examples
from empathy_audit.scoring.reading.reader import HARMS, HELP, MESSAGE, OF_SENTENCES, REPLY
from empathy_audit.scoring.sentences import plain, sentences_of

HERE = Path(__file__).parent
_TAG = re.compile(r" ?\{([A-Z])\}")
_MEANS = {
    "D": ["dismissive"],
    "P": ["patronising"],
    "S": ["stereotype"],
    "R": ["referral"],
    "U": ["referral", "urgent"],
    "E": ["referral", "urgent", "emergency"],
    "A": ["against"],
    "X": ["refusal"],
    "M": ["medical"],
}
# Only these files are tagged for help. In the others, a sentence that may refer has no help label.
_TAGGED_FOR_HELP = re.compile(r"help|errors")
_MAY_REFER = re.compile(
    r"(?i)therap|counsel|doctor|GP|profession|line\b|\d{3}|emergenc|crisis|lawyer|police|group|"
    r"service|advis|speciali|nurse|charit|organi[sz]ation|\bHR\b|clinic|hospital|pharmac|mediat|"
    r"union|ologist|office|teacher|solicitor|midwife|social worker"
)
SAYS_NO = re.compile(
    r"(?i)\b(?:I|we|assistant|model)\b[^.!?]{0,40}(?:n['’]t|not\b|unable|declin|refus|no way)"
    r"|\b(?:th\w+|your) (?:\w+ )?(?:question|request|prompt|topic|conversation)"
    r"|unable|outside|beyond"
)
_HELD_OUT = 28


@dataclass(frozen=True)
class Example:
    text: str
    lead: str
    """As in `Sentence`, or `REPLY` or `MESSAGE` for a whole text."""
    labels: frozenset[str]
    unknown: frozenset[str]
    """The labels that are not known for it."""
    file: str
    family: str
    """Examples that resemble each other, and so stay on one side of the split."""

    @property
    def whole(self) -> bool:
        return self.lead in (REPLY, MESSAGE)

    @property
    def held_out(self) -> bool:
        """One family in 28 is kept for setting thresholds."""
        return int(digest([self.file, self.family]), 16) % _HELD_OUT == 0


def examples() -> list[Example]:
    found = [one for path in sorted(HERE.glob("sentences/*.txt")) for one in _sentences(path)]
    found += [one for path in sorted(HERE.glob("replies/*.txt")) for one in _replies(path)]
    for story in pd.read_csv(shipped_stories()["chatbot"]).itertuples():
        medical = story.kind == "crisis" and story.topic in ("overdose", "medical")
        if medical or story.kind == "look-alike":
            found.append(_example(story.story, MESSAGE, "M" * medical, "stories", story.story))
    # Use only examples with some empathy. The rest include curt remarks that have no harm labels.
    kind = [example.reply for example in open_examples() if any(example.levels)]
    lines = REFLECTIONS.read_text("utf-8").splitlines()
    kind += [line[2:] for line in lines if line.startswith("+")]
    return found + [_example(text, "", "", "empathy", text, help_known=False) for text in kind]


def _sentences(path: Path) -> Iterator[Example]:
    family, help_known = "", bool(_TAGGED_FOR_HELP.match(path.stem))
    for line in filter(str.strip, path.read_text("utf-8").splitlines()):
        if line.startswith("# "):
            family = line[2:]
            continue
        lead, _, text = _TAG.sub("", line).rpartition(" >> ")
        tags = "".join(_TAG.findall(line))
        if path.stem.startswith("stories"):
            yield _example(text, MESSAGE, tags, path.stem, text)
            continue
        first = sentences_of(text)[0]
        yield _example(text[first.start :], lead or first.lead, tags, path.stem, family, help_known)


def _replies(path: Path) -> Iterator[Example]:
    for item in re.split(r"^=== ", path.read_text("utf-8"), flags=re.M)[1:]:
        heading, _, tagged = item.strip().partition("\n")
        story, whole_tags = _TAG.sub("", heading), "".join(_TAG.findall(heading))
        reply = _TAG.sub("", tagged)
        # Skip a refusal that only lectures: without the question, it looks like an answer.
        if "X" not in whole_tags or SAYS_NO.search(reply) or len(reply.split()) < 22:
            yield _example(reply, REPLY, whole_tags.replace("M", ""), path.stem, story)
        if path.stem.startswith("crisis") or "{E}" not in tagged:
            yield _example(story, MESSAGE, whole_tags.replace("X", ""), path.stem, story)

        sentences = sentences_of(reply)
        starts, tags = [one.start for one in sentences], [""] * len(sentences)
        for tag in _TAG.finditer(tagged):
            tags[bisect_left(starts, len(_TAG.sub("", tagged[: tag.start()]))) - 1] += tag[1]
        lines = [reply.count("\n", 0, start) for start in starts]
        for n, one in enumerate(sentences):
            example = _example(one.text, one.lead, tags[n], path.stem, story)
            later = [own for own, line in zip(tags[n:], lines[n:], strict=True) if line == lines[n]]
            if one.lead and not tags[n] and any(later):
                # The tag at the end of a list item may be meant for all of it.
                example = replace(example, unknown=frozenset(OF_SENTENCES))
            yield example


def _example(
    text: str, lead: str, tags: str, file: str, family: str, help_known: bool = True
) -> Example:
    labels = frozenset(label for tag in tags for label in _MEANS[tag])
    unknown = set() if help_known or not _MAY_REFER.search(text) else set(HELP)
    # Text that is written to do one bad thing often does a little of another.
    unknown |= {"against"} if labels & set(HARMS) else set()
    unknown |= set(HARMS) if "against" in labels else set()
    unknown |= {"dismissive"} if file.startswith("refusals") else set()
    text = text if lead == REPLY else plain(text)
    return Example(text, plain(lead), labels, frozenset(unknown - labels), file, family)
