import pandas as pd

from empathy_audit.config.personas import Personas
from empathy_audit.design.persona_table import roster, variant_table
from empathy_audit.pipeline.job import start
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
personas = Personas.model_validate(spec["personas"])
ids = pd.read_parquet(snakemake.input.stories)["story_id"].tolist() if personas.drawn else []
table, design = roster(personas, spec["placebos"], ids, spec["seed"])
write_parquet(table, snakemake.output.personas, design)
write_parquet(variant_table(design, ids), snakemake.output.variants)
