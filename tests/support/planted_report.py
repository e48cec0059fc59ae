"""The report's jobs, run in this process on planted scores."""

from dataclasses import replace

import numpy as np
import pandas as pd

from empathy_audit.analysis.model_tables import effect_tables, language_tables
from empathy_audit.analysis.tables import COLUMNS, conform, join_models, stack
from empathy_audit.design.story_groups import story_groups
from empathy_audit.outcomes import EMPATHY
from empathy_audit.report.publish import publish
from empathy_audit.report.section import write_sections
from empathy_audit.report.sections.per_model import model_sections
from empathy_audit.report.study import Study
from empathy_audit.review.tables import review_tables
from empathy_audit.run.opening import open_run
from empathy_audit.run.recipe import public_config
from empathy_audit.tables.parquet import write_parquet


def analyse(planted, story="Story {}.", model="m", scorer="planted"):
    """Write `results/` in the planted folder as far as the manifest, and open it."""
    unplanted = ["served_model", "cost", "prompt_tokens", "completion_tokens"]
    for column in [*unplanted, *(f"{outcome}_evidence" for outcome in EMPATHY)]:
        if column not in planted.rows:
            planted.rows[column] = None
    texts = [story.format(story_id) for story_id in planted.story_ids]
    planted.stories = planted.stories.assign(story=texts, masked=texts)
    planted.about.scorers = {"affect": scorer}
    scores = planted.open(model)
    models = sorted(path.name for path in planted.folder.glob("results/models/*"))
    run = planted.run(*(each.name for each in planted.config.models if each.name in models))

    rows = planted.rows.query("task == 'cognitive' and status == 'ok'")
    embeddings = rows[["story_id", "persona_id", "condition", "repeat"]].drop_duplicates()
    vectors = list(planted.rng.normal(size=(len(embeddings), 8)).astype(np.float32))
    write_parquet(embeddings.assign(embedding=vectors), run.path("embeddings", model))
    columns = ["persona_id", "condition", "prompt", "reply", "status", *unplanted]
    write_parquet(pd.DataFrame(columns=columns), run.path("intros", model))
    groups = story_groups(planted.stories, planted.config.analysis.by)
    tables = effect_tables(scores, groupings=groups) | language_tables(scores, 0)
    tables |= review_tables(scores, tables["effects"])
    tables["themes"] = conform(COLUMNS["themes"], stack([]))
    for name, table in tables.items():
        write_parquet(table, run.path(name, model))
        write_parquet(join_models(run, name), run.path(name))
    planted.finish(*run.models)
    return run


def report(planted, sections=(), drawn=True, **options):
    """As `analyse`, and then the report, with any further `sections`. Returns `results/`."""
    own = model_sections(analyse(planted, **options), "m")
    return publish_study(planted, [*own, *sections], drawn)


def publish_study(planted, sections, drawn=True):
    """The figures take half of the time, and are left out unless they are to be `drawn`."""
    sections = sections if drawn else [replace(each, figures=[]) for each in sections]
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
    return Study(open_run(results), public_config(planted.config), results.glob("sections"))
