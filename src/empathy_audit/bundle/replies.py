"""The stored replies that a study rests on, and no others, as a store of their own."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from empathy_audit.config.models import AskedModel, RecordedModel
from empathy_audit.design.cast import shard_cast
from empathy_audit.design.conversations import conversations
from empathy_audit.inference.actor import Actor
from empathy_audit.inference.chains import Chains
from empathy_audit.inference.editions import KEYED_BY
from empathy_audit.inference.journal import Journal
from empathy_audit.inference.keys import Step, folder_name, identity
from empathy_audit.inference.shards import introductions
from empathy_audit.inference.store import Record, Store
from empathy_audit.locations import STORE
from empathy_audit.studies.schema import Config


class _Watched(Store):
    """Keeps what is read from it, by part and key."""

    def __init__(self, model: AskedModel) -> None:
        super().__init__(model)
        self.used: dict[str, dict[str, Record]] = defaultdict(dict)

    def get(self, step: Step) -> Record | None:
        if record := super().get(step):
            self.used[step.part][record.key] = record
        return record


def copy_replies(
    config: Config, bundled: Mapping[str, AskedModel], stories: pd.DataFrame, folder: Path
) -> int:
    """Write `folder/store`, as the `bundled` models will look for it. Returns how many replies."""
    judges = [judge.name for judge in config.scoring_judges]
    judges += config.jury.members(config.judges) if config.jury else []
    copied: dict[Path, set[str]] = defaultdict(set)
    stores = {m.name: _Watched(m) for m in config.every_model if not isinstance(m, RecordedModel)}
    actor = Actor(config.user_model, stores[config.user_model.name]) if config.user_model else None
    # The simulated user's model is the last, by when all that it said has been read.
    for model in (each for each in config.every_model if not isinstance(each, RecordedModel)):
        store, known = stores[model.name], identity(bundled[model.name])
        target = folder / STORE / folder_name(known)
        target.mkdir(parents=True, exist_ok=True)
        (target / KEYED_BY).write_text(f"{store.digest}\n", encoding="utf-8")
        parts = [_audited(store, model, actor, config, stories)] if model in config.models else []
        parts += [_judged(store)] if model.name in judges else []
        parts += [iter(store.used.items())] if model is config.user_model else []
        journal = Journal({"model": known})
        for part, records in (each for source in parts for each in source):
            for key in sorted(records.keys() - copied[target]):
                # A session's id may still open that session.
                journal.append(target / part, records[key]._replace(session=None)._asdict())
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


def _judged(store: Store) -> Iterator[tuple[str, dict[str, Record]]]:
    """All of a judge's verdicts: which of them a study used is known only by scoring it again."""
    for part in (*store.parts("judge"), *store.parts("rubrics")):
        yield part, store.load(part)
        store.unload()
