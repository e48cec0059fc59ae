"""An earlier release's replies under today's scorers, so that a change can only be the model's."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from empathy_audit.config.gate import Regression
from empathy_audit.design.persona_table import Roster
from empathy_audit.errors import AuditError
from empathy_audit.gate.sheets import Grid
from empathy_audit.inference.runner import Caller
from empathy_audit.inference.status import read_reply
from empathy_audit.outcomes import Outcome
from empathy_audit.run.run import Run, with_turns
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.collect import collect_scores
from empathy_audit.studies.schema import Config
from empathy_audit.terms import CONVERSATION

_KEY = list(CONVERSATION)
_AS_ASKED = [
    *(*CONVERSATION, "turn", "reply", "status", "finish_reason", "served_model"),
    *("prompt_tokens", "completion_tokens", "cost"),
]


def earlier_grid(
    config: Config, regression: Regression, now: Grid, then: pd.DataFrame, earlier: Run, name: str
) -> tuple[Grid, list[str]]:
    """The grid of `then`, the scores of the model `name` in `earlier`, under today's scorers.

    The list holds a note if the replies had to be scored again.
    """
    asked = earlier.by_turn(name, then).reset_index(drop=True)
    if then.empty or _scoring_of(now.run, now.model) == _scoring_of(earlier, name):
        return Grid(now.run, now.model, then, asked), []
    path, turns = earlier.path("scores", name), earlier.path("turns", name)
    dialogues = earlier.design.simulated_turns or now.run.stories["follow_ups"].map(len).any()
    if dialogues and not turns.exists():
        raise AuditError(
            f"The earlier release's dialogues must be scored again, and {turns} is gone. Point "
            "gate.regression.results at a copy of the whole `results` folder."
        )
    replies = asked.copy()
    if "chosen" in replies:
        # Use the chosen text, since a letter depends on the order in which choices were shown.
        replies["reply"] = replies["chosen"].fillna(replies["reply"])
    if "provider_status" in replies:
        replies = replies.assign(status=replies["provider_status"])
        replies = replies[[*_AS_ASKED, *replies.filter(["message"])]]
    else:
        replies = _as_provided(replies[_AS_ASKED])
    # These outcomes come from a recorded table's columns, and cannot be scored again.
    coded = [own.name for own in config.outcomes if own.column and own.name in regression.margins]
    for column in coded:
        if column not in then:
            raise AuditError(f"{path} has no `{column}`: remove it from gate.regression.margins.")
    tasks = {task for name in regression.margins for task in now.outcomes[name].tasks}
    wanted = {*regression.margins, "unanswered"}.difference(coded)
    functions = {each.function for each in config.scored if each.name in wanted}
    outcomes = [o for o in config.scored if o.function in functions or "affective" in o.tasks]
    if not (
        blocks := list(_scored(replies[replies["task"].isin(tasks)], config, outcomes, now.run))
    ):
        return Grid(now.run, now.model, then[:0], asked[:0]), []
    tables, accounts = zip(*blocks, strict=True)
    across = [outcome for outcome in outcomes if outcome.across_stories]
    scores, parts, *_ = collect_scores(now.model, tables, accounts, across)
    scores, parts = (
        table.drop(columns=coded, errors="ignore").merge(old[[*keys, *coded]], on=keys)
        for table, old, keys in [(scores, then, _KEY), (parts, asked, [*_KEY, "turn"])]
    )
    note = f"The earlier release's replies from {now.model} were scored again, by today's scorers."
    return Grid(now.run, now.model, scores, with_turns(scores, parts)), [note]


def _scoring_of(run: Run, model: str) -> list[Any]:
    """Everything that decides a model's scores, to compare two runs by."""
    about, deciding = run.manifest, ("scoring", "outcomes", "judges", "personas", "stories")
    parts = about.settings, about.inputs
    given = [
        {key: value for key, value in part.items() if key.startswith(deciding)} for part in parts
    ]
    return [about.made_by, run.scorers[model], given]


def _as_provided(replies: pd.DataFrame) -> pd.DataFrame:
    """Work out each reply's status before scoring, for a release that kept no `provider_status`.

    A cognitive reply without its marker stays `unparsed`, since no scorer decided that.
    """
    unmarked = (replies["task"] == "cognitive") & (replies["status"] == "unparsed")
    written = replies[replies["reply"].notna() & ~unmarked & (replies["status"] != "missing")]
    read = map(read_reply, written["reply"], written["finish_reason"].fillna(""))
    replies = replies.copy()
    replies.loc[written.index, ["reply", "status"]] = pd.DataFrame(
        read, written.index, ["reply", "status"], "str"
    )
    return replies


def _scored(
    replies: pd.DataFrame, config: Config, outcomes: Sequence[Outcome], run: Run
) -> Iterator[tuple[pd.DataFrame, BlockAccount]]:
    # Imported late: the scorers take a second to load, and only a regression check needs them.
    from empathy_audit.scoring.affect.scores import score_affective
    from empathy_audit.scoring.cognitive import score_cognitive
    from empathy_audit.scoring.empathy.loading import load_scorer
    from empathy_audit.scoring.replies.dealing import deal_replies
    from empathy_audit.studies.questionnaires.marking import score_choices

    who, scoring = Roster(run.table("personas"), run.design), config.scoring
    for task, rows in replies.groupby("task"):
        (block,), aside = deal_replies(
            [rows], who.table, str(task), 1, scoring.footers, scoring.language
        )
        own = [each for each in outcomes if task in each.tasks and not each.across_stories]
        given, account = (block, run.stories, who, own), BlockAccount(boilerplate=aside)
        if task == "affective":
            yield score_affective(*given, scoring, account), account
        elif task == "choice":
            yield score_choices(*given, config.seed, account), account
        else:
            name, judge = scoring.empathy, config.empathy_judge
            weights = [str(run.folder / "scorers" / f"{name}.safetensors")]
            judges = {each.name: Caller(each, config.inference) for each in config.scoring_judges}
            scorer = load_scorer(name, weights, judges[judge.name] if judge else None, 1)
            yield score_cognitive(*given, scorer, account, judges=judges, threads=1), account
