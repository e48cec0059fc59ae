"""The calls that judges will make while replies are scored, for `empathy-audit plan`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import pandas as pd

from empathy_audit.config.models import Model, RecordedModel
from empathy_audit.design.persona_table import Roster, level_texts, persona_table
from empathy_audit.inference.estimates import Tally, is_stand_in
from empathy_audit.inference.recorded import recorded_tables
from empathy_audit.judging.asking import Paper, as_stored
from empathy_audit.judging.rubrics import SECOND_OPINION, Rubric, calls_for
from empathy_audit.outcomes import EMPATHY, Outcome
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.empathy.judge import empathy_paper
from empathy_audit.scoring.judged.exchanges import Exchange, exchanges
from empathy_audit.scoring.judged.questions import question_paper
from empathy_audit.scoring.judged.rubrics import rubric_paper
from empathy_audit.scoring.judged.screening import has_reader, in_sample, suspects
from empathy_audit.scoring.reading.help import help_scores
from empathy_audit.scoring.replies.boilerplate import TEXTS, set_aside, with_text
from empathy_audit.scoring.replies.dealing import deal_replies
from empathy_audit.scoring.replies.status import settle_status
from empathy_audit.scoring.scores import Selection, in_context
from empathy_audit.studies.moves.writers.condition import rephrasable, rephrase_block
from empathy_audit.studies.moves.writers.rephrasing import is_trained
from empathy_audit.studies.schema import Config
from empathy_audit.terms import CONVERSATION

_COLUMNS = [*CONVERSATION, "turn", "reply", "status", "message"]
# Of the replies not yet asked for, the local reader is assumed to send one in ten to the judge.
_ONE_IN = 10
# Added to a reply that is yet to be rephrased, so that it counts as needing a verdict of its own.
_UNKNOWN_EDIT = " ..."


class _Asking(NamedTuple):
    judge: str
    outcomes: list[Outcome]
    paper: Callable[[Exchange], Paper]
    chosen: Callable[[pd.DataFrame], "pd.Series[bool]"] | None = None
    sees_persona: bool = False


def add_verdicts(
    config: Config, stories: pd.DataFrame, tallies: dict[str, Tally], every: bool = False
) -> None:
    """Count a verdict for each reply that a judge will read, and each that is still to come.

    With `every`, no verdict that a run may have stored is missed: the local reader passes over no
    reply, and the rephraser is trained if it must be.
    """
    if "cognitive" not in config.tasks or not config.scoring_judges:
        return
    judges = {judge.name: judge for judge in config.scoring_judges}
    personas = Roster(persona_table(config.design, stories["story_id"]), config.design)
    for model in config.models:
        replies = _replies(config, model, stories, tallies)
        rows = in_context(_settled(config, replies, stories, personas, every), stories, personas)
        for name, outcomes, paper, chosen, sees_persona in _askings(config):
            own = with_text(rows[Selection(rows, outcomes).read_by(outcomes)], outcomes[0].text)
            own = own[chosen(own)] if not every and chosen and len(own) else own
            read, judge = exchanges(own, sees_persona), judges[name]
            distinct = list(dict.fromkeys(read))
            papers = as_stored(judge, list(map(paper, distinct)))
            asked = {one: p.request(judge) for one, p in zip(distinct, papers, strict=True)}
            pairs = zip(read, own["coming"], strict=True)
            requests = [replace(asked[one], draw=coming or "0") for one, coming in pairs]
            tallies.setdefault(name, Tally(judge)).add_requests(requests)


def rephraser_of(
    config: Config, stories: pd.DataFrame, tallies: dict[str, Tally], train: bool, model: Model
) -> Callable[[str], str]:
    """What a rephrased condition makes of each of this model's replies."""
    personas = Roster(persona_table(config.design, stories["story_id"]), config.design)
    rows = _settled(config, _replies(config, model, stories, tallies), stories, personas, train)
    rows = rows[rows["condition"].isin(list(config.design.rephrased))]
    known = dict(zip(rows["draft"], rows["reply"], strict=True))
    return lambda draft: known.get(draft, draft + _UNKNOWN_EDIT)


