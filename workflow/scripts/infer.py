import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.inference.runner import Caller
from empathy_audit.inference.shards import infer_shard
from empathy_audit.pipeline.job import start
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
settings = snakemake.params.settings
replies, times = infer_shard(
    Caller(settings.model, settings.inference, user=settings.user),
    Design.model_validate(spec["design"]),
    pd.read_parquet(snakemake.input.stories),
    snakemake.wildcards.task,
    int(snakemake.wildcards.shard),
)
write_parquet(replies, snakemake.output.replies)
times.to_feather(snakemake.output.times)
