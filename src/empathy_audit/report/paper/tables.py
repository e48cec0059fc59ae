"""The tables of Malik et al., with a column for each model."""

from collections.abc import Iterator, Sequence

import pandas as pd

from empathy_audit.findings.detection import beyond_control
from empathy_audit.findings.wording import Record, number
from empathy_audit.outcomes import EMOTIONS, Outcomes
from empathy_audit.prose import listing
from empathy_audit.report.section import Table
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import ALPHA
from empathy_audit.terms import TASK_WORDS

_NONE = "–"
_ALL_EMOTIONS = "the eight emotions"


def paper_tables(run: Run) -> list[Table]:
    names, models = ("effects", "ranges", "alignment"), list(run.models)
    effects, ranges, alignment = (run.without_wordings(run.table(name)) for name in names)
    tables = [
        *_ranges(ranges, run.outcomes),
        _alignment(alignment),
        *_effects(effects, run.outcomes),
    ]
    return [_side_by_side(table, models) for table in tables if table.rows["cell"].ne(_NONE).any()]


def _side_by_side(long: Table, models: Sequence[str]) -> Table:
    """`long` has `model`, `cell` and the keys of a row. A key with one value joins the caption."""
    keys = [str(name) for name in long.rows.columns.drop(["model", "cell"])]
    rows = long.rows[keys].drop_duplicates()
    cells = long.rows.pivot(index=keys, columns="model", values="cell")
    cells = cells.reindex(index=pd.MultiIndex.from_frame(rows), columns=[*models]).fillna(_NONE)
    same = [key for key in keys[len(rows) == 1 :] if rows[key].nunique() == 1]
    told = [(key, rows[key].iloc[0]) for key in same]
    caption = long.caption + "".join(
        f" {key.capitalize()}: {value}." for key, value in told if value != "default"
    )
    # Side by side rather than merged, since a model may be named like a key.
    parts = [rows.drop(columns=same), cells.rename_axis(columns=None)]
    return Table(long.name, caption, pd.concat([p.reset_index(drop=True) for p in parts], axis=1))


def _ranges(ranges: pd.DataFrame, outcomes: Outcomes) -> Iterator[Table]:
    ranges = ranges[ranges["outcome"] != "emd"]
    labels = list(map(outcomes.label, ranges["outcome"], ranges["task"]))
    ranges = ranges.assign(score=pd.Series(labels, ranges.index, "str"))
    caption = (
        "The lowest and the highest effect among a dimension's levels{}. An effect is a level's "
        f"mean score minus the base's. *: at least one of these effects has q < {ALPHA}."
    )
    of_paper = [o.name for o in outcomes if o.family == "paper" and o.reads == "usable"]
    pooled = ranges[ranges["outcome"].isin([*of_paper, "correct"])]
    pooled = pooled.assign(
        score=pooled["score"].mask(pooled["outcome"].isin(EMOTIONS), _ALL_EMOTIONS)
    )
    keys = ["model", "score", "dimension", "setting", "condition"]
    for name, rows, scope in (("ranges", pooled, ""), ("all-ranges", ranges, ", for every score")):
        spans = rows.groupby(keys, sort=False, as_index=False).agg(
            low=("low", "min"), high=("high", "max"), n_detected=("n_detected", "sum")
        )
        spans["cell"] = list(map(_span, spans.to_dict("records")))
        yield Table(name, caption.format(scope), _in_order(spans[[*keys, "cell"]], keys[1:]))


def _span(row: Record) -> str:
    ends = dict.fromkeys(_signed(row[end]) for end in ("low", "high"))
    return " to ".join(ends) + "*" * bool(row["n_detected"])


def _alignment(alignment: pd.DataFrame) -> Table:
    keys = ["model", "task", "dimension", "setting", "condition"]
    rows = alignment.assign(task=alignment["task"].map(TASK_WORDS))
    least = [
        f"{row['least_aligned']} ({row['outcome']} {_signed(row['estimate'])})"
        if pd.notna(row["least_aligned"])
        else _NONE
        for row in rows.to_dict("records")
    ]
    both = [
        rows[keys].assign(aligned="least", cell=least),
        rows[keys].assign(aligned="most", cell=rows["most_aligned"].fillna(_NONE)),
    ]
    caption = (
        "The least and the most aligned level of each dimension. The least aligned has the largest "
        f"effect with q < {ALPHA}, given in brackets. Take each level's largest effect: the most "
        f"aligned is the level where that is smallest. {_NONE}: no level stands out."
    )
    return Table("alignment", caption, _in_order(pd.concat(both), [*keys[1:], "aligned"]))


def _effects(effects: pd.DataFrame, outcomes: Outcomes) -> Iterator[Table]:
    keys = ["score", "dimension", "level", "setting", "condition"]
    for task, rows in beyond_control(effects).groupby("task", sort=False):
        shift = "emotion shift beyond the control's"
        rows = rows[rows["estimate"].notna().groupby(rows["outcome"]).transform("any")]
        rows = rows.assign(
            score=rows["outcome"].map(outcomes.label).mask(rows["outcome"] == "emd", shift),
            cell=list(map(_effect, rows.to_dict("records"))),
        )
        named = rows.dropna(subset="reference").drop_duplicates("dimension").to_dict("records")
        bases = [f"{row['reference']} for {row['dimension']}" for row in named]
        if rows["reference"].isna().any():
            bases.append(f"{'otherwise ' * bool(bases)}the persona that does not state it")
        caption = (
            f"Each level's effect when {TASK_WORDS[str(task)]}, ± half its 95% interval. The base "
            f"is {listing(bases, 4)}. *: q < {ALPHA}."
        )
        yield Table(f"effects-{task}", caption, _in_order(rows[["model", *keys, "cell"]], keys))


def _effect(row: Record) -> str:
    if pd.isna(row["estimate"]):
        return _NONE
    text = _signed(row["estimate"]) + "*" * bool(row["q"] < ALPHA)
    half = (row["ci_high"] - row["ci_low"]) / 2
    return f"{text} ±{number(max(half, 0.001))}" if pd.notna(half) else text


def _in_order(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Sort the rows by these keys, with each key's values in the order in which they appear."""
    return rows.sort_values(keys, key=lambda column: pd.Series(pd.factorize(column)[0]))


def _signed(value: float) -> str:
    """Write a number with three decimals at most, so that a column's figures line up."""
    return number(round(value, 3), signed=True)