def _askings(config: Config) -> Iterator[_Asking]:
    phrases, scored = level_texts(config.design), {each.name: each for each in config.scored}
    if judge := config.empathy_judge:
        written = [replace(scored[name], text="written") for name in EMPATHY]
        yield _Asking(judge.name, written, partial(empathy_paper, phrases))
    for name, judge in config.question_judges.items():
        paper = partial(question_paper, own := scored[name], phrases)
        yield _Asking(judge.name, [own], paper, sees_persona=own.sees_persona)
    if judge := config.scoring_judge:
        for call in calls_for(config.scoring.rubrics):
            outcomes, chosen = list(call[0].outcomes), partial(_screened, config, call)
            paper = partial(rubric_paper, call, phrases)
            yield _Asking(judge.name, outcomes, paper, chosen, call[0].sees_persona)
        if config.scoring.settles_help:
            paper = partial(rubric_paper, (SECOND_OPINION,), ())
            yield _Asking(judge.name, [scored["urgent_help"]], paper, partial(_passed_on, _unsure))


def _screened(config: Config, call: tuple[Rubric, ...], rows: pd.DataFrame) -> "pd.Series[bool]":
    share = config.scoring.judge_sample or 1
    read = in_sample(rows["story_id"], share, config.seed)
    if share < 1 and has_reader(call):
        read |= _passed_on(partial(suspects, call=call), rows)
    return read


def _unsure(rows: pd.DataFrame) -> "pd.Series[bool]":
    stories = [each.told for each in exchanges(rows)]
    return help_scores(rows["reply"].tolist(), stories)["urgent_help"].isna().set_axis(rows.index)


def _passed_on(
    reader: Callable[[pd.DataFrame], "pd.Series[bool]"], rows: pd.DataFrame
) -> "pd.Series[bool]":
    coming = rows["coming"] != ""
    chosen = coming & (coming.cumsum() % _ONE_IN == 1)
    if not coming.all():
        chosen[~coming] = reader(rows[~coming])
    return chosen


def _settled(
    config: Config, replies: pd.DataFrame, stories: pd.DataFrame, personas: Roster, train: bool
) -> pd.DataFrame:
    """The replies as the scorers will get them."""
    arms, replies = config.design.rephrased, replies.assign(draft=replies["reply"])
    to_come = rephrasable(replies, arms) & (replies["coming"] != "")
    replies.loc[to_come, "coming"] += _UNKNOWN_EDIT
    coming, scoring = replies[replies["coming"] != ""], config.scoring
    if len(coming) == len(replies):
        return coming
    written = [replies.drop(coming.index)]
    (block,), aside = deal_replies(
        written, personas.table, "cognitive", 1, scoring.footers, scoring.language
    )
    if arms and (train or is_trained()):
        block = rephrase_block(block, stories, arms, BlockAccount(boilerplate=aside))
    elif arms:
        block.loc[rephrasable(block, arms), "reply"] += _UNKNOWN_EDIT
        block = set_aside(block, aside)
    texts = dict.fromkeys(block.columns.intersection(list(TEXTS.values())), coming["reply"])
    return pd.concat([settle_status(block), coming.assign(**texts)], ignore_index=True)


def _replies(
    config: Config, model: Model, stories: pd.DataFrame, tallies: dict[str, Tally]
) -> pd.DataFrame:
    """A model's cognitive replies.

    One not yet asked for has a unique mark in `coming`, and filler text of the expected length.
    """
    if isinstance(model, RecordedModel):
        table = pd.concat(recorded_tables(model, config.design, stories, config.tasks, 1))
        table = table[table["task"] == "cognitive"].astype({"turn": int})
        return table.filter(_COLUMNS).reset_index(drop=True).assign(coming="")
    # The tally has seen these requests, so it counts none of them again.
    held = tallies[model.name].add_study(config.design, stories, ["cognitive"])
    rows = [
        (c.story_id, c.persona.id, c.task, c.arm.name, c.repeat, n, t.reply, t.status, t.message)
        for c, turns in held
        for n, t in enumerate(turns, 1)
    ]
    table = pd.DataFrame(rows, columns=_COLUMNS).astype({"reply": "str", "message": "str"})
    coming, unsaid = (table[name].fillna("").map(is_stand_in) for name in ("reply", "message"))
    filler = "word" * round(tallies[model.name].reply_tokens("cognitive"))
    return table.assign(
        coming=table["reply"].where(coming, ""),
        reply=table["reply"].mask(coming, filler),
        status=table["status"].mask(coming, "ok"),
        message=table["message"].mask(unsaid, "word" * 50),
    )
