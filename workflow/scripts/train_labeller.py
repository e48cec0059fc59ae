from pathlib import Path

from empathy_audit.encoder.memo import write_arrays
from empathy_audit.pipeline.job import start
from empathy_audit.studies.moves.training import trained_labeller

start(snakemake)
write_arrays(Path(snakemake.output.weights), trained_labeller(snakemake.wildcards.labeller).weights)
