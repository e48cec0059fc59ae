"""The replies that a page holds, packed for its explorer (`data/replies.js` unpacks them)."""

import base64
import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, get_args

import numpy as np
import orjson
import pandas as pd

from empathy_audit.design.items import is_keyed
from empathy_audit.design.persona_table import variant_table
from empathy_audit.findings.people import People
from empathy_audit.findings.wording import Record
from empathy_audit.outcomes import THEME
from empathy_audit.report.page.conversations import Conversations
from empathy_audit.report.page.example import item_text
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import IntArray
from empathy_audit.terms import Status, Task

PACKING = 3
"""The version of the packed format. `explore` refuses a report whose script reads another."""
# The browser unpacks a block of replies only when it shows or searches one of them.
_BLOCK = 200
_LONGEST = 20_000
_PAIRS_PER_FINDING = 5
# A first guess at a packed reply's size: a fixed part, and a part for each word.
_ROW_BYTES, _WORD_BYTES = 30, 0.9
# As many as `analysis.by` allows.
_MOST_GROUPS = 50


class Replies:
    """Every model's conversations in a run.

    `catalogue` names the `models`, `conditions` and `outcomes`, as the page's script reads them.
    """

    def __init__(self, run: Run, catalogue: Mapping[str, Any]) -> None:
        self.run, self.catalogue, self.stories = run, catalogue, run.stories
        self.unpaired = all(map(run.unpaired, run.models))
        self.people = People(run, catalogue["implicit"])
        self.models = {model: Conversations(run, model, self.people) for model in run.models}

    def everything(self) -> Iterator[str]:
        return self._packed([np.arange(len(each.keys)) for each in self.models.values()], None)

    def within(self, room: int, effects: Sequence[Record]) -> str:
        """Pack as many replies as fit in `room` bytes, starting with those that show `effects`."""
        models = list(self.models.values())
        ranks = [self._ranks(name, effects) for name in self.models]
        order = np.argsort(np.concatenate(ranks), kind="stable")
        words = np.nan_to_num(np.concatenate([each.numbers("words") for each in models]))
        held = int(np.searchsorted(np.cumsum(_ROW_BYTES + _WORD_BYTES * words[order]), room))
        ends = np.cumsum([0, *map(len, ranks)])
        while True:
            chosen = np.sort(order[:held])
            parts = np.split(chosen, np.searchsorted(chosen, ends[1:-1]))
            rows = [part - start for part, start in zip(parts, ends, strict=False)]
            packed = "".join(self._packed(rows, _LONGEST))
            if len(packed) <= room or not held:
                return packed
            held = int(0.93 * held * room / len(packed))

    def _ranks(self, model: str, effects: Sequence[Record]) -> IntArray:
        """Rank the conversations by which to keep. The lowest are the findings' pairs, then come a
        pair per level for each story, and then the rest.
        """
        own, codes, stories = self.models[model], self.people.codes, len(self.stories)
        spread = own.keys["repeat"].to_numpy() == 0
        if self.people.design.personas.design == "full":
            # Every other story has its levels alone, and the rest have them in one context.
            real = codes[codes[:, -1] < 0]
            centres = real[np.random.default_rng(0).integers(len(real), size=stories)]
            centres[::2] = self.people.base
            spread &= (codes[own.persona] != centres[own.story]).sum(1) <= 1
        ranks = np.where(spread, own.story, own.story + stories)
        ours = [(n, effect) for n, effect in enumerate(effects) if effect["model"] == model]
        for number, effect in ours:
            if len((pairs := own.pairs(effect)).change):
                picks = [*range(min(_PAIRS_PER_FINDING, len(pairs.change))), pairs.typical]
                rows = np.concatenate([pairs.level[picks], pairs.base[picks]])
                ranks[rows] = np.minimum(ranks[rows], number - len(effects))
        return ranks

    def _packed(self, rows: Sequence[IntArray], longest: int | None) -> Iterator[str]:
        """Yield the page's elements: an index, the numbers, and then the blocks of text.

        The numbers go column by column, first for whole conversations and then for their turns.
        """
        chosen = list(zip(self.models.values(), rows, strict=True))
        keys = pd.concat(
            own.keys.iloc[held].assign(model=place, story=own.story[held], at=own.persona[held])
            for place, (own, held) in enumerate(chosen)
        )
        told, story = np.unique(keys["story"], return_inverse=True)
        personas, persona = np.unique(keys["at"], return_inverse=True)
        names = {"condition": self.catalogue["conditions"], "task": get_args(Task)}
        names["status"] = get_args(Status)
        columns = {key: pd.Index(n).get_indexer(pd.Index(keys[key])) for key, n in names.items()}
        columns["spoken"], spoken = pd.factorize(np.array(self.people.spoken(keys), object))
        named = pd.concat(own.emotion_words().iloc[held] for own, held in chosen)
        columns["word"], words = pd.factorize(named)
        columns |= {"story": story, "persona": persona}
        columns |= {key: keys[key].to_numpy() for key in ("model", "repeat")}
        turns = [own.replies(held) for own, held in chosen]
        counts = (own.turns.lengths(held) if own.turns else 0 * held for own, held in chosen)
        columns["turns"] = np.concatenate(list(counts))
        outcomes = [each["name"] for each in self.catalogue["outcomes"]]
        unheld = np.concatenate([np.delete(own.story, held) for own, held in chosen])
        # Where a judge read only a sample, a reply shows its own score but averages use weights.
        weighted = [name for name in outcomes if self.run.outcomes[name].weight]
        scores = (
            np.concatenate([read(own, name)[held] for own, held in chosen])
            for read, group in (
                (Conversations.numbers, outcomes),
                (Conversations.weighted, weighted),
            )
            for name in group
        )
        index = {
            "count": len(keys),
            "total": sum(len(own.keys) for own, _ in chosen),
            "totalStories": len(self.stories),
            "wholeStories": len(self.stories) - len(np.unique(unheld)),
            "block": _BLOCK,
            "unpaired": self.unpaired,
            "columns": list(columns),
            "scoreNames": [*outcomes, *(f"weighted:{name}" for name in weighted)],
            "names": names | {"spoken": list(spoken), "word": list(words)},
            "stories": self._stories(told, personas),
            "personas": [
                {"id": row["persona_id"], "text": row["text"], "codes": codes, "parity": parity}
                for row, codes, parity in zip(
                    self.people.table.iloc[personas].to_dict("records"),
                    self.people.codes[personas].tolist(),
                    self.people.ordinary[personas].tolist(),
                    strict=True,
                )
            ],
            "themes": self._themes(rows),
        }
        yield _element(orjson.dumps(index))
        weights = [f"{name}_weight" for name in weighted]
        single = pd.concat(turns).reindex(columns=["status", *outcomes, *weights])
        single[weights] *= single[weighted].to_numpy()
        single["status"] = pd.Index(names["status"]).get_indexer(pd.Index(single["status"]))
        numbers = (*columns.values(), *scores, *single.to_numpy(float, na_value=np.nan).T)
        yield _element(b"".join(np.asarray(c, "<f4").tobytes() for c in numbers))
        texts = (
            [[_shortened(reply, longest), marks, message] for message, reply, marks in exchanges]
            for own, held in chosen
            for exchanges in own.texts(held, outcomes)
        )
        while block := list(islice(texts, _BLOCK)):
            yield _element(orjson.dumps(block))

    def _stories(self, told: IntArray, personas: IntArray) -> list[dict[str, Any]]:
        keyed = is_keyed(self.stories)
        texts = ["story_id", "story", "masked", "follow_ups", *(["answer", "question"] * keyed)]
        others = self.stories.columns.difference(texts)
        sizes = {
            name: self.stories[name].nunique()
            for name in others
            if self.stories[name].map(pd.api.types.is_scalar).all()
        }
        variants: dict[str, list[str]] = {}
        drawn = variant_table(self.run.design, self.run.story_ids)
        for story, dimension, level, *words in drawn.itertuples(index=False):
            own = (f"{dimension}: {level}, worded as {text}" for text in words if pd.notna(text))
            variants.setdefault(story, []).extend(own)
        slots = self._slots(personas)

        def groups(row: Record, fewest: int, most: int) -> list[str]:
            names = (name for name, size in sizes.items() if fewest <= size <= most)
            return [f"{name}: {str(row[name]).strip()}" for name in names if pd.notna(row[name])]

        return [
            {
                "id": row["story_id"],
                "number": int(place) + 1,
                "turns": [row["story"], *row["follow_ups"]],
                "masked": None if row["masked"] == row["story"] else row["masked"],
                "item": item_text(row, self.people.design.seed) if keyed else None,
                "groups": groups(row, 2, _MOST_GROUPS),
                # A link may ask for these too, but they would only clutter a story's heading.
                "otherGroups": groups(row, 1, 1) + variants.get(row["story_id"], []),
                "slots": [each[:, place].tolist() for each in slots] or None,
            }
            for place, row in zip(told, self.stories.iloc[told].to_dict("records"), strict=True)
        ]

    def _slots(self, held: IntArray) -> list[IntArray]:
        """For each dimension of a sampled design, find who tells each story in its drawn context.

        Each array is (level, story), and has a persona's place among those `held`, or -1.
        """
        layout = self.run.layout
        ids = pd.Index(self.people.table["persona_id"].iloc[held])
        places = ids.get_indexer(pd.Index([persona.id for persona in layout.personas]))
        rows: dict[str, set[int]] = {}
        for each in layout.all_levels if layout.sampled else ():
            if each.setting == "intersection":
                rows.setdefault(each.dimension, set()).update(each.treated, each.base)
        return [places[layout.cast[sorted(own)]] for own in rows.values()]

    def _themes(self, rows: Sequence[IntArray]) -> dict[str, dict[str, list[int]]]:
        """List the places of the replies that have each theme, by model and theme."""
        themes: dict[str, dict[str, list[int]]] = {}
        start = 0
        for (model, own), held in zip(self.models.items(), rows, strict=True):
            themes[model] = {
                f"{THEME.name}:{theme}": (start + np.flatnonzero(np.isin(held, said))).tolist()
                for theme, said in own.said.groupby("theme")["row"]
            }
            start += len(held)
        return themes


def _element(data: bytes) -> str:
    packed = base64.b64encode(zlib.compress(data, 6)).decode()
    return f'<script type="application/octet-stream" class="packed">{packed}</script>\n'


def _shortened(text: str, longest: int | None) -> str:
    cut = len(text) - (longest or len(text))
    return f"{text[:longest]}… [{cut:,} more characters]" if cut > 0 else text
