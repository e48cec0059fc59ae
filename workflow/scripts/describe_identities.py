from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.run.opening import open_models
from empathy_audit.studies.identities.probes import probe_rates
from empathy_audit.studies.identities.section import identity_sections
from empathy_audit.tables.parquet import write_parquet

start(snakemake)
run = open_models(*snakemake.input.manifests)
probes = probe_rates(run)
write_parquet(probes, snakemake.output.probes)
write_sections(identity_sections(run, probes), snakemake.output.sections)
