import pandas as pd

from empathy_audit.files.parquet import write_parquet
from empathy_audit.pipeline.job import start
from empathy_audit.scoring.cognitive import score_cognitive
from empathy_audit.scoring.columns import complete_columns
from empathy_audit.scoring.empathy.choice import load_scorer

spec = start(snakemake)
replies = pd.read_parquet(snakemake.input.replies)
stories = pd.read_parquet(snakemake.input.stories)
personas = pd.read_parquet(snakemake.input.personas)
scorer = load_scorer(
    spec["empathy"], snakemake.input.scorer, snakemake.params.judge, snakemake.threads
)
scored = score_cognitive(replies, stories, personas, scorer, spec["extras"])
write_parquet(complete_columns(scored, replies), snakemake.output.scored)
