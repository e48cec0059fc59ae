import pandas as pd

from empathy_audit.pipeline.job import start
from empathy_audit.scoring.dealing import deal_replies
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
blocks = deal_replies(
    map(pd.read_parquet, snakemake.input.replies),
    pd.read_parquet(snakemake.input.personas),
    snakemake.wildcards.task,
    len(snakemake.output.blocks),
    spec["footers"],
    spec["language"],
)
for block, path in zip(blocks, snakemake.output.blocks, strict=True):
    write_parquet(block, path)
