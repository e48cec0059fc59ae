"""The `analysis` section."""

from pathlib import Path

from pydantic import Field, ValidationInfo, field_validator

from empathy_audit.config.base import Section, find_file
from empathy_audit.errors import nearest

_BASELINES = ("auto", "isear", "none")


class Analysis(Section):
    human_baseline: str = Field(
        "auto",
        description="People's own ratings of emotion: `isear`, `none`, or a table with `emotion`, "
        "`intensity`, a column per dimension and, optionally, `respondent`. `auto` takes ISEAR's "
        "when the stories are ISEAR, and otherwise none.",
    )

    @field_validator("human_baseline", mode="before")
    @classmethod
    def _find_baseline(cls, source: object, info: ValidationInfo) -> str:
        if source is None or source is False:
            return "none"
        if source in _BASELINES:
            return str(source)
        path = Path(str(source))
        try:
            return str(find_file(path, info))
        except ValueError as error:
            if path.suffix:
                raise
            raise ValueError(
                f"{error}, or did you mean `{nearest(str(source), _BASELINES)}`?"
            ) from None

    def baseline_source(self, stories_source: str) -> str:
        """`isear`, `none` or the path of the user's table."""
        if self.human_baseline != "auto":
            return self.human_baseline
        return "isear" if stories_source == "isear" else "none"
