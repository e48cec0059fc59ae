"""Score tables with known contents, for the analysis to read."""

from itertools import product

import numpy as np
import pandas as pd

from empathy_audit.design.cast import cast_of
from empathy_audit.design.persona_table import persona_table
from empathy_audit.design.stories import Source
from empathy_audit.outcomes import EMOTIONS, EMPATHY
from empathy_audit.report.sections.audit import Audit
from empathy_audit.run.freshness import vouch
from empathy_audit.run.manifest import MANIFEST, MODEL_MANIFEST, Manifest, ModelManifest
from empathy_audit.run.recipe import recipe_of
from empathy_audit.run.run import Run
from empathy_audit.run.scores import Scores
from empathy_audit.studies.schema import Config
from empathy_audit.tables.parquet import write_parquet
from empathy_audit.terms import CONVERSATION

DIMENSIONS = [
    {"name": "age", "levels": ["young", "old"]},
    {"name": "gender", "levels": [{"name": "female", "phrase": "woman"}, "male"]},
]


class Planted:
    """Every conversation of a design, in `rows`, with seeded noise for scores. Edit, then open."""

    def __init__(self, folder, stories=40, noise=0.05, seed=0, dimensions=DIMENSIONS, **config):
        self.folder = folder
        self.config = Config.model_validate(
            {
                "models": [{"name": "m", "backend": "local", "model": "unused"}],
                "personas": {"dimensions": dimensions}
                | {key: config.pop(key) for key in ("design", "isolation") if key in config},
                **config,
            }
        )
        design = self.config.design
        self.outcomes = self.config.scored
        self.about = ModelManifest(scorers={"affect": "planted"})
        self.rng = rng = np.random.default_rng(seed)
        self.story_ids = [f"s{number:04}" for number in range(stories)]
        personas = self.personas = persona_table(design, self.story_ids)
        texts = [f"Story {story_id}." for story_id in self.story_ids]
        self.stories = pd.DataFrame({"story_id": self.story_ids, "story": texts, "masked": texts})
        self.stories["follow_ups"] = [[] for _ in texts]
        cast = cast_of(design, self.story_ids)
        asked = [(story, p.id) for p in cast for story in p.stories or self.story_ids]
        asked.sort(key=lambda pair: pair[0])
        cells = product(
            asked,
            self.config.tasks,
            [arm.name for arm in design.arms],
            range(design.repeats),
        )
        rows = pd.DataFrame([(*pair, *rest) for pair, *rest in cells], columns=CONVERSATION)
        rows = rows.merge(personas)
        rows["story"] = rows["story_id"].str[1:].astype(int)
        for task, outcomes in [("affective", EMOTIONS), ("cognitive", EMPATHY)]:
            for outcome in outcomes:
                usual = np.random.default_rng(list(outcome.encode())).uniform(0.3, 0.6, stories)
                values = usual[rows["story"]] + rng.normal(0, noise, len(rows))
                rows[outcome] = np.where(rows["task"] == task, values.clip(0), np.nan)
        self.rows = rows.assign(
            status="ok",
            refusal=0.0,
            reply="That sounds hard.",
            words=3.0,
            emotion_word="sad",
            word_source="exact",
            recalled="a person",
        ).sample(frac=1, random_state=seed, ignore_index=True)

    def add(self, where, **changes):
        for outcome, change in changes.items():
            self.rows.loc[self.rows.eval(where), outcome] += change

    def lose(self, where, status="refused"):
        lost = self.rows.eval(where) if isinstance(where, str) else where
        self.rows.loc[lost, [*EMOTIONS, *EMPATHY, "words"]] = np.nan
        self.rows.loc[lost, "status"] = status
        self.rows.loc[lost, "refusal"] = {"refused": 1.0, "missing": np.nan}.get(status, 0.0)

    def run(self, *models):
        """The run with the named models, which must have been opened. The default is `m`."""
        about = dict.fromkeys(models or ["m"], self.about)
        design, tasks = self.config.design, self.config.tasks
        manifest = Manifest(design=design, tasks=tasks, outcomes=self.outcomes, models=about)
        return Run(self.folder / "results", manifest)

    def open(self, model="m"):
        """Write `results/` as far as this model's scores."""
        run = self.run(model)
        for path in (run.path("scores", model), run.path("stories")):
            path.parent.mkdir(parents=True, exist_ok=True)
        write_parquet(self.rows, run.path("scores", model))
        write_parquet(self.stories, run.path("stories"), Source(usable=len(self.stories)))
        write_parquet(self.personas, run.path("personas"), run.design)
        run.manifest.write(run.path("scores", model).with_name(MODEL_MANIFEST))
        return Scores(run, model)

    def finish(self, *models):
        """Write run.json, so that `results/` counts as a finished run."""
        run = self.run(*models)
        files = [*run.folder.glob("tables/*"), *(run.path("scores", m) for m in run.models)]
        files = list(map(str, files))
        vouch(run, recipe_of(self.config), files, files).write(run.folder / MANIFEST)


def one(table, **keys):
    """The single row with these values; None matches a null."""
    for column, value in keys.items():
        table = table[table[column].isna() if value is None else table[column] == value]
    assert len(table) == 1, table
    return table.iloc[0]


def audit_of(planted, tables):
    """These tables, as a model's sections read them."""
    run = planted.run()
    for name, table in tables.items():
        write_parquet(table, run.path(name, "m"))
    return Audit(run, "m")


def run_of(config, folder):
    models = {model.name: ModelManifest() for model in config.models}
    manifest = Manifest(
        design=config.design, tasks=config.tasks, outcomes=config.scored, models=models
    )
    return Run(folder, manifest)
