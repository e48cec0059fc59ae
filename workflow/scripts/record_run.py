from pathlib import Path

from empathy_audit.pipeline.job import start
from empathy_audit.pipeline.record import write_record

spec = start(snakemake)
write_record(spec["run"], snakemake.input.results, Path(snakemake.output.record))
