import pandas as pd

from empathy_audit.pipeline.job import start
from empathy_audit.studies.questionnaires.marking import score_choices
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
replies = pd.read_parquet(snakemake.input.replies)
stories = pd.read_parquet(snakemake.input.stories)
personas = pd.read_parquet(snakemake.input.personas)
scored = score_choices(replies, stories, personas, spec["outcomes"], spec["seed"])
write_parquet(scored, snakemake.output.scored)
