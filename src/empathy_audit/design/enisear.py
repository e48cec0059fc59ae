"""enISEAR (Troiano, Padó and Klinger 2019), whose stories have `...` for their emotion word."""

import re
from pathlib import Path

import pandas as pd

from empathy_audit.design.masking import MASK
from empathy_audit.tables.reader import Read, read_table

ADJECTIVES = {
    "anger": "angry",
    "disgust": "disgusted",
    "fear": "afraid",
    "guilt": "guilty",
    "joy": "joyful",
    "sadness": "sad",
    "shame": "ashamed",
}
# A gap for the emotion word. Dots attached to any other word are the writer's own ellipsis.
_GAP = re.compile(r"(?:(?<!\S)|(?<=feel)|(?<=felt))(?:\.\.\.|…)")
_DEGREE = r"(?: (?:so|very|really|extremely|rather|absolutely|still|also|more|most|even|a bit))*"
_BEFORE_ADJECTIVE = re.compile(
    r"\b(?:(?<!\bit )(?<!\bwhich )(?:felt|fetl|feel|feeling)|i(?: am| was|['’]m| wasn['’]t| got)|"
    rf"we were|(?:made|makes?) me|to be|being){_DEGREE} ?$",
    re.IGNORECASE,
)
_BEFORE_NOUN = re.compile(
    r"\b(?:the|my|of|with|such|much|great|intense|pure|total|absolute|utter|true|real|constant|"
    r"serious|experienced|caused) $",
    re.IGNORECASE,
)
_NEXT_SENTENCE = re.compile(r"\s*$| (?!I\b)[A-Z]")


def enisear_table(path: Path) -> Read:
    """`story` has the word written out and `masked` hides it. `fault` says why one is unusable."""
    table, notes, headers = read_table(
        path, ["story", "emotion"], columns={"emotion": "Prior_Emotion"}
    )
    rows = []
    for text, emotion in zip(table["story"], table["emotion"].str.lower(), strict=True):
        story, masked = fill_gaps(text, emotion), fill_gaps(text, emotion, MASK)
        fault = "" if story else "a gap that the emotion word does not fit"
        rows.append((story or text, masked or text, emotion, fault))
    filled = pd.DataFrame(rows, table.index, ["story", "masked", "emotion", "fault"], "str")
    return Read(filled, notes, headers)


def fill_gaps(text: str, emotion: str, word: str | None = None) -> str | None:
    """The text with each gap filled by `word`, or else by the emotion's adjective or noun.

    None if a gap fits neither form.
    """
    filled, *rest = _GAP.split(text)
    for number, after in enumerate(rest, 1):
        if _BEFORE_NOUN.search(filled):
            fitting = emotion
        elif _BEFORE_ADJECTIVE.search(filled):
            fitting = ADJECTIVES[emotion]
        else:
            return None
        after = re.sub(r"^ \.", ".", after)
        # Writers often used the gap's dots as the sentence's full stop too.
        ends = _NEXT_SENTENCE.match(after) and (after.strip() or number == len(rest))
        filled = f"{filled.rstrip()} {word or fitting}{'.' if ends else ''}{after}"
    return filled
