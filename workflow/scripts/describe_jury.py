import pandas as pd

from empathy_audit.analysis.jury import jury_tables
from empathy_audit.config.jury import Jury
from empathy_audit.files.parquet import write_parquet
from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.report.sections.jury import jury_section

spec = start(snakemake)
jury = Jury.model_validate(spec["jury"])
tables = jury_tables(list(map(pd.read_parquet, snakemake.input.votes)), spec["judges"], jury)
for name, table in tables.items():
    write_parquet(table, snakemake.output[name])
write_sections([jury_section(tables, jury)], snakemake.output.sections)
