import pandas as pd

from empathy_audit.analysis.model_tables import language_tables
from empathy_audit.analysis.themes import theme_tables
from empathy_audit.pipeline.job import start
from empathy_audit.run.scores import open_scores
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
paths = {snakemake.wildcards.model: snakemake.input.scores}
(scores,) = open_scores(paths, snakemake.input.stories, spec["design"], spec["tasks"])
tables = language_tables(scores, snakemake.input.embeddings, snakemake.input.intros, spec["seed"])
stories = pd.read_parquet(snakemake.input.stories)
tables["themes"], tables["theme_replies"] = theme_tables(scores, stories, spec["seed"])
for name, table in tables.items():
    write_parquet(table, snakemake.output[name])
