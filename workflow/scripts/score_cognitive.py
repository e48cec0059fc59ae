import pandas as pd
from safetensors.numpy import load_file

from empathy_audit.files.parquet import write_parquet
from empathy_audit.pipeline.job import start
from empathy_audit.scoring.cognitive import score_cognitive
from empathy_audit.scoring.columns import complete_columns
from empathy_audit.scoring.empathy.scorer import SentenceScorer

spec = start(snakemake)
replies = pd.read_parquet(snakemake.input.replies)
stories = pd.read_parquet(snakemake.input.stories)
personas = pd.read_parquet(snakemake.input.personas)
scorer = SentenceScorer(spec["empathy"], load_file(snakemake.input.weights))
scored = score_cognitive(replies, stories, personas, scorer, spec["extras"])
write_parquet(complete_columns(scored, replies), snakemake.output.scored)
