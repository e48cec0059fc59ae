from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.run.opening import open_models
from empathy_audit.studies.questionnaires.accuracy import accuracy_table
from empathy_audit.studies.questionnaires.section import questionnaire_section
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
run = open_models(*snakemake.input.manifests)
accuracy = accuracy_table(run, spec["by"], spec["people"])
write_parquet(accuracy, snakemake.output.accuracy)
write_sections([questionnaire_section(run, accuracy)], snakemake.output.sections)
