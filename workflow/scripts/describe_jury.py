import pandas as pd

from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.studies.jury.section import jury_section
from empathy_audit.studies.jury.settings import Jury
from empathy_audit.studies.jury.verdicts import jury_tables
from empathy_audit.tables.parquet import read_notes, write_parquet

spec = start(snakemake)
jury = Jury.model_validate(spec["jury"])
polls = snakemake.input.votes
notes = [note for poll in polls for note in read_notes(poll)]
tables = jury_tables(list(map(pd.read_parquet, polls)), spec["judges"], jury, notes)
for name, table in tables.items():
    write_parquet(table, snakemake.output[name])
write_sections([jury_section(tables, jury)], snakemake.output.sections)
