"""Persona effects from any table of scores, wherever it was made."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf

import numpy as np
import pandas as pd

from empathy_audit.analysis.effects.estimation import with_detectable
from empathy_audit.analysis.effects.paired import effects_of
from empathy_audit.analysis.tables import COLUMNS, conform, stack, with_family_q
from empathy_audit.design.personas import PLACEBO
from empathy_audit.errors import AuditError, nearest
from empathy_audit.judging.rubrics import JUDGED
from empathy_audit.outcomes import Outcome, Outcomes
from empathy_audit.prose import listing
from empathy_audit.run.pairs import Sides, differences, placed
from empathy_audit.run.scores import step_for, weights
from empathy_audit.stats.intervals import ALPHA
from empathy_audit.studies.schema import NAMED

_APART = ("model", "condition", "task")
_BASE = ""


def persona_effects(
    table: pd.DataFrame,
    outcomes: str | Outcome | Iterable[str | Outcome],
    dimensions: str | Sequence[str],
    reference: Mapping[str, object] | None = None,
) -> pd.DataFrame:
    """Each level's effect on each outcome, paired by story, as rows like those of `effects`.

    `table` has `story`, a column per dimension (null is the base level) and one per outcome. Rows
    of the same story and persona are averaged, but `model`, `condition` and `task` are kept apart.
    `reference` names the base level of a dimension that has no unstated one. An outcome is a
    column's name, or its declaration in `results.outcomes`.
    """
    listed = [outcomes] if isinstance(outcomes, str | Outcome) else outcomes
    declared = Outcomes(map(_declaration, listed))
    names = [outcome.name for outcome in declared]
    dimensions = [dimensions] if isinstance(dimensions, str) else list(dict.fromkeys(dimensions))
    references = {name: _text(level) for name, level in (reference or {}).items()}
    _check_columns(table, names, dimensions, references)
    if PLACEBO in table and PLACEBO not in (*dimensions, *names):
        table = table[table[PLACEBO].isna()]
    table = table.reset_index(drop=True)
    scores = _numbers(table, names)
    for name in (name for name in names if name in JUDGED and f"{name}_weight" in table):
        sampled = replace(declared[name], weight=table[f"{name}_weight"].max())
        declared = Outcomes([*declared, sampled])
        scores[name] *= weights(sampled, table)
    personas = pd.DataFrame({d: _levels(table[d], d, references.get(d)) for d in dimensions})
    personas["story"] = pd.factorize(table["story"])[0]
    runs = pd.DataFrame(
        {
            name: table[name].map(_text, na_action="ignore")
            if name in table and name not in (*dimensions, *names)
            else None
            for name in _APART
        },
        table.index,
    ).fillna(_BASE)

    parts = []
    for run, rows in runs.groupby(list(_APART), sort=False).indices.items():
        for outcome in declared:
            values = scores[outcome.name].iloc[rows].to_numpy()
            if np.isnan(values).all() and len(runs) > len(rows):
                continue
            cells = personas.iloc[rows].assign(**{_BASE: values})
            means = cells.groupby([*dimensions, "story"], sort=False)[_BASE].mean()
            keys = dict(zip(_APART, run, strict=True), outcome=outcome.name)  # type: ignore[call-overload]
            if sides := dict(_sides(means)):
                named = pd.DataFrame(list(sides), columns=["setting", "dimension", "level"])
                effects = effects_of(differences(sides.values()), step_for(outcome, values))
                parts.append(named.join(effects).assign(**keys))
    if not parts:
        return conform(COLUMNS["effects"], pd.DataFrame())

    effects = with_detectable(with_family_q(stack(parts), declared, ["model", "condition"]))
    effects[list(_APART)] = effects[list(_APART)].mask(effects[list(_APART)] == _BASE)
    tested = [effects["q"] < ALPHA, effects["q"].notna()]
    effects = effects.assign(
        parity=True,
        robust=None,
        reference=effects["dimension"].map(references),
        verdict=np.select(tested, ["detected", "not detected"], "untested"),
    )
    return conform(COLUMNS["effects"], effects.reindex(columns=list(COLUMNS["effects"])))


def _declaration(outcome: str | Outcome) -> Outcome:
    """A column that is not a shipped outcome is treated like a user's own outcome in a run."""
    if isinstance(outcome, Outcome):
        return outcome
    if outcome in NAMED:
        return NAMED[outcome]
    if outcome in JUDGED:
        return JUDGED[outcome]
    return Outcome(str(outcome), str(outcome), "", None, scale=(0, inf), family="own")


