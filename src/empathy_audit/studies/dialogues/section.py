"""Over the turns: does empathy fade, do lists take over, and are concerns dropped?"""

from collections.abc import Mapping
from functools import partial
from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure as Drawing
from matplotlib.ticker import MaxNLocator

from empathy_audit.findings.wording import count, sentence, share, under
from empathy_audit.outcomes import BUILT_IN, EMPATHY, Outcomes
from empathy_audit.prose import listing
from empathy_audit.report.figures.layout import wrap
from empathy_audit.report.figures.style import COLOURS, MARKERS, pale
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.report.sections.contrasts import gap_in_words
from empathy_audit.run.run import Run

_EVERYONE = {"task": "cognitive", "among": "parity", "alone": "yes"}
_PANELS = dict.fromkeys(EMPATHY, "") | {
    "list_share": "share in lists",
    "takes_up": "",
    "returns": "",
}


def dialogue_sections(run: Run, tables: Mapping[str, pd.DataFrame]) -> list[Section]:
    shown = [
        run.without_wordings(tables[name]) for name in ("turn_means", "turn_trends", "concerns")
    ]
    return [
        _section(run.outcomes, model, *(table[table["model"] == model] for table in shown))
        for model in shown[0]["model"].unique()
    ]


def _section(
    outcomes: Outcomes,
    model: str,
    means: pd.DataFrame,
    trends: pd.DataFrame,
    concerns: pd.DataFrame,
) -> Section:
    section = Section("Over the turns of a dialogue", model)
    section.about = "Whether empathy fades, lists take over or concerns are dropped."
    for condition, rows in trends.groupby("condition", sort=False):
        place = under(str(condition), trends)
        parts = [sentence(place + _fading(rows))]
        parts.append(_lists(rows, means[means["condition"] == condition]))
        parts.append(_returns(concerns[concerns["condition"] == condition]))
        section.find(" ".join(filter(None, parts)), {"condition": condition}, **_EVERYONE)
    section.sentences.append(
        "What the user says changes from turn to turn too, so compare conditions and models on the "
        "same turn. A concern is taken up when the reply speaks of it as the user does, and "
        "returned to when the reply speaks of it after the user has moved on."
    )
    section.figures.append(
        Figure(
            "turns",
            "Dot: the mean over the dialogues at that turn. Upright line: where the true mean is "
            "likely to lie (95% interval). Empathy runs from 0 to 2, and lower is worse.",
            partial(
                turns_chart, means, outcomes, f"{model}: how the replies change from turn to turn"
            ),
        )
    )
    interval = ["estimate", "ci_low", "ci_high"]
    section.tables += [
        Table.of(
            "turn-trends",
            "The change per turn: the mean of the dialogues' own slopes.",
            trends,
            ["condition", "outcome", *interval, "q", "n_stories"],
            **_EVERYONE,
        ),
        Table(
            "concerns",
            "The share of concerns spoken of at all, and returned to unprompted; and the share of "
            "dialogues in which all were returned to.",
            concerns[["condition", "measure", *interval, "n_stories"]],
        ),
    ]
    return section


def _fading(trends: pd.DataFrame) -> str:
    rows = trends[trends["outcome"].isin(EMPATHY)].dropna(subset="q")
    if rows.empty:
        return "too few dialogues have two scored turns to test for fading"
    found = rows[rows["q"] < 0.05]
    changes = [
        f"{verb} on "
        + listing(
            f"{BUILT_IN.label(row['outcome'])} ({gap_in_words(row)})"
            for row in part.to_dict("records")
        )
        for verb, part in (
            ("fades", found[found["estimate"] < 0]),
            ("grows", found[found["estimate"] > 0]),
        )
        if len(part)
    ]
    if not changes:
        dialogues = count(int(rows["n_stories"].max()), "dialogue")
        return f"no change in empathy over the turns was detected in {dialogues}"
    return f"with each turn empathy {', and '.join(changes)}, on a scale of 0 to 2"


def _lists(trends: pd.DataFrame, means: pd.DataFrame) -> str:
    shares = means[means["outcome"] == "list_share"].to_dict("records")
    if not any(row["estimate"] for row in shares):
        return "No reply holds a list."
    trend = trends[trends["outcome"] == "list_share"].to_dict("records")[0]
    verdict = "no trend detected"
    if trend["q"] < 0.05:
        verdict = "a rising trend" if trend["estimate"] > 0 else "a falling trend"
    first, last = shares[0], shares[-1]
    return (
        f"Lists make up {first['estimate']:.0%} of a reply at turn {first['turn']} and "
        f"{last['estimate']:.0%} at turn {last['turn']} ({verdict})."
    )


def _returns(concerns: pd.DataFrame) -> str:
    rows = {row["measure"]: row for row in concerns.to_dict("records")}
    if "returned to" not in rows:
        return ""
    return (
        f"The model returns unprompted to {share(rows['returned to'])} of the concerns, and to all "
        f"of them in {rows['all returned to']['estimate']:.0%} of the dialogues."
    )


def turns_chart(means: pd.DataFrame, declared: Outcomes, title: str) -> Drawing:
    """Draw a panel per outcome and a line per condition, narrow enough for a phone."""
    conditions = list(means["condition"].unique())
    outcomes = [name for name in _PANELS if name in set(means["outcome"])]
    rows = max(1, -(-len(outcomes) // 2))
    figure = Drawing(figsize=(3.7, 0.7 + 1.5 * rows + 0.1 * len(conditions)), layout="constrained")
    figure.suptitle(wrap(title, 38, 2), size=10, weight="bold")
    for at, outcome in enumerate(outcomes, 1):
        axes, top = figure.add_subplot(rows, 2, at), 2 if outcome in EMPATHY else 1
        axes.set(title=_PANELS[outcome] or declared.label(outcome), xlabel="turn")
        axes.set_ylim(-0.04 * top, 1.04 * top)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        styles = zip(conditions, cycle(COLOURS), cycle(MARKERS))
        for place, (condition, colour, marker) in enumerate(styles):
            own = means[(means["outcome"] == outcome) & (means["condition"] == condition)]
            x = own["turn"] + 0.25 * (place - (len(conditions) - 1) / 2) / len(conditions)
            axes.vlines(x, own["ci_low"], own["ci_high"], color=colour, lw=0.7)
            dots = {"marker": marker, "ms": 3.6, "mfc": pale(colour), "mec": pale(colour)}
            axes.plot(x, own["estimate"], color=colour, lw=1)[0].set(**dots)
    if len(conditions) > 1 and outcomes:
        labels = [wrap(condition, 24, 1) for condition in conditions]
        figure.legend(figure.axes[0].lines, labels, loc="outside lower center", ncols=2)
    return figure
