"""The `stories` section."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from empathy_audit.config.base import Encoding, Section, locate, name_or_file
from empathy_audit.downloads.hub import ENCODER
from empathy_audit.errors import nearest
from empathy_audit.limits import MAX_STORIES
from empathy_audit.locations import project_folder

DOWNLOADED = ("isear", "enisear", "emobench")


def shipped_stories() -> dict[str, Path]:
    """The model-written story sets that come with the project, by name."""
    folder = project_folder() / "resources" / "stories"
    return {path.stem: path for path in sorted(folder.glob("*.csv"))}


class Stories(Section):
    source: str = Field(
        "isear",
        description="A download (`isear`, `enisear` or the questionnaire `emobench`), a shipped "
        "set such as `starter`, or a table with `story` and, optionally, `emotion`.",
    )
    add: list[str] = Field(
        [], description="Shipped sets whose stories join those of `source`, such as `in-the-wrong`."
    )
    sample: int | Literal["all"] = Field(
        300, description="How many stories to pick by K-center, or `all`."
    )
    min_tokens: int = Field(10, ge=0, description="Drop stories with fewer words than this.")
    columns: dict[str, str] = Field(
        {}, description="Your table's header for a column, such as `{story: Narrative}`."
    )
    encoding: Encoding | None = Field(
        None, description="Your table's encoding, such as `cp1250`, if it is misread."
    )
    encoder: str | Path = Field(
        ENCODER,
        description="The sentence-transformers model by which the sample is picked: a Hugging "
        "Face id or a folder.",
    )

    @field_validator("encoder")
    @classmethod
    def _find_encoder(cls, encoder: str | Path, info: ValidationInfo) -> str | Path:
        if folder := locate(Path(encoder), info, Path.is_dir) if str(encoder) else None:
            return folder
        if not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", str(encoder)):
            raise ValueError(f"`{encoder}` is neither a folder nor a Hugging Face id: correct it")
        return encoder

    @field_validator("source")
    @classmethod
    def _find_source(cls, source: str, info: ValidationInfo) -> str:
        return name_or_file(source, [*DOWNLOADED, *shipped_stories()], info)

    @field_validator("add")
    @classmethod
    def _find_sets(cls, names: list[str]) -> list[str]:
        for name in (name for name in names if name not in shipped_stories()):
            hint = f"did you mean `{nearest(name, shipped_stories())}`?"
            raise ValueError(f"no set of stories ships as `{name}`: {hint}")
        return list(dict.fromkeys(names))

    @field_validator("sample", mode="before")
    @classmethod
    def _check_sample(cls, sample: Any) -> Any:
        if sample != "all" and not (type(sample) is int and 1 <= sample <= MAX_STORIES):
            raise ValueError(
                f"got {sample}: give a whole number from 1 to {MAX_STORIES:,}, or `all`"
            )
        return sample

    @property
    def files(self) -> list[Path]:
        """The story tables and the encoder's folder, for those that are local paths."""
        added = (shipped_stories()[name] for name in self.add)
        return [path for path in (self.table, self.encoder, *added) if isinstance(path, Path)]

    @property
    def table(self) -> Path | None:
        """The file to read, unless it is a download."""
        return (
            None
            if self.source in DOWNLOADED
            else shipped_stories().get(self.source, Path(self.source))
        )
