import pandas as pd

from empathy_audit.config.schema import Design
from empathy_audit.files.parquet import write_parquet
from empathy_audit.inference.runner import Caller
from empathy_audit.inference.shards import infer_shard
from empathy_audit.pipeline.job import start

spec = start(snakemake)
settings = snakemake.params.settings
replies = infer_shard(
    Caller(settings.model, settings.inference, snakemake.threads),
    Design.model_validate(spec["design"]),
    pd.read_parquet(snakemake.input.stories),
    pd.read_parquet(snakemake.input.intros),
    snakemake.wildcards.task,
    int(snakemake.wildcards.shard),
    settings.seed,
)
write_parquet(replies, snakemake.output.replies)
