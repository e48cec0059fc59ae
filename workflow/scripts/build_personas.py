from empathy_audit.config.personas import Personas
from empathy_audit.design.persona_table import persona_table
from empathy_audit.files.parquet import write_parquet
from empathy_audit.pipeline.job import start

spec = start(snakemake)
personas = persona_table(Personas.model_validate(spec["personas"]), spec["placebos"])
write_parquet(personas, snakemake.output.personas)
