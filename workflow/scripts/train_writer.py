from pathlib import Path

from empathy_audit.pipeline.job import start
from empathy_audit.studies.moves.writers.receipts import train_writer

start(snakemake)
train_writer(snakemake.wildcards.writer, Path(snakemake.output.receipt))
