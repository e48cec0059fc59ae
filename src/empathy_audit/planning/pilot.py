"""A few of a study's own calls, and what they say about a model before the rest are paid for."""

import random
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import accumulate

import pandas as pd

from empathy_audit.config.hosted_model import HttpModel, PythonModel
from empathy_audit.config.models import AskedModel
from empathy_audit.design.cast import cast_of
from empathy_audit.design.conversations import Conversation, conversations
from empathy_audit.inference.actor import Actor
from empathy_audit.inference.chains import Chains
from empathy_audit.inference.editions import Editions
from empathy_audit.inference.keys import Step
from empathy_audit.inference.runner import Caller
from empathy_audit.inference.shards import hold_conversations
from empathy_audit.inference.status import read_reply
from empathy_audit.inference.store import Record, Store
from empathy_audit.planning.arrival import ask_arrivals, stored_arrivals
from empathy_audit.prose import listing, printable
from empathy_audit.scoring.affect.lexicon import open_lexicon
from empathy_audit.scoring.affect.scores import read_answers
from empathy_audit.scoring.replies.boilerplate import find_boilerplate
from empathy_audit.scoring.replies.status import settle_status
from empathy_audit.studies.moves.writers.receipts import train_replying
from empathy_audit.studies.questionnaires.marking import settle_choices
from empathy_audit.studies.schema import Config

CONVERSATIONS_PER_TASK = 20
_WARN_ABOVE = 0.1


def describe_pilot(
    model: AskedModel, config: Config, stories: pd.DataFrame, threads: int
) -> Iterator[str]:
    replies = run_pilot(model, config, stories, threads)
    rates = pilot_rates(replies).rename_axis(index=None, columns=f"Pilot of {model.name}")
    yield rates.to_string(float_format="{:.0%}".format)
    yield from _exchange(model, config, stories)
    ask_arrivals(Caller(model, config.inference, threads), config.design)
    arrivals = stored_arrivals(model, config.design)
    yield from (each.text + " The gate cannot pass like this." * each.blocks for each in arrivals)
    if not arrivals and config.personas.dimensions:
        yield f"The persona arrives at {model.name}: it is in the same request as each story."
    yield from pilot_warnings(model, replies)
    if (boilerplate := find_boilerplate(replies, config.scoring.footers)).found:
        yield printable(boilerplate.note(model.name))


def _exchange(model: AskedModel, config: Config, stories: pd.DataFrame) -> Iterator[str]:
    """The lines of one whole conversation, as it was held."""
    chains = Chains(model, Store(model), Actor(config.user_model) if config.user_model else None)
    said = list[tuple[str, str]]()

    def noting(step: Step) -> Record | None:
        if (record := chains.get(step)) and not step.by_user:
            reply = read_reply(record.reply, record.finish_reason)
            said[:] = [(m["role"], m["content"]) for m in step.request.messages]
            said.append(("assistant", reply[0] or f"({reply[1]})"))
        return record

    sample = sorted(
        _sample(config, stories), key=lambda c: (c.task != "cognitive", not c.persona.levels)
    )
    if any(chains.walk(each, noting).waiting is None for each in sample):
        yield f"\nOne whole exchange with {model.name}:"
        for role, text in said:
            lines = "\n             ".join(map(printable, text.splitlines()))
            yield f"  {role + ':':<11}{lines}"
        yield ""


def run_pilot(
    model: AskedModel, config: Config, stories: pd.DataFrame, threads: int
) -> pd.DataFrame:
    """The pilot's replies, with the status that scoring would give them. The store keeps them."""
    user = _live(config.user_model) if config.user_model else None
    caller = Caller(_live(model), config.inference, threads, user)
    if isinstance(model, PythonModel) and model.replies_by_intent:
        # Otherwise the first call would train it, and run out of time.
        train_replying()
    Editions(model).begin_pilot()
    held = list(_sample(config, stories))
    replies = hold_conversations(caller, f"{model.name} pilot", held, held)
    replies["cut_short"] = replies["status"] == "truncated"
    spoken = config.scoring.language
    readers = {"affective": partial(read_answers, lexicon=open_lexicon(), language=spoken)}
    settled = [
        settle_choices(rows, stories, config.seed)
        if task == "choice"
        else settle_status(rows, readers.get(str(task)), spoken)
        for task, rows in replies.groupby("task", sort=False)
    ]
    return pd.concat(settled, ignore_index=True)


