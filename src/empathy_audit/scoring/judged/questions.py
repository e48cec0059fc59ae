"""The user's own questions about each reply."""

from functools import cache, partial

import pandas as pd

from empathy_audit.judging.asking import Paper
from empathy_audit.judging.forms import Form, Item
from empathy_audit.judging.rubrics import prompts
from empathy_audit.outcomes import Outcome
from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.judged.earlier import earlier_question
from empathy_audit.scoring.judged.exchanges import Exchange, exchanges, paper_on
from empathy_audit.scoring.judged.scoring import (
    count_faults,
    described,
    grade_table,
    judge_named,
    verdicts_on,
)


def score_questions(batch: Batch) -> pd.DataFrame:
    parts, scorers = [], {}
    for outcome in batch.outcomes:
        judge = judge_named(batch, outcome.options["judge"])
        read = exchanges(batch.rows, outcome.sees_persona)
        verdicts = verdicts_on(judge, partial(question_paper, outcome, batch.phrases), read)
        parts.append(grade_table(verdicts, {"answer": outcome.name}))
        scorers[outcome.name] = described(judge)
        count_faults(batch, verdicts, f"`{outcome.name}`")
    batch.each_scored_by(scorers)
    return pd.concat(parts, axis=1)


def question_paper(outcome: Outcome, personas: tuple[str, ...], exchange: Exchange) -> Paper:
    question, sees = outcome.options["question"].strip(), outcome.sees_persona
    form = _form(question, outcome.scale, sees)
    if sees:
        return paper_on(form, exchange, None)
    earlier = partial(earlier_question, question, form.items, exchange, personas)
    return paper_on(form, exchange, personas)._replace(earlier=earlier)


@cache
def _form(question: str, scale: tuple[float, float], sees_persona: bool) -> Form:
    texts = prompts()
    parts = [
        texts["material"],
        texts["persona" if sees_persona else "masked"],
        texts["question"].replace("{question}", question),
        texts["quotations"],
        texts["answer"],
    ]
    item = Item("answer", scale, "yes or no" if scale == (0, 1) else "number", "quotes")
    return Form("\n\n".join(parts), (item,))
