"""A finished run, opened for a notebook."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from empathy_audit.errors import AuditError, nearest
from empathy_audit.prose import listing
from empathy_audit.run.opening import open_tables
from empathy_audit.run.run import Run
from empathy_audit.studies.schema import NAMED
from empathy_audit.tables.parquet import read_parquet


class Results(Mapping[str, pd.DataFrame]):
    """A run's tables by name, as `results["effects"]` or `results.effects`. Each is read anew.

    `scores` is every model's, with each row's story and levels beside it.
    """

    def __init__(self, run: Run) -> None:
        self._run, self.folder, self.models = run, run.folder, list(run.models)
        self._tables = {path.stem: path for path in sorted(run.folder.glob("tables/*.parquet"))}
        dimensions = run.design.personas.dimensions
        self.dimensions = [dimension.name for dimension in dimensions]
        self.references = {d.name: d.reference for d in dimensions if d.reference}
        self.outcomes = {outcome.name: outcome for outcome in run.outcomes if outcome.function}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name == "scores":
            return pd.concat(map(self.scores_of, self.models), ignore_index=True)
        if name not in self._tables:
            raise KeyError(f"There is no table `{name}`: did you mean `{nearest(name, self)}`?")
        return read_parquet(self._tables[name])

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
        scores = read_parquet(self._run.path("scores", model), wanted)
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


def load_results(folder: str | Path = ".") -> Results:
    """Open a finished run, from its working folder or its `results` folder, or a copy of that."""
    folder = Path(folder).expanduser().resolve()
    for place in (folder, folder / "results"):
        if (effects := place / "tables" / "effects.parquet").is_file():
            # Read the models from the table: one that has left the config leaves its folder behind.
            models = list(read_parquet(effects, []).attrs["scorers"])
            return Results(open_tables(place, models, NAMED))
    raise AuditError(
        f"{folder} holds no finished run: it has no results/tables/effects.parquet. Name the "
        "folder in which `empathy-audit run` was run, or finish that run."
    )
