import pandas as pd

from empathy_audit.design.persona_table import read_roster
from empathy_audit.pipeline.job import start
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.cognitive import score_cognitive
from empathy_audit.scoring.empathy.loading import load_scorer
from empathy_audit.tables.parquet import read_header, write_parquet

spec = start(snakemake)
replies = pd.read_parquet(snakemake.input.replies)
stories = pd.read_parquet(snakemake.input.stories)
personas = read_roster(snakemake.input.personas)
account = read_header(snakemake.input.replies, BlockAccount)
scorer = load_scorer(
    spec["empathy"], snakemake.input.scorer, snakemake.params.judge, snakemake.threads
)
tools = {"account": account, "judges": snakemake.params.judges, "threads": snakemake.threads}
scored = score_cognitive(replies, stories, personas, spec["outcomes"], scorer, **tools)
write_parquet(scored, snakemake.output.scored, account)
