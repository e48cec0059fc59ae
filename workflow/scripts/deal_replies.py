import pandas as pd

from empathy_audit.pipeline.job import start
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.replies.dealing import deal_replies
from empathy_audit.tables.parquet import read_notes, read_parquet, write_parquet

spec = start(snakemake)
blocks, boilerplate = deal_replies(
    map(pd.read_parquet, snakemake.input.replies),
    pd.read_parquet(snakemake.input.personas),
    snakemake.wildcards.task,
    len(snakemake.output.blocks),
    spec["footers"],
    spec["language"],
)
notes = dict.fromkeys(note for path in snakemake.input.replies for note in read_notes(path))
surplus = read_parquet(snakemake.input.replies[0], []).attrs.get("surplus", [])
account = BlockAccount(boilerplate=boilerplate, notes=list(notes), surplus=surplus)
for block, path in zip(blocks, snakemake.output.blocks, strict=True):
    write_parquet(block, path, account)
