import pandas as pd

from empathy_audit.analysis.contrasts import contrast_table
from empathy_audit.analysis.people import people_table
from empathy_audit.analysis.scores import open_scores
from empathy_audit.files.parquet import write_parquet
from empathy_audit.pipeline.job import start

spec = start(snakemake)
paths = dict(zip(spec["models"], snakemake.input.scores, strict=True))
models = list(open_scores(paths, snakemake.input.stories, spec["design"], spec["tasks"]))
stories = pd.read_parquet(snakemake.input.stories)
write_parquet(contrast_table(models), snakemake.output.contrasts)
write_parquet(people_table(models, spec["humans"], stories), snakemake.output.people)
