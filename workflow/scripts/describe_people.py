from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.run.opening import open_models
from empathy_audit.studies.people.comparison import people_table
from empathy_audit.studies.people.section import people_section
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
run = open_models(*snakemake.input.manifests)
people = people_table(run, spec["humans"])
write_parquet(people, snakemake.output.people)
write_sections([people_section(run, people)], snakemake.output.sections)
