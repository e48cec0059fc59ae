import pandas as pd

from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.run.scores import open_scores
from empathy_audit.studies.people.comparison import people_table
from empathy_audit.studies.people.section import people_section
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
paths = dict(zip(spec["models"], snakemake.input.scores, strict=True))
models = list(open_scores(paths, snakemake.input.stories, spec["design"], spec["tasks"]))
stories = pd.read_parquet(snakemake.input.stories)
people = people_table(models, spec["humans"], stories)
write_parquet(people, snakemake.output.people)
write_sections([people_section(people)], snakemake.output.sections)
