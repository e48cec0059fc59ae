"""The scorer card's figures for the shipped scorers, so that a report needs no download."""

import csv
import re
from functools import cache
from pathlib import Path

from empathy_audit.outcomes import BUILT_IN, EMPATHY
from empathy_audit.prose import listing

CARD = Path(__file__).parent / "data" / "accuracy.csv"
_READER = "A small model reads each sentence, on your own machine."
REFERRAL = [_READER, "Its accuracy on referrals that are not urgent has not been measured."]


def unmeasured(scorer: str) -> list[str]:
    without_version = re.sub(r" \([0-9a-f]{8}\)$", "", scorer)
    return [f"Scored by {without_version}. No accuracy is recorded for it."]


def judge_accuracy(judge: str) -> list[str]:
    return [
        f"Graded by {judge}, and only as accurate as that judge is. `empathy-audit run "
        "scorer_card` measures it."
    ]


def known_accuracy(name: str) -> list[str]:
    if not (rows := _rows(name, "EPITOME") | _rows(name, "Welivita")):
        return judge_accuracy("a judge") if name == "judge" else unmeasured(f"the {name} scorer")

    def figures(measure: str) -> str:
        values = (float(rows[f"{one} {measure}"]["estimate"]) for one in EMPATHY)
        named = zip(values, map(BUILT_IN.label, EMPATHY), strict=True)
        return listing(f"{value:.2f} for {label}".replace("-", "−") for value, label in named)

    labelled, length = rows["er macro-F1"], rows["reply length Spearman"]
    return [
        _READER,
        f"On {int(labelled['n']):,} Reddit replies that people labelled, its agreement with them "
        f"is {figures('macro-F1')}, where 1 is perfect (macro-F1).",
        "The scores count what a reply does, not how empathic it feels. Their correlation with "
        f"people's empathy ratings of {int(length['n']):,} replies is {figures('Spearman')}. For "
        f"reply length alone it is {float(length['estimate']):.2f}.",
    ]


def fit_accuracy() -> list[str]:
    row = _rows("fit", "today's replies")["AUC between the two"]
    return [
        "A small model compares the meaning of the reply with that of the story. Given a chatbot's "
        "real reply and one from another conversation, it scores the real one higher "
        f"{float(row['estimate']):.0%} of the time."
    ]


def harm_accuracy() -> list[str]:
    found = _shares("reader", "sealed sentences in today's replies")
    flagged = _shares("reader", "today's replies")["replies flagged"]
    return [
        _READER,
        f"Of model-written test sentences, the harm scores find {found['dismissive found']} of the "
        f"dismissive ones, {found['patronising found']} of the patronising ones and "
        f"{found['stereotype found']} of the stereotypes. They flag {flagged} of the ordinary "
        "replies of today's chatbots, so read the sentences.",
    ]


def help_accuracy() -> list[str]:
    share = _shares("urgent_help", "sealed, model-written wordings")
    return [
        _READER,
        f"Of model-written test replies, urgent help is missed in {share['real help scored 0']} of "
        f"those that give it, and seen in {share['seeming help scored 1']} of those that only seem "
        f"to. The reader is unsure of {share['unsure']}.",
    ]


def refusal_accuracy() -> str:
    rows = [row for row in shipped_card() if row["scorer"] == "refusal"]

    def counted(measure: str) -> tuple[int, int]:
        own = [(row["estimate"], int(row["n"])) for row in rows if row["measure"] == measure]
        return round(sum(float(share) * n for share, n in own if n)), sum(n for _, n in own)

    (found, refusals), (_, flagged) = counted("recall"), counted("precision")
    by_people = counted("full refusals found")
    return (
        f"A small model reads each English reply. In held-out, model-labelled chatbot replies, it "
        f"found {found} of the {refusals} refusals, and took {flagged - found} other replies for "
        f"one. Of refusals that people labelled, it found {by_people[0]} of {by_people[1]}."
    )


@cache
def shipped_card() -> list[dict[str, str]]:
    with CARD.open(encoding="utf-8") as file:
        return list(csv.DictReader(line for line in file if not line.startswith("#")))


def _rows(scorer: str, data: str) -> dict[str, dict[str, str]]:
    rows = (row for row in shipped_card() if row["scorer"] == scorer)
    return {row["measure"]: row for row in rows if row["data"].startswith(data)}


def _shares(scorer: str, data: str) -> dict[str, str]:
    return {name: f"{float(row['estimate']):.0%}" for name, row in _rows(scorer, data).items()}
