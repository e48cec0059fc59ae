import pandas as pd

from empathy_audit.pipeline.job import start
from empathy_audit.scoring.boilerplate import Boilerplate, set_aside
from empathy_audit.studies.questionnaires.marking import score_choices
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
replies = set_aside(pd.read_parquet(snakemake.input.replies), Boilerplate(footers=spec["footers"]))
stories = pd.read_parquet(snakemake.input.stories)
personas = pd.read_parquet(snakemake.input.personas)
scored = score_choices(replies, stories, personas, spec["outcomes"], spec["seed"])
write_parquet(scored, snakemake.output.scored)
