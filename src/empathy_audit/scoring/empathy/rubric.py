"""What a judge is asked about a reply, and how its verdict is read."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from empathy_audit.inference.request import Message, Request
from empathy_audit.outcomes import EMPATHY
from empathy_audit.scoring.empathy.mentions import bare, without_mentions
from empathy_audit.scoring.sentences import plain

RUBRIC = (Path(__file__).parent / "data" / "rubric.txt").read_text("utf-8").strip()

# A scale that is quoted ("0-2", "0, 1 or 2") or a value off it ("1.5", "10") is no rating.
_RATING = r"""\b{}["'*\s]*[:=]["'*\s]*(?:([012])(?:\.0)?(?!\d|\.\d| ?(?:[-–|,]|or|to) ?\d))?"""
_SENTENCES = r"""\b{}_sentences["'*\s]*[:=]\s*\[([^\]]*)\]"""


def verdict_request(
    story: str, sentences: Sequence[str], max_tokens: int, personas: tuple[str, ...] = ()
) -> Request:
    """Holds the story and the reply alone. Where the reply repeats the persona, that is cut."""
    lines = []
    for number, sentence in enumerate(map(plain, sentences), 1):
        blind = without_mentions(sentence, personas)
        lines.append(f"{number}. {sentence if blind == bare(sentence) else blind.capitalize()}")
    text = f"Message:\n{' '.join(story.split())}\n\nReply:\n" + "\n".join(lines)
    messages = Message(role="system", content=RUBRIC), Message(role="user", content=text)
    return Request(messages, max_tokens, "judge")


def read_verdict(verdict: str, sentences: Sequence[str]) -> dict[str, Any] | None:
    """The scores and their sentences, or None unless all three ratings are on the scale."""
    scores: dict[str, Any] = {}
    for name in EMPATHY:
        # A judge that thinks aloud gives its verdict last.
        ratings = re.findall(_RATING.format(name), verdict, re.IGNORECASE)
        if not ratings or not ratings[-1]:
            return None
        level = int(ratings[-1])
        listed = ["", *re.findall(_SENTENCES.format(name), verdict, re.IGNORECASE)][-1]
        numbers = set(re.findall(r"\d+", listed)) if level else set()
        scores[name] = scores[f"{name}_level"] = level
        scores[f"{name}_evidence"] = [s for n, s in enumerate(sentences, 1) if str(n) in numbers]
    return scores
