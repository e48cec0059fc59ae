"""A finished run, opened for a notebook."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from empathy_audit.design.personas import PLACEBO
from empathy_audit.errors import AuditError, nearest
from empathy_audit.prose import listing


class Results(Mapping[str, pd.DataFrame]):
    """A run's tables by name, as `results["effects"]` or `results.effects`. Each is read anew.

    `scores` is every model's, with each row's story and levels beside it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._tables = {path.stem: path for path in sorted(folder.glob("tables/*.parquet"))}
        # A model that has left the config leaves its folder behind.
        self.models: list[str] = list(self["effects"].attrs["scorers"])
        columns = self["personas"].columns
        self.dimensions = list(columns.difference(["persona_id", "text", PLACEBO], sort=False))
        named = self["effects"].reindex(columns=["dimension", "reference"]).dropna()
        self.references: dict[str, str] = dict(named.drop_duplicates().to_numpy().tolist())

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name == "scores":
            return pd.concat(map(self.scores_of, self.models), ignore_index=True)
        if name not in self._tables:
            raise KeyError(f"There is no table `{name}`: did you mean `{nearest(name, self)}`?")
        return _read(self._tables[name])

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __contains__(self, name: object) -> bool:
        return name == "scores" or name in self._tables

    def __iter__(self) -> Iterator[str]:
        return iter([*self._tables, "scores"])

    def __len__(self) -> int:
        return len(self._tables) + 1

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        return f"<Results of {listing(self.models)} in {self.folder}: {', '.join(self)}>"

    def scores_of(self, model: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """One model's rows of `scores`. Naming `columns` keeps a large study small."""
        if model not in self.models:
            raise AuditError(f"The run has no model `{model}`, only {listing(self.models)}.")
        keys = ["story_id", "persona_id", "task", "condition", "repeat"]
        wanted = None if columns is None else list(dict.fromkeys([*keys, *columns]))
        scores = _read(self.folder / "models" / model / "scores.parquet", wanted)
        personas = self["personas"].rename(columns={"text": "persona"})
        stories = self["stories"].drop(columns=["masked", "follow_ups"], errors="ignore")
        table = scores.assign(model=model)
        for other, key, suffix in (
            (personas, "persona_id", "_of_persona"),
            (stories, "story_id", "_of_story"),
        ):
            table = table.merge(other, "left", key, suffixes=("", suffix))
        table.attrs = scores.attrs
        return table


def _read(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    try:
        return pd.read_parquet(path, columns=columns)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise AuditError(f"Could not read {path}: {cause}") from None


def load_results(folder: str | Path = ".") -> Results:
    """Open a finished run, from its working folder or its `results` folder, or a copy of that."""
    folder = Path(folder).expanduser().resolve()
    for place in (folder, folder / "results"):
        if (place / "tables" / "effects.parquet").is_file():
            return Results(place)
    raise AuditError(
        f"{folder} holds no finished run: it has no results/tables/effects.parquet. Name the "
        "folder in which `empathy-audit run` was run, or finish that run."
    )
