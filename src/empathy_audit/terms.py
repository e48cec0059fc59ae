"""The names of tasks, statuses and key columns that the tables share."""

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
# Columns of a reply to a simulated user. `retried` says why each rejected answer of the user's
# model was rejected, and `ending` says why the conversation stopped here before its last turn.
OF_SIMULATED_USER = ("retried", "ending")
Ending = Literal["user left", "user failed"]
# The prefix of a recorded table's own columns, which stay with its replies through scoring.
RECORDED_COLUMN = "recorded:"
# The choices as a recorded model saw them, in JSON.
RECORDED_CHOICES = f"{RECORDED_COLUMN}:choices"