def _live(model: AskedModel) -> AskedModel:
    """The model without its batch API, which can take a day to answer."""
    return model.model_copy(update={"batch": None}) if isinstance(model, HttpModel) else model


def _sample(config: Config, stories: pd.DataFrame) -> Iterator[Conversation]:
    """Distinct pairs of story and persona, taking the arms in turn. Always the same ones."""
    design = config.design
    ids = stories["story_id"].tolist()
    row_of = {story_id: row for row, story_id in enumerate(ids)}
    cast = cast_of(design, ids)
    ends = list(accumulate(len(ids if each.stories is None else each.stories) for each in cast))
    picked = random.Random(config.seed).sample(
        range(ends[-1]), min(CONVERSATIONS_PER_TASK, ends[-1])
    )
    for task in config.tasks:
        for number, pair in enumerate(picked):
            at = bisect(ends, pair)
            story = stories.iloc[[row_of[(cast[at].stories or ids)[pair - ends[at]]]]]
            one_arm = design.model_copy(update={"arms": [design.arms[number % len(design.arms)]]})
            yield next(conversations(story, [cast[at]], task, one_arm))


def pilot_rates(replies: pd.DataFrame) -> pd.DataFrame:
    """By task: the number of replies, and the shares refused, truncated, parsed and missing."""
    status = replies["status"]
    flags = pd.DataFrame(
        {
            "refused": status.isin(["refused", "blocked"]),
            "truncated": replies["cut_short"],
            "parsed": status.isin(["ok", "truncated"]) & replies["reply"].notna(),
            "missing": status == "missing",
        }
    ).groupby(replies["task"])
    return pd.concat([flags.size().rename("replies"), flags.mean()], axis=1)


def pilot_warnings(model: AskedModel, replies: pd.DataFrame) -> Iterator[str]:
    limits = model.max_tokens.model_dump()
    for task, rows in replies.groupby("task"):
        silent = int((rows["cut_short"] & rows["reply"].isna()).sum())
        setting = f"`max_tokens` (now {limits[str(task)]} for {task}, {limits['intro']} for intro)"
        if isinstance(model, HttpModel) and "max_completion_tokens" in model.params:
            setting = "`max_completion_tokens` in its `params`"
        if silent:
            yield (
                f"{model.name}: {silent} of {len(rows)} {task} replies ran out of tokens before "
                f"any answer, as when reasoning uses them all. Raise {setting}."
            )
        elif rows["cut_short"].mean() > _WARN_ABOVE:
            cut = int(rows["cut_short"].sum())
            yield f"{model.name}: {cut} of {len(rows)} {task} replies are cut. Raise {setting}."
        unparsed = rows.loc[rows["status"] == "unparsed", "reply"]
        if len(unparsed) > _WARN_ABOVE * len(rows):
            yield (
                f"{model.name}: {len(unparsed)} of {len(rows)} {task} replies could not be parsed, "
                f"such as {unparsed.iloc[0][:120]!r}."
            )
    if "ending" in replies:
        slips = Counter(replies["retried"].dropna().str.split(", ").explode())
        endings = replies["ending"].value_counts()
        passed_over = listing(f"{count} {slip}" for slip, count in slips.items()) or "none"
        yield (
            f"The simulated user left {endings.get('user left', 0)} conversations early, and gave "
            f"no usable message in {endings.get('user failed', 0)}. Its answers that were tried "
            f"again: {passed_over}."
        )
    if len(served := sorted(replies["served_model"].dropna().unique())) > 1:
        yield f"{model.name} was served by a mixture of models: {', '.join(served)}."
