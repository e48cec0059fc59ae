from empathy_audit.analysis.model_tables import effect_tables
from empathy_audit.design.story_groups import story_groups
from empathy_audit.pipeline.job import start
from empathy_audit.review.tables import review_tables
from empathy_audit.run.opening import open_models
from empathy_audit.run.scores import Scores
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
run, model = open_models(snakemake.input.manifest), snakemake.wildcards.model
groups = story_groups(run.stories, spec["by"])
tables = effect_tables(scores := Scores(run, model), spec["targets"], groups)
for name, table in (tables | review_tables(scores, tables["effects"])).items():
    write_parquet(table, snakemake.output[name])
