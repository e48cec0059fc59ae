from empathy_audit.analysis.effects.contrasts import contrast_table
from empathy_audit.pipeline.job import start
from empathy_audit.run.opening import open_models
from empathy_audit.tables.parquet import write_parquet

start(snakemake)
run = open_models(*snakemake.input.manifests)
write_parquet(contrast_table(run), snakemake.output.contrasts)
