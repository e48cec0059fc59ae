"""An earlier release's replies under today's scorers, so that a change can only be the model's."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from empathy_audit.config.gate import Regression
from empathy_audit.errors import AuditError
from empathy_audit.gate.freshness import RUN_AGAIN, read_record
from empathy_audit.gate.sheets import Grid, declaration, with_turns
from empathy_audit.inference.runner import Caller
from empathy_audit.inference.status import read_reply
from empathy_audit.outcomes import Outcome
from empathy_audit.scoring.collect import collect_scores
from empathy_audit.studies.schema import Config
from empathy_audit.terms import CONVERSATION

_KEY = list(CONVERSATION)
_AS_ASKED = [
    *(*CONVERSATION, "turn", "reply", "status", "finish_reason", "served_model"),
    *("prompt_tokens", "completion_tokens", "cost"),
]


def earlier_scores(
    config: Config, regression: Regression, results: Path, now: Grid, then: pd.DataFrame, path: Path
) -> tuple[pd.DataFrame, list[str]]:
    """`then`, which is from the table at `path`, as it would be scored today; and a note if so."""
    made = [_scoring_of(read_record(folder, RUN_AGAIN)) for folder in (results, regression.results)]
    if then.empty or (made[0] == made[1] and now.attrs["scorers"] == then.attrs["scorers"]):
        return then, []
    turns = path.with_name("turns.parquet")
    if not turns.exists() and now.study.stories["follow_ups"].map(len).any():
        raise AuditError(
            f"The earlier release's dialogues must be scored again, and {turns} is gone. Point "
            "gate.regression.results at a copy of the whole `results` folder."
        )
    replies = with_turns(then, turns).reset_index(drop=True)
    if "chosen" in replies:
        # A letter meant a choice only in the order in which that release showed them.
        replies["reply"] = replies["chosen"].fillna(replies["reply"])
    replies = replies[_AS_ASKED]
    replies.attrs = {}
    # Only a recorded table can give these, so they stay as they were.
    coded = [own.name for own in config.outcomes if own.column and own.name in regression.margins]
    for name in (name for name in coded if name not in then):
        raise AuditError(f"{path} has no `{name}`: remove it from gate.regression.margins.")
    tasks = {task for name in regression.margins for task in declaration(name).tasks}
    wanted = {*regression.margins, "unanswered"}.difference(coded)
    functions = {each.function for each in config.scored if each.name in wanted}
    outcomes = [o for o in config.scored if o.function in functions or "affective" in o.tasks]
    shards = list(
        _scored(_unsettled(replies[replies["task"].isin(tasks)]), config, outcomes, results)
    )
    if not shards:
        return then[:0], []
    scores = collect_scores(now.model, shards)[0].drop(columns=coded, errors="ignore")
    note = f"The earlier release's replies from {now.model} were scored again, by today's scorers."
    return scores.merge(then[[*_KEY, *coded]], on=_KEY), [note]


def _scoring_of(record: dict[str, Any]) -> list[Any]:
    """What decided a run's scores. The first release did not record its code."""
    given = {**record["settings"], **{f"{key}#": value for key, value in record["inputs"].items()}}
    deciding = ("scoring", "outcomes", "judges", "personas", "stories")
    return [record.get("code"), {k: v for k, v in given.items() if k.startswith(deciding)}]


def _unsettled(replies: pd.DataFrame) -> pd.DataFrame:
    """Undo what the earlier scorers made of each reply. A missing marker was not their doing."""
    unmarked = (replies["task"] == "cognitive") & (replies["status"] == "unparsed")
    written = replies[replies["reply"].notna() & ~unmarked & (replies["status"] != "missing")]
    read = map(read_reply, written["reply"], written["finish_reason"].fillna(""))
    replies = replies.copy()
    replies.loc[written.index, ["reply", "status"]] = pd.DataFrame(
        read, written.index, ["reply", "status"], "str"
    )
    return replies


def _scored(
    replies: pd.DataFrame, config: Config, outcomes: Sequence[Outcome], results: Path
) -> Iterator[pd.DataFrame]:
    # The scorers take a second to import, which a gate without regression is spared.
    from empathy_audit.scoring.affect.scores import score_affective
    from empathy_audit.scoring.boilerplate import find_boilerplate, set_aside
    from empathy_audit.scoring.cognitive import score_cognitive
    from empathy_audit.scoring.empathy.choice import load_scorer
    from empathy_audit.studies.questionnaires.marking import score_choices

    tables = (pd.read_parquet(results / "tables" / f"{n}.parquet") for n in ("stories", "personas"))
    stories, personas = tables
    for task, rows in replies.groupby("task"):
        boilerplate = find_boilerplate(rows, config.scoring.footers, personas)
        given = set_aside(rows.reset_index(drop=True), boilerplate), stories, personas
        own = [outcome for outcome in outcomes if task in outcome.tasks]
        if task == "affective":
            yield score_affective(*given, own, config.scoring)
        elif task == "choice":
            yield score_choices(*given, own, config.seed)
        else:
            name, judge = config.scoring.empathy, config.empathy_judge
            weights = [str(results / "scorers" / f"{name}.safetensors")]
            judges = {each.name: Caller(each, config.inference) for each in config.scoring_judges}
            scorer = load_scorer(name, weights, judges[judge.name] if judge else None, 1)
            yield score_cognitive(*given, own, scorer, judges=judges, threads=1)
