from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.run.opening import open_models
from empathy_audit.studies.dialogues.section import dialogue_sections
from empathy_audit.studies.dialogues.turns import dialogue_tables
from empathy_audit.tables.parquet import write_parquet

start(snakemake)
run = open_models(*snakemake.input.manifests)
tables = dialogue_tables(run)
for name, table in tables.items():
    write_parquet(table, snakemake.output[name])
write_sections(dialogue_sections(run, tables), snakemake.output.sections)
