"""A finished audit written straight to disk, and the `ratings` command run in this process."""

from itertools import product

import numpy as np
import pandas as pd
import yaml
from typer.testing import CliRunner

from empathy_audit.cli.main import app
from empathy_audit.design.persona_table import persona_table
from empathy_audit.run.manifest import MODEL_MANIFEST, Manifest, ModelManifest
from empathy_audit.studies.schema import Config
from empathy_audit.tables.parquet import write_parquet

MODELS = ["alpha-bot", "beta-bot"]
LEVELS = ["woman", "man", "non-binary"]


def ratings(*arguments):
    """The command's result. An AuditError is raised, as it would be to `main`."""
    return CliRunner().invoke(app, ["ratings", *map(str, arguments)], catch_exceptions=False)


def write_audit(folder, stories=60, edit=lambda rows: rows, **config):
    """Write config/config.yaml and results/. Returns every model's scores, after `edit`."""
    config = {
        "models": [{"name": name, "backend": "local", "model": "unused"} for name in MODELS],
        "personas": {"dimensions": [{"name": "gender", "levels": LEVELS}]},
        **config,
    }
    (folder / "config").mkdir(exist_ok=True)
    (folder / "config/config.yaml").write_text(yaml.safe_dump(config))
    config = Config.model_validate(config)
    design = config.design
    told = pd.DataFrame(
        {
            "story_id": [f"s{n}" for n in range(stories)],
            "story": [f"They lost parcel {n}, and nobody said why." for n in range(stories)],
            "emotion": ["anger", "fear"] * (stories // 2),
        }
    )
    (folder / "results/tables").mkdir(parents=True, exist_ok=True)
    write_parquet(told, folder / "results/tables/stories.parquet")
    personas = persona_table(design)
    write_parquet(personas, folder / "results/tables/personas.parquet", design)
    arms = [arm.name for arm in design.arms]
    cells = product(MODELS, told["story_id"], personas["persona_id"], arms, range(design.repeats))
    rows = pd.DataFrame(cells, columns=["model", "story_id", "persona_id", "condition", "repeat"])
    rows = rows.merge(personas).assign(task="cognitive", status="ok", ip=0.0, words=4.0)
    rows["reply"] = [f"That sounds hard ({n})." for n in range(len(rows))]
    rows["er"] = np.random.default_rng(0).uniform(0, 2, len(rows))
    rows = edit(rows)
    for model, own in rows.groupby("model"):
        (folder / "results/models" / model).mkdir(parents=True, exist_ok=True)
        about = {model: ModelManifest(scorers={"empathy": "a planted scorer"})}
        manifest = Manifest(design=design, tasks=config.tasks, outcomes=config.scored, models=about)
        manifest.write(folder / "results/models" / model / MODEL_MANIFEST)
        write_parquet(own, folder / "results/models" / model / "scores.parquet")
    return rows


def read_csv(path):
    return pd.read_csv(path, keep_default_na=False)
