from pathlib import Path

import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.inference.runner import Caller
from empathy_audit.pipeline.job import start
from empathy_audit.planning.recheck import recheck, write_recheck

spec = start(snakemake)
settings = snakemake.params.settings
found = recheck(
    Caller(settings.model, settings.inference, user=settings.user),
    Design.model_validate(spec["design"]),
    pd.read_parquet(snakemake.input.stories),
    spec["tasks"],
)
write_recheck(found, settings.model.name, Path(snakemake.output.recheck), spec["renewing"])
