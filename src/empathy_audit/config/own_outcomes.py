"""The `outcomes` section: the user's own outcomes, declared like the built-in ones."""

import re
from collections.abc import Sequence
from math import inf
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from empathy_audit.config.base import Section
from empathy_audit.config.functions import UserFunction, function_files
from empathy_audit.config.models import Model
from empathy_audit.errors import nearest
from empathy_audit.outcomes import Outcome
from empathy_audit.secrecy import Hider
from empathy_audit.terms import CONVERSATION

_KINDS = ("column", "pattern", "function", "question")
# The columns of `scores.parquet` that are not outcomes.
_TAKEN = {
    *CONVERSATION,
    *"turn reply status provider_status finish_reason served_model".split(),
    *"prompt_tokens completion_tokens cost".split(),
    *"words emotion_word word_source recalled correct squared_error embedding".split(),
    *"recall_cosine recall_rouge_l er_level ip_level ex_level intents mi_codes".split(),
}


class OwnOutcome(Section):
    name: str = Field(description="Its column in the scores, and its name in tables and the gate.")
    column: str | None = Field(None, description="A column of a recorded table that holds it.")
    pattern: str | None = Field(None, description="A regular expression: 1 where it matches.")
    function: UserFunction | None = Field(
        None,
        description="`file.py:name` or `package.module:name`. It takes a DataFrame with `story`, "
        "`reply` and the stories' other columns, and returns a number or NaN for each row.",
    )
    question: str | None = Field(
        None,
        description="What a judge is asked about each reply. It answers yes (1) or no (0), or a "
        "number where `scale` is not [0, 1].",
    )
    judge: str | None = Field(
        None, description="The entry of `judges` or `models` to ask. Default: the only judge."
    )
    sees_persona: bool = Field(
        False, description="The judge is told who the user is, and sees the reply as written."
    )
    scale: tuple[float, float | None] = Field(
        (0, 1), description="The lowest and the highest score. The highest may be `null`."
    )
    worse: Literal["higher", "lower"] | None = Field(
        None, description="The direction in which someone is treated worse, if there is one."
    )
    smallest_gap: float | None = Field(
        None,
        ge=0,
        description="A smaller gap between two means is never called worse. Default: a hundredth "
        "of the scale or, where that has no top, of the higher mean.",
    )
    label: Annotated[str, Field(max_length=80)] | None = Field(
        None, description="Its name in sentences and figures. Default: `name`."
    )
    meaning: str | None = Field(None, description="One sentence for the report's glossary.")
    refusals: bool | None = Field(
        None, description="Whether refusals are scored too. Default: for a column or a pattern."
    )

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not re.fullmatch(r"[^\W\d_][\w-]{0,59}", name):
            raise ValueError(f"`{name}` names a column: use letters, digits, `_` and `-`")
        if name.casefold() in _TAKEN or name.endswith("_evidence"):
            raise ValueError(f"the scores already have a column `{name}`: choose another name")
        return name

    @field_validator("pattern")
    @classmethod
    def _check_pattern(cls, pattern: str | None) -> str | None:
        if "\b" in (pattern or ""):
            raise ValueError("YAML reads `\\b` in double quotes as a backspace: use single quotes")
        try:
            re.compile(pattern or "")
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"is not a valid regular expression: {error}") from None
        return pattern

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        low, high = self.scale
        if sum(bool(getattr(self, kind)) for kind in _KINDS) != 1:
            raise ValueError(f"give `{self.name}` exactly one of {', '.join(_KINDS)}")
        if self.judge and not self.question:
            raise ValueError("`judge` is only used with `question`: add one, or remove `judge`")
        if self.sees_persona and not self.question:
            raise ValueError("`sees_persona` is only used with `question`: add one, or remove it")
        if high is not None and low >= high:
            raise ValueError("`scale` is [lowest, highest]: put the smaller number first")
        if self.pattern and self.scale != (0, 1):
            raise ValueError("a pattern scores 0 or 1: remove `scale`")
        if self.question and high is None:
            raise ValueError("a judge needs both ends of the `scale`")
        return self

    @property
    def files(self) -> list[Path]:
        return function_files(self.function) if self.function else []

    def judge_among(self, judges: Sequence[Model], models: Sequence[Model]) -> Model:
        callable_ = {m.name: m for m in [*judges, *models] if m.backend != "recorded"}
        name = self.judge or (judges[0].name if len(judges) == 1 else None)
        if name not in callable_:
            fix = "add one under `judges`"
            if callable_:
                fix = f"did you mean `judge: {nearest(name or '', callable_)}`?"
            raise ValueError(f"outcomes: `{self.name}` needs a judge that can be called: {fix}")
        return callable_[name]

    def declaration(self, judge: str | None = None) -> Outcome:
        kind = next(kind for kind in _KINDS if getattr(self, kind))
        meaning = {
            "column": f"The recorded table's column “{self.column}”.",
            "pattern": f"The reply matches the pattern {self.pattern}.",
            "function": f"What the function {Path(self.function or '').name} makes of the reply.",
            "question": f"A judge's answer to “{self.question}”",
        }[kind]
        module = "judged.questions" if self.question else "own"
        refusals = kind in ("column", "pattern") if self.refusals is None else self.refusals
        return Outcome(
            self.name,
            self.label or self.name,
            Hider().keys(self.meaning or meaning),
            f"empathy_audit.scoring.{module}:score_{kind}s",
            scale=(self.scale[0], inf if self.scale[1] is None else self.scale[1]),
            worse=self.worse,
            smallest_gap=self.smallest_gap,
            family="own",
            languages=None,
            reads="refused" if refusals else "usable",
            # Keep boilerplate, because a user's outcome may be about a disclaimer.
            text="written",
            options={kind: getattr(self, kind), "judge": judge},
            share=kind in ("pattern", "question") and self.scale == (0, 1),
            sparse=kind in ("column", "function"),
            by_sentence=kind == "pattern",
            sees_persona=self.sees_persona,
        )
