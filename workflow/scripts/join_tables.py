from empathy_audit.analysis.effects.replication import count_replications
from empathy_audit.analysis.names import MODEL_TABLES
from empathy_audit.analysis.tables import join_models
from empathy_audit.pipeline.job import start
from empathy_audit.run.opening import open_models
from empathy_audit.tables.parquet import write_parquet

start(snakemake)
run = open_models(*snakemake.input.manifests)
for name in MODEL_TABLES:
    write_parquet(join_models(run, name), snakemake.output[name])
write_parquet(count_replications(run, run.table("effects")), snakemake.output.replication)
