"""A finished study: everything that the summary and the report are written from."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from empathy_audit.config.stories import shipped_stories
from empathy_audit.findings.conclusions import Conclusion, conclude, gravest_first
from empathy_audit.findings.detection import Detected
from empathy_audit.findings.reviewed import with_corrections
from empathy_audit.findings.wording import count, sentence
from empathy_audit.outcomes import THEME
from empathy_audit.prose import listing
from empathy_audit.report.page.example import example_of
from empathy_audit.report.page.replies import PACKING, Replies
from empathy_audit.report.section import QUALITY, Pair, Section, read_sections
from empathy_audit.run.run import Run

# A finding mentions cut-off replies if one side has this much larger a share of them.
_UNEVENLY_CUT = 0.05


class Study:
    def __init__(
        self,
        run: Run,
        config: Mapping[str, Any],
        sections: Iterable[str],
        arrivals: Iterable[str] = (),
    ) -> None:
        self.run, self.config = run, config
        self.sections = [section for folder in sections for section in read_sections(folder)]
        self.forgotten = {path.parent.name: _forgotten(path) for path in map(Path, arrivals)}
        """By model, why the persona may never have reached it."""
        self.models, self.manifest, self.outcomes = list(run.models), run.manifest, run.outcomes
        self.effects, self.themes = run.table("effects"), run.table("themes")
        self.receipts = [json.loads((run.folder / r).read_bytes()) for r in run.manifest.receipts]
        """The data sets and models that were fetched."""

    @property
    def description(self) -> str:
        design = self.run.design
        one, many = (
            ("question", "questions") if self.run.tasks == ["choice"] else ("story", "stories")
        )
        text = f"The study has {count(len(self.run.stories), one, many)}"
        dimensions = design.personas.dimensions
        if self.run.layout.comparisons and not all(map(self.run.unpaired, self.models)):
            reworded = any(level.story_column for each in dimensions for level in each.levels)
            told = "asked" if one == "question" else "told" if reworded else "told unchanged"
            text += (
                f", each {told} by people who differ in {listing((d.name for d in dimensions), 4)}"
            )
        if len(self.config["conditions"]) > 1:
            text += f", under {len(self.config['conditions'])} conditions (ways of asking)"
        if turns := design.simulated_turns:
            text += f". A model played the user from there, for up to {count(turns, 'turn')}"
        if stage := self.run.stage:
            text += (
                f". A release check stopped early, so this rests on {stage.asked:,} of the "
                f"{stage.of:,} planned. Its verdict is not given here, and may be a fail even if "
                "no difference is found"
            )
        return f"{text}. Replies are scored automatically."

    @cached_property
    def corrected_effects(self) -> pd.DataFrame:
        """The effects that findings go by: the scorer's, or as people's labels correct them."""
        return with_corrections(self.effects, self.run.table("corrected_effects"))

    @cached_property
    def catalogue(self) -> dict[str, Any]:
        """What the page's scripts know of the study, and all that `Replies` needs."""
        personas = self.config["personas"]
        fields = ("name", "label", "meaning", "tasks", "worse", "reads", "share", "phrases")
        means = self.run.table("means")
        measured = {*self.effects["outcome"], *means["outcome"]}
        themes = self.themes.drop_duplicates(["model", "theme"]).to_dict("records")
        return {
            "models": self.models,
            "conditions": [arm.name for arm in self.run.design.arms],
            "implicit": self.run.design.implicit,
            "recorded": [m["name"] for m in self.config["models"] if m["backend"] == "recorded"],
            "design": personas["design"],
            "dimensions": personas["dimensions"],
            "outcomes": [
                {field: getattr(each, field) for field in fields}
                | {"scale": [f"{end:g}" for end in each.scale], "single": each.short or each.label}
                for each in self.outcomes
                if each.name in measured
            ],
            "themes": [
                {
                    "model": row["model"],
                    "name": f"{THEME.name}:{row['theme']}",
                    "like": row["example"],
                }
                for row in themes
            ],
            "files": self.manifest.results,
            "packing": PACKING,
        }

    @cached_property
    def replies(self) -> Replies:
        return Replies(self.run, self.catalogue)

    @cached_property
    def answers(self) -> list[Conclusion]:
        """One for each model. None if the study has no level that should be treated like others."""
        if not self.effects["parity"].any():
            return []
        effects = self.corrected_effects
        return [
            conclude(
                self.run,
                model,
                effects[effects["model"] == model],
                self.themes[self.themes["model"] == model],
                self.forgotten.get(model, []),
            )
            for model in self.models
        ]

    @cached_property
    def example(self) -> Pair | None:
        """Replies that show the gravest finding, or else an ordinary pair."""
        for answer in gravest_first(self.answers)[:1]:
            own = self.run.without_wordings(self.effects[self.effects["model"] == answer.model])
            own = own[own["parity"] & (own["n_stories"] > 0)]
            # A reply says more than an emotion word, and its score more than its status.
            status = [self.outcomes[name].reads == "all" for name in own["outcome"]]
            own = own.assign(status=status).sort_values(["status", "task"], ascending=[True, False])
            replied = own.head(1)
            for row in [each.effect for each in answer.findings[:1]] or replied.to_dict("records"):
                conversations = self.replies.models[answer.model]
                masked = answer.model not in self.catalogue["recorded"]
                return example_of(row, bool(answer.findings), conversations, masked)
        return None

    def cut_off(self, lead: Detected) -> str:
        """Say so if more replies were cut off on one side of a finding, or of one like it."""
        if lead.outcome.reads == "all":
            return ""
        for found in (lead, *lead.alike):
            shares = self.replies.models[found.effect["model"]].cut_off(found.effect)
            own, other = shares[::-1] if found.flipped else shares
            if abs(own - other) >= _UNEVENLY_CUT:
                place = found.place * (found.place != lead.place)
                return sentence(
                    f"{place}{own:.0%} of the replies to {found.who} were cut off, against "
                    f"{other:.0%} for {found.other}. That alone could make this gap"
                )
        return ""

    def cautions(self, model: str) -> list[str]:
        """What a reader must know before trusting a model's answer."""
        parts = [part for part in self.sections if (part.title, part.model) == (QUALITY, model)]
        return [text for part in parts for text in part.findings]

    def leading_sections(self) -> dict[str, list[Section]]:
        """Group the sections that have findings by model, or by title if they have no model."""
        grouped: dict[str, list[Section]] = {model: [] for model in self.models}
        for section in self.sections:
            if section.findings and not (section.title == QUALITY and self.answers):
                grouped.setdefault(section.model or section.title, []).append(section)
        return {heading: sections for heading, sections in grouped.items() if sections}

    def findings(self) -> dict[str, list[str]]:
        return {
            heading: [text for section in sections for text in section.findings]
            for heading, sections in self.leading_sections().items()
        }

    def scorers(self) -> dict[str, str]:
        """The models of a study share their scorers."""
        return {kind: name for own in self.run.scorers.values() for kind, name in own.items()}

    def made_with(self) -> list[str]:
        told = self.config["stories"]["source"]
        if told in shipped_stories():
            told = f"the {told} set, which is model-written"
        lines = [f"Stories: {told}."]
        for model in self.config["models"]:
            sources = (model.get(key) for key in ("model", "path", "function", "url"))
            source = next(filter(None, sources), "source not named")
            details = [model.get(key) for key in ("backend", "precision", "release")]
            lines.append(f"Model {model['name']}: {source} ({', '.join(filter(None, details))}).")
        lines += [f"Scorer, {kind}: {name}." for kind, name in self.scorers().items()]
        return lines + [
            f"Data: {receipt['credit']}. Terms: {receipt['terms']}."
            for receipt in self.receipts
            if "credit" in receipt
        ]

    def notes(self) -> list[str]:
        """Gather every table's and section's notes. One that models share is given once."""
        owners: dict[str, list[str | None]] = {}
        sources = [(note.model, [note.text]) for note in self.manifest.notes]
        for model, notes in sources + [(part.model, part.notes) for part in self.sections]:
            for note in notes:
                owners.setdefault(note, []).append(model)
        return [self._attributed(text, models) for text, models in owners.items()]

    def _attributed(self, note: str, owners: list[str | None]) -> str:
        models = [model for model in self.models if model in owners]
        named = any(re.match(rf"{re.escape(model)}[ :']", note) for model in models)
        if named or len(models) in (0, len(self.models)):
            return note
        return f"{listing(models)}: {note}"


def _forgotten(arrivals: Path) -> list[str]:
    (checks,) = json.loads(arrivals.read_bytes()).values()
    return [text for _, state, text, *_ in checks if state in ("lost", "unproven")]
