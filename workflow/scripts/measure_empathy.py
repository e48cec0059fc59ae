from empathy_audit.pipeline.job import start
from empathy_audit.scoring.empathy.loading import load_scorer
from empathy_audit.validation.empathy import measure_empathy

spec = start(snakemake)
scorer = load_scorer(
    spec["empathy"], snakemake.input.scorer, snakemake.params.judge, snakemake.threads
)
measure_empathy(scorer, spec["limit"]).write(snakemake.output.card)
