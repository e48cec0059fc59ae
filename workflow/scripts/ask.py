import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.inference.runner import Caller
from empathy_audit.inference.shards import ask_block
from empathy_audit.pipeline.job import start

spec = start(snakemake)
settings, wildcards = snakemake.params.settings, snakemake.wildcards
ask_block(
    Caller(settings.model, settings.inference, snakemake.threads, settings.user),
    Design.model_validate(spec["design"]),
    pd.read_parquet(snakemake.input.stories),
    pd.read_parquet(snakemake.input.intros),
    wildcards.task,
    int(wildcards.block),
    int(wildcards.blocks),
    settings.seed,
)
