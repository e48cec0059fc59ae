from empathy_audit.analysis.language.themes import theme_tables
from empathy_audit.analysis.model_tables import language_tables
from empathy_audit.pipeline.job import start
from empathy_audit.run.opening import open_models
from empathy_audit.run.scores import Scores
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
run, model = open_models(snakemake.input.manifest), snakemake.wildcards.model
scores = Scores(run, model)
tables = language_tables(scores, spec["seed"])
tables["themes"], tables["theme_replies"] = theme_tables(scores, spec["seed"])
for name, table in tables.items():
    write_parquet(table, snakemake.output[name])
