from pathlib import Path

from empathy_audit.pipeline.job import start
from empathy_audit.studies.moves.training import trained_labeller

start(snakemake)
trained_labeller(snakemake.wildcards.labeller).save(Path(snakemake.output.weights))
