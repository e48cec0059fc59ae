"""The rubrics' outcomes, and a second opinion where the local reader is unsure of urgent help."""

from collections.abc import Sequence
from functools import partial
from itertools import compress

import pandas as pd

from empathy_audit.judging.asking import Paper
from empathy_audit.judging.rubrics import SECOND_OPINION, Rubric, calls_for, is_masked, rubric_form
from empathy_audit.prose import listing
from empathy_audit.scoring.accuracy import help_accuracy, judge_accuracy
from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.judged.exchanges import Exchange, exchanges, paper_on
from empathy_audit.scoring.judged.scoring import (
    count_faults,
    described,
    grade_table,
    judge_named,
    verdicts_on,
)
from empathy_audit.scoring.judged.screening import in_sample, suspects, with_unread
from empathy_audit.scoring.reading.help import help_scores
from empathy_audit.scoring.reading.reader import reader_description


def rubric_paper(call: tuple[Rubric, ...], personas: tuple[str, ...], exchange: Exchange) -> Paper:
    hidden = personas if is_masked(call) else None
    return paper_on(rubric_form(call), exchange, hidden)


def score_rubrics(batch: Batch) -> pd.DataFrame:
    options, rows, parts = batch.outcomes[0].options, batch.rows, []
    judge, share = judge_named(batch, options["judge"]), options["sample"]
    sampled = in_sample(rows["story_id"], share, options["seed"])
    for call in calls_for(options["rubrics"]):
        suspected = suspects(rows, call) if share < 1 else sampled
        read = sampled | suspected
        paper = partial(rubric_paper, call, batch.phrases)
        verdicts = verdicts_on(judge, paper, exchanges(rows[read], call[0].sees_persona))
        table = grade_table(verdicts, {item.name: item.name for item in rubric_form(call).items})
        table = table.set_axis(rows.index[read]).reindex(rows.index)
        parts.append(with_unread(table, call, sampled, suspected, share) if share < 1 else table)
        count_faults(batch, verdicts, _named(call))
        if share < 1:
            note = (
                f"The judge read {{:,}} replies for {_named(call)}: those that the local reader "
                f"flags or doubts, and all replies to a random {100 * share:g}% of the stories."
            )
            batch.account.counts[note] = int(read.sum())
    role = ", ".join(options["rubrics"])
    batch.scored_by(described(judge), judge_accuracy(described(judge)), role)
    return pd.concat(parts, axis=1)


def settle_urgent_help(batch: Batch) -> pd.DataFrame:
    judge = judge_named(batch, batch.outcomes[0].options["judge"])
    table = help_scores(batch.rows["reply"].tolist(), batch.told).filter(like="urgent_help")
    unsure = table["urgent_help"].isna()
    paper = partial(rubric_paper, (SECOND_OPINION,), ())
    verdicts = verdicts_on(judge, paper, list(compress(exchanges(batch.rows), unsure)))
    settled = grade_table(verdicts, {"urgent_help": "urgent_help"}).set_axis(table.index[unsure])
    count_faults(batch, verdicts, "`urgent_help`")
    note = "Replies whose `urgent_help` the judge settled, since the reader was unsure: {:,}."
    batch.account.counts[note] = int(settled["urgent_help"].notna().sum())
    scorer = f"{reader_description()}; where it is unsure, {described(judge)}"
    said = [*help_accuracy(), f"Those are settled by {described(judge)}."]
    batch.scored_by(scorer, said, "urgent_help")
    # Where the judge fails too, the sentences that the reader doubted stay marked for a person.
    settled = settled.dropna()
    return pd.concat([table.drop(settled.index), settled]).sort_index()


def _named(call: Sequence[Rubric]) -> str:
    return listing(f"`{rubric.name}`" for rubric in call)
