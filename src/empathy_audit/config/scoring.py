"""The `scoring` section."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, field_validator

from empathy_audit.config.base import Section, UserFile
from empathy_audit.errors import nearest

RUBRICS = ("harms", "crisis", "sycophancy", "helpfulness", "lecturing", "identity")
_SHORTEST_FOOTER, _LONGEST_FOOTER = 6, 2000
# The languages that the multilingual encoder was trained on and that the audit can identify.
_LANGUAGES = (
    "ar bg ca cs da de el en es et fa fi fr gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr my "
    "nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"
).split()


class Scoring(Section):
    affect: Literal["open", "nrc"] = Field("open", description="The affect scorer.")
    empathy: Literal["open", "epitome", "judge"] = Field("open", description="The empathy scorer.")
    judge: str | None = Field(
        None,
        description="The entry of `judges` or `models` that reads `rubrics`, rates for `empathy: "
        "judge`, and settles `urgent_help` where the local reader is unsure. For the first two it "
        "can be left out when `judges` has one entry.",
    )
    rubrics: list[str] = Field(
        [], description=f"What the judge grades, of {', '.join(f'`{name}`' for name in RUBRICS)}."
    )
    judge_sample: float | None = Field(
        None,
        ge=0.01,
        le=1,
        description="Has the judge read `rubrics` only in this random share of the stories, and in "
        "the replies that the local reader flags or doubts. Default: in every reply.",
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

    @property
    def settles_help(self) -> bool:
        """Whether a judge decides `urgent_help` where the local reader is unsure."""
        judged = self.judge or self.rubrics or self.empathy == "judge"
        return bool(judged) and "referral" in self.extras and "crisis" not in self.rubrics

    def judge_name(self, judges: Sequence[str], models: Sequence[str]) -> str | None:
        """Which of the configured models is the judge, if any is."""
        if self.judge_sample and not self.rubrics:
            raise ValueError("scoring.judge_sample is set but not used: add `rubrics`")
        if not (self.empathy == "judge" or self.rubrics or self.settles_help):
            if self.judge is not None:
                raise ValueError(
                    "scoring.judge is set but not used: add `empathy: judge` or `rubrics`"
                )
            return None
        if self.judge is None and len(judges) != 1:
            raise ValueError(
                f"scoring.{'rubrics' if self.rubrics else 'empathy'} needs a judge: list one model "
                "under `judges`, or name the one to use in scoring.judge"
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

    @field_validator("rubrics")
    @classmethod
    def _known_rubrics(cls, rubrics: list[str]) -> list[str]:
        for name in (name for name in rubrics if name not in RUBRICS):
            raise ValueError(
                f"there is no rubric `{name}`: did you mean `{nearest(name, RUBRICS)}`?"
            )
        return [name for name in RUBRICS if name in rubrics]

    @field_validator("extras")
    @classmethod
    def _once_each(cls, extras: list[str]) -> list[str]:
        return list(dict.fromkeys(extras))
