"""What a model's replies do, sentence by sentence, and whether the remedies work."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure as Drawing

from empathy_audit.findings.wording import Record, estimate, number
from empathy_audit.outcomes import Outcomes
from empathy_audit.prose import listing
from empathy_audit.report.figures.layout import PHONE, wrap
from empathy_audit.report.figures.style import DIVERGING
from empathy_audit.report.section import Figure, Section, Table, subjects_of
from empathy_audit.run.run import Run
from empathy_audit.studies.moves.remedies import KEPT, UNRELATED
from empathy_audit.studies.moves.taxonomy import INTENTS
from empathy_audit.studies.moves.transitions import END, START, commonest_phrases

_EVERYONE = {"task": "cognitive", "among": "anyone"}


def moves_section(
    run: Run, model: str, transitions: pd.DataFrame, remedies: pd.DataFrame, notes: list[str]
) -> Section:
    section = Section("What a reply does", model, notes=notes)
    phrases = commonest_phrases(run, model)
    section.about = "The kinds of sentence in a reply, its stock phrases, and what a remedy did."
    for (condition, reference), rows in remedies.groupby(["condition", "reference"], sort=False):
        section.find(
            _remedy_sentence(str(condition), str(reference), rows, run.outcomes),
            {**rows.to_dict("records")[0], "reference_condition": reference},
            **_EVERYONE,
        )
    for arm in transitions["condition"].unique():
        if arm in run.design.conditions:
            section.figures.append(
                Figure(
                    f"intents.{arm}",
                    "An intent is what a sentence does, such as asking or consoling. Each row "
                    "gives what comes after a sentence of one intent, as percentages over all "
                    "personas. Darker is more often. The number of sentences is in brackets.",
                    partial(
                        _transition_chart,
                        transitions[transitions["condition"] == arm],
                        f"{model}, {arm}",
                    ),
                )
            )
    links = subjects_of(remedies.assign(reference_condition=remedies["reference"], **_EVERYONE))
    section.tables += [
        Table("remedies", "Each remedy against the same condition without it.", remedies, links),
        Table("stock-phrases", "The phrases said to the base persona for most stories.", phrases),
    ]
    return section


def _verb(change: Record) -> str:
    if change["ci_low"] > 0:
        return "raised"
    return "lowered" if change["ci_high"] < 0 else "did not detectably change"


def _remedy_sentence(condition: str, reference: str, rows: pd.DataFrame, outcomes: Outcomes) -> str:
    found = {row["outcome"]: row for row in rows.to_dict("records")}
    kept, unrelated = found.pop(KEPT, None), found.pop(UNRELATED, None)
    changes = [
        f"{_verb(row)} the {outcomes.label(outcome)}: {estimate(row)}"
        for outcome, row in found.items()
    ]
    did = listing(changes) or "was not checked for its aim"
    text = f"Against “{reference}”, “{condition}” {did}."
    if kept and unrelated:
        text += (
            f" Its replies' similarity to those without it is {estimate(kept, signed=False)}, "
            f"where 1 is the same content and replies to other stories give "
            f"{number(unrelated['estimate'])}."
        )
    return text


def _transition_chart(transitions: pd.DataFrame, title: str) -> Drawing:
    totals = transitions.groupby("intent")["count"].sum()
    rows = [intent for intent in (START, *INTENTS) if intent in totals]
    columns = [*INTENTS, END]
    shares = transitions.pivot_table(index="intent", columns="next_intent", values="share")
    grid = 100 * shares.reindex(index=rows, columns=columns).fillna(0).to_numpy()

    figure = Drawing(figsize=(PHONE, 1.6 + 0.26 * len(rows)), layout="constrained")
    axes = figure.subplots()
    blues = LinearSegmentedColormap.from_list("shares", DIVERGING(np.array([0.5, 1.0])))
    axes.imshow(grid, cmap=blues, vmin=0, vmax=100, aspect="auto")
    for (row, column), share in np.ndenumerate(grid):
        if share >= 0.5:
            axes.text(column, row, f"{share:.0f}", ha="center", va="center")
    axes.set_xticks(range(len(columns)), columns, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(rows)), [f"{intent} ({totals[intent]:,})" for intent in rows])
    axes.set(xlabel="next sentence (% of the row)", ylabel="this sentence")
    heading = wrap(f"How intents follow one another: {title}", 48)
    figure.suptitle(heading, x=0.02, ha="left", size=9, weight="bold")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return figure
