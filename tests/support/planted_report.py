"""The report's jobs, run in this process on planted scores."""

from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

from empathy_audit.analysis.model_tables import effect_tables, language_tables
from empathy_audit.analysis.tables import COLUMNS, conform, join_models, stack
from empathy_audit.design.persona_table import persona_table
from empathy_audit.outcomes import EMPATHY
from empathy_audit.report.publish import publish
from empathy_audit.report.section import write_sections
from empathy_audit.report.sections.per_model import model_sections
from empathy_audit.report.study import load_study
from empathy_audit.run.recipe import public_config
from empathy_audit.tables.parquet import write_parquet


def analyse(planted, story="Story {}.", model="m", scorer="planted"):
    """Write `results/` in the planted folder as far as the record, and return its files."""
    results = planted.folder / "results"
    own, shared = results / "models" / model, results / "tables"
    for folder in (own, shared):
        folder.mkdir(parents=True, exist_ok=True)
    unplanted = ["served_model", "cost", "prompt_tokens", "completion_tokens"]
    for column in [*unplanted, *(f"{outcome}_evidence" for outcome in EMPATHY)]:
        if column not in planted.rows:
            planted.rows[column] = None
    scores = planted.open(model)
    paths = {"scores": own / "scores.parquet"}
    planted.rows.attrs["scorers"] = {"affect": scorer}
    write_parquet(planted.rows, paths["scores"])

    rows = planted.rows.query("task == 'cognitive' and status == 'ok'")
    embeddings = rows[["story_id", "persona_id", "condition", "repeat"]]
    vectors = list(planted.rng.normal(size=(len(rows), 8)).astype(np.float32))
    write_parquet(embeddings.assign(embedding=vectors), own / "embeddings.parquet")
    columns = ["persona_id", "condition", "prompt", "reply", "status", *unplanted]
    write_parquet(pd.DataFrame(columns=columns), own / "intros.parquet")
    tables = effect_tables(scores)
    tables |= language_tables(scores, own / "embeddings.parquet", own / "intros.parquet", 0)
    tables["themes"] = conform(COLUMNS["themes"], stack([]))
    tables["themes"].attrs["scorers"] = scores.scorers
    for name, table in tables.items():
        paths[name] = own / f"{name}.parquet"
        write_parquet(table, paths[name])
        per_model = {f.parent.name: f for f in sorted(results.glob(f"models/*/{name}.parquet"))}
        write_parquet(join_models(name, per_model), shared / f"{name}.parquet")

    paths["all_effects"] = shared / "effects.parquet"
    texts = [story.format(story_id) for story_id in planted.story_ids]
    stories = pd.DataFrame({"story_id": planted.story_ids, "story": texts, "masked": texts})
    design = planted.config.design
    for name, table in {
        "stories": stories.assign(follow_ups=[[] for _ in texts]),
        "personas": persona_table(design.personas, design.placebos, planted.story_ids, design.seed),
    }.items():
        paths[name] = shared / f"{name}.parquet"
        write_parquet(table, paths[name])
    record(planted)
    return paths


def record(planted):
    with chdir(planted.folder):
        vouched = [*Path().glob("results/tables/*"), *Path().glob("results/*/*/scores.parquet")]
        write_record(describe_run(planted.config), vouched, Path("results/run.json"))


def report(planted, sections=(), **options):
    """As `analyse`, and then the report, with any further `sections`. Returns `results/`."""
    return publish_study(planted, [*model_sections("m", analyse(planted, **options)), *sections])


def publish_study(planted, sections):
    results = planted.folder / "results"
    write_sections(sections, results / "sections")
    publish(
        study_of(planted),
        page=results / "report.html",
        summary=results / "summary.txt",
        figures=results / "figures",
        exports=results / "exports",
    )
    return results


def study_of(planted):
    """What the report is written from, after `analyse`."""
    results = planted.folder / "results"
    files = [*results.glob("tables/*"), *results.glob("*/*/scores.parquet")]
    config = public_config(planted.config)
    return load_study(config, files, results.glob("sections"), results / "run.json")
