from empathy_audit.analysis.contrasts import contrast_table
from empathy_audit.pipeline.job import start
from empathy_audit.run.scores import open_scores
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
paths = dict(zip(spec["models"], snakemake.input.scores, strict=True))
models = list(open_scores(paths, snakemake.input.stories, spec["design"], spec["tasks"]))
write_parquet(contrast_table(models), snakemake.output.contrasts)
