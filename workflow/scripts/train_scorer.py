from safetensors.numpy import save_file

from empathy_audit.pipeline.job import start
from empathy_audit.scoring.empathy.trained import trained_weights

start(snakemake)
save_file(trained_weights(snakemake.wildcards.scorer), snakemake.output.weights)
