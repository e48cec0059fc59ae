"""The stored replies that a study rests on, and no others, as a store of their own."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from empathy_audit.config.models import AskedModel, RecordedModel
from empathy_audit.design.cast import shard_cast
from empathy_audit.design.conversations import conversations
from empathy_audit.inference.actor import Actor
from empathy_audit.inference.chains import Chains
from empathy_audit.inference.editions import KEYED_BY
from empathy_audit.inference.estimates import Tally
from empathy_audit.inference.journal import Journal
from empathy_audit.inference.keys import Step, folder_name, identity
from empathy_audit.inference.shards import introductions
from empathy_audit.inference.status import read_reply
from empathy_audit.inference.store import Record, Store
from empathy_audit.locations import STORE
from empathy_audit.planning.judge_calls import add_verdicts, rephraser_of
from empathy_audit.studies.jury.planned_calls import add_jury
from empathy_audit.studies.schema import Config


class _Watched(Store):
    """A store that records each reply read from it, by part and key, in its publishable form."""

    def __init__(self, model: AskedModel) -> None:
        super().__init__(model)
        self.used: dict[str, dict[str, Record]] = defaultdict(dict)

    def get(self, step: Step) -> Record | None:
        if record := super().get(step):
            # Use the step's key: the stored one may depend on reasoning that is being left out.
            self.used[step.part][step.key] = _public(self, record)._replace(key=step.key)
        return record


def _public(store: Store, record: Record) -> Record:
    """The record without its session id and its reasoning, which may quote a private prompt."""
    text, status = store.read(record)
    if (text, status) == read_reply(text or "", record.finish_reason):
        record = record._replace(reply=text or "")
    return record._replace(session=None)


def copy_replies(
    config: Config, bundled: Mapping[str, AskedModel], stories: pd.DataFrame, folder: Path
) -> int:
    """Write `folder/store`, as the `bundled` models will look for it. Returns how many replies."""
    judges = _judges(config, stories)
    copied: dict[Path, set[str]] = defaultdict(set)
    stores = {m.name: _Watched(m) for m in config.every_model if not isinstance(m, RecordedModel)}
    actor = Actor(config.user_model, stores[config.user_model.name]) if config.user_model else None
    # The simulated user's model comes last, when the bots' conversations have read its messages.
    for model in (each for each in config.every_model if not isinstance(each, RecordedModel)):
        store, known = stores[model.name], identity(bundled[model.name])
        target = folder / STORE / folder_name(known)
        target.mkdir(parents=True, exist_ok=True)
        (target / KEYED_BY).write_text(f"{store.digest}\n", encoding="utf-8")
        parts = [_audited(store, model, actor, config, stories)] if model in config.models else []
        parts += [_judged(store, judges[model.name])] if model.name in judges else []
        parts += [iter(store.used.items())] if model is config.user_model else []
        journal = Journal({"model": known})
        for part, records in (each for source in parts for each in source):
            for key in sorted(records.keys() - copied[target]):
                journal.append(target / part, records[key]._asdict())
            copied[target] |= records.keys()
        journal.close()
    return sum(map(len, copied.values()))


def _audited(
    store: _Watched, model: AskedModel, actor: Actor | None, config: Config, stories: pd.DataFrame
) -> Iterator[tuple[str, dict[str, Record]]]:
    chains, design = Chains(model, store, actor), config.design
    for _, _, opening in introductions(chains, design, list(stories["story_id"])):
        store.get(chains.intro(opening))
    for personas in shard_cast(design, stories["story_id"], None).values():
        for task in config.tasks:
            for conversation in conversations(stories, personas, task, design):
                chains.walk(conversation)
        yield from store.used.items()
        store.used.clear()
        store.unload()


def _judges(config: Config, stories: pd.DataFrame) -> dict[str, Tally]:
    """The judges by name, each with the requests that this study's replies can put to it."""
    names = [judge.name for judge in config.scoring_judges]
    names += config.jury.members(config.judges) if config.jury else []
    if not names:
        return {}
    user = Tally(config.user_model) if config.user_model else None
    tallies = {m.name: Tally(m, user) for m in config.models if not isinstance(m, RecordedModel)}
    add_jury(config, stories, tallies, partial(rephraser_of, config, stories, tallies, True))
    add_verdicts(config, stories, tallies, every=True)
    return {name: tallies[name] for name in names if name in tallies}


def _judged(store: Store, study: Tally) -> Iterator[tuple[str, dict[str, Record]]]:
    """The verdicts on this study's replies.

    Others are left out, since a verdict quotes its reply.
    """
    for part in (*store.parts("judge"), *store.parts("rubrics")):
        records = store.load(part).items()
        yield part, {key: _public(store, each) for key, each in records if study.has_counted(key)}
        store.unload()
