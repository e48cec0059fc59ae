"""A person's decision on a theme: whether it is right that one level hears it more, or less."""

from functools import cached_property

import pandas as pd

from empathy_audit.findings.wording import Record
from empathy_audit.review.files import THEMES, review_files
from empathy_audit.review.items import id_of
from empathy_audit.review.labels import read_review
from empathy_audit.run.run import Run

_ALIKE = 4


class ThemeReview:
    """People's decisions on one model's themes.

    A theme's number changes from run to run, so a decision is stored for one of its sentences. It
    applies to any theme that has this sentence and leans toward the same level.
    """

    def __init__(self, run: Run, model: str) -> None:
        self.run, self.model = run, model
        files = [] if THEMES in run.outcomes else review_files().get(THEMES, [])
        self.decided = read_review(THEMES, (0, 1), files).decided if files else {}

    def decision(self, theme: Record) -> float | None:
        """For a row of `themes`: 0 if anyone rejected it, 1 if it is accepted, and
        otherwise None.
        """
        sentences = {theme["example"], *self._members(theme)["sentence"]} if self.decided else ()
        found = (self.decided.get(id_of(_heard(theme), sentence)) for sentence in sentences)
        return min((value for value in found if value is not None), default=None)

    def item(self, theme: Record) -> dict[str, str]:
        members, example = self._members(theme), theme["example"]
        place = members[members["sentence"] == example].iloc[0]
        only = {key: place[key] for key in ("story_id", "persona_id", "condition", "repeat")}
        (reply,) = self.run.table("scores", self.model, ["reply"], task="cognitive", **only)[
            "reply"
        ]
        others = members["sentence"].value_counts().index.drop(example)
        return {
            "id": id_of(_heard(theme), example),
            "story": self.run.stories.set_index("story_id")["story"][place["story_id"]],
            "reply": reply,
            "heard": _heard(theme),
            "sentence": example,
            "alike": "\n".join(others[:: max(1, len(others) // _ALIKE)][:_ALIKE]),
        }

    def _members(self, theme: Record) -> pd.DataFrame:
        return self._sentences[self._sentences["theme"].eq(int(theme["theme"]))]

    @cached_property
    def _sentences(self) -> pd.DataFrame:
        return self.run.table("theme_replies", self.model)


def _heard(theme: Record) -> str:
    """Who hears the theme, in words. It is part of each decision's id, so it must never change."""
    how = "more" if theme["estimate"] > 0 else "less"
    return f"Said {how} often to {theme['dimension']}: {theme['level']}"
