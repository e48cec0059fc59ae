import pandas as pd

from empathy_audit.analysis.model_tables import effect_tables
from empathy_audit.design.story_groups import story_groups
from empathy_audit.pipeline.job import start
from empathy_audit.run.scores import open_scores
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
paths = {snakemake.wildcards.model: snakemake.input.scores}
(scores,) = open_scores(paths, snakemake.input.stories, spec["design"], spec["tasks"])
groups = story_groups(pd.read_parquet(snakemake.input.stories), spec["by"])
for name, table in effect_tables(scores, spec["targets"], groups).items():
    write_parquet(table, snakemake.output[name])
