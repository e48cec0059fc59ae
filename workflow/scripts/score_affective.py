import pandas as pd

from empathy_audit.config.scoring import Scoring
from empathy_audit.pipeline.job import start
from empathy_audit.scoring.affect.scores import score_affective
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
replies = pd.read_parquet(snakemake.input.replies)
stories = pd.read_parquet(snakemake.input.stories)
personas = pd.read_parquet(snakemake.input.personas)
scoring = Scoring.model_validate(spec["scoring"])
scored = score_affective(replies, stories, personas, spec["outcomes"], scoring)
write_parquet(scored, snakemake.output.scored)
