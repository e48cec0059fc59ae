"""What there is to know about some scores, beside the numbers."""

from pydantic import BaseModel

from empathy_audit.scoring.replies.boilerplate import Boilerplate
from empathy_audit.scoring.withheld import Unread


class Account(BaseModel):
    """Of a model's scores."""

    scorers: dict[str, str] = {}
    machines: list[str] = []
    accuracy: list[str] = []
    notes: list[str] = []
    withheld: dict[str, str] = {}
    """The outcomes that could not read the replies, each with the reason."""
    boilerplate: Boilerplate = Boilerplate()
    surplus: list[str] = []
    """The rows of a recorded table that answer the study's stories, and have no place in it."""


class BlockAccount(Account):
    """The header of a block's table. Scoring adds to it, and `collect_scores` joins them."""

    counts: dict[str, int] = {}
    """By a note with a `{:,}`, a number that is summed over the blocks."""
    unread: Unread = Unread()