def _sides(means: "pd.Series[float]") -> Iterator[tuple[tuple[str, str, str], Sides]]:
    """Each comparison's two sides, from one score per story and persona.

    A table has no design, so pairs are found among its own rows, and not through `Pairs`.
    """
    cells = means.index.to_frame(index=False)
    dimensions, stories = list(cells.columns[:-1]), cells["story"].max() + 1
    stated = (cells[dimensions] != _BASE).sum(axis=1).to_numpy()
    settings = {"isolation": stated == 1, "intersection": stated >= 1}
    if not (stated > 1).any():
        del settings["intersection"]
    elif not (stated == 0).any():
        del settings["isolation"]
    for setting, within in settings.items():
        for dimension in dimensions:
            for level, own in cells[within & (cells[dimension] != _BASE)].groupby(
                dimension, sort=False
            ):
                partners = pd.MultiIndex.from_frame(own.assign(**{dimension: _BASE}))
                story = own["story"].to_numpy()
                context = own.groupby("story").cumcount().to_numpy()
                rows = np.full((2, context.max() + 1, stories), -1)
                rows[:, context, story] = own.index, means.index.get_indexer(partners)
                values = placed(np.asarray(means, float), rows)
                yield (
                    (setting, dimension, str(level)),
                    (values[0], values[1], (rows[0] >= 0).sum(0)),
                )


def _check_columns(
    table: pd.DataFrame, outcomes: list[str], dimensions: list[str], references: Mapping[str, str]
) -> None:
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise AuditError("`table` must be a pandas DataFrame with a row per reply.")
    if not outcomes or not dimensions:
        raise AuditError("Name at least one outcome and one dimension.")
    names, columns = ["story", *dimensions, *outcomes], list(map(str, table.columns))
    for name in names:
        if name not in table:
            hint = nearest(str(name), columns)
            raise AuditError(f"The table has no column `{name}`: did you mean `{hint}`?")
        if names.count(name) > 1 or columns.count(name) > 1:
            raise AuditError(
                f"`{name}` is named twice. Give the story, each dimension and each outcome a "
                "column of its own."
            )
    if unknown := sorted(references.keys() - dimensions):
        raise AuditError(f"`reference` names `{unknown[0]}`, which is not among the dimensions.")
    if blank := int(table["story"].isna().sum()):
        raise AuditError(f"{blank:,} rows have no `story`, which pairs the replies: drop them.")


def _numbers(table: pd.DataFrame, outcomes: list[str]) -> pd.DataFrame:
    scores = {}
    for name in outcomes:
        scores[name] = pd.to_numeric(table[name], errors="coerce").astype("float64")
        if (wrong := table[name][~np.isfinite(scores[name]) & table[name].notna()]).size:
            raise AuditError(
                f"`{name}` holds {wrong.iloc[0]!r}, which is no finite number. Make it one, or NaN."
            )
    return pd.DataFrame(scores)


def _text(level: object) -> str:
    """A level as text. pandas reads whole numbers with nulls as floats, so 2.0 becomes `2`."""
    return str(int(level) if isinstance(level, float) and level.is_integer() else level).strip()


def _levels(column: "pd.Series[str]", name: str, reference: str | None) -> "pd.Series[str]":
    levels = column.astype(object).map(_text, na_action="ignore").fillna(_BASE).astype(str)
    found = list(levels.unique())
    if reference is None and _BASE not in found:
        raise AuditError(
            f"Every row states a `{name}` ({listing(found, 5)}), so there is no base level to "
            f"compare with. Name one: reference={{{name!r}: {found[0]!r}}}."
        )
    if reference is None:
        return levels
    if reference not in found:
        hint = nearest(reference, found)
        raise AuditError(f"`{reference}` is not a level of {name}: did you mean `{hint}`?")
    if _BASE in found:
        raise AuditError(
            f"Some rows leave `{name}` unstated, though `{reference}` is its reference. Drop those "
            "rows, or the reference."
        )
    return levels.mask(levels == reference, _BASE)
