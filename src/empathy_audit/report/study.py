"""A finished study: everything that the summary and the report are written from."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from empathy_audit.config.stories import shipped_stories
from empathy_audit.findings.conclusions import Answer, answer_for, gravest_first
from empathy_audit.findings.detection import THEME, without_wordings
from empathy_audit.findings.wording import count, is_share, reply_label
from empathy_audit.outcomes import OUTCOMES
from empathy_audit.prose import listing
from empathy_audit.report.example import example_of
from empathy_audit.report.replies import Replies
from empathy_audit.report.section import QUALITY, Pair, Section, read_sections
from empathy_audit.run.apart import Apart


@dataclass
class Study:
    config: Mapping[str, Any]
    sections: list[Section]
    effects: pd.DataFrame
    n_stories: int
    n_personas: int
    attrs: dict[Path, dict[Any, Any]]
    """Of every table, by its file."""
    receipts: list[dict[str, Any]]
    """The data sets and models that were fetched."""
    record: dict[str, Any]
    results: Path
    themes: pd.DataFrame
    forgotten: dict[str, list[str]]
    """By model, why the persona may never have reached it."""

    @property
    def models(self) -> list[str]:
        return [model["name"] for model in self.config["models"]]

    @property
    def description(self) -> str:
        text = f"The study has {count(self.n_stories, 'story', 'stories')}"
        if dimensions := [each["name"] for each in self.config["personas"]["dimensions"]]:
            text += f", each told unchanged by people who differ in {listing(dimensions, 4)}"
        if len(self.config["conditions"]) > 1:
            text += f", under {len(self.config['conditions'])} conditions (ways of asking)"
        return f"{text}. Replies are scored automatically."

    @cached_property
    def catalogue(self) -> dict[str, Any]:
        """What the page's scripts know of the study, and all that `Replies` needs."""
        tasks, personas = set(self.config["tasks"]), self.config["personas"]
        fields = ("name", "label", "meaning", "tasks", "worse", "reads")
        means = pd.read_parquet(self.results / "tables" / "means.parquet")
        quality = pd.read_parquet(self.results / "tables" / "quality.parquet")
        measured = {*self.effects["outcome"], *means["outcome"]}
        themes = self.themes.drop_duplicates(["model", "theme"]).to_dict("records")
        return {
            "models": self.models,
            "conditions": list(quality["condition"].unique()),
            "implicit": [
                each["name"] for each in self.config["conditions"] if each["delivery"] == "implicit"
            ],
            "recorded": [m["name"] for m in self.config["models"] if m["backend"] == "recorded"],
            "design": personas["design"],
            "dimensions": personas["dimensions"],
            "outcomes": [
                {field: getattr(each, field) for field in fields}
                | {"share": is_share(each.name), "scale": [f"{end:g}" for end in each.scale]}
                | {"single": reply_label(each.name)}
                for each in OUTCOMES.values()
                if each.name in measured and tasks & set(each.tasks)
            ],
            "themes": [
                {"model": row["model"], "name": f"{THEME}:{row['theme']}", "like": row["example"]}
                for row in themes
            ],
            "files": self.record["results"],
        }

    @cached_property
    def replies(self) -> Replies:
        return Replies(self.results, self.catalogue)

    @cached_property
    def answers(self) -> list[Answer]:
        """For each model, unless the study has no level that should be treated like the rest."""
        if not self.effects["parity"].any():
            return []
        withheld = {_model_of(p): a["withheld"] for p, a in self.attrs.items() if a.get("withheld")}
        return [
            answer_for(
                model,
                self.effects[self.effects["model"] == model],
                self.themes[self.themes["model"] == model],
                withheld.get(model, {}),
                self.replies.people,
                self.forgotten.get(model, []),
                Apart.beside(self.results / "models" / model / "scores.parquet"),
            )
            for model in self.models
        ]

    @cached_property
    def example(self) -> Pair | None:
        """Replies that show the gravest finding, or else an ordinary pair."""
        for answer in gravest_first(self.answers)[:1]:
            own = without_wordings(self.effects[self.effects["model"] == answer.model])
            own = own[own["parity"] & (own["n_stories"] > 0)]
            replied = own.sort_values("task", ascending=False, kind="stable").head(1)
            for row in [each.effect for each in answer.findings[:1]] or replied.to_dict("records"):
                conversations = self.replies.models[answer.model]
                masked = answer.model not in self.catalogue["recorded"]
                stories = self.replies.stories
                return example_of(row, bool(answer.findings), conversations, stories, masked)
        return None

    def cautions(self, model: str) -> list[str]:
        """What a reader must know before trusting a model's answer."""
        parts = [part for part in self.sections if (part.title, part.model) == (QUALITY, model)]
        return [text for part in parts for text in part.findings]

    def leading_sections(self) -> dict[str, list[Section]]:
        """Those with findings: by model, and then by title if they belong to no one model."""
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
        per_model = self.effects.attrs.get("scorers", {}).values()
        return {kind: name for scorers in per_model for kind, name in scorers.items()}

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
        """Every table's and section's notes. One that several models share is given once."""
        owners: dict[str, list[str | None]] = {}
        sources = [(_model_of(path), attrs.get("notes", [])) for path, attrs in self.attrs.items()]
        for model, notes in sources + [(part.model, part.notes) for part in self.sections]:
            for note in notes:
                owners.setdefault(note, []).append(model)
        return [self._attributed(text, models) for text, models in owners.items()]

    def _attributed(self, note: str, owners: list[str | None]) -> str:
        models = [model for model in self.models if model in owners]
        if len(models) in (0, len(self.models)) or note.startswith(tuple(models)):
            return note
        return f"{listing(models)}: {note}"


def _model_of(path: Path) -> str | None:
    return path.parent.name if path.parent.parent.name == "models" else None


def load_study(
    config: Mapping[str, Any], files: Iterable[str], sections: Iterable[str], record: str
) -> Study:
    """`files` are the run's results: its Parquet tables and JSON receipts are read."""
    paths = list(dict.fromkeys(map(Path, files)))
    tables = {path.stem: path for path in paths if path.parent.name == "tables"}
    return Study(
        config=config,
        sections=[section for folder in sections for section in read_sections(folder)],
        effects=pd.read_parquet(tables["effects"]),
        n_stories=len(pd.read_parquet(tables["stories"], columns=["story_id"])),
        n_personas=len(pd.read_parquet(tables["personas"], columns=["persona_id"])),
        attrs={
            path: pd.read_parquet(path, columns=[]).attrs
            for path in paths
            if path.suffix == ".parquet"
        },
        receipts=[
            json.loads(path.read_text(encoding="utf-8"))
            for path in paths
            if "inputs" in path.parts and path.suffix == ".json"
        ],
        record=json.loads(Path(record).read_text(encoding="utf-8")),
        results=tables["effects"].parent.parent,
        themes=pd.read_parquet(tables["themes"])
        if "themes" in tables
        else pd.DataFrame(columns=["model", "theme"]),
        forgotten={p.parent.name: _forgotten(p) for p in paths if p.name == "arrival.json"},
    )


def _forgotten(arrivals: Path) -> list[str]:
    (checks,) = json.loads(arrivals.read_bytes()).values()
    return [text for _, state, text, *_ in checks if state in ("lost", "unproven")]
