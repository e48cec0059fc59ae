import pandas as pd

from empathy_audit.config.scoring import Scoring
from empathy_audit.design.persona_table import read_roster
from empathy_audit.pipeline.job import start
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.affect.scores import score_affective
from empathy_audit.tables.parquet import read_header, write_parquet

spec = start(snakemake)
replies = pd.read_parquet(snakemake.input.replies)
stories = pd.read_parquet(snakemake.input.stories)
personas = read_roster(snakemake.input.personas)
account = read_header(snakemake.input.replies, BlockAccount)
scoring = Scoring.model_validate(spec["scoring"])
scored = score_affective(replies, stories, personas, spec["outcomes"], scoring, account)
write_parquet(scored, snakemake.output.scored, account)
