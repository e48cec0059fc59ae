import pandas as pd

from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.run.scores import open_scores
from empathy_audit.studies.questionnaires.accuracy import accuracy_table
from empathy_audit.studies.questionnaires.section import questionnaire_section
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
paths = dict(zip(spec["models"], snakemake.input.scores, strict=True))
models = open_scores(paths, snakemake.input.stories, spec["design"], spec["tasks"])
stories = pd.read_parquet(snakemake.input.stories)
accuracy = accuracy_table(models, stories, spec["by"], spec["people"])
write_parquet(accuracy, snakemake.output.accuracy)
write_sections([questionnaire_section(accuracy)], snakemake.output.sections)
