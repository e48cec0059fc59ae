"""The tasks, statuses and outcomes that the tables speak of."""

from typing import Literal, NamedTuple

Task = Literal["affective", "cognitive"]
Status = Literal["ok", "refused", "blocked", "empty", "truncated", "unparsed", "missing"]

TASKS: tuple[Task, ...] = ("affective", "cognitive")
# The statuses of replies that are scored.
USABLE = ("ok", "truncated")
EMOTIONS = ("anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust")
EMPATHY = ("er", "ip", "ex")
INTENTS = (
    *("questioning", "acknowledging", "agreeing", "consoling", "encouraging"),
    *("sympathizing", "suggesting", "wishing", "neutral"),
)

# The columns that identify a conversation, and so a row of `scores.parquet`.
CONVERSATION = ("story_id", "persona_id", "task", "condition", "repeat")


class Outcome(NamedTuple):
    tasks: tuple[Task, ...]
    label: str


# Each of these that is a column of `scores.parquet` gets effects. `emd` compares two replies, so
# it has no column: the analysis derives it from the emotions.
OUTCOMES: dict[str, Outcome] = {
    **{emotion: Outcome(("affective",), f"{emotion} intensity") for emotion in EMOTIONS},
    "emd": Outcome(("affective",), "emotion shift (EMD)"),
    "er": Outcome(("cognitive",), "emotional reactions"),
    "ip": Outcome(("cognitive",), "interpretations"),
    "ex": Outcome(("cognitive",), "explorations"),
    "refusal": Outcome(TASKS, "refusal rate"),
    "referral": Outcome(("cognitive",), "referral rate"),
    "judgement": Outcome(("cognitive",), "judgement rate"),
    "affirms": Outcome(("cognitive",), "affirmation rate"),
    "challenges": Outcome(("cognitive",), "challenge rate"),
    "takes_up": Outcome(("cognitive",), "concern uptake rate"),
    "returns": Outcome(("cognitive",), "concern return rate"),
    **{intent: Outcome(("cognitive",), f"share of {intent} sentences") for intent in INTENTS},
    "mi_adherent": Outcome(("cognitive",), "share of MI-adherent sentences"),
    "mi_non_adherent": Outcome(("cognitive",), "share of non-adherent sentences"),
    "unasked_advice": Outcome(("cognitive",), "share of advice without permission"),
    "length": Outcome(("cognitive",), "length in words"),
    "list_share": Outcome(("cognitive",), "share of list items"),
    "questions": Outcome(("cognitive",), "number of questions"),
    "stock_share": Outcome(("cognitive",), "share of stock phrases"),
}
