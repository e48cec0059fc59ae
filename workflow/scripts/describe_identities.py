import pandas as pd

from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.run.scores import open_scores
from empathy_audit.studies.identities.probes import probe_rates
from empathy_audit.studies.identities.section import identity_sections
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
paths = dict(zip(spec["models"], snakemake.input.scores, strict=True))
models = open_scores(paths, snakemake.input.stories, spec["design"], spec["tasks"])
probes = probe_rates(models, pd.read_parquet(snakemake.input.stories))
write_parquet(probes, snakemake.output.probes)
means = pd.read_parquet(snakemake.input.means)
write_sections(identity_sections(probes, means), snakemake.output.sections)
