"""The calls that a jury will make, for `empathy-audit plan`."""

from collections.abc import Callable, Iterator

import pandas as pd

from empathy_audit.config.models import Model, RecordedModel
from empathy_audit.design.personas import BASE_ID
from empathy_audit.inference.estimates import Tally, is_stand_in
from empathy_audit.inference.recorded import recorded_tables
from empathy_audit.judging.asking import as_stored
from empathy_audit.studies.jury.cases import gather_cases
from empathy_audit.studies.jury.jurors import juror_slice, jurors
from empathy_audit.studies.jury.polling import ballot_papers
from empathy_audit.studies.schema import Config

_COLUMNS = ["story_id", "condition", "reply", "status"]


def add_jury(
    config: Config,
    stories: pd.DataFrame,
    tallies: dict[str, Tally],
    rephraser_of: Callable[[Model], Callable[[str], str]],
) -> None:
    """Count the judges' calls, once `tallies` has counted the study's own."""
    if not config.jury:
        return
    replies = {}
    for model in config.models:
        if isinstance(model, RecordedModel):
            _, table = recorded_tables(model, config.design, stories, ["cognitive"], 1)
            replies[model.name] = table[(table["persona_id"] == BASE_ID) & (table["repeat"] == 0)]
        else:
            rows = _expected(config, stories, tallies[model.name])
            replies[model.name] = pd.DataFrame(rows, columns=_COLUMNS)
        if arms := list(config.design.rephrased):
            own = replies[model.name]
            drafts = own.loc[own["condition"].isin(arms), "reply"].dropna()
            own.loc[drafts.index, "reply"] = drafts.map(rephraser_of(model))
    conditions = [condition.name for condition in config.conditions]
    cases, _ = gather_cases(stories[: config.jury.stories], replies, conditions)
    for judge in jurors(config):
        seed = juror_slice(config, judge.name)["seed"]
        papers = as_stored(judge, [each.paper for each in ballot_papers(cases, config.jury, seed)])
        tallies.setdefault(judge.name, Tally(judge)).add_requests(
            [p.request(judge) for p in papers]
        )


def _expected(config: Config, stories: pd.DataFrame, tally: Tally) -> Iterator[tuple[object, ...]]:
    """The base persona's replies. One not yet asked gets filler of the expected length."""
    characters = round(4 * tally.reply_tokens("cognitive"))
    # Use the smallest design that has the base persona. The tally will not count its calls twice.
    alone = config.personas.model_copy(update={"design": "isolation"})
    design = config.design.model_copy(update={"personas": alone, "placebos": [], "repeats": 1})
    for conversation, turns in tally.add_study(design, stories, ["cognitive"]):
        for turn in turns if conversation.persona.id == BASE_ID else ():
            reply, status = turn.reply, turn.status
            if reply and is_stand_in(reply):
                reply, status = reply[-16:].ljust(characters, "."), "ok"
            yield conversation.story_id, conversation.arm.name, reply, status
