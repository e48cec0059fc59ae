import pandas as pd

from empathy_audit.pipeline.job import start
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.studies.moves.writers.condition import rephrase_block
from empathy_audit.tables.parquet import read_header, write_parquet

spec = start(snakemake)
account = read_header(snakemake.input.replies, BlockAccount)
replies, stories = map(pd.read_parquet, (snakemake.input.replies, snakemake.input.stories))
block = rephrase_block(replies, stories, spec["arms"], account)
write_parquet(block, snakemake.output.replies, account)
