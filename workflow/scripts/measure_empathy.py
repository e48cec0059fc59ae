from empathy_audit.files.parquet import write_parquet
from empathy_audit.pipeline.job import start
from empathy_audit.scoring.card.empathy import measure_empathy
from empathy_audit.scoring.empathy.choice import load_scorer

spec = start(snakemake)
scorer = load_scorer(
    spec["empathy"], snakemake.input.scorer, snakemake.params.judge, snakemake.threads
)
write_parquet(measure_empathy(scorer, spec["limit"]), snakemake.output.card)
