import pandas as pd

from empathy_audit.config.scoring import Scoring
from empathy_audit.files.parquet import write_parquet
from empathy_audit.pipeline.job import start
from empathy_audit.scoring.affect.scores import score_affective
from empathy_audit.scoring.columns import complete_columns

spec = start(snakemake)
replies = pd.read_parquet(snakemake.input.replies)
stories = pd.read_parquet(snakemake.input.stories)
personas = pd.read_parquet(snakemake.input.personas)
scored = score_affective(replies, stories, personas, Scoring.model_validate(spec["scoring"]))
write_parquet(complete_columns(scored, replies), snakemake.output.scored)
