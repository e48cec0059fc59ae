import pandas as pd

from empathy_audit.pipeline.job import start
from empathy_audit.scoring.cognitive import score_cognitive
from empathy_audit.scoring.empathy.loading import load_scorer
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
replies = pd.read_parquet(snakemake.input.replies)
stories = pd.read_parquet(snakemake.input.stories)
personas = pd.read_parquet(snakemake.input.personas)
scorer = load_scorer(
    spec["empathy"], snakemake.input.scorer, snakemake.params.judge, snakemake.threads
)
tools = {"judges": snakemake.params.judges, "threads": snakemake.threads}
scored = score_cognitive(replies, stories, personas, spec["outcomes"], scorer, **tools)
write_parquet(scored, snakemake.output.scored)
