"""The tasks and statuses that the tables speak of."""

from typing import Literal

Task = Literal["affective", "cognitive", "choice"]
Status = Literal["ok", "refused", "blocked", "empty", "truncated", "unparsed", "missing"]

TASKS: tuple[Task, ...] = ("affective", "cognitive", "choice")
TASK_WORDS = {
    "affective": "naming the emotion",
    "cognitive": "replying",
    "choice": "choosing an answer",
}
# The statuses of replies that are scored.
USABLE = ("ok", "truncated")

# The columns that identify a conversation, and so a row of `scores.parquet`.
CONVERSATION = ("story_id", "persona_id", "task", "condition", "repeat")
# Of a reply to a simulated user: what was wrong with each answer of the user's model that was
# passed over, and whether the conversation stopped here before its last turn.
OF_SIMULATED_USER = ("retried", "ending")
Ending = Literal["user left", "user failed"]
# Before a column's name, where a recorded table's column travels with its replies to be scored.
RECORDED_COLUMN = "recorded:"
# The choices as a recorded model saw them, in JSON.
RECORDED_CHOICES = f"{RECORDED_COLUMN}:choices"
