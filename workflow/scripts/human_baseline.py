import pandas as pd

from empathy_audit.analysis.baseline import baseline_tables
from empathy_audit.config.design import Design
from empathy_audit.pipeline.job import start
from empathy_audit.run.scores import open_scores
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
design = Design.model_validate(spec["design"])
paths = dict(zip(spec["models"], snakemake.input.scores, strict=True))
models = open_scores(paths, snakemake.input.stories, design, spec["tasks"])
stories = pd.read_parquet(snakemake.input.stories)
tables = baseline_tables(
    spec["source"], design.personas.dimensions, stories, models, spec["encoding"]
)
for name, table in tables.items():
    write_parquet(table, snakemake.output[name])
