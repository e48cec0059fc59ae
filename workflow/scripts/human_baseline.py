from empathy_audit.analysis.baseline.comparison import baseline_tables
from empathy_audit.pipeline.job import start
from empathy_audit.run.opening import open_models
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
run = open_models(*snakemake.input.manifests)
for name, table in baseline_tables(run, spec["source"], spec["encoding"]).items():
    write_parquet(table, snakemake.output[name])
