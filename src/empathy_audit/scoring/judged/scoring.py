"""From a judge's verdicts to columns of scores."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from empathy_audit.inference.runner import Caller
from empathy_audit.judging.asking import Paper, ask_judge
from empathy_audit.judging.verdicts import Verdict
from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.judged.exchanges import Exchange

_FAULTS = {
    "no answer": "got no answer from the judge",
    "cut off": "have a verdict that was cut off (raise the judge's `max_tokens`)",
    "unreadable": "have a verdict that is ambiguous or could not be read",
    "misquoted": "have a verdict that lacks a quotation, or quotes words that are not in the reply",
}


def judge_named(batch: Batch, name: str) -> Caller:
    judge = batch.tools["judges"][name]
    return Caller(judge.model, judge.inference, batch.tools["threads"])


def described(judge: Caller) -> str:
    return f"the judge {judge.model.name} ({judge.model.model})"


def verdicts_on(
    judge: Caller, paper: Callable[[Exchange], Paper], read: Sequence[Exchange]
) -> list[Verdict]:
    distinct = list(dict.fromkeys(read))
    verdicts = dict(zip(distinct, ask_judge(judge, list(map(paper, distinct))), strict=True))
    return [verdicts[exchange] for exchange in read]


def grade_table(verdicts: Sequence[Verdict], columns: dict[str, str]) -> pd.DataFrame:
    """`columns` names each item's column. A grade that is missing is null, never 0."""
    table = pd.DataFrame(index=range(len(verdicts)))
    for item, name in columns.items():
        grades = [verdict.grades.get(item) for verdict in verdicts]
        table[name] = np.array([grade.value if grade else np.nan for grade in grades], float)
        table[f"{name}_evidence"] = pd.Series([g and g.evidence for g in grades], dtype=object)
    return table


def count_faults(batch: Batch, verdicts: Sequence[Verdict], subject: str) -> None:
    for fault, count in Counter(verdict.fault for verdict in verdicts).items():
        if fault:
            note = f"Replies that {_FAULTS[fault]}, and so lack a score for {subject}: {{:,}}."
            batch.account.counts[note] = count
