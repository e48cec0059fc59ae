from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.run.opening import open_models
from empathy_audit.studies.simulated_user.counts import user_counts
from empathy_audit.studies.simulated_user.section import cautions, user_sections
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
run = open_models(*snakemake.input.manifests)
counts = user_counts(run)
write_parquet(counts, snakemake.output.counts, notes=cautions(counts, spec["user"]))
sections = user_sections(counts, spec["user"], run.design.simulated_turns)
write_sections(sections, snakemake.output.sections)
