"""What accompanies a model's scores: which scorers made them, their accuracy, and notes."""

from pydantic import BaseModel

from empathy_audit.scoring.replies.boilerplate import Boilerplate
from empathy_audit.scoring.withheld import Unread


class Account(BaseModel):
    """The account of all of one model's scores."""

    scorers: dict[str, str] = {}
    machines: list[str] = []
    accuracy: dict[str, list[str]] = {}
    """Plain sentences on how each outcome was scored, and how well."""
    notes: list[str] = []
    withheld: dict[str, str] = {}
    """The outcomes that could not read the replies, each with the reason."""
    boilerplate: Boilerplate = Boilerplate()
    surplus: list[str] = []
    """The rows of a recorded table that answer the study's stories, and have no place in it."""


class BlockAccount(Account):
    """The header of a block's table. Scoring adds to it, and `collect_scores` joins them."""

    counts: dict[str, int] = {}
    """Counts that are summed over the blocks, each under a note with a `{:,}` for the total."""
    unread: Unread = Unread()
