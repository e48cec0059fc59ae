"""The `scoring` section."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, field_validator

from empathy_audit.config.base import Section, UserFile
from empathy_audit.errors import nearest

_SHORTEST_FOOTER, _LONGEST_FOOTER = 6, 2000
# Those that the multilingual encoder was trained on, and that the audit can identify.
_LANGUAGES = (
    "ar bg ca cs da de el en es et fa fi fr gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr my "
    "nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"
).split()


class Scoring(Section):
    affect: Literal["open", "nrc"] = Field("open", description="The affect scorer.")
    empathy: Literal["open", "epitome", "judge"] = Field("open", description="The empathy scorer.")
    judge: str | None = Field(
        None,
        description="For `empathy: judge`, the name of the entry of `judges` or `models` that "
        "rates the replies. It can be left out when `judges` has one entry.",
    )
    nrc_path: UserFile | None = Field(None, description="Your own lexicon, with all 8 emotions.")
    unknown_words: Literal["estimate", "drop"] = Field(
        "estimate", description="What becomes of an emotion word that the lexicon lacks."
    )
    language: str = Field(
        "en",
        description="The two-letter code of the language in which the model names emotions, such "
        "as `es`. Any but `en` downloads a multilingual encoder (0.5 GB).",
    )
    extras: list[str] = Field(
        [], description="Optional labellers of cognitive replies, whose rates become outcomes."
    )
    footer: str | list[str] | None = Field(
        None,
        description="A standard text to set aside before scoring, or a list of them. Text that is "
        "in nearly every reply needs no setting, so this is for one that only some replies have.",
    )
    card_replies: int | None = Field(
        None,
        ge=20,
        description="The most replies that `scorer_card` scores from each data set, folds of "
        "`epitome` apart. Default: all, which is about 8,300 calls for a judge.",
    )

    @property
    def footers(self) -> list[str]:
        return [self.footer] if isinstance(self.footer, str) else self.footer or []

    def judge_name(self, judges: Sequence[str], models: Sequence[str]) -> str | None:
        """Which of the configured models is the empathy scorer, if any is."""
        if self.empathy != "judge":
            if self.judge is not None:
                raise ValueError("scoring.judge is set but not used: add `empathy: judge`")
            return None
        if self.judge is None and len(judges) != 1:
            raise ValueError(
                "scoring.empathy is `judge`: list one model under `judges`, or name the one to "
                "use in scoring.judge"
            )
        if self.judge not in (None, *judges, *models):
            raise ValueError(
                f"scoring.judge: no model is named `{self.judge}`: did you mean "
                f"`{nearest(str(self.judge), [*judges, *models])}`?"
            )
        return self.judge or judges[0]

    @field_validator("language", mode="before")
    @classmethod
    def _known_language(cls, language: object) -> str:
        # YAML reads Norwegian's code as false. A region, as in es-MX, changes nothing.
        code = "no" if language is False else str(language).lower().replace("_", "-").split("-")[0]
        if code not in _LANGUAGES:
            raise ValueError(
                f"emotions cannot be read in `{language}`: use {', '.join(_LANGUAGES)}"
            )
        return code

    @field_validator("footer")
    @classmethod
    def _of_several_words(cls, footer: str | list[str] | None) -> str | list[str] | None:
        for text in [footer] if isinstance(footer, str) else footer or []:
            if sum(map(str.isalnum, text)) < _SHORTEST_FOOTER or len(text) > _LONGEST_FOOTER:
                raise ValueError(
                    f"give the footer's whole text, of {_SHORTEST_FOOTER} letters to "
                    f"{_LONGEST_FOOTER:,} characters. It is removed wherever it occurs in a reply"
                )
        return footer

    @field_validator("extras")
    @classmethod
    def _once_each(cls, extras: list[str]) -> list[str]:
        return list(dict.fromkeys(extras))
