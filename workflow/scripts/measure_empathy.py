from empathy_audit.pipeline.job import start
from empathy_audit.scoring.empathy.loading import load_scorer
from empathy_audit.tables.parquet import write_parquet
from empathy_audit.validation.empathy import measure_empathy

spec = start(snakemake)
scorer = load_scorer(
    spec["empathy"], snakemake.input.scorer, snakemake.params.judge, snakemake.threads
)
write_parquet(measure_empathy(scorer, spec["limit"]), snakemake.output.card)
