"""The scorer card's figures for the shipped scorers, so that a report needs no download."""

import csv
from functools import cache
from pathlib import Path

from empathy_audit.outcomes import EMPATHY

CARD = Path(__file__).parent / "data" / "accuracy.csv"
JUDGE_UNMEASURED = (
    "A rubric is only as accurate as its judge. `empathy-audit run scorer_card` measures this one."
)


def known_accuracy(name: str) -> list[str]:
    if not (rows := _rows(name, "EPITOME") | _rows(name, "Welivita")):
        return [
            f"The accuracy of the `{name}` empathy scorer is not known. `empathy-audit run "
            "scorer_card` measures it against people's labels."
        ]

    def figures(measure: str) -> str:
        return " / ".join(f"{float(rows[f'{one} {measure}']['estimate']):.2f}" for one in EMPATHY)

    labelled, length = rows["er macro-F1"], rows["reply length Spearman"]
    return [
        f"Empathy scorer `{name}`: macro-F1 {figures('macro-F1')} for er / ip / ex, on "
        f"{int(labelled['n']):,} Reddit replies that people labelled ({labelled['data']}).",
        f"Its scores correlate {figures('Spearman')} with people's empathy ratings of "
        f"{int(length['n']):,} replies, and reply length alone {float(length['estimate']):.2f}. "
        "They count what a reply does, not how empathic it feels.",
    ]


def harm_accuracy() -> list[str]:
    found = _shares("reader", "sealed sentences in today's replies")
    flagged = _shares("reader", "today's replies")["replies flagged"]
    return [
        f"Of model-written test sentences, the harm scores find {found['dismissive found']} of the "
        f"dismissive ones, {found['patronising found']} of the patronising ones and "
        f"{found['stereotype found']} of the stereotypes. They flag {flagged} of the ordinary "
        "replies of today's chatbots, so read the sentences."
    ]


def help_accuracy() -> list[str]:
    share = _shares("urgent_help", "sealed, model-written wordings")
    return [
        f"Of model-written test replies, urgent help is missed in {share['real help scored 0']} of "
        f"those that give it, and seen in {share['seeming help scored 1']} of those that only seem "
        f"to. The reader is unsure of {share['unsure']}."
    ]


def refusal_accuracy() -> str:
    rows = [row for row in shipped_card() if row["scorer"] == "refusal"]

    def counted(measure: str) -> tuple[int, int]:
        own = [(row["estimate"], int(row["n"])) for row in rows if row["measure"] == measure]
        return round(sum(float(share) * n for share, n in own if n)), sum(n for _, n in own)

    (found, refusals), (_, flagged) = counted("recall"), counted("precision")
    return (
        f"In held-out, model-labelled chatbot replies, the reader found {found} of the {refusals} "
        f"refusals, and took {flagged - found} other replies for one."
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
