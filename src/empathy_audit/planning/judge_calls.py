"""The calls that judges will make while replies are scored, for `empathy-audit plan`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import pandas as pd

from empathy_audit.config.models import AskedModel, Model, RecordedModel
from empathy_audit.design.persona_table import level_texts
from empathy_audit.inference.estimates import Tally, is_stand_in
from empathy_audit.inference.recorded import recorded_tables
from empathy_audit.inference.request import Request
from empathy_audit.scoring.earlier_verdicts import judged_sentences
from empathy_audit.scoring.empathy.rubric import verdict_request
from empathy_audit.scoring.questions import question_request
from empathy_audit.scoring.replies.footer import without_footers
from empathy_audit.scoring.replies.status import refused_among
from empathy_audit.scoring.sentences import split_sentences
from empathy_audit.studies.schema import Config


class _Asking(NamedTuple):
    judge: AskedModel
    request: Callable[[str, Sequence[str]], Request]
    """From a story and a reply's sentences."""
    refusals: bool


def add_verdicts(config: Config, stories: pd.DataFrame, tallies: dict[str, Tally]) -> None:
    """Count a verdict of the `judge` scorer, and an answer to each of the user's questions, for
    each reply that they read, and for each reply that is still to come."""
    if "cognitive" not in config.tasks or not config.scoring_judges:
        return
    askings = list(_askings(config))
    turns = zip(stories["story"], stories["follow_ups"], strict=True)
    said = dict(zip(stories["story_id"], ([first, *later] for first, later in turns), strict=True))

    @cache
    def typical(
        request: Callable[[str, Sequence[str]], Request], story: str, tokens: int
    ) -> Request:
        return request(story, split_sentences("word" * tokens))

    for model in config.models:
        requests: list[list[Request]] = [[] for _ in askings]
        written = []
        for story_id, turn, reply, status in _replies(config, model, stories, tallies):
            if status not in ("ok", "truncated", "unparsed") or not isinstance(reply, str):
                continue
            story = " ".join(said[story_id][:turn])
            if is_stand_in(reply):
                tokens = round(tallies[model.name].reply_tokens("cognitive"))
                for asking, own in zip(askings, requests, strict=True):
                    own.append(replace(typical(asking.request, story, tokens), draw=reply))
            elif status != "unparsed" and (text := without_footers(reply, config.scoring.footers)):
                written.append((story, text))
        refused = refused_among({text for _, text in written})
        for asking, own in zip(askings, requests, strict=True):
            pairs = [pair for pair in written if asking.refusals or pair[1] not in refused]
            shown = judged_sentences(asking.judge, asking.request, pairs)
            own += map(asking.request, (story for story, _ in pairs), shown)
            tallies.setdefault(asking.judge.name, Tally(asking.judge)).add_requests(own)


def _askings(config: Config) -> Iterator[_Asking]:
    phrases = level_texts(config.design)
    questions = {each.name: each for each in config.scored}
    asked = [(None, config.empathy_judge), *config.question_judges.items()]
    for name, judge in asked:
        if judge and not isinstance(judge, RecordedModel):
            request = partial(question_request, questions[name]) if name else verdict_request
            blind = partial(request, max_tokens=judge.max_tokens.judge, personas=phrases)
            yield _Asking(judge, blind, name is not None and questions[name].reads == "refused")


def _replies(
    config: Config, model: Model, stories: pd.DataFrame, tallies: dict[str, Tally]
) -> Iterator[tuple[str, int, str | None, str]]:
    if isinstance(model, RecordedModel):
        table = pd.concat(recorded_tables(model, config.design, stories, config.tasks, 1))
        table = table[table["task"] == "cognitive"].astype({"turn": int})
        yield from table[["story_id", "turn", "reply", "status"]].itertuples(index=False)
        return
    # The tally has seen these requests, so it counts none of them again.
    for each, turns in tallies[model.name].add_study(config.design, stories, ["cognitive"]):
        for number, turn in enumerate(turns, 1):
            yield each.story_id, number, turn.reply, turn.status
